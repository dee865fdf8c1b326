"""What the cells show where names cannot: a measure under another name, and what is no measure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from reliability.data.arguments import name_key
from reliability.data.layouts.matching import Column, Matches
from reliability.data.layouts.plan import MEASURE, Plan
from reliability.data.layouts.proposal import concordance
from reliability.data.screening.profiles import Profile
from reliability.errors import RatingsError
from reliability.messages import Argument, Message
from reliability.words import listed

_MOST_PAIRS, _FEWEST_SUBJECTS = 300, 8
_SAME_MEASURE = 0.7  # the concordance correlation


def refuse_renamed(matches: Matches, plan: Plan) -> None:
    """One reader's Vol beside the others' volume would otherwise cost that reader's scores."""
    for column, usual in islice(_stand_ins(matches.scores, plan), _MOST_PAIRS):
        if not plan.wants(column.measure, usual.measure):
            continue
        both = pd.DataFrame(_by_subject([column, usual]))
        both = both.apply(pd.to_numeric, errors="coerce").dropna()
        if len(both) >= _FEWEST_SUBJECTS and concordance(*both.to_numpy(float).T) > _SAME_MEASURE:
            raise RatingsError(
                Message(
                    "There is no column {name!r} in {sheet}, but its {own!r} holds much the same "
                    "scores as {usual}.\nIf they are one measure, give them one name. If not, "
                    "{pass} {columns=pattern}.",
                    name=usual.name,
                    sheet=column.sheet.title,
                    own=column.name,
                    usual=usual.title,
                    pattern="{measure}",
                )
            )


def without_descriptions(matches: Matches, plan: Plan) -> Matches:
    """Leave out the dates, remarks, ages and row numbers that stand among the measures."""
    by_measure: dict[str | None, list[Column]] = {}
    for column in matches.scores:
        by_measure.setdefault(column.measure, []).append(column)
    reasons = {
        name: reason
        for name, of_measure in by_measure.items()
        if name_key(name) not in plan.used and (reason := _why_no_measure(of_measure, plan))
    }
    if not reasons or all(name in reasons or name_key(name) in plan.used for name in by_measure):
        return matches
    note = Message(
        "Not taken as measures: {names}. To analyse one, name it in {argument}.",
        kind="not measures",
        argument=Argument("scores" if plan.many else "score"),
        names="; ".join(islice((f"{name!r} {why}" for name, why in reasons.items()), 8))
        + f"; and {len(reasons) - 8} more" * (len(reasons) > 8),
    )
    scores = [column for column in matches.scores if column.measure not in reasons]
    return replace(matches, scores=scores, notes=[*matches.notes, note])


def copies(columns: Sequence[Column], plan: Plan) -> list[str]:
    """A note on a sheet that was duplicated, and so would pass for a rater who agrees exactly."""
    alike = [column for column in columns if column.measure == columns[0].measure]
    if not _is_a_sheet_each(plan) or not 1 < len(alike) <= _MOST_PAIRS:
        return []
    scores = list(map(tuple, _by_subject(alike).T))
    counts = Counter(row for row in scores if len(set(row) - {None}) >= _FEWEST_SUBJECTS)
    twins = [column for column, row in zip(alike, scores, strict=True) if counts[row] > 1]
    titles = listed((column.sheet.title for column in twins), most=4)
    note = (
        f"Every score of {alike[0].measure!r} is the same in {titles}. If one is a copy, move it "
        "elsewhere: it makes agreement look better than it is."
    )
    return [note] * bool(twins)


def _is_a_sheet_each(plan: Plan) -> bool:
    """Whether sheets or files hold the raters or visits, and any column may be a measure."""
    return plan.is_implied and plan.inner == [MEASURE] and bool(plan.subjects)


def _stand_ins(columns: Sequence[Column], plan: Plan) -> Iterator[tuple[Column, Column]]:
    """Pairs of columns from two sheets, each of which lacks the other's name."""
    firsts = {column.measure: column for column in reversed(columns)}
    held = {(column.sheet, column.measure) for column in columns}
    sheets = dict.fromkeys(column.sheet for column in columns) if _is_a_sheet_each(plan) else {}
    counts = Counter(column.measure for column in columns)
    for sheet in reversed(sheets):
        of_sheet = [column for column in columns if column.sheet is sheet]
        for usual in (first for name, first in firsts.items() if (sheet, name) not in held):
            rarer = (
                column for column in of_sheet if counts[column.measure] <= counts[usual.measure]
            )
            yield from ((c, usual) for c in rarer if (usual.sheet, c.measure) not in held)


def _why_no_measure(columns: Sequence[Column], plan: Plan) -> str:
    cells = [column.cells for column in columns]
    if not any(part.dtype.kind in "fiub" and part.any() for part in cells):
        together = pd.concat([pd.Series(part, dtype=object) for part in cells], ignore_index=True)
        profile = Profile.of(together, ".")
        if profile.kind == "dates":
            return "holds dates"
        if profile.kind == "text" and together.count() < len(together) / 3:
            return "holds a few remarks"
    if not _is_a_sheet_each(plan) or len(columns) < 2:
        return ""
    if all(part.dtype.kind in "fiu" and (np.diff(part) == 1).all() for part in cells):
        return "numbers the rows"
    table = _by_subject(columns)
    repeated = table[pd.notna(table).sum(axis=1) > 1]
    is_same = all(len(set(row) - {None}) == 1 for row in repeated)
    return "is the same in every table" if len(repeated) >= _FEWEST_SUBJECTS and is_same else ""


def _by_subject(columns: Sequence[Column]) -> np.ndarray:
    """The columns side by side, with each subject's first row of each, and None for a gap."""
    subjects = dict.fromkeys(chain(*(column.sheet.first_rows for column in columns)))
    table = np.empty((len(subjects), len(columns)), dtype=object)
    for at, column in enumerate(columns):
        rows = [column.sheet.first_rows.get(subject, -1) for subject in subjects]
        table[:, at] = np.append(np.asarray(column.cells, dtype=object), np.nan)[rows]
    table[pd.isna(table)] = None
    return table
