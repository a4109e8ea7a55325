from typing import Any

import click

from text2opt.cli import options
from text2opt.errors import import_extra


@click.command()
@click.option("--host", default="127.0.0.1", help="Any but loopback needs TEXT2OPT_TOKEN.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--shaped", is_flag=True, help="Give OpenRLHF the shaped reward.")
@click.option("--framework", default="gurobipy", help="The module that the prompts ask for.")
@options.timeout
@options.workers
@options.ray
@click.option(
    "--dataset", "datasets", multiple=True, help="One whose problems have files of their own."
)
@click.option("--split", default="train", help="The datasets' split.")
@click.option(
    "--max-queue",
    default=4096,
    type=click.IntRange(1, 65536),
    help="Samples that may be waiting or running.",
)
@click.option(
    "--max-request-mb", default=64, type=click.IntRange(1, 1024), help="The size of one request."
)
def serve(
    shaped: bool, framework: str, timeout: float, workers: int | None, ray: str | None, **rest: Any
) -> None:
    """Offer the reward over HTTP, to OpenRLHF, verl and TRL."""
    from text2opt.grading.reward import SolverReward

    reward = SolverReward(
        shaped=shaped, framework=framework, timeout=timeout, workers=workers, ray=ray
    )
    import_extra("text2opt.integrations.reward_server", "serve").serve(reward, **rest)
