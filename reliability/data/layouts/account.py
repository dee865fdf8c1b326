"""What a layout was understood to be, and the notes on what it left out."""

import math
from collections.abc import Iterable

from reliability.data.layouts.matching import Column, Matches
from reliability.data.layouts.plan import MEASURE, Plan
from reliability.data.layouts.proposal import is_session
from reliability.data.layouts.sheets import Sheet, noted_in
from reliability.data.layouts.slips import near_misses
from reliability.data.origin import Layout
from reliability.messages import Message, Text
from reliability.words import counted, listed


def sheet_notes(sheets: list[Sheet]) -> list[Text]:
    holders: dict[Text, list[Sheet]] = {}
    for sheet in sheets:
        for note in sheet.notes:
            holders.setdefault(note, []).append(sheet)
    return [
        noted_in(listed((sheet.title for sheet in its_holders), most=3), note)
        if its_holders[0].fields
        else note
        for note, its_holders in holders.items()
    ]


def column_notes(matches: Matches, columns: list[Column], plan: Plan) -> list[Text]:
    notes = [*matches.notes, *near_misses(matches, columns)]
    if names := dict.fromkeys(c.name for c in matches.unmatched if not plan.is_implied):
        notes.append(
            Message(
                "Not taken as ratings, as the name does not follow the pattern: {count} ({names}).",
                kind="unmatched columns",
                routine=True,
                count=counted(len(names), "column"),
                names=listed(map(repr, names), most=8),
            )
        )
    for field in (name for name, role in plan.roles.items() if role == "rater"):
        raters = dict.fromkeys(column.fields[field] for column in columns)
        if plan.fields != plan.inner or len(plan.inner) > 1:  # alone, "{rater}" insists
            notes += [_sessions_as_raters(raters)] * all(map(is_session, raters))
    holders = {column.sheet for column in columns}
    lacking = dict.fromkeys(c.sheet.title for c in matches.scores if c.sheet not in holders)
    if lacking and MEASURE not in plan.outer:
        notes.append(f"There is no column for {columns[0].measure!r} in {listed(lacking, most=5)}.")
    return notes


def _sessions_as_raters(names: Iterable[str]) -> str:
    return (
        f"The pattern makes raters of {listed(names, most=4)}, which read as visits. If they are "
        "visits, put {occasion} in their place and run this again."
    )


def understood(matches: Matches, columns: list[Column], plan: Plan) -> Layout:
    # Where every column is a measure, those that were not asked for may be anything.
    described = columns if plan.is_implied and MEASURE in plan.inner else matches.scores
    fields = sorted(plan.fields, key=lambda name: name != MEASURE)
    sizes = {name: len({column.fields[name] for column in described}) for name in fields}
    sheets = {column.sheet for column in described}
    return Layout(
        sizes={(plan.roles.get(name, ""), name): size for name, size in sizes.items()},
        n_columns=len(described),
        is_grid=len(described) == math.prod(sizes.values()),
        n_files=len({sheet.file for sheet in sheets}),
        n_sheets=len(sheets),
        headers=() if plan.has_measures else tuple(str(column.name) for column in columns),
        raters_assumed=plan.is_implied and plan.inner == ["rater"],
    )
