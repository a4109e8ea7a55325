"""Options that several commands share, and the means to declare them."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from text2opt.errors import InputError

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]

PATH = click.Path(path_type=Path)
"""It need not exist, but if it does, it must be readable."""


class OrderedGroup(click.Group):
    """Lists its commands in the order of their use, not of the alphabet."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    """Raise `InputError` if an option that has one value is given twice. click takes the last."""
    context = click.Context(command, resilient_parsing=True, **command.context_settings)
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(given).items():
        if count > 1 and not option.multiple:
            raise InputError(f"{option.opts[0]} is given {count} times; give it once.")
    if rest and isinstance(command, click.Group) and rest[0] in command.commands:
        refuse_repeats(command.commands[rest[0]], rest[1:])


def as_flags(message: str, command: click.Command) -> str:
    """Rewrite the Python keywords in a message as the flags of `command`; see `errors`."""
    commands = [command]
    for each in commands:
        commands += getattr(each, "commands", {}).values()
    flags = {option.name: option.opts[0] for each in commands for option in each.params}

    def flag(match: re.Match[str]) -> str:
        if not flags.get(match[1], "").startswith("--"):
            return match[0]
        if match[2] == "True":
            return flags[match[1]]
        pair = re.fullmatch(r'\{"(.*)": "?(.*?)"?\}', match[2])
        return f"{flags[match[1]]} {'='.join(pair.groups()) if pair else match[2]}".rstrip()

    return re.sub(r"`(\w+)=([^`]*)`", flag, message.replace("`confined=False`", "--unconfined"))


def together(*options: Decorator) -> Decorator:
    """Combine several options into one decorator."""

    def decorate(callback: Callback) -> Callback:
        for option in reversed(options):
            callback = option(callback)
        return callback

    return decorate


def repeated(*names: str, read: Callable[[tuple[str, ...]], object], **settings: Any) -> Decorator:
    """An option that may be repeated. The command gets what `read` makes of all its values."""
    return click.option(
        *names, multiple=True, callback=lambda _context, _option, texts: read(texts), **settings
    )


def pairs(
    *names: str, help: str, form: str = "KEY=VALUE", read: Callable[[str], object] = str
) -> Decorator:
    """An option that may be repeated, and that the command gets as a dict."""

    def as_dict(texts: tuple[str, ...]) -> dict[str, object]:
        found = {}
        for text in texts:
            key, equals, value = text.partition("=")
            if not equals:
                raise InputError(f"{names[0]} takes {form}, not {text!r}.")
            if (key := key.strip().replace("-", "_")) in found:
                raise InputError(f"{names[0]} {key} is given twice; give it once.")
            found[key] = read(value.strip())
        return found

    return repeated(*names, read=as_dict, metavar=form, help=help)


def output(help: str, **settings: Any) -> Decorator:
    """The --output option, with this help."""
    return click.option("--output", "-o", type=PATH, help=help, **settings)


run_folder = output("The run's folder. Use it again to resume.", metavar="DIR", required=True)
new_folder = output("A new folder.", metavar="DIR", required=True)
split = click.option("--split", default="test", help="The dataset's split.")
protocol = click.option("--protocol", default="default", help="Whose tolerance decides a match.")
timeout = click.option("--timeout", default=60.0, help="Seconds of CPU time for each program.")
workers = click.option("--workers", type=int, help="Programs run at once.  [default: one per core]")
unconfined = click.option(
    "--unconfined",
    "confined",
    is_flag=True,
    callback=lambda _context, _option, is_given: not is_given,
    help="Run programs with all of your own access. Recorded.",
)
running = together(timeout, workers, unconfined)
ray = click.option(
    "--ray",
    metavar="ADDRESS",
    help='A Ray cluster to work on: HOST:PORT or "auto". --workers then counts for each node.',
)
