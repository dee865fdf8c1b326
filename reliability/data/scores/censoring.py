"""Scores known only to lie beyond a limit: cells such as "<1.0", and limits given as arguments."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats, Integers
from reliability.data.cells.numbers import (
    distinct_cells,
    first_cells,
    is_ambiguous,
    is_number,
    parse_either,
    split_limit,
)
from reliability.data.cells.units import split_unit
from reliability.data.ratings import Ratings
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Argument, Message
from reliability.words import counted

BELOW, ABOVE = -1, 1
ARGUMENTS = {BELOW: "censored_below", ABOVE: "censored_above"}
WORDS = {BELOW: "below", ABOVE: "above"}
_SIGNS = {"<": BELOW, ">": ABOVE}


@dataclass(frozen=True, eq=False)
class Censored:
    """Every score of a table, before any transform. A censored one stands at its limit."""

    table: Table  # with the signs taken off its cells
    scores: Floats
    sides: Integers  # BELOW, ABOVE, or 0 if exact
    written: Floats  # before `censored_below` and `censored_above` moved them

    @classmethod
    def read(cls, table: Table) -> "Censored":
        limits = _limits(table)
        split = [_split(column, table.decimal, limits) for column in table.score_cells]
        sides = np.concatenate([of_column for _, of_column in split])
        if sides.any():
            frame = table.frame.copy(deep=False)
            for name, (cells, _) in zip(table.score_columns, split, strict=True):
                frame[name] = cells
            table = replace(table, frame=frame)
        written = table.typed_numbers()
        if sides.any():  # among text, a code such as -99.0 was not yet a number
            written[table.missing.among(written) & (sides == 0)] = np.nan
        scores = written
        for side, limit in limits.items():
            beyond = (side * (scores - limit) >= 0) & (sides != -side)
            scores, sides = np.where(beyond, limit, scores), np.where(beyond, side, sides)
        return cls(table, scores, sides, written)

    def ratings(self, among: Booleans | None = None) -> Ratings:
        """They have `sides` only if a score that is used is censored."""
        table = self.table
        ratings = table.ratings(table.transformed(self.scores), among)
        if not self.sides.any() and not _limits(table):
            return ratings
        sides = self.sides[ratings.positions]
        if sides.any() and table.scale.ranks:
            raise RatingsError(
                Message(
                    "Scores beyond a limit have no known rank. Leave out {transform='rank'}, or "
                    "use {transform='log'}."
                )
            )
        notes = (*ratings.notes, *self._notes(ratings.positions))
        return replace(ratings, sides=sides if sides.any() else None, notes=notes)

    def _notes(self, used: Integers) -> list[Message]:
        notes, written, sides = [], self.written[used], self.sides[used]
        for side, limit in _limits(self.table).items():
            given = Argument(ARGUMENTS[side], limit)
            moved = written[(sides == side) & (side * (written - limit) > 0)]
            if len(moved):
                ends = dict.fromkeys(f"{end:zg}" for end in (moved.min(), moved.max()))
                notes.append(
                    Message(
                        "With {given}, {count} written as {values} counted only as {word} that "
                        "limit.",
                        kind="moved to limit",
                        given=given,
                        count=counted(len(moved), "score"),
                        values=" to ".join(ends),
                        word=WORDS[side],
                    )
                )
            elif not (sides == side).any():
                text = "No score lies at or {word} the limit of {given}, so it changed nothing."
                notes.append(Message(text, kind="idle limit", word=WORDS[side], given=given))
        return notes


def _limits(table: Table) -> dict[int, float]:
    given = {side: table.arguments.get(name) for side, name in ARGUMENTS.items()}
    limits = {side: limit for side, limit in given.items() if limit is not None}
    for side, limit in limits.items():
        argument = Argument(ARGUMENTS[side], limit)
        if not isinstance(limit, Real) or isinstance(limit, bool) or not math.isfinite(limit):
            raise RatingsError(
                Message(
                    "{given} must be one number, in the scores' own units. If the limit varies, "
                    "write it in each cell, as in '<1.0'.",
                    given=argument,
                )
            )
        if table.scale.refuses(np.array([limit], dtype=float)).any():
            raise RatingsError(
                Message(
                    "{transform=name} cannot take {given}. Give the least amount that the method "
                    "can detect, in the scores' own units.",
                    name=table.scale.name,
                    given=argument,
                )
            )
    if len(limits) == 2 and limits[BELOW] >= limits[ABOVE]:
        raise RatingsError(
            Message(
                "{censored_below=low} must be less than {censored_above=high}.",
                low=limits[BELOW],
                high=limits[ABOVE],
            )
        )
    return limits


def _split(column: pd.Series, decimal: str, limits: dict[int, float]) -> tuple[pd.Series, Integers]:
    """The cells without their signs, and the side that each sign gave."""
    if column.dtype.kind not in "OU":
        return column, np.zeros(len(column), dtype=np.intp)
    codes, distinct = distinct_cells(column)
    texts = [cell if isinstance(cell, str) else "" for cell in [*distinct, None]]  # -1 is a gap
    parts = list(map(split_limit, texts))
    sides = np.array([_SIGNS[part[0]] if part else 0 for part in parts])[codes]
    if not sides.any():
        return column, sides
    unit = _usual_unit(text for text, part in zip(texts, parts, strict=True) if not part)
    bare = [part and _limit(part[1], limits.get(_SIGNS[part[0]]), decimal, unit) for part in parts]
    cells = np.where(sides == 0, column.to_numpy(dtype=object), np.array(bare, dtype=object)[codes])
    for side in ARGUMENTS:
        if (unnumbered := (sides == side) & pd.isna(cells)).any():
            raise _no_limit_error(column, unnumbered, side, side in limits)
    return pd.Series(cells, column.index, object), sides


def _usual_unit(texts: Iterable[str]) -> str:
    """That of the exact scores. Laboratories often write a limit without it."""
    units = Counter((split_unit(text) or ("", ""))[1] for text in texts if text)
    return max(units, key=units.__getitem__, default="")


def _limit(text: str, given: float | None, decimal: str, unit: str) -> str | float | None:
    """What follows a sign, to be read like any other cell. A word such as LOD means `given`."""
    if given is not None and not any(map(str.isdigit, text)):
        text = f"{given:.16e}".replace(".", decimal)
    if not is_number(text):
        return text if split_unit(text) else None
    if unit or is_ambiguous(text):
        return f"{text} {unit}".strip()
    return parse_either(text, decimal)


def _no_limit_error(column: pd.Series, cells: Booleans, side: int, given: bool) -> RatingsError:
    instead = Message(" For a word such as LOD, {pass} {limit}.", limit=Argument(ARGUMENTS[side]))
    return RatingsError(
        Message(
            "Column {column!r} has {count} {word} a limit that is not given as a number: {cells}.\n"
            "Write the limit in each cell, as in {example!r}.{instead} These are real results: "
            "clearing them would bias the analysis.",
            kind="no limit",
            column=column.name,
            count=counted(cells.sum(), "score"),
            word=WORDS[side],
            cells=first_cells(column, cells),
            example="<1.0" if side == BELOW else ">500",
            instead="" if given else instead,
        )
    )
