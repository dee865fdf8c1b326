"""The user's data with its columns given roles, before any row is left out."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats, Integers
from reliability.data.arguments import ROLES, Data, find_column, is_all, two_roles_error
from reliability.data.fixed import Predictors
from reliability.data.identity import refuse_repeats, resolve_nesting
from reliability.data.labels import Factor, code_labels
from reliability.data.likeness import Likeness
from reliability.data.loading import open_table
from reliability.data.missing import Missing, refuse_codes_labelled_missing
from reliability.data.numbers import WORDLIKE_MARKERS
from reliability.data.origin import Layout, Origin, Rearranged
from reliability.data.places import as_typed
from reliability.data.ratings import Ratings
from reliability.data.screening import require_raters
from reliability.data.source import (
    rating_columns,
    reading_notes,
)
from reliability.data.transforms import TRANSFORMS, Transform
from reliability.data.units import Measurements, measurements, split_label
from reliability.errors import RatingsError
from reliability.messages import Message, require_choice
from reliability.options import TRANSFORM
from reliability.options.calls import CALLS
from reliability.words import counted, listed


@dataclass(frozen=True, eq=False)
class Table:
    """Wide data count as their columns of scores, one below another."""

    frame: pd.DataFrame
    arguments: Mapping[str, Any]
    score_columns: list[Any]
    factors: dict[str, Factor]  # -1 where blank
    predictors: Predictors
    decimal: str
    has_roles: bool
    reread: Callable[[], pd.DataFrame] | None = None  # a file's cells as they are spelt
    layout: Layout | None = None  # if the frame was rearranged from the user's
    reserved: Sequence[Any] = ()  # the columns that have a role elsewhere
    measures: Sequence[Any] = ()  # the columns of scores that a layout gave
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
    ) -> "Table":
        """Data with subjects, raters and so on. `reserved` columns have a role elsewhere.

        Unless it `needs_score`, a layout gives all its `measures`, or those in `scores`.
        `likeness` is how alike the columns must be for ratings="all" to take them.
        """
        opened = open_table(data, arguments, reserved, needs_score, scores, likeness)
        frame, arguments, wide = opened.frame, opened.arguments, opened.wide
        named = {role: arguments[role] for role in ROLES if arguments.get(role) is not None}
        table = cls._build(frame, arguments, named, wide, opened.reserved, has_roles=True)
        if is_all(wide):
            require_raters(frame[table.score_columns], table.decimal, likeness, "subject" in named)
        if opened.layout is not None:
            table = replace(table, score_columns=opened.measures[:1], measures=opened.measures)
            if ("occasion", "occasion") in opened.layout.sizes:
                table.factors["occasion"] = replace(
                    table.factors["occasion"], column="visit"
                )  # its printed name
        return replace(table, reread=opened.reread, layout=opened.layout, reserved=opened.reserved)

    @classmethod
    def of_groupings(
        cls, frame: pd.DataFrame, arguments: Mapping[str, Any], columns: Sequence[Any]
    ) -> "Table":
        """Long data whose grouping columns have no particular roles."""
        return cls._build(frame, arguments, {str(c): c for c in columns}, None, (), has_roles=False)

    @classmethod
    def _build(
        cls,
        frame: pd.DataFrame,
        arguments: Mapping[str, Any],
        named: Mapping[str, Any],
        wide: Any,
        reserved: Sequence[Any],
        *,
        has_roles: bool,
    ) -> "Table":
        require_choice("transform", arguments.get("transform"), TRANSFORMS)
        require_choice("replicates", arguments.get("replicates", False), [False, True])
        attrs = frame.attrs
        decimal = arguments.get("decimal") or attrs.get("decimal") or "."
        columns = {role: find_column(frame, name, role) for role, name in named.items()}
        predictors = Predictors.read(frame, arguments, decimal)
        if wide is not None:
            argument = "by" if arguments.get("time") is None else "time"
            others = [find_column(frame, name, argument) for name in reserved]
            scores = rating_columns(frame, wide, [*columns.values(), *predictors.columns, *others])
            if len(scores) < 2:
                raise RatingsError(
                    Message("Wide data need at least two columns in {ratings=[...]}.")
                )
        else:
            score = arguments.get("score")
            scores = [] if score is None else [find_column(frame, score, "score")]
        uses = Counter([*columns.values(), *scores])
        uses.update(name for name in predictors.columns if name in scores)
        if twice := [name for name, count in uses.items() if count > 1]:
            raise two_roles_error(twice[0])

        shown = attrs.get("value_labels", {})
        factors = {
            role: code_labels(
                frame[name], shown.get(name, {}), sort=has_roles and role != "subject"
            )
            for role, name in columns.items()
        }
        if wide is not None:
            factors = _stacked(frame, factors, scores)
        return cls(frame, arguments, scores, factors, predictors, decimal, has_roles)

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

    def for_score(self, column: Any) -> "Table":
        return replace(self, score_columns=[column])

    def scores_as_written(self) -> list[pd.Series]:
        """With each "NA" or "Null" that a file's reader took for a gap among numbers put back."""
        columns = [self.frame[name] for name in self.score_columns]
        if self.reread is None or not any(column.hasnans for column in columns):
            return columns
        written = self.reread().reindex(self.frame.index)
        markers = WORDLIKE_MARKERS - Missing.of(self.arguments.get("missing")).texts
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
            scores[Missing.of(self.arguments.get("missing")).among(scores)] = np.nan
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
        factors = resolve_nesting(factors, self.arguments) if self.has_roles else factors
        rows = positions % len(self.frame) if self._wide else positions
        fixed = self.predictors.build(rows, factors["subject"] if self.has_roles else None)
        # Scores that are codes of categories, or that another table read, have no unit here.
        measured = vars(self).get("_measurements", Measurements([]))
        notes = [*reading_notes(self.frame), *measured.notes, *left_out]
        notes += [
            f"'NA' in {factor.column!r} was taken as a label. If it marks a gap, clear those cells."
            for factor in self.factors.values()
            if factor.values.dtype == object and "NA" in factor.values
        ]
        if fixed.aliased:
            notes.append(
                "These fixed effects were dropped because they are constant or the others "
                f"determine them: {listed(fixed.aliased, most=10)}."
            )
        label, unit_in_label = self._variable_label()
        origin = self.origin
        ratings = Ratings(
            scores=self.scale.among(scores),
            unranked=scores if self.scale.ranks else None,
            factors=factors,
            fixed=fixed,
            score_name="the ratings"
            if len(origin.score_columns) > 1
            else str(self.score_columns[0]),
            transform=self.arguments.get("transform"),
            replicates=bool(self.arguments.get("replicates")),
            origin=origin,
            positions=positions,
            excluded=excluded,
            notes=tuple(notes),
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

    def _variable_label(self) -> tuple[str | None, str | None]:
        """The label and its unit. Labels that differ between columns describe the raters."""
        by_column = self.frame.attrs.get("variable_labels", {})
        label, *others = {by_column.get(name) for name in self.score_columns}
        return split_label(label) if label and not others else (None, None)

    @cached_property
    def _measurements(self) -> Measurements:
        columns = [self.frame[name] for name in self.score_columns]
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
        shown = self.layout.headers or names
        return Rearranged(
            self.frame.index, shown, attrs["source"], names[0], attrs["places"], self.layout
        )

    def left_out(self, scores: Floats) -> dict[str, Integers]:
        """The positions that `ratings` would leave out, by reason."""
        blank = np.isnan(scores)
        return {"no score": np.flatnonzero(blank)} if blank.all() else self._usable(scores, None)[1]

    def _usable(
        self, scores: Floats, among: Booleans | None
    ) -> tuple[Integers, dict[str, Integers], list[str]]:
        """The positions that are kept, the others by reason, and a note on each reason."""
        copies = len(self.score_columns)
        gaps = [("cell" if self._wide or self.layout else "row", "score", np.isnan(scores))]
        noun = "rating" if self.has_roles else "row"
        gaps += [(noun, factor.column, factor.codes < 0) for factor in self.factors.values()]
        gaps += [(noun, name, np.tile(gap, copies)) for name, gap in self.predictors.gaps().items()]
        usable = np.ones(len(scores), dtype=bool) if among is None else np.tile(among, copies)
        excluded: dict[str, Integers] = {}
        notes = []
        for entry, lacking, gap in gaps:
            if gap.any() and len(lost := np.flatnonzero(gap & usable)):
                usable[lost] = False
                reason = f"no {lacking}"  # shared by two gaps if a covariate is called "score"
                excluded[reason] = np.append(excluded.get(reason, lost[:0]), lost)
                notes.append(f"Left out: {counted(len(lost), entry)} with {reason}.")
        if not usable.any():
            raise RatingsError(" ".join(["No rating can be used.", *notes]))
        return np.flatnonzero(usable), excluded, notes


def _stacked(
    frame: pd.DataFrame, factors: dict[str, Factor], scores: list[Any]
) -> dict[str, Factor]:
    n_rows, n_raters = len(frame), len(scores)
    rows = Factor(np.arange(n_rows), n_rows, "subject", frame.index.to_numpy())
    stacked = {
        role: replace(factor, codes=np.tile(factor.codes, n_raters))
        for role, factor in {"subject": rows, **factors}.items()
    }
    names = np.fromiter(scores, dtype=object, count=n_raters)
    stacked["rater"] = Factor(np.repeat(np.arange(n_raters), n_rows), n_raters, "rater", names)
    return stacked
