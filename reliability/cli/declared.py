"""The declared options as the command takes them."""

import csv
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import click

from reliability.cli.voice import flag, quoted
from reliability.options import Option, Type
from reliability.words import listed, spelt

_SINGLE: dict[Type, tuple[type, str]] = {
    Type.TEXT: (str, "TEXT"),
    Type.COLUMN: (str, "COLUMN"),
    Type.PATH: (str, "PATH"),
    Type.NUMBER: (float, "NUMBER"),
    Type.COUNT: (int, "N"),
}


class Sectioned(click.Command):
    """A command whose help lists its options under headings."""

    sections: dict[str, list[click.Parameter]]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        asking = [option for option in self.get_params(ctx) if option not in self.params]
        for heading, section in (self.sections | {"Help": asking}).items():
            if section:
                with formatter.section(heading):
                    formatter.write_dl([row for p in section if (row := p.get_help_record(ctx))])


def parameters(options: Iterable[Option]) -> list[click.Parameter]:
    """An option that is not given is None, so that the call's own default applies."""
    return [_parameter(option) for option in options]


def _parameter(option: Option) -> click.Option:
    """Each collects all that was given for it: click would silently keep only the last."""
    names = flag(option.name) + (f"/{flag(option.opposite)}" if option.opposite else "")
    has_default = option.default is not None and option.type is not Type.FLAG
    make = partial(
        click.Option,
        [names],
        multiple=True,
        required=option.required,
        help=option.help + (f" Default: {option.default}." if has_default else ""),
    )
    if option.type is Type.FLAG:
        return make(is_flag=True, default=(), callback=_on_or_off)
    if option.choices:
        return make(type=click.Choice(option.choices), callback=_once)
    if option.type in _SINGLE:
        convert, shape = _SINGLE[option.type]
        return make(type=convert, metavar=shape, callback=_once)
    return make(metavar=_LISTS[option.type][1], callback=partial(_list, option))


def _once(context: click.Context, parameter: click.Parameter, given: tuple) -> Any:
    if len(given) > 1:
        values = listed(quoted(spelt(value)) for value in given)
        raise click.UsageError(
            f"{parameter.opts[0]} takes one value, but was given {values}. Give it once."
        )
    return given[0] if given else None


def _on_or_off(context: click.Context, parameter: click.Parameter, given: tuple) -> bool | None:
    if len(set(given)) > 1:
        raise click.UsageError(
            f"Give {parameter.opts[0]} or {parameter.secondary_opts[0]}, not both."
        )
    return given[0] if given else None


def _list(option: Option, context: click.Context, _: click.Parameter, given: tuple) -> Any:
    """By commas, or by repeating the option. Double quotes protect a comma in a name."""
    if not given or option.type in (Type.CODES, Type.PATHS):
        return list(given) or None
    if option.type is Type.PATTERNS:
        return _one_or_list(list(given))
    items = [item.strip() for row in csv.reader(given, skipinitialspace=True) for item in row]
    if option.keyword and items == [option.keyword[0]]:
        return option.keyword[1]
    try:
        return _LISTS[option.type][0](items)
    except ValueError as error:
        raise click.UsageError(
            f"{flag(option.name)} takes {_EXAMPLES[option.type]}, not {','.join(given)!r}."
        ) from error


def _one_or_list(items: list[str]) -> str | list[str]:
    return items[0] if len(items) == 1 else items


def _count_or_names(items: list[str]) -> int | list[str]:
    return int(items[0]) if len(items) == 1 and items[0].removeprefix("-").isdecimal() else items


def _named_numbers(items: list[str]) -> dict[str, float]:
    numbers = {name.strip(): float(number) for name, number in (i.split("=") for i in items)}
    if len(numbers) < len(items):
        raise click.BadParameter("it names a term twice. Give each once.")
    return numbers


_LISTS: dict[Type, tuple[Callable[[list[str]], Any], str]] = {
    Type.COLUMNS: (list, "A,B,..."),
    Type.COLUMN_OR_COLUMNS: (_one_or_list, "COLUMN"),
    Type.PATTERNS: (_one_or_list, "PATTERN"),
    Type.NAMES: (list, "A,B,..."),
    Type.CODES: (list, "CODE"),
    Type.PATHS: (list, "PATH"),
    Type.COUNTS: (lambda items: list(map(int, items)), "N,..."),
    Type.NUMBERS: (lambda items: [int(i) if i.isdecimal() else float(i) for i in items], "N,..."),
    Type.COUNT_OR_NAMES: (_count_or_names, "N|A,B,..."),
    Type.NAMED_NUMBERS: (_named_numbers, "TERM=V,..."),
}
_EXAMPLES = {  # for the lists that can be mistyped
    Type.COUNTS: "whole numbers such as 40,60,80",
    Type.NUMBERS: "numbers such as 2,3,4",
    Type.COUNT_OR_NAMES: "a count or names",
    Type.NAMED_NUMBERS: "values such as subject=6,rater=1,residual=3",
}
