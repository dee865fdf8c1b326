"""The data and their arguments to one frame: long, wide, or rearranged from another layout."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from reliability.data.arguments import ROLES, Data, as_list, column_list, is_header, is_path
from reliability.data.frames import is_array
from reliability.data.layouts.pattern import is_laid_out
from reliability.data.layouts.unstated import (
    lists_sessions,
    offering_a_pattern,
    sessions_note,
    with_names_checked,
)
from reliability.data.screening.likeness import Likeness
from reliability.data.source import Opened, open_frame
from reliability.errors import RatingsError
from reliability.messages import Message

_OTHER_ROLES = (*ROLES, "covariates", "factors")
_NO_ROLES = (
    "Say which column is which. The columns are {columns}.\n"
    "With a row a rating, {pass} {subject=}, {rater=} and {score=}. With a row a subject and a "
    "column a rater, {pass} {ratings=[...]} or {ratings='all'}."
)


def open_table(
    data: Data,
    arguments: Mapping[str, Any],
    reserved: Sequence[Any],
    needs_score: bool,
    scores: Any,
    likeness: Likeness,
) -> tuple[Opened, Any]:
    """With it comes what `ratings` says of wide data, or an array implies; None for long data."""
    taken = [*reserved, *(name for role in _OTHER_ROLES for name in as_list(arguments.get(role)))]
    notes = []
    if likeness != "items" and lists_sessions(data, arguments):
        arguments = {**arguments, "columns": "{occasion}"}
        notes = [sessions_note(as_list(arguments["ratings"]))]
    with offering_a_pattern(data, arguments, taken):
        if is_laid_out(data, arguments):
            from reliability.data.layouts.long import lay_out

            long = lay_out(
                data, arguments, reserved, scores, many=not needs_score, likeness=likeness
            )
            long.frame.attrs["notes"] += tuple(notes)
            return long, None
        frame, restated, parts = open_plain(data, arguments, reserved)
    if not is_array(data) and likeness != "items":
        frame = with_names_checked(data, frame, restated, taken)
    written = partial(open_frame, data, arguments, frame.columns) if is_path(data) else None
    opened = Opened(frame, restated, [*reserved, *parts], reread=written)
    return opened, _wide_columns(data, frame, restated, needs_score)


def open_plain(
    data: Data, arguments: Mapping[str, Any], reserved: Sequence[Any]
) -> tuple[pd.DataFrame, Mapping[str, Any], list[Any]]:
    """The frame, the arguments with one column of subjects, and the columns that it was made of."""
    subject = arguments.get("subject")
    labels = [arguments[role] for role in ROLES[1:] if arguments.get(role) is not None]
    if is_header(data, subject) or not isinstance(subject, list | tuple):
        labels += [] if subject is None else [subject]
        return open_frame(data, arguments, [*labels, *reserved]), arguments, []
    from reliability.data.layouts.subjects import one_name, with_joint_subject

    names = as_list(subject)
    frame = open_frame(data, arguments, [*names, *one_name(names), *labels, *reserved])
    joint, name = with_joint_subject(frame, names, arguments) if names else (frame, None)
    return joint, {**arguments, "subject": name}, [] if joint is frame else names


def _wide_columns(
    data: Data, frame: pd.DataFrame, arguments: Mapping[str, Any], needs_score: bool
) -> Any:
    named = {role for role in ROLES if arguments.get(role) is not None}
    wide = arguments.get("ratings")
    if wide is None and not named and is_array(data):
        return list(frame.columns)
    if wide is None and "rater" not in named and arguments.get("score") is None:
        pair = as_list(arguments.get("pair"))
        wide = pair if pair and all(name in list(frame.columns) for name in pair) else None
    if wide is None:
        if "subject" not in named or (needs_score and arguments.get("score") is None):
            raise RatingsError(Message(_NO_ROLES, columns=column_list(frame)))
        return None
    if "rater" in named or arguments.get("score") is not None:
        raise RatingsError(
            Message(
                "{ratings=} is for wide data, with a column a rater; {rater=} and {score=} are "
                "for long data, with a row a rating. {Pass} one or the other. With a row a "
                "rater and a column a subject, {pass} just {rater=} and {ratings=}."
            )
        )
    if "subject" not in named and ("occasion" in named or arguments.get("replicates")):
        raise RatingsError(
            Message(
                "With visits or replicates a subject has several rows, so name the column that "
                "identifies it with {subject=}."
            )
        )
    return list(frame.columns) if is_array(data) and isinstance(wide, str) else wide
