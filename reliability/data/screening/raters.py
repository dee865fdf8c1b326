"""Refuse, by name, the columns that ratings="all" would wrongly take for raters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reliability.data.screening.arithmetic import is_serial, row_totals_of_counts, summaries
from reliability.data.screening.likeness import (
    FEWEST_ROWS,
    Likeness,
    Measure,
    numeric_measures,
    share_categories,
)
from reliability.data.screening.profiles import Profile
from reliability.data.screening.refusal import NOT_ALL, Faults, names, refusal
from reliability.errors import RatingsError
from reliability.messages import Message

_MOST_COMPARED = 120


def require_raters(
    columns: Sequence[pd.Series],
    decimal: str,
    likeness: Likeness,
    has_subject: bool,
    lead: Message = NOT_ALL,
) -> None:
    """The `columns` are those that have no other role. `lead` opens the refusal."""
    profiles = [Profile.of(column, decimal) for column in columns]
    filled = [profile for profile in profiles if profile.kind != "empty"]
    faults: Faults = {p: "holds dates or times" for p in filled if p.kind == "dates"}
    if len(faults) == len(filled):
        return  # times as scores have their own message
    compared = [p for p in filled if p.kind != "dates"][:_MOST_COMPARED]
    serials = _serial_numbers(compared)
    compared = [p for p in compared if p not in serials]
    faults |= _constants(compared)
    numeric = [p for p in compared if p not in faults and p.kind == "numbers" and len(p.present)]
    _refuse_counts(numeric)
    faults |= _summaries(numeric)
    measures = []
    for measure in numeric_measures([p for p in numeric if p not in faults], likeness):
        if len(measure.columns) < len(numeric):
            _refuse_counts(measure.columns)
            faults |= _summaries(measure.columns)
        measures.append(replace(measure, columns=[p for p in measure.columns if p not in faults]))
    measures = _with_text(measures, [p for p in compared if p not in faults and p.kind == "text"])
    if faults or serials or len(measures) > 1:
        raise refusal(
            profiles, faults, serials, measures, has_subject, len(filled) > _MOST_COMPARED, lead
        )


def _serial_numbers(columns: Sequence[Profile]) -> list[Profile]:
    numeric = [p for p in columns if p.kind == "numbers" and len(p.present)]
    return [p for p in numeric if is_serial(p, [o for o in numeric if o is not p])]


def _constants(columns: Sequence[Profile]) -> Faults:
    """A rater may always give the value that the others mostly give, as with a rare finding."""
    constant = [p for p in columns if len(p.levels) + len(p.words) == 1]
    varying, faults = [p for p in columns if p not in constant], {}
    for column in constant if varying else ():
        [value], n = column.shares, len(column.present) + column.words.total()
        share = max(_share_beside(column, other, value) for other in varying)
        expected = share >= 0.7 or share**n >= 0.01 / len(columns) or (share and len(columns) == 2)
        if n >= FEWEST_ROWS and not expected:
            shown = repr(min(column.words)) if column.words else f"{value:g}"
            faults[column] = f"is always {shown}"
    return faults


def _share_beside(column: Profile, other: Profile, value: float | str) -> float:
    """How often `other` gives `value`: to the subjects that `column` has, if that is more often."""
    beside = other.numbers[~np.isnan(column.numbers + other.numbers)]
    return max(other.shares.get(value, 0.0), float(np.mean(beside == value)) if len(beside) else 0)


def _summaries(columns: Sequence[Profile]) -> Faults:
    return {
        column: f"is the {figure} of {names(sources, most=4)}"
        for column, (figure, sources) in summaries(columns).items()
    }


def _refuse_counts(columns: Sequence[Profile]) -> None:
    if len(columns) < 2 or any(column.step != 1 for column in columns):
        return
    totals = row_totals_of_counts(np.column_stack([column.numbers for column in columns]))
    if totals is None:
        return
    sums = (
        f"{totals[0]:,}" if totals[0] == totals[1] else f"between {totals[0]:,} and {totals[1]:,}"
    )
    raise RatingsError(
        Message(
            "Columns {columns} look like a table of counts, with a column a category, and not like "
            "raters: every row adds up to {sums}.\n"
            "If they are counts, {pass} {counts=True} with {categorical_agreement()}. If they are "
            "raters, list them in {ratings=[...]}.",
            columns=names(columns),
            sums=sums,
        )
    )


def _with_text(measures: list[Measure], texts: Sequence[Profile]) -> list[Measure]:
    """Put each column of text with the columns that share its categories."""
    measures = [measure for measure in measures if measure.columns]
    for text in texts:
        alike = [m for m in measures if any(share_categories(text, p) for p in m.columns)]
        worded = [m for m in alike if any(p.kind == "text" for p in m.columns)]
        joined = worded or sorted(alike, key=lambda measure: measure.standing)[-1:]
        columns = [profile for measure in joined for profile in measure.columns]
        measures = [m for m in measures if m not in joined]
        # Sharing their categories is how columns of text vouch for each other.
        measures.append(Measure([*columns, text], 0.5 if columns else np.nan))
    return measures
