"""Call the library for a command, in the command's words, and turn its errors into messages."""

import gc
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any

import click

import reliability
from reliability.cli.output import Output, announce
from reliability.cli.voice import CommandVoice, flag
from reliability.errors import RatingsError
from reliability.messages import speaking
from reliability.options import DEATTENUATE, Option
from reliability.options.calls import CALLS

Given = dict[str, Any]
Runner = Callable[[str, Given, Output], None]


class InputError(click.ClickException):
    exit_code = 2


def invoke(runner: Runner, call: str, /, **options: Any) -> None:
    """Only the options that were typed are passed on, so that the call's own defaults apply."""
    given = {name: value for name, value in options.items() if value is not None}
    for_output = _take(given, [field.name for field in fields(Output) if field.name != "data"])
    output = Output(given.get("data"), **for_output)
    _load(call)
    with _plain_errors(CommandVoice()):
        output.check(table_only=runner in (spearman_brown, allocate_raters))
        runner(call, given, output)


def _load(call: str) -> None:
    """Import the call's modules, and keep the garbage collector from ever searching them.

    They hold no garbage, and searching them, while they load and again at exit, takes a fifth of a
    command's time. All that is made afterwards, from the data on, is collected as usual.
    """
    if "pandas" in sys.modules:  # the process is another program's
        return
    gc.disable()
    try:
        getattr(reliability, "icc" if call == "deattenuate" else call)
        gc.freeze()
    finally:
        gc.enable()


def analyse(call: str, given: Given, output: Output) -> None:
    output.result(getattr(reliability, call)(**given))


def beside_spss(call: str, given: Given, output: Output) -> None:
    """For results that can also be laid out as SPSS's tables, and exported for SPSS."""
    from reliability.spss.export import files_to_write

    path, all_forms = given.pop("export_spss", None), _take(given, ["all_forms"])
    in_words = given.pop("summary", False) or all_forms
    as_mixed = given.pop("spss", False)
    if path is not None:
        files_to_write(path, output.data)
    result = getattr(reliability, call)(**given)
    if path is not None:
        for file in result.export_spss(path, **({"mixed": as_mixed} if call == "icc" else {})):
            announce(file)
    as_tables = as_mixed or (call == "icc_anova" and not in_words)
    summary = partial(result.summary, **all_forms, **output.naming)
    output.result(result, result.spss if as_tables else summary)


def icc_many(call: str, given: Given, output: Output) -> None:
    output.result(reliability.ManyResult(reliability.icc_many(**given)))


def deattenuate(call: str, given: Given, output: Output) -> None:
    coefficient = _take(given, [option.name for option in DEATTENUATE])
    output.result(reliability.icc(**given).deattenuate(**coefficient))


def spearman_brown(call: str, given: Given, output: Output) -> None:
    import pandas as pd

    means = [reliability.spearman_brown(given["icc"], count) for count in given["k"]]
    output.table(pd.DataFrame({"k": given["k"], "reliability": means}))


def allocate_raters(call: str, given: Given, output: Output) -> None:
    output.table(reliability.allocate_raters(**given))


def raters_needed(call: str, given: Given, output: Output) -> None:
    if ("icc" in given) == ("data" in given):
        raise click.UsageError("Give either --icc or a pilot's file.")
    analyse(call, _with_pilot("icc", given, CALLS[call]), output)


def simulate_design(call: str, given: Given, output: Output) -> None:
    renamed = {"replicates": "pilot_replicates"}
    analyse(call, _with_pilot("pilot", given, CALLS[call], **renamed), output)


def _with_pilot(argument: str, given: Given, declared: Sequence[Option], **renamed: str) -> Given:
    """The call's arguments. What it does not declare describes the pilot, which is analysed."""
    arguments = _take(given, [option.name for option in declared])
    if "data" in given:
        given |= {name: given.pop(typed) for name, typed in renamed.items() if typed in given}
        with _plain_errors(CommandVoice(renamed)):
            arguments[argument] = reliability.icc(**given)
    elif given:
        raise RatingsError(f"{flag(min(given))} describes a pilot's data, but no file was given.")
    return arguments


def _take(given: Given, names: Collection[str]) -> Given:
    return {name: given.pop(name) for name in names if name in given}


@contextmanager
def _plain_errors(voice: CommandVoice) -> Iterator[None]:
    with speaking(voice):
        try:
            yield
        except RatingsError as error:
            raise InputError(str(error)) from error
        except MemoryError as error:
            raise InputError(
                "This computer ran out of memory. Close other programs, or analyse less at once."
            ) from error
