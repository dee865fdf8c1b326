"""A pattern for column names that plainly say more than who the rater is."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import (
    REPEATED_NAME,
    Data,
    as_list,
    is_path,
    name_key,
    other_columns,
)
from reliability.data.layouts.grid import Grid, grids
from reliability.data.screening.profiles import Profile
from reliability.data.source import open_frame
from reliability.errors import RatingsError
from reliability.messages import as_message

# The grid is found in any language. These words only suggest which part is which.
_SESSION = re.compile(
    r"(?:t|tp|time(?: ?point)?|visite?|session|sess|occasion|day|week|month|trial|test|retest|round"
    r"|rep(?:eat|licate)?|sitzung|termin|besuch|visita|sesi[oó]n|회차|방문|messung|zeitpunkt|tag"
    r"|s[ée]ance|jour|sess[aã]o|sessione|día|meting|bezoek|визит|сеанс|день)[\W_]*\d+"
    r"|第?\d+(?:차|회차?|次|回目)|(?:re[\W_]?)?test|(?:pre|post)(?:[\W_]?test)?|before|after"
    r"|(?:first|second|third|\d+(?:st|nd|rd|th))[\W_]*(?:session|visit|reading|time)"
    r"|\d{4}-\d\d-\d\d"
    r"|baseline|(?:follow[\W_]?up|fup?)[\W_]*\d*"
)
_RATER = re.compile(
    r"(?:r|o|rad|obs)[\W_]*\d+|(?:rater|reader|observer|judge|examiner|assessor|grader|radiologist"
    r"|pathologist|operator|tester|doctor|dr|평가자|판독자)(?:\d+|[\W_]+.+|[a-z])"
)
_LAST_WORD = re.compile(r"[^\W\d_]+[\W_]*$")
_UNNAMED = re.compile(r"column [A-Z]+")
_IN_ORDER = ("rater", "occasion", "replicate")
_PAIRS_COMPARED = 8


@dataclass(frozen=True)
class Proposal:
    """`columns` is the argument. `levels` has what each of its fields would hold."""

    columns: str | list[str]
    levels: dict[str, list[str]]
    headers: list[Any]  # the columns that it describes
    needs_list: bool = False  # whether it would take others too, unless `ratings` lists these
    names_sessions: bool = False  # whether words show the visits, and not just their place


def propose_columns(data: Data, *, taken: Iterable[Any] = (), **reading: Any) -> Proposal | None:
    """The pattern for a table's column names, if they have one.

    `taken` are the columns that have another role. `reading` is as for `read_ratings`.
    """
    taken = list(taken)
    try:
        frame = open_frame(data, reading, taken)
    except RatingsError as error:
        is_repeat = as_message(error).kind == REPEATED_NAME
        if is_repeat and (proposal := _for_header_rows(data, reading, taken)):
            return proposal
        raise
    return for_table(data, frame, other_columns(frame, taken), reading, taken)


def for_table(
    data: Data,
    frame: pd.DataFrame,
    names: Sequence[Any],
    arguments: Mapping[str, Any],
    taken: Sequence[Any],
) -> Proposal | None:
    """`frame` is `data` as a plain table, and `names` are its columns that may be scores."""
    if frame.columns.nlevels > 1:
        headers = {name: tuple(map(str, name)) for name in names}
        return _for_rows(headers, frame) if headers else None
    has_unnamed = any(isinstance(name, str) and _UNNAMED.fullmatch(name) for name in names)
    if has_unnamed and (proposal := _for_header_rows(data, arguments, taken)):
        return proposal
    proposals = [p for grid in grids(names) if (p := _for_grid(grid, frame, names))]
    proposals += filter(None, [_for_sessions(names)])
    return max(proposals, key=_merit, default=None)


def _for_header_rows(
    data: Data, arguments: Mapping[str, Any], taken: Sequence[Any]
) -> Proposal | None:
    """For a file that may have several rows of column names."""
    if not is_path(data):
        return None
    from reliability.data.layouts.sheets import Source, read_sheet

    source = Source(os.fspath(data), "", arguments.get("sheet"), {})
    for count in (2, 3, 4):
        try:
            sheet = read_sheet(source, arguments, as_list(taken), count)
        except RatingsError:
            continue
        headers = {n: h for n, h in zip(sheet.names, sheet.headers, strict=True) if len(h) > 1}
        if headers and (proposal := _for_rows(headers, sheet.frame)):
            return proposal
    return None


def _merit(proposal: Proposal) -> tuple[int, ...]:
    """The most columns and fields, then the plainest reading."""
    is_parted = "}{" not in proposal.columns
    return len(proposal.headers), len(proposal.levels), proposal.names_sessions, is_parted


def _for_rows(headers: Mapping[Any, tuple[str, ...]], frame: pd.DataFrame) -> Proposal | None:
    n_rows = len(next(iter(headers.values())))
    filled = {name: header for name, header in headers.items() if all(header)}
    if len(filled) < 3:
        return None
    grid = Grid.of(filled, ["", *"\n" * (n_rows - 1), ""])
    roles = _roles(grid, frame) if len(grid.levels) > 1 and grid.fullness >= 0.5 else None
    if roles is None:
        return None
    levels = dict(zip(roles, grid.levels, strict=True))
    patterns = _pattern(grid, roles).split("\n")
    return Proposal(patterns, levels, list(grid.values), names_sessions=_has_sessions(grid))


def _for_grid(grid: Grid, frame: pd.DataFrame, names: Sequence[Any]) -> Proposal | None:
    has_sessions = _has_sessions(grid)
    if len(grid.levels) < 2 and not has_sessions:
        return None
    roles = _roles(grid, frame) if grid.fullness >= 0.5 else None
    if roles is None:
        return None
    # Raters' own names can be part of a grid by chance, as Dr_Kim, Dr_Lee and Mr_Kim are.
    is_whole = grid.fullness == 1 and 2 * len(grid.values) > len(names)
    if not (has_sessions or is_whole or ("measure" in roles and len(grid.values) > 3)):
        return None
    levels = dict(zip(roles, grid.levels, strict=True))
    is_loose = len(roles) == 1 and len(grid.values) < len(names)
    if len(roles) == 1 and not is_loose:
        return Proposal(
            "{occasion}", {"occasion": list(grid.values)}, list(grid.values), False, True
        )
    return Proposal(_pattern(grid, roles), levels, list(grid.values), is_loose, has_sessions)


def is_session(name: Any) -> bool:
    return bool(_SESSION.fullmatch(name_key(name)))


def is_rater(name: Any) -> bool:
    return bool(_RATER.fullmatch(name_key(name)))


def are_sessions(names: Sequence[Any]) -> bool:
    """Whether the names differ in nothing but the visit, as R1_T1 and R1_T2 do."""
    if not all(_SESSION.search(name_key(name)) for name in names):
        return False
    whole = [grid for grid in grids(names) if len(grid.values) == len(names)]
    in_part = any(len(grid.levels) == 1 and _has_sessions(grid) for grid in whole)
    return in_part or all(map(is_session, names))


def _for_sessions(names: Sequence[Any]) -> Proposal | None:
    sessions = list(filter(is_session, names))
    if len(sessions) < 2:
        return None
    return Proposal(
        "{occasion}", {"occasion": sessions}, sessions, len(sessions) < len(names), True
    )


def _pattern(grid: Grid, roles: Sequence[str]) -> str:
    fields = [*(f"{{{role}}}" for role in roles), ""]
    fixed = [text.replace("{", "{{").replace("}", "}}") for text in grid.fixed]
    return "".join(text + field for text, field in zip(fixed, fields, strict=True))


def _reads_as(words: re.Pattern[str], grid: Grid, part: int) -> bool:
    """The word may be in the values, as in T1, or just before them, as in "Session 1"."""
    before = _LAST_WORD.search(grid.fixed[part])
    starts = ["", before[0]] if before else [""]
    levels = grid.levels[part]
    return any(all(words.fullmatch(name_key(s + level)) for level in levels) for s in starts)


def _has_sessions(grid: Grid) -> bool:
    return any(_reads_as(_SESSION, grid, part) for part in range(len(grid.levels)))


def _roles(grid: Grid, frame: pd.DataFrame) -> list[str] | None:
    parts, roles = range(len(grid.levels)), dict[int, str]()
    for role, words in (("occasion", _SESSION), ("rater", _RATER)):
        # T1 and T2 before the others may be the measures of an MRI.
        roles |= dict.fromkeys([p for p in parts if _reads_as(words, grid, p)][-1:], role)
    unknown = [part for part in parts if part not in roles]
    if unknown and (measure := _measure_among(unknown, grid, frame, roles)) is not None:
        roles[measure] = "measure"
    spare = [role for role in _IN_ORDER if role not in roles.values()]
    roles |= zip([part for part in parts if part not in roles], spare, strict=False)
    return [roles[part] for part in parts] if len(roles) == len(parts) else None


def _measure_among(
    unknown: list[int], grid: Grid, frame: pd.DataFrame, roles: Mapping[int, str]
) -> int | None:
    """The part across which the scores agree far less, or else words beside known raters."""
    numbers = cache(lambda name: Profile.of(frame[[name]].iloc[:, 0], ".").numbers)
    agreement = [_agreement(grid.pairs(part), numbers) for part in range(len(grid.levels))]
    least = min(unknown, key=agreement.__getitem__)
    if max(agreement) > 0.3 and agreement[least] < 0.5 * max(agreement):
        return least
    if len(agreement) > 2 and unknown[0] == 0:
        return 0
    worded = [part for part in unknown if not all(map(_is_a_count, grid.levels[part]))]
    return worded[0] if worded and ("rater" in roles.values() or len(agreement) > 2) else None


def _is_a_count(level: str) -> bool:
    """Such as 2, b and S2."""
    return len(level.rstrip("0123456789")) <= 1


def _agreement(pairs: list[tuple[Any, Any]], numbers: Callable[[Any], np.ndarray]) -> float:
    """The median concordance correlation of the pairs, and 0 for text."""
    values = []
    for pair in pairs[:_PAIRS_COMPARED]:
        both = np.column_stack([numbers(name) for name in pair])
        first, second = both[~np.isnan(both).any(axis=1)].T
        if len(first) > 2 and np.ptp(first) + np.ptp(second):
            values.append(concordance(first, second))
    return float(np.median(values or [0]))


def concordance(first: np.ndarray, second: np.ndarray) -> float:
    chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - np.mean((first - second) ** 2) / chance) if chance else 0.0
