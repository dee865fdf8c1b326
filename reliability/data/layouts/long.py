"""The one step from any layout to a long table, which remembers the cell behind each score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from reliability.data.arguments import (
    ROLES,
    Data,
    find_column,
    is_header,
    is_path,
    name_key,
    reserved_by,
)
from reliability.data.layouts.account import column_notes, sheet_notes, understood
from reliability.data.layouts.assembly import long_table, with_roles
from reliability.data.layouts.contents import copies, refuse_renamed, without_descriptions
from reliability.data.layouts.matching import (
    Column,
    Matches,
    match_columns,
    refuse_twins,
    shared_unit,
    without_side_tables,
)
from reliability.data.layouts.measures import choose_measures
from reliability.data.layouts.plan import MEASURE, Plan
from reliability.data.layouts.screening import (
    refuse_calculated_sheets,
    require_rater_rows,
    require_ratings,
)
from reliability.data.layouts.sheets import (
    Sheet,
    as_written,
    find_sources,
    level_text,
    noted_in,
    read_sheet,
    sheet_of_frame,
)
from reliability.data.layouts.slips import refuse_slips
from reliability.data.layouts.unstated import refuse_unstated
from reliability.data.screening.likeness import Likeness
from reliability.data.source import Opened
from reliability.errors import RatingsError
from reliability.messages import Text


def lay_out(
    data: Data,
    arguments: Mapping[str, Any],
    groups: Sequence[Any] = (),
    scores: Any = None,
    *,
    many: bool,
    likeness: Likeness | None,
) -> Opened:
    """`many` allows several measures. Without `likeness` the table is read for no analysis."""
    plan = Plan(arguments, groups, [], scores, many, likeness)
    reread = partial(_as_spelt, data, plan) if is_path(data) else None
    return replace(_rearranged(data, plan, verbatim=False), reserved=groups, reread=reread)


def _as_spelt(data: Data, plan: Plan) -> pd.DataFrame:
    return _rearranged(data, plan, verbatim=True).frame


def _rearranged(data: Data, plan: Plan, *, verbatim: bool) -> Opened:
    """`verbatim` gives the same table with a file's cells as they are spelt, and screens none."""
    plan, sheets, notes = _open(data, plan, verbatim)
    likeness = None if verbatim else plan.likeness
    paths = tuple(dict.fromkeys(filter(None, (sheet.attrs.get("source") for sheet in sheets))))
    sheets = _with_subjects(sheets, plan, notes)
    matches = _scores(sheets, plan)
    measures = choose_measures(matches.scores, plan)
    chosen = set(measures)
    columns = [c for c in matches.scores if not chosen or c.measure in chosen]
    if likeness and not plan.is_listed:
        require_ratings(columns, plan, likeness)
        notes += copies(columns, plan)
    frame, blocks, names = long_table(sheets, matches, columns, measures, plan)
    frame, restated = with_roles(frame, blocks, plan, names[0], notes)
    if (rated := [block for block in blocks if not block.is_side]) != blocks:
        frame, blocks = frame.iloc[: min(b.targets[0] for b in blocks if b.is_side)], rated
    if likeness and plan.inner == ["subject"] and not (plan.is_listed or plan.groups):
        require_rater_rows(frame, restated, names[0], blocks, likeness)
    if likeness and plan.outer:
        refuse_calculated_sheets(frame, restated["subject"], names, blocks)
    frame.attrs["units"] = _units(columns, names, plan)
    frame.attrs["source"] = paths[0] if len(paths) == 1 else paths or None
    notes += [*column_notes(matches, columns, plan), *frame.attrs.get("notes", ())]
    frame.attrs["notes"] = (*sheet_notes(sheets), *notes)
    return Opened(frame, restated, layout=understood(matches, columns, plan), measures=names)


