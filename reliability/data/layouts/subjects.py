"""Who the subjects are, when several columns name them or several sheets hold them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from reliability.codes import Grouping
from reliability.data.arguments import find_column, name_key, name_keys
from reliability.data.labels import Factor, code_column
from reliability.data.layouts.plan import MEASURE, REPLICATE, Plan
from reliability.data.layouts.stacking import Block
from reliability.data.source import with_notes
from reliability.errors import RatingsError
from reliability.messages import Message, Text, joined
from reliability.words import counted, listed

_SHARE_SUBJECTS = (MEASURE, REPLICATE, "rater", "occasion")
_IF_CLUSTERED = Message(" If one person has several, name the person's column with {cluster=}.")
_IGNORED = re.compile(r"(?<![0-9])0+(?=[0-9])|(?<![0-9])[\W_]+|[\W_]+(?![0-9])")


def with_joint_subject(
    frame: pd.DataFrame, names: Sequence[Any], arguments: Mapping[str, Any]
) -> tuple[pd.DataFrame, Any]:
    """A copy with one column for what `names` say together, such as "P01/left", and its name."""
    for whole in one_name(names):
        if name_key(whole) in map(name_key, frame.columns):
            return frame, find_column(frame, whole, "subject")
    columns = [find_column(frame, name, "subject") for name in names]
    if len(columns) == 1:
        return frame, columns[0]
    if len(set(columns)) < len(columns):
        raise RatingsError(Message("{subject=names} names a column twice.", names=list(names)))
    factors = factors_of(frame, columns)
    subjects = combinations(factors)
    parts = [_parts(factor)[factor.codes[subjects.representatives]] for factor in factors]
    labels = [None if None in row else "/".join(row) for row in zip(*parts, strict=True)]
    name = unused_name("/".join(map(str, columns)), frame.columns)
    may_cluster = arguments.get("cluster", True) is None
    note = Message(
        "Each combination of {columns} is one subject.{advice}",
        routine=True,
        columns=listed(map(repr, columns)),
        advice=_IF_CLUSTERED if may_cluster else "",
    )
    joint = with_notes(frame, note)
    joint[name] = pd.Series(np.array(labels, dtype=object)[subjects.codes], frame.index, object)
    return joint, name


def one_name(names: Sequence[Any]) -> set[str]:
    """The command cannot tell "Surname, name" from a list of two columns."""
    return {comma.join(map(str, names)) for comma in (",", ", ")}


def factors_of(frame: pd.DataFrame, names: Iterable[Any]) -> list[Factor]:
    return [code_column(frame, name, sort=False) for name in names]


def combinations(factors: Sequence[Factor]) -> Grouping:
    """The rows that have the same labels. A blank is one more label."""
    return reduce(Grouping.cross, (Grouping.of(factor.codes + 1) for factor in factors))


def unused_name(name: str, taken: Any) -> str:
    keys = name_keys(taken)
    while name_key(name) in keys:
        name += "_"
    return name


def check_subjects(
    frame: pd.DataFrame, subject: Any, blocks: Sequence[Block], plan: Plan
) -> list[Text]:
    """Refuse IDs that the sheets would wrongly merge or split, and note those that some lack."""
    factor = code_column(frame, subject, sort=False)
    members: dict[Any, set[int]] = {}
    for block in blocks:
        members.setdefault(block.sheet, set()).update(factor.codes[block.targets].tolist())
    members = {sheet: codes - {-1} for sheet, codes in members.items()}
    parts = {name: plan.roles.get(name, name) for name in plan.outer}
    apart = [name for name, part in parts.items() if part not in _SHARE_SUBJECTS]
    for name in apart:
        is_settled = name in plan.roles or name in map(name_key, plan.groups)
        if not is_settled and plan.arguments.get("nested") is None:
            _refuse_recurring(factor, members, name, plan)
    families: dict[tuple[str, ...], dict[Any, set[int]]] = {}
    for sheet, codes in members.items():
        families.setdefault(tuple(sheet.fields[name] for name in apart), {})[sheet] = codes
    lacking = [gap for family in families.values() for gap in _lacking(factor, family)]
    if not lacking:
        return []
    shown = [f"{factor.label(code)!r} is not in {sheet.title}" for code, sheet in lacking[:3]]
    count = counted(len({code for code, _ in lacking}), "subject")
    return [
        f"Subjects were matched by {subject!r}, and some tables lack {count} that others have: "
        f"{'; '.join(shown)}{'; and so on' * (len(lacking) > 3)}. Check for mistyped IDs."
    ]


def carry_by_subject(frame: pd.DataFrame, subject: Any, name: Any, blocks: Sequence[Block]) -> None:
    """Give a column that only some sheets have, such as age, to the same subjects in the others."""
    held = np.zeros(len(frame), dtype=bool)
    for block in blocks:
        held[block.targets] |= name in block.positions
    if held.all():
        return
    keys = [subject, *["centre"] * ("centre" in blocks[0].labels)]
    subjects = combinations(factors_of(frame, keys)).codes
    known = frame[name][held].groupby(subjects[held])
    values = known.first()
    for block in blocks:
        is_known = np.isin(subjects[block.targets], values.index).any()
        if name not in block.positions and (not is_known or known.nunique().max() > 1):
            raise RatingsError(
                f"There is no column {name!r} in {block.sheet.title}, and the other tables do not "
                "give one value for each of its subjects. Add that column, or correct its name."
            )
    frame[name] = frame[name].where(held, values.reindex(subjects).to_numpy())


def refuse_repeated_rows(frame: pd.DataFrame, keys: Sequence[Any], score: Any) -> None:
    """Among numbered replicates, a subject's second row would pass for more of them."""
    factors = factors_of(frame, keys)
    cells, labelled = combinations(factors), np.all([f.codes >= 0 for f in factors], axis=0)
    if len(repeated := cells.codes[(cells.counts > 1)[cells.codes] & labelled]):
        rows = np.flatnonzero(cells.codes == repeated[0])[:2]
        raise RatingsError(
            Message(
                "In {column!r}, {label!r} has the same replicate twice: {places}.\nCorrect the "
                "label. If both rows are repeat measurements, {pass} {replicates=True}.",
                column=keys[0],
                label=factors[0].label_of_row(rows[0]),
                places=listed(frame.attrs["places"].described(score, rows)),
            )
        )


