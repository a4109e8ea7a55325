import sys

import click


@click.command()
def doctor() -> None:
    """Say what this machine can confine and solve, by trying it."""
    from text2opt.cli.display import printable
    from text2opt.grading.checkup import check_machine

    healthy = True
    for heading, findings in check_machine().items():
        print(heading)
        for finding in findings:
            mark = "ok" if finding.ok else "FAILED" if finding.required else "-"
            print(printable(f"  {mark:6}  {finding.subject:20}  {finding.detail}"))
            healthy &= finding.ok or not finding.required
    if not healthy:
        sys.exit(1)
