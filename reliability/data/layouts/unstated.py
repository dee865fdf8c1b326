"""Stop a table whose column names have a pattern that the arguments do not give."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd

from reliability.data.arguments import (
    NO_MATCH,
    REPEATED_NAME,
    Data,
    as_list,
    find_column,
    is_all,
    is_list,
    list_argument,
    name_key,
    other_columns,
    reading_options,
)
from reliability.data.frames import is_array
from reliability.data.layouts.proposal import Proposal, are_sessions, for_table, propose_columns
from reliability.data.source import rating_columns, with_notes
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, Text, as_message, joined
from reliability.words import counted, listed

_NOUNS = {"occasion": "visit"}


@contextmanager
def offering_a_pattern(
    data: Data, arguments: Mapping[str, Any], taken: Sequence[Any]
) -> Iterator[None]:
    """If the column names cannot be read as the arguments say, offer a pattern that fits."""
    try:
        yield
    except RatingsError as error:
        kind, proposal = as_message(error).kind, None
        if kind in (REPEATED_NAME, NO_MATCH):
            with suppress(RatingsError):
                proposal = propose_columns(data, taken=taken, **reading_options(arguments))
        if proposal is None or as_list(proposal.columns) == as_list(arguments.get("columns")):
            raise
        given = Argument("columns", arguments.get("columns"))
        fault = Message("{given} does not fit these data.", given=given) if given.value else ""
        raise _refusal(proposal, arguments, fault) from None


def lists_sessions(data: Data, arguments: Mapping[str, Any]) -> bool:
    """Whether `ratings` lists nothing but visits, as in T1 and T2, for a call that has visits."""
    names = as_list(arguments.get("ratings"))
    is_free = all(arguments.get(name, True) is None for name in ("occasion", "columns"))
    is_plain = is_free and all(arguments.get(name) is None for name in ("rater", "score"))
    return is_plain and not is_array(data) and len(names) > 1 and are_sessions(names)


def sessions_note(names: Sequence[Any]) -> Message:
    return Message(
        "{names} were taken for visits, as their names say. If each is a different rater, add "
        "{columns=insist}.",
        kind="pattern not given",
        names=listed(map(repr, names), most=4),
        insist="{rater}",
    )


def with_names_checked(
    data: Data, frame: pd.DataFrame, arguments: Mapping[str, Any], taken: Sequence[Any]
) -> pd.DataFrame:
    """Refuse column names that have a pattern of their own, or add a note on them to a copy."""
    wide, subject = arguments.get("ratings"), arguments.get("subject")
    if arguments.get("rater") is not None or not (wide is not None or _is_wide(frame, arguments)):
        return frame
    names = (
        rating_columns(frame, wide, ())
        if is_list(wide)
        else other_columns(frame, [*taken, subject])
    )
    proposal = for_table(data, frame, names, arguments, taken) if frame.columns.is_unique else None
    if proposal is None:
        return frame
    if wide is None:
        raise _refusal(proposal, arguments)
    return with_notes(frame, *_check_raters(proposal, names, arguments))


def refuse_unstated(
    frame: pd.DataFrame, field: str, arguments: Mapping[str, Any], outer_roles: Collection[str]
) -> None:
    """On each of several sheets, the columns of `frame` would each be one `field`."""
    names = frame.columns.tolist()
    proposal = for_table(frame, frame, names, arguments, ()) if frame.columns.is_unique else None
    if proposal is None or 2 * len(proposal.headers) < len(names):
        return
    given = {*outer_roles, *(role for role in proposal.levels if arguments.get(role) is not None)}
    if given.isdisjoint(proposal.levels) and (field == "rater" or proposal.names_sessions):
        raise _refusal(proposal, arguments, each=field)


def _is_wide(frame: pd.DataFrame, arguments: Mapping[str, Any]) -> bool:
    """Whether no subject is known to have two rows, so that these cannot be long data."""
    has_score = name_key(arguments.get("score")) in map(name_key, frame.columns)
    if has_score or arguments.get("occasion") is not None:
        return False
    if arguments.get("subject") is None:
        return True
    return frame[find_column(frame, arguments["subject"], "subject")].dropna().map(str).is_unique


def _check_raters(
    proposal: Proposal, names: Sequence[Any], arguments: Mapping[str, Any]
) -> list[Text]:
    """Refuse `names` as raters, or give a note where the user listed them and they may be that."""
    if arguments.get("occasion") is not None and "occasion" in proposal.levels:
        return []  # the visits are in the rows, so T1 and T2 are something else
    is_crossed = len(proposal.levels) > 1
    if is_all(arguments["ratings"]):
        if is_crossed or 2 * len(proposal.headers) >= len(names):
            raise _refusal(proposal, arguments)
        return []
    if len(proposal.headers) < len(names):
        return []
    if is_crossed and proposal.names_sessions:
        raise _refusal(proposal, arguments)
    note = Message(
        "Each listed column was taken for a rater, though their names read as {reading}. If that "
        "is what they are, add {option} and run this again.",
        kind="pattern not given",
        reading=_reading(proposal),
        option=Argument("columns", proposal.columns),
    )
    return [note]


def _refusal(
    proposal: Proposal, arguments: Mapping[str, Any], fault: Text = "", each: str = ""
) -> RatingsError:
    option: Any = Argument("columns", proposal.columns)
    if proposal.needs_list:
        listing = list_argument("ratings", proposal.headers)
        option = Message("{option} with {listing}", option=option, listing=listing)
    is_stacked = isinstance(proposal.columns, list)
    lines: list[Text] = [
        fault,
        f"The {'rows of ' * is_stacked}column names read as {_reading(proposal)}.",
        Message("If that is right, {pass} {option}", option=option),
    ]
    if len(proposal.levels) > 1:
        lines.append("If the parts mean something else, change the words in the braces.")
    each = each or "rater" * (arguments.get("ratings") is not None)
    if each and not is_stacked:
        insist = "If each column is a different {each}, {pass} {columns=field}"
        lines.append(Message(insist, each=each, field=f"{{{each}}}"))
    return RatingsError(
        Message("{text}", kind="pattern not given", text=joined(lines, "\n"), proposal=proposal)
    )


def _reading(proposal: Proposal) -> str:
    """'2 raters (R1 and R2) x 2 visits (T1 and T2)'."""
    return " x ".join(
        f"{counted(len(levels), _NOUNS.get(field, field))} ({listed(levels, most=4)})"
        for field, levels in proposal.levels.items()
    )
