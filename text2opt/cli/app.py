"""The `text2opt` command.

Only the chosen command's module is loaded. `--help` loads them all, so each imports the rest of
the package only when it runs.
"""

import atexit
import gc
import sys
from io import TextIOWrapper
from pkgutil import resolve_name
from typing import Any

import click

from text2opt.cli.options import as_flags, refuse_repeats
from text2opt.errors import RESUME, InputError, Text2OptError
from text2opt.registry import import_plugin

COMMANDS = {
    "grade": "text2opt.cli.grade:grade",
    "eval": "text2opt.cli.eval:evaluate",
    "rescore": "text2opt.cli.rescore:rescore",
    "solve": "text2opt.cli.solve:solve",
    "trace": "text2opt.cli.trace:trace",
    "ablate": "text2opt.cli.ablate:ablate",
    "generate": "text2opt.cli.generate:generate",
    "export": "text2opt.cli.export:export",
    "verify": "text2opt.cli.verify:verify",
    "report": "text2opt.cli.report:report",
    "submit": "text2opt.cli.submit:submit",
    "leaderboard": "text2opt.cli.leaderboard:leaderboard",
    "publish": "text2opt.cli.publish:publish",
    "doctor": "text2opt.cli.doctor:doctor",
    "train": "text2opt.cli.train:train",
    "serve": "text2opt.cli.serve:serve",
    "ruler": "text2opt.cli.ruler:ruler",
}


class _App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For a misspelt name, click suggests the closest of those that are loaded.
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            self.add_command(resolve_name(COMMANDS[name]), name)
        return super().get_command(ctx, cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            refuse_repeats(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would only say "Aborted!"
            sys.exit(f"Interrupted. {RESUME}")


@click.group(cls=_App, context_settings={"show_default": True})
@click.option(
    "--import", "modules", multiple=True, metavar="MODULE", help="A module of yours to load first."
)
def app(modules: tuple[str, ...]) -> None:
    """Did a language model turn an optimization problem into the right solver program?"""
    for module in modules:
        import_plugin(module)


def main() -> None:
    """Run the command line, and turn our errors into a message and an exit status."""
    # These spare the start and the exit their walks through all that libraries make on import.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does
    try:
        app()
    except Text2OptError as error:
        from text2opt.cli.display import printable

        print(printable(as_flags(f"Error: {error}", app)), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:  # such as a full disk
        sys.exit(f"Error: {error}. {RESUME}")
