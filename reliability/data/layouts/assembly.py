"""The long table with its other columns, and the arguments restated for it."""

from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import find_column, name_key, name_keys
from reliability.data.layouts import subjects
from reliability.data.layouts.matching import Column, Matches
from reliability.data.layouts.plan import MEASURE, REPLICATE, Plan
from reliability.data.layouts.sheets import Sheet
from reliability.data.layouts.stacking import Block, blocks_of, share_rows, side_blocks, stacked
from reliability.errors import RatingsError
from reliability.messages import Message, Text


def long_table(
    sheets: list[Sheet], matches: Matches, columns: list[Column], measures: list[str], plan: Plan
) -> tuple[pd.DataFrame, list[Block], list[str]]:
    """The long table, its blocks, and the names of its columns of scores."""
    varying = [c for c in matches.scores if plan.has_measures and name_key(c.measure) in plan.used]
    for column in varying:
        if column.sheet.find(column.measure) not in (None, column.position):
            raise RatingsError(f"{column.measure!r} is both a column and a measure. Rename one.")
    reserved = [*plan.slots, *measures, *(column.measure for column in varying)]
    carried = _carried(sheets, matches, plan, reserved)
    others = list(dict.fromkeys(name for of_sheet in carried.values() for name in of_sheet))
    names = measures or [subjects.unused_name("score", [*others, *reserved])]
    if clash := [name for name in names if name_key(name) in plan.slots]:
        raise RatingsError(f"{clash[0]!r} names both a measure and a field. Rename the measure.")
    blocks = blocks_of([*columns, *varying], carried, plan, names[0])
    blocks = [block for block in blocks if not block.positions.keys().isdisjoint(names)]
    if MEASURE in plan.outer and plan.has_measures and plan.subjects:
        keys = [name for name in others if name_key(name) in map(name_key, plan.identifiers)]
        keys = [name for name in keys if all(name in block.positions for block in blocks)]
        labels = stacked(blocks, keys, plan)
        share_rows(blocks, subjects.combinations(subjects.factors_of(labels, labels.columns)).codes)
    blocks += side_blocks(blocks, {s: carried[s] for s in matches.side_tables})
    held = {name for block in blocks for name in block.positions}
    every = [*others, *dict.fromkeys(column.measure for column in varying), *names]
    return stacked(blocks, [name for name in every if name in held], plan), blocks, names


def _carried(
    sheets: list[Sheet], matches: Matches, plan: Plan, reserved: list[Any]
) -> dict[Sheet, dict[Any, int]]:
    """Each sheet's other columns, by a name that is the same in every sheet."""
    scores = {(column.sheet, column.position) for column in matches.scores}
    taken, spellings = name_keys(reserved), dict[str, Any]()
    carried: dict[Sheet, dict[Any, int]] = {sheet: {} for sheet in sheets}
    for sheet in sheets:
        asked = {sheet.find(name): name for name in (*plan.identifiers, *plan.adjusted_for)}
        for at, name in enumerate(sheet.names):
            if at in asked and name_key(asked[at]) != name_key(name):
                name = asked[at]  # one cell of a header of several rows
            if (sheet, at) not in scores and name_key(name) not in taken:
                shared = spellings.setdefault(name_key(name), name)
                carried[sheet][name if shared in carried[sheet] else shared] = at
    return carried


def with_roles(
    frame: pd.DataFrame, blocks: list[Block], plan: Plan, score: str, notes: list[Text]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    restated = {**plan.arguments, "ratings": None, "score": None, "columns": None}
    restated |= {role: field for field, role in plan.roles.items() if role != "subject"}
    if not plan.subjects and not plan.analysed and plan.outer:
        return frame, restated
    if len(plan.subjects) > 1:
        frame, subject = subjects.with_joint_subject(frame, plan.subjects, plan.arguments)
    elif plan.subjects:
        subject = find_column(frame, plan.subjects[0], "subject")
    else:
        subject = _number_rows(frame, blocks, plan)
    if plan.outer:
        notes += subjects.check_subjects(frame, subject, [b for b in blocks if not b.is_side], plan)
        for name in [name for name in frame if name_key(name) in plan.used - set(plan.slots)]:
            subjects.carry_by_subject(frame, subject, name, blocks)
    if REPLICATE in plan.slots and REPLICATE not in plan.used and plan.analysed:
        if not restated["replicates"]:
            others = [find_column(frame, name, "by") for name in plan.identifiers]
            subjects.refuse_repeated_rows(frame, [subject, *others, *plan.slots], score)
        restated["replicates"] = True
    return frame, restated | {"subject": subject}


def _number_rows(frame: pd.DataFrame, blocks: list[Block], plan: Plan) -> str:
    """With no column of IDs, each of the user's rows is a subject."""
    in_rows = [plan.arguments.get(role) for role in ("rater", "occasion")]
    if plan.outer or any(name and name_key(name) not in plan.slots for name in in_rows):
        raise RatingsError(
            Message(
                "A subject's ratings lie in several rows, sheets or files, so name the column that "
                "identifies it with {subject=}."
            )
        )
    index, name = blocks[0].sheet.frame.index, subjects.unused_name("subject", frame.columns)
    labels = index.to_numpy() if index.is_unique and index.nlevels == 1 else np.arange(len(index))
    frame.insert(0, name, np.tile(labels, len(blocks)))
    return name
