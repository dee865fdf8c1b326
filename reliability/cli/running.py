"""Call the library for a command, print the result, and turn its errors into messages."""

import io
import re
import sys
from ast import literal_eval
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

import reliability
from reliability.errors import RatingsError

_ARGUMENT = re.compile(r"""\b([a-z_]+)=(True\b|\[[^\]]*\]|'[^']*'|"[^"]*"|-?[\d.]*\d)?""")


class InputError(click.ClickException):
    exit_code = 2


def run(call: str, options: dict[str, Any], text: Callable[[Any], str] = str) -> None:
    """Pass the options that were given to the public function named `call`."""
    output_format = options.pop("output_format")
    with plain_errors():
        given = {name: value for name, value in options.items() if value is not None}
        show(getattr(reliability, call)(**given), output_format, text)


def show(result: Any, output_format: str, text: Callable[[Any], str] = str) -> None:
    from reliability.reporting import records

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console may lack a label's characters; other programs expect UTF-8.
        encoding = None if output_format == "text" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    if output_format == "json":
        click.echo(records.as_json(result))
    elif output_format == "csv":
        click.echo(records.as_csv(next(iter(result.tables().values()))), nl=False)
        for note in result.notes:
            click.echo(f"Note: {note}", err=True)
    else:
        click.echo(text(result))


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except RatingsError as error:
        raise InputError(as_options(str(error))) from error


def as_options(message: str) -> str:
    """Rewrite `replicates=True` as `--replicates`, and so on, for this command's options."""
    parameters = click.get_current_context().command.params
    flags = {
        option.name: option.opts[0] for option in parameters if isinstance(option, click.Option)
    }

    def rewrite(match: re.Match[str]) -> str:
        name, value = match.groups()
        if name not in flags:
            return match[0]
        if value in (None, "True", "[...]"):
            return flags[name]
        if not value.startswith("["):
            return f"{flags[name]} {value}"
        try:
            items = literal_eval(value)
        except (ValueError, SyntaxError):
            return match[0]
        if name == "missing":
            return " ".join(f"{flags[name]} {item!r}" for item in items)
        return f"{flags[name]} {','.join(map(str, items)) or 'none'}"

    return _ARGUMENT.sub(rewrite, message)
