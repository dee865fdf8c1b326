"""Refuse a mistyped header, which would otherwise be a lost column or a new rater."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

from reliability.data.arguments import name_key
from reliability.data.cells.spelling import shape_of
from reliability.data.cells.units import split_label, unit_key
from reliability.data.layouts.matching import Column, Matches, Value, units_error
from reliability.data.layouts.pattern import Pattern
from reliability.data.layouts.plan import MEASURE, REPLICATE, Plan
from reliability.data.layouts.sheets import Sheet
from reliability.errors import RatingsError
from reliability.messages import Message, Text
from reliability.words import listed

_MOST_GAPS_A_COLUMN = 20  # past this the names form no grid, and a gap in it shows nothing
_SEPARATORS = re.compile(r"[\W_]+")
_REPEATS = ("occasion", REPLICATE)

Gap = tuple[Sheet, dict[str, str]]  # a combination of the fields that a sheet has no column for


def refuse_slips(matches: Matches, plan: Plan) -> None:
    """A slip is a header unlike the others that is one keystroke from one that is lacking."""
    for name in plan.inner if len(plan.fields) > 1 else ():
        _refuse_two_spellings(matches.scores, name, plan)
    _refuse_unnumbered(matches, plan)
    suspects: dict[Column, set[Value]] = {column: set() for column in matches.unmatched}
    suspects |= _lone_values(matches.scores, plan)
    by_spelling: dict[tuple[Sheet, str], list[Column]] = {}
    for column in suspects:
        for spelling in _near(" ".join(column.sheet.headers[column.position])):
            by_spelling.setdefault((column.sheet, spelling), []).append(column)
    for sheet, fields in _gaps(matches.scores, plan) if suspects else ():
        cells = [pattern.filled(fields) for pattern in plan.patterns]
        lacking = " / ".join(cells)
        # A column with a slip in its lowest name may have been left out of the group above it.
        for spelling in sorted(_near(lacking) | _near(cells[-1])):
            for column in by_spelling.get((sheet, spelling), ()):
                matters = plan.wants(sheet.fields.get(MEASURE), fields.get(MEASURE), column.measure)
                is_own = not suspects[column].isdisjoint(fields.items())
                if matters and not is_own and not _is_local(column, lacking):
                    raise _slip_error(column, lacking, plan)


def _refuse_two_spellings(columns: Sequence[Column], name: str, plan: Plan) -> None:
    """A slip that was copied along: two values a keystroke apart that fill each other's gaps."""
    others = [other for other in plan.fields if other not in (name, "centre")]
    slots: dict[str, dict[tuple[str, ...], Column]] = {}
    for column in columns if name != "subject" else ():
        slot = tuple(column.fields[other] for other in others)
        slots.setdefault(column.fields[name], {})[slot] = column
    n_slots = len(set[Any]().union(*slots.values()))
    alike: dict[str, list[str]] = {}
    for value in (value for value, filled in slots.items() if len(filled) < n_slots):
        for spelling in sorted(_near(split_label(value)[0])):
            alike.setdefault(spelling, []).append(value)
    for pair in (pair for values in alike.values() for pair in combinations(values, 2)):
        usual, odd = sorted(pair, key=lambda value: -len(slots[value]))
        if shape_of(usual) == shape_of(odd) or slots[usual].keys() & slots[odd]:
            continue
        if not plan.wants(*(c.measure for value in pair for c in slots[value].values())):
            continue
        model, column = (next(iter(slots[value].values())) for value in (usual, odd))
        units = {unit_key(unit) for value in pair if (unit := split_label(value)[1])}
        if len(units) > 1:
            raise units_error(model, column)
        lacking = " / ".join(p.filled({**column.fields, name: usual}) for p in plan.patterns)
        raise _slip_error(column, lacking, plan)


