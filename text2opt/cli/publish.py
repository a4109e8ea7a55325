from pathlib import Path

import click

from text2opt.cli import options
from text2opt.errors import InputError


@click.command()
@click.option("--owner", required=True, help="The Hub user or organization to publish under.")
@click.option(
    "--site",
    type=options.PATH,
    help="What `leaderboard` built.  [default: an empty one, if the Space has none]",
)
@click.option("--source", help="The address of the package's source, for the metric's card.")
@click.option("--dry-run", is_flag=True, help="Write the files under --output, and upload nothing.")
@options.output("A new folder for a dry run.  [default: hub]", metavar="DIR")
def publish(
    owner: str, site: Path | None, source: str | None, dry_run: bool, output: Path | None
) -> None:
    """Upload the dataset, the metric and the leaderboard to the Hugging Face Hub."""
    from text2opt.files.folders import write_files
    from text2opt.hub.hub import upload
    from text2opt.hub.repositories import repositories

    if output and not dry_run:
        raise InputError("--output is for --dry-run; without both, this would upload.")
    output = output or Path("hub")
    if dry_run and output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} is not an empty folder; remove it or choose another --output.")
    for repository in repositories(owner, site, source):
        if dry_run:
            write_files(folder := output / f"{repository.kind}s" / repository.id, repository.files)
            print(f"Wrote {len(repository.files)} files to {folder}")
        else:
            for line in upload(repository):
                print(line)