def _scores(sheets: list[Sheet], plan: Plan) -> Matches:
    matches = match_columns(sheets, plan)
    if not plan.is_listed:
        refuse_slips(matches, plan)
        refuse_renamed(matches, plan)
    matches = without_side_tables(matches, plan)
    refuse_twins(matches.scores, plan)
    if plan.asked or plan.is_listed or not plan.analysed:
        return matches
    matches = without_descriptions(matches, plan) if plan.has_measures else matches
    if plan.is_implied and plan.inner in (["rater"], [MEASURE]) and plan.likeness != "items":
        sheet = matches.scores[0].sheet
        score_cells = sheet.frame.iloc[:, [c.position for c in matches.scores if c.sheet is sheet]]
        outer = [plan.roles.get(name, name) for name in plan.outer]
        refuse_unstated(score_cells, plan.inner[0], plan.arguments, outer)
    return matches


def _units(columns: list[Column], names: list[str], plan: Plan) -> dict[str, str | None]:
    """Groups are analysed apart, and so each may have a unit of its own."""
    if any(name_key(group) in plan.slots for group in plan.groups) or not plan.analysed:
        return {}
    by_name: dict[str, list[Column]] = {}
    for column in columns:
        name = column.fields[MEASURE] if plan.has_measures else names[0]
        by_name.setdefault(name, []).append(column)
    return {name: shared_unit(named_alike) for name, named_alike in by_name.items()}


def _open(data: Data, plan: Plan, verbatim: bool) -> tuple[Plan, list[Sheet], list[Text]]:
    arguments = plan.arguments
    if not is_path(data):
        arguments = {name: _flat_name(data, value) for name, value in arguments.items()}
        groups = [_flat_name(data, name) for name in plan.groups]
        plan = replace(plan, arguments=arguments, groups=groups).checked()
        return plan, [sheet_of_frame(data, arguments, plan.identifiers)], []
    sources, notes = find_sources(data, arguments.get("sheet"))
    plan = replace(plan, outer=list(sources[0].fields)).checked()
    rows = len(plan.patterns)
    sheets = [read_sheet(source, arguments, plan.identifiers, rows) for source in sources]
    if verbatim:
        sheets = [as_written(*pair, arguments, rows) for pair in zip(sheets, sources, strict=True)]
    return plan, sheets, notes


def _flat_name(data: Data, name: Any) -> Any:
    """("ID", "") in a DataFrame with several rows of names goes by "ID"."""
    return " / ".join(filter(None, map(level_text, name))) if is_header(data, name) else name


def _with_subjects(sheets: list[Sheet], plan: Plan, notes: list[Text]) -> list[Sheet]:
    """Leave out the sheets that have nothing in common with the study, such as a codebook."""
    needed = [name for name in plan.subjects if name_key(name) not in plan.slots]
    usable = [sheet for sheet in sheets if all(sheet.find(n) is not None for n in needed)]
    known = set[str]().union(*(sheet.keys for sheet in usable))
    for sheet in (sheet for sheet in sheets if sheet not in usable):
        if not usable or not known.isdisjoint(sheet.keys):
            _require_columns(sheet, needed, "subject")
        notes.append(f"Not read, as it has none of the study's columns: {sheet.title}.")
    named = [(role, plan.arguments.get(role)) for role in ROLES[1:]]
    # A time or a group may also be one of the measures.
    by = reserved_by(plan.arguments)
    named += [(by, name) for name in plan.groups if MEASURE not in plan.fields]
    for role, name in named:
        is_column = name is not None and name_key(name) not in plan.slots
        if is_column and all(sheet.find(name) is None for sheet in usable):
            _require_columns(usable[0], [name], role)
    return usable


def _require_columns(sheet: Sheet, names: Sequence[Any], argument: str) -> None:
    try:
        for name in names:
            find_column(sheet.frame, name, argument)
    except RatingsError as error:
        if not sheet.fields:
            raise
        raise RatingsError(noted_in(sheet.title, error.args[0])) from None
