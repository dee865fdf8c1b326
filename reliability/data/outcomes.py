"""Many outcomes on the same subjects and raters: columns of scores, or a 3-D array."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats, Integers
from reliability.data.arguments import Data, Names, as_list, find_column
from reliability.data.cells.missing import Missing
from reliability.data.cells.units import UnitsError
from reliability.data.frames import is_array
from reliability.data.labels import Factor, code_column
from reliability.data.layouts.pattern import is_laid_out
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Message
from reliability.words import on_one_line

MOST_SMALL_GROUPS = 500
_LONG = {"subject": "subject", "rater": "rater"}


@dataclass(frozen=True)
class Outcomes:
    """`scores` has a row an outcome. An unreadable one is all NaN, with its reason in `faults`."""

    table: Table
    names: list[Any]
    scores: Floats
    faults: dict[int, str]
    groups: Factor | None
    group_faults: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and level

    def failed_in_group(self) -> Booleans:
        """Which `scores` are NaN because of `group_faults`, and not for being blank."""
        failed = np.zeros(self.scores.shape, dtype=bool)
        if self.groups is not None:
            for row, level in self.group_faults:
                failed[row] |= self.groups.codes == level
        return failed

    def table_of(self, name: Any) -> Table:
        """The table with that outcome as its score."""
        return self.table.for_score(name) if self.names[1:] else self.table

    @classmethod
    def load(
        cls,
        data: Data,
        scores: Names | None,
        by: str | None,
        arguments: Mapping[str, Any],
        numbers: Callable[[Table], Floats] = Table.numbers,
        *,
        each: bool = False,
    ) -> "Outcomes":
        """`numbers` reads an outcome; unless `each`, only one that is not plainly numeric."""
        if is_array(data):
            return cls._of_array(data, scores, by, arguments)
        is_wide = arguments.get("ratings") is not None and not is_laid_out(data, arguments)
        if scores is not None and (arguments.get("score") is not None or is_wide):
            raise RatingsError(
                Message("{Pass} {scores=} for many outcomes, or one of {score=} and {ratings=}.")
            )
        table = Table.load(data, arguments, reserved=as_list(by), needs_score=False, scores=scores)
        frame, groups = table.frame, None
        if by is not None:
            groups = code_column(frame, find_column(frame, by, "by"), sort=True)
            _refuse_identifier(table, groups)
        if table.score_columns and len(table.measures) < 2:
            name = table.score_columns[0] if len(table.origin.score_columns) == 1 else "ratings"
            return cls(table, [name], _numbers(table, groups, numbers)[None], {}, groups)
        names = list(table.measures) or _score_columns(table, scores)
        values, faults = _read(table, names, numbers, each)
        outcomes = cls(table.for_score(names[0]), names, values, faults, groups)
        if groups is not None and not each:
            outcomes._confine_faults(groups)
        return outcomes

    def _confine_faults(self, groups: Factor) -> None:
        """A score that the transform cannot take fails its own group, and no other."""
        frame, scale = self.table.frame, self.table.scale
        for row in list(self.faults):
            table = self.table_of(self.names[row])
            try:
                typed = table.typed_numbers()
            except RatingsError:  # a fault of the whole column
                continue
            if not len(levels := np.unique(groups.codes[scale.refuses(typed)])):
                continue
            del self.faults[row]
            usable = ~np.isin(groups.codes, levels)
            self.scores[row, usable] = scale.function(typed[usable])
            for level in levels.tolist():
                try:
                    replace(table, frame=frame[groups.codes == level]).numbers()
                except RatingsError as error:
                    self.group_faults[row, level] = on_one_line(error)

    @classmethod
    def _of_array(
        cls, data: Any, scores: Names | None, by: str | None, arguments: Mapping[str, Any]
    ) -> "Outcomes":
        try:
            values: Floats = np.ma.filled(np.ma.asarray(data, dtype=float), np.nan)
        except (TypeError, ValueError) as error:
            raise RatingsError("The array must hold numbers, with NaN for gaps.") from error
        if values.ndim != 3 or not values.size:
            raise RatingsError(
                "An array must have three axes, for outcomes, subjects and raters; this one has "
                f"the shape {values.shape}."
            )
        names = as_list(scores) or list(range(len(values)))
        if by is not None or len(names) != len(values):
            raise RatingsError(
                Message("With an array, {scores=} names each outcome, and {by=} has no meaning.")
            )
        subject, rater = np.indices(values.shape[1:]).reshape(2, -1)
        frame = pd.DataFrame({"subject": subject, "rater": rater})
        table = Table.load(
            frame, {**arguments, **_LONG, "missing": None}, needs_score=False
        ).for_score("score")
        flat = values.reshape(len(values), -1)
        if arguments.get("missing") is not None:
            flat = np.where(Missing.of(arguments["missing"]).among(flat), np.nan, flat)
        bad = np.isinf(flat) | table.scale.refuses(flat)
        rows = np.flatnonzero(bad.any(axis=1))
        flat = _on_scale(flat, rows, table)
        refused = f", or {table.scale.refused}, which this transform cannot take"
        fault = f"It has infinite scores{refused * (table.scale.least == 0)}."
        return cls(table, names, flat, dict.fromkeys(rows.tolist(), fault), None)

    def by_group(self, *, portable: bool = False) -> Iterator[tuple[int, Table, Floats]]:
        """Each group's level, with a table and scores of its rows alone.

        Groups come in order of size, which brings those of one design together. A `portable` table
        has the roles without the data's columns, which workers have no need of.
        """
        table = replace(self.table, frame=self.table.frame.iloc[:, :0]) if portable else self.table
        if self.groups is None:
            yield 0, table, self.scores
            return
        codes = self.groups.codes
        sizes = np.bincount(codes + 1, minlength=self.groups.size + 1)
        members = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes))[1:]
        offsets = np.arange(len(table.score_columns))[:, None] * len(table.frame)
        for level in np.argsort(sizes[1:], kind="stable").tolist():
            positions = (offsets + members[level]).ravel()
            yield level, _of_rows(table, members[level], positions), self.scores[:, positions]


def _numbers(table: Table, groups: Factor | None, read: Callable[[Table], Floats]) -> Floats:
    """Groups are analysed apart, so each may have a unit of its own, as measures do."""
    try:
        return read(table)
    except UnitsError:
        if groups is None:
            raise
    numbers = np.full((len(table.score_columns), len(table.frame)), np.nan)
    for level, rows in pd.Series(groups.codes).groupby(groups.codes).indices.items():
        if level != -1:
            group = replace(table, frame=table.frame.take(rows))
            numbers[:, rows] = read(group).reshape(len(numbers), -1)
    return numbers.ravel()


def _of_rows(table: Table, rows: Integers, positions: Integers) -> Table:
    columns = {
        name: _factor_at(column, rows) if isinstance(column, Factor) else column[rows]
        for name, column in table.predictors.columns.items()
    }
    return replace(
        table,
        frame=table.frame.take(rows),
        factors={role: _factor_at(factor, positions) for role, factor in table.factors.items()},
        predictors=replace(table.predictors, columns=columns),
    )


def _factor_at(factor: Factor, rows: Integers) -> Factor:
    """Unlike `Factor.take`, this keeps blanks, and its cost does not grow with the other rows."""
    levels, codes = np.unique(factor.codes[rows], return_inverse=True)
    blank = int(levels[0] < 0)
    values = factor.values[levels[blank:]]
    return replace(factor, codes=codes - blank, size=len(values), values=values)


def _refuse_identifier(table: Table, groups: Factor) -> None:
    """Refuse an ID or a measurement given as `by`, before each of its values is analysed."""
    if not groups.size:
        raise RatingsError(
            Message("{by=column} makes no groups: that column is empty.", column=groups.column)
        )
    subject = table.factors["subject"]
    group = np.tile(groups.codes, len(subject.codes) // len(groups.codes))
    known = (group >= 0) & (subject.codes >= 0)
    cells = np.unique(group[known] * np.int64(subject.size) + subject.codes[known])
    subjects = np.bincount(cells // max(subject.size, 1), minlength=groups.size)
    ratings = np.bincount(group[known], minlength=groups.size)
    too_small = int(np.sum((subjects < 2) | (ratings == subjects)))
    if too_small == groups.size > 1 or too_small > max(MOST_SMALL_GROUPS, groups.size / 2):
        raise RatingsError(
            Message(
                "{by=column} makes {n_groups:,} groups, and {too_small:,} of them have only one "
                "subject, or no subject who was rated twice, so they have no ICC.\n"
                "Name a column whose groups each hold several subjects with all their ratings, "
                "such as the site. If this column is a measurement, divide it into a few bands "
                "first.",
                column=groups.column,
                n_groups=groups.size,
                too_small=too_small,
            )
        )


def _score_columns(table: Table, scores: Names | None) -> list[Any]:
    frame = table.frame
    taken = {factor.column for factor in table.factors.values()}
    reserved = [find_column(frame, name, "by") for name in table.reserved]
    taken |= set(map(str, [*table.predictors.columns, *reserved]))
    if isinstance(scores, str) and scores == "all":
        scores = [name for name in frame.columns.tolist() if str(name) not in taken]
    exact = set(frame.columns.tolist() * frame.columns.is_unique)  # to spare thousands of searches
    names = [
        name if isinstance(name, str) and name in exact else find_column(frame, name, "scores")
        for name in as_list(scores)
    ]
    if not names:
        raise RatingsError(Message("Name the outcomes with {scores=[...]}, or {scores='all'}."))
    if len(set(names)) < len(names) or taken.intersection(map(str, names)):
        raise RatingsError(
            Message("{scores=} must list each column once, and none that has another role.")
        )
    return names


def _read(
    table: Table, names: list[Any], read: Callable[[Table], Floats], each: bool
) -> tuple[Floats, dict[int, str]]:
    """Plain numeric columns are taken at once; the others one by one, for their messages."""
    chosen = table.frame[names]
    plain = np.array([isinstance(t, np.dtype) and t.kind in "fiub" for t in chosen.dtypes])
    values = np.full(chosen.shape[::-1], np.nan)
    values[plain] = chosen.loc[:, plain].to_numpy(dtype=float).T
    bad = np.isinf(values) | table.scale.refuses(values)
    doubtful = np.flatnonzero(~plain | bad.any(axis=1) | each)
    values, faults = _on_scale(values, doubtful, table), {}
    for row in doubtful.tolist():
        try:
            values[row] = read(table.for_score(names[row]))
        except RatingsError as error:
            faults[row] = on_one_line(error)
    return values, faults


def _on_scale(values: Floats, blanked: np.ndarray, table: Table) -> Floats:
    if len(blanked):
        values = values.copy()
        values[blanked] = np.nan
    return table.scale.function(values)