def _refuse_unnumbered(matches: Matches, plan: Plan) -> None:
    """Beside volume_R1_T2, people head a first or only reading just volume_R1 or volume_R2."""
    [*parts, (separator, last)] = plan.patterns[-1].parts
    if len(plan.patterns) > 1 or len(plan.inner) < 2 or plan.roles.get(last, last) not in _REPEATS:
        return
    shorter, others = Pattern("", tuple(parts)), plan.inner[:-1]
    counts = Counter((c.sheet, *map(c.fields.get, others)) for c in matches.scores)
    shapes = {tuple(shape_of(c.fields[name]) for name in others) for c in matches.scores}
    for column in matches.unmatched:
        fields = shorter.match(split_label(str(column.name))[0]) or {}
        is_alike = tuple(shape_of(value) for value in fields.values()) in shapes
        matters = plan.wants(fields.get(MEASURE))
        if is_alike and matters and counts[column.sheet, *fields.values()] < 2:
            raise RatingsError(
                Message(
                    "Column {column} is named like the scores, but does not say which {field} it "
                    "is.\nAdd that, in the way that {model!r} ends with {ending!r}. To leave it "
                    "out, list the others in {ratings=[...]} as well.",
                    column=column.title,
                    field=last,
                    model=matches.scores[0].name,
                    ending=separator + matches.scores[0].fields[last],
                )
            )


def near_misses(matches: Matches, columns: Sequence[Column]) -> list[Text]:
    """A note on names like volme_R3 beside volume_R1, where nothing shows that one is lacking."""
    if not matches.unmatched:
        return []
    shapes = {shape_of(name_key(column.name)) for column in columns}
    spellings = {spelling for shape in shapes for spelling in _near(shape) if len(spelling) > 3}
    near = [
        column.title
        for column in matches.unmatched
        if (shape := shape_of(name_key(column.name))) not in shapes
        and not spellings.isdisjoint(_near(shape))
    ]
    note = (
        f"Nearly like the names of the scores, but not taken as ratings: {listed(near, most=5)}. "
        "Correct any name that was mistyped."
    )
    return [note] * bool(near)


def _lone_values(columns: Sequence[Column], plan: Plan) -> dict[Column, set[Value]]:
    """The columns that alone have some value of a field, where most values recur."""
    lone: dict[Column, set[Value]] = {}
    for name in plan.inner:
        counts = Counter(column.fields[name] for column in columns)
        alone = [column for column in columns if counts[column.fields[name]] == 1]
        for column in alone if 2 * len(alone) <= len(columns) else ():
            lone.setdefault(column, set()).add((name, column.fields[name]))
    return lone


def _gaps(columns: Sequence[Column], plan: Plan) -> Iterator[Gap]:
    levels = [dict.fromkeys(column.fields[name] for column in columns) for name in plan.inner]
    sheets = dict.fromkeys(column.sheet for column in columns)
    if len(sheets) * math.prod(map(len, levels)) > _MOST_GAPS_A_COLUMN * len(columns):
        return
    present = {(column.sheet, *map(column.fields.get, plan.inner)) for column in columns}
    for sheet, values in product(sheets, product(*levels)):
        if (sheet, *values) not in present:
            yield sheet, dict(zip(plan.inner, values, strict=True))


def _near(name: str) -> set[str]:
    """Two names are a keystroke apart, separators aside, if they share one of these."""
    text = _SEPARATORS.sub("", name_key(name))
    shorter = {text[:at] + text[at + 1 :] for at in range(len(text))}
    return {text} | (shorter if len(text) > 2 else set())


def _is_local(column: Column, lacking: str) -> bool:
    """Centres have their own raters and subjects, numbered R1 and R2 in one and R3 in the next."""
    alike = shape_of(str(column.name)) == shape_of(lacking)
    return alike and ("centre" in column.sheet.fields or "subject" in column.fields)


def _slip_error(column: Column, lacking: str, plan: Plan) -> RatingsError:
    insist: Text = Message("list every column of scores in {ratings=[...]} as well")
    if plan.is_implied and MEASURE in plan.inner:
        insist = "give it a name that is less alike"
    return RatingsError(
        Message(
            "Column {column} looks like a slip for {lacking!r}, which the other names lead one to "
            "expect and is not there.\nCorrect the header. If it is as you meant it, {insist}.",
            insist=insist,
            kind="slip in a header",
            column=column.title,
            lacking=lacking,
        )
    )
