"""The command `text2opt submit`."""

from pathlib import Path

import click

from text2opt.cli import options
from text2opt.errors import InputError

SUBMISSION = "submission.jsonl"


@click.command()
@click.argument("run", type=options.PATH, help="The folder of a finished `eval` or `grade`.")
@options.output("Where the submission gets a folder.", metavar="DIR", default="submissions")
@click.option("--model", help="The name to rank it under.  [default: the run's model]")
@click.option("--owner", help="The Hub user or organization that publishes the benchmark.")
@click.option("--push", is_flag=True, help="Open pull requests on the dataset and on the model.")
def submit(run: Path, output: Path, model: str | None, owner: str | None, push: bool) -> None:
    """Pack a run's replies for a leaderboard, and write its score in the Hub's formats."""
    from text2opt.aliases import DATASET
    from text2opt.commands.ruler import refuse_ruler_run
    from text2opt.files.folders import write_files
    from text2opt.hub import hub
    from text2opt.leaderboard.hub_results import eval_results, model_index
    from text2opt.leaderboard.packing import pack
    from text2opt.reports.pages import percent

    refuse_ruler_run(run)
    if push and owner is None:
        raise InputError("--push needs --owner, who publishes the benchmark on the Hub.")
    dataset_id = DATASET if owner is None else hub.repo_id(owner, DATASET)
    package = pack(run, model)
    about, split = package.provenance, package.split
    if push and split.private:
        raise InputError("The replies to a private split give its problems away; drop --push.")
    results = eval_results(package, dataset_id)
    files = {SUBMISSION: package.content, **results, **model_index(package, dataset_id)}
    write_files(output / package.name, files)

    print(f"{about.model} on {split.title}: {percent(about.claim)}")
    if split.is_timed:
        print("That is its score on the machine that graded it. A leaderboard uses its own.")
    print(*(f"Wrote {output / package.name / name}" for name in files), sep="\n")
    if about.division:
        labels = ", ".join(mark.label for mark in about.division)
        print(f"It is ranked apart ({labels}), so it has no .eval_results for the Hub's ranking.")
    if split.private:
        print("Its replies give the private problems away, so do not publish the file.")
    elif owner is None and split.published:
        print("The YAML needs the dataset's Hub id before you upload it; --owner fills that in.")
    if push:
        title = f"Add text2opt results of {about.model} on {split.title}"
        replies = {f"submissions/{package.name}/{SUBMISSION}": package.content}
        print("Pull request:", hub.open_pull_request(dataset_id, "dataset", replies, title))
        if results and hub.has_model(about.model):
            print("Pull request:", hub.open_pull_request(about.model, "model", results, title))
        elif results:
            print(f"The Hub has no model {about.model}, so .eval_results was not sent.")
