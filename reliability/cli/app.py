"""The command that opens the page. The web framework loads only when it runs."""

import os
from collections.abc import Mapping
from typing import Any

import click

from reliability.cli.running import InputError
from reliability.cli.voice import CommandVoice, command_name, quoted
from reliability.errors import RatingsError

_PURPOSE = "Open a point-and-click page in your browser."
# No way of quoting these keeps them plain text in both of Windows's shells.
_ACTIVE_ON_WINDOWS = frozenset('"$`\\!%“”„')


@click.command(
    short_help=_PURPOSE,
    help=f"{_PURPOSE} Your data stay on this computer.\n\n\b\nExamples:\n  reliability app\n"
    "  reliability app --port 8000 --no-browser",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port; any free one if not given.",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def app(port: int, no_browser: bool) -> None:
    from reliability.app.server import serve

    try:
        serve(port, browser=not no_browser, command_line=command_line, say=click.echo)
    except RatingsError as error:
        raise InputError(str(error)) from error


def command_line(call: str, data: str | None, arguments: Mapping[str, Any]) -> str:
    """Empty if a name holds a character that the terminal would act on."""
    lists = (value if isinstance(value, list) else [value] for value in arguments.values())
    items = [str(item) for given in lists for item in given]
    text = "".join([data or "", *items])
    words = [CommandVoice().argument(name, value) for name, value in arguments.items()]
    is_single_quoted = any(" '" in word for word in words)
    is_active = is_single_quoted or not _ACTIVE_ON_WINDOWS.isdisjoint(text)
    if any(letter < " " or letter == "\x7f" for letter in text) or (os.name == "nt" and is_active):
        return ""
    return " ".join(["reliability", command_name(call), *([quoted(data)] if data else []), *words])
