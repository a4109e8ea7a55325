"""The `text2opt` command. Command modules import what they need only when they run."""

import atexit
import gc
import sys

import typer

from text2opt.cli import RESUME
from text2opt.cli.ablate import ablate
from text2opt.cli.doctor import doctor
from text2opt.cli.eval import evaluate
from text2opt.cli.generate import generate
from text2opt.cli.grade import grade
from text2opt.cli.leaderboard import leaderboard
from text2opt.cli.publish import publish
from text2opt.cli.report import report
from text2opt.cli.rescore import rescore
from text2opt.cli.ruler import ruler
from text2opt.cli.solve import solve
from text2opt.cli.submit import submit
from text2opt.cli.trace import trace
from text2opt.cli.train import train
from text2opt.cli.verify import verify
from text2opt.errors import InputError, Text2OptError

_INTERRUPTED = 130  # what typer turns Ctrl-C into

app = typer.Typer(
    help="Did a language model turn an optimization problem into the right solver program?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(grade)
app.command("eval")(evaluate)
app.command()(rescore)
app.command()(solve)
app.command()(trace)
app.command()(ablate)
app.command()(generate)
app.command()(verify)
app.add_typer(train, name="train")
app.add_typer(ruler, name="ruler")
app.command()(report)
app.command()(submit)
app.command()(leaderboard)
app.command()(publish)
app.command()(doctor)


def main() -> None:
    # These spare the start and the exit their walks through all that libraries make on import.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app()
    except Text2OptError as error:
        from text2opt.cli.display import printable

        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:  # such as a full disk
        sys.exit(f"Error: {error}. {RESUME}")
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            sys.exit(f"Interrupted. {RESUME}")
        raise
