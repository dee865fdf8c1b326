"""The user's data with its columns given roles, before any row is left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats, Integers
from reliability.data.arguments import ROLES, Data, find_column, is_all
from reliability.data.cells.missing import Missing, refuse_codes_labelled_missing
from reliability.data.cells.numbers import WORDLIKE_MARKERS
from reliability.data.cells.places import as_typed
from reliability.data.cells.units import Measurements, measurements, variable_label
from reliability.data.design.exclusions import without_gaps
from reliability.data.design.identity import refuse_repeats, resolve_nesting
from reliability.data.labels import Factor, code_column, na_notes
from reliability.data.loading import open_table
from reliability.data.origin import Origin
from reliability.data.predictors.fixed import Predictors
from reliability.data.ratings import Ratings
from reliability.data.roles import score_columns, with_a_rater_a_column
from reliability.data.scores.transforms import TRANSFORMS, Transform
from reliability.data.screening.likeness import Likeness
from reliability.data.screening.raters import require_raters
from reliability.data.source import (
    Opened,
    decimal_mark,
    reading_notes,
)
from reliability.errors import RatingsError
from reliability.messages import Message, require_choice
from reliability.options import TRANSFORM
from reliability.options.calls import CALLS


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Opened):
    """Wide data count as their columns of scores, one below another."""

    score_columns: list[Any]
    factors: dict[str, Factor]  # -1 where blank
    predictors: Predictors
    decimal: str
    has_roles: bool
    central_raters: bool = False
    transforms: Sequence[str] = TRANSFORM.choices  # that the call offers

    @classmethod
    def load(
        cls,
        data: Data,
        arguments: Mapping[str, Any],
        *,
        reserved: Sequence[Any] = (),
        needs_score: bool = True,
        scores: Any = None,
        likeness: Likeness = "scores",
        central_raters: bool = False,
    ) -> "Table":
        """Data with subjects, raters and so on. `reserved` columns have a role elsewhere.

        Unless it `needs_score`, a layout gives all its `measures`, or those in `scores`.
        `likeness` is how alike the columns must be for ratings="all" to take them.
        With `central_raters`, a name in several centres is one rater, unless `nested` is given.
        """
        opened, wide = open_table(data, arguments, reserved, needs_score, scores, likeness)
        named = {r: opened.arguments[r] for r in ROLES if opened.arguments.get(r) is not None}
        table = cls._build(opened, named, wide, has_roles=True, central_raters=central_raters)
        if is_all(wide):
            require_raters(table.score_cells, table.decimal, likeness, "subject" in named)
        if opened.layout and ("occasion", "occasion") in opened.layout.sizes:
            table.factors["occasion"] = replace(table.factors["occasion"], column="visit")
        return table

    @classmethod
    def of_groupings(
        cls, frame: pd.DataFrame, arguments: Mapping[str, Any], columns: Sequence[Any]
    ) -> "Table":
        """Long data whose grouping columns have no particular roles."""
        named = {str(column): column for column in columns}
        return cls._build(Opened(frame, arguments), named, None, has_roles=False)

    @classmethod
    def _build(
        cls,
        opened: Opened,
        named: Mapping[str, Any],
        wide: Any,
        *,
        has_roles: bool,
        central_raters: bool = False,
    ) -> "Table":
        frame, arguments = opened.frame, opened.arguments
        require_choice("transform", arguments.get("transform"), TRANSFORMS)
        require_choice("replicates", arguments.get("replicates", False), [False, True])
        decimal = decimal_mark(arguments, frame.attrs)
        columns = {role: find_column(frame, name, role) for role, name in named.items()}
        predictors = Predictors.read(frame, arguments, decimal)
        scores = score_columns(opened, wide, columns.values(), predictors.columns)
        factors = {
            role: code_column(frame, name, sort=has_roles and role != "subject")
            for role, name in columns.items()
        }
        if wide is not None:
            factors = with_a_rater_a_column(factors, frame.index, scores)
        return cls(
            **vars(opened),
            score_columns=list(opened.measures[:1]) or scores,
            factors=factors,
            predictors=predictors,
            decimal=decimal,
            has_roles=has_roles,
            central_raters=central_raters,
        )

    def for_call(self, call: str) -> "Table":
        """Held to the transforms of a call that does not offer them all."""
        offered = [
            c for option in CALLS[call] if option.name == "transform" for c in option.choices
        ]
        require_choice("transform", self.scale.name, [None, *offered])
        return replace(self, transforms=offered)

    @property
    def scale(self) -> Transform:
        return TRANSFORMS[self.arguments.get("transform")]

    @property
    def missing(self) -> Missing:
        return Missing.of(self.arguments.get("missing"))

    @cached_property
    def score_cells(self) -> list[pd.Series]:
        return [self.frame[name] for name in self.score_columns]

    def for_score(self, column: Any) -> "Table":
        return replace(self, score_columns=[column])

    def scores_as_written(self) -> list[pd.Series]:
        """With each "NA" or "Null" that a file's reader took for a gap among numbers put back."""
        columns = self.score_cells
        if self.reread is None or not any(column.hasnans for column in columns):
            return columns
        written = self.reread().reindex(self.frame.index)
        markers = WORDLIKE_MARKERS - self.missing.texts
        return [
            c.astype(object).mask(written[c.name].isin(markers), written[c.name]) for c in columns
        ]

    def numbers(self) -> Floats:
        """The scores, with NaN for gaps, transformed if asked. Ranks come in `ratings`."""
        return self.transformed(self.typed_numbers())

    def typed_numbers(self) -> Floats:
        parts = self._measurements.columns
        for name, part in zip(self.score_columns, parts, strict=True):
            refuse_codes_labelled_missing(name, part, self.frame.attrs.get("value_labels", {}))
        scores = np.concatenate(parts)
        if self._measurements.unit:  # a code such as "999 mm" was text until now
            scores[self.missing.among(scores)] = np.nan
        return scores

    def transformed(self, scores: Floats) -> Floats:
        if len(bad := np.flatnonzero(self.scale.refuses(scores))):
            place = self.origin.described(bad[:1])
            censors = "censored_below" in self.arguments
            raise RatingsError(
                self.scale.refusal(scores[bad], place, self.transforms, censors=censors)
            )
        return self.scale.function(scores)

    def ratings(
        self,
        scores: Floats | None = None,
        among: Booleans | None = None,
        if_repeated: Message | None = None,
    ) -> Ratings:
        """The usable ratings. `scores` replaces `numbers()`; `among` picks rows of the frame.

        `if_repeated` is the advice on repeats, for a call that lacks some of `icc`'s arguments.
        """
        scores = self.numbers() if scores is None else scores
        positions, excluded, left_out = self._usable(scores, among)
        factors = self.factors
        if len(positions) < len(scores):
            scores = scores[positions]
            factors = {role: factor.take(positions) for role, factor in factors.items()}
        if self.has_roles:
            factors = resolve_nesting(factors, self.arguments.get("nested"), self.central_raters)
        rows = positions % len(self.frame) if self._wide else positions
        fixed = self.predictors.build(rows, factors["subject"] if self.has_roles else None)
        # Scores that are codes of categories, or that another table read, have no unit here.
        measured = vars(self).get("_measurements", Measurements([]))
        notes = [*reading_notes(self.frame), *measured.notes, *left_out]
        notes += na_notes(self.factors.values())
        label, unit_in_label = variable_label(self.frame, self.score_columns)
        origin = self.origin
        ratings = Ratings(
            scores=self.scale.among(scores),
            unranked=scores if self.scale.ranks else None,
            factors=factors,
            fixed=fixed,
            score_name="the ratings" if origin.score_columns[1:] else str(self.score_columns[0]),
            transform=self.arguments.get("transform"),
            replicates=bool(self.arguments.get("replicates")),
            origin=origin,
            positions=positions,
            excluded=excluded,
            notes=(*notes, *fixed.notes),
            unit=measured.unit or self.unit_in_names or unit_in_label,
            label=label,
        )
        if self.has_roles:
            refuse_repeats(ratings, self.frame, if_repeated)
        return ratings

    @property
    def unit(self) -> str | None:
        """As it is written beside the scores, or after the names of a layout's columns."""
        return self._measurements.unit or self.unit_in_names

    @property
    def unit_in_names(self) -> str | None:
        return self.frame.attrs.get("units", {}).get(self.score_columns[0])

    @cached_property
    def _measurements(self) -> Measurements:
        columns = self.score_cells
        read = partial(
            measurements, decimal=self.decimal, settled=bool(self.arguments.get("decimal"))
        )
        if self.layout is None or columns[0].dtype.kind in "fiub":
            return read(columns)
        # Units are judged rater by rater, and messages name the user's own columns.
        positions, typed = zip(*as_typed(columns[0]), strict=True)
        measured, numbers = read(typed), np.full(len(self.frame), np.nan)
        numbers[np.concatenate(positions)] = np.concatenate(measured.columns)
        return replace(measured, columns=[numbers])

    @property
    def _wide(self) -> bool:
        return len(self.score_columns) > 1

    @property
    def origin(self) -> Origin:
        names, attrs = tuple(map(str, self.score_columns)), self.frame.attrs
        if self.layout is None:
            return Origin(self.frame.index, names, attrs.get("source"))
        shown, places = self.layout.headers or names, attrs["places"]
        return Origin(self.frame.index, shown, attrs["source"], self.layout, places, names[0])

    def left_out(self, scores: Floats) -> dict[str, Integers]:
        """The positions that `ratings` would leave out, by reason."""
        blank = np.isnan(scores)
        return {"no score": np.flatnonzero(blank)} if blank.all() else self._usable(scores, None)[1]

    def _usable(
        self, scores: Floats, among: Booleans | None
    ) -> tuple[Integers, dict[str, Integers], list[str]]:
        copies = len(self.score_columns)
        gaps = [("cell" if self._wide or self.layout else "row", "score", np.isnan(scores))]
        noun = "rating" if self.has_roles else "row"
        gaps += [(noun, factor.column, factor.codes < 0) for factor in self.factors.values()]
        gaps += [(noun, name, np.tile(gap, copies)) for name, gap in self.predictors.gaps().items()]
        usable = np.ones(len(scores), dtype=bool) if among is None else np.tile(among, copies)
        return without_gaps(usable, gaps)