def _parts(factor: Factor) -> np.ndarray:
    """By code, with None for a blank. Quotes keep "a/b" with "c" apart from "a" with "b/c"."""
    texts = [repr(label) if "/" in str(label) else str(label) for label in factor.labels]
    return np.array([*texts, None], dtype=object)


def _refuse_recurring(factor: Factor, members: dict[Any, set[int]], name: str, plan: Plan) -> None:
    holders: dict[int, Any] = {}
    for sheet, codes in members.items():
        for code in sorted(codes):
            first = holders.setdefault(code, sheet)
            if first.fields[name] == sheet.fields[name]:
                continue
            restart = Message(
                "{label!r} is in both {first} and {second}.\nIf the IDs restart in each {name}, "
                "{pass} {subject=both}.",
                label=factor.label(code),
                first=first.title,
                second=sheet.title,
                name=name,
                both=[name, *plan.subjects],
            )
            same: Text = "If it is one subject, make the field {rater} or {occasion} instead."
            if "nested" in plan.arguments:
                same = Message("If an ID means the same subject everywhere, {pass} {nested=[]}.")
            raise RatingsError(joined([restart, same]))


def _lacking(factor: Factor, family: dict[Any, set[int]]) -> list[tuple[int, Any]]:
    """The subjects that a sheet lacks. One that it spells differently, as 7 for 007, is refused."""
    everyone, lacking = set().union(*family.values()), []
    for sheet, codes in family.items():
        absent = sorted(everyone - codes)
        spellings = {_loosely(factor.label(code)): code for code in codes} if absent else {}
        for code in absent:
            twin = spellings.get(_loosely(factor.label(code)))
            holder = next(other for other, theirs in family.items() if code in theirs)
            if twin is not None and twin not in family[holder]:
                raise RatingsError(
                    f"{factor.column!r} is {factor.label(twin)!r} in {sheet.title} and "
                    f"{factor.label(code)!r} in {holder.title}.\nIf that is one subject, write the "
                    "ID in the same way in both; if not, change one of them."
                )
            lacking.append((code, sheet))
    return lacking


def _loosely(label: Any) -> str:
    return _IGNORED.sub("", name_key(label))
