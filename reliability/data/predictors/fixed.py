"""Covariates, factors and a formula to a matrix of fixed effects with full rank."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats, Integers
from reliability.codes import Grouping
from reliability.data.arguments import as_list, find_column
from reliability.data.cells.numbers import MISSING_MARKERS, CategoriesError, as_numbers
from reliability.data.labels import Factor, code_column
from reliability.data.predictors.contrasts import contrast_label
from reliability.data.predictors.formula import Formula
from reliability.errors import RatingsError, TooLargeError
from reliability.messages import Message
from reliability.words import listed

MAX_FIXED_COLUMNS = 500
MAX_FIXED_CELLS = 50_000_000
_ROWS_TRIED_FIRST = 10_000
# A column called Intercept must not be confused with the model's own in any table.
_SHOWN_AS = {"Intercept": "Intercept (column)"}


@dataclass(frozen=True, eq=False)
class FixedEffects:
    """The columns after the intercept, with each one's name and the term it belongs to."""

    matrix: Floats
    names: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    aliased: tuple[str, ...] = ()  # columns dropped because the others determine them
    factors: Mapping[str, Factor] | None = None  # the terms that came from factors=
    labels: Mapping[str, str] = field(default_factory=dict)  # of categories' columns, by name

    def label(self, name: str) -> str:
        """'sex (m vs f)' for sex[T.m]."""
        return self.labels.get(name, name)

    @property
    def notes(self) -> list[str]:
        if not self.aliased:
            return []
        return [
            "These fixed effects were dropped because they are constant or the others determine "
            f"them: {listed(self.aliased, most=10)}."
        ]

    def term_columns(self) -> dict[str, Integers]:
        terms = np.array(self.terms, dtype=object)
        return {term: np.flatnonzero(terms == term) for term in self.terms}

    def constant_within(self, grouping: Grouping) -> Booleans:
        """For each column."""
        spread = np.abs(grouping.centred(self.matrix.T)).max(axis=1, initial=0)
        return spread <= 1e-9 * np.ptp(self.matrix, axis=0)

    def independent(self, beside: Grouping | None = None) -> "FixedEffects":
        """Drop each column that the earlier ones, with an effect a level of `beside`, determine."""
        if not self.names:
            return self
        columns = self.matrix.T - self.matrix[0][:, None]
        lengths = np.array([np.linalg.norm(column - column.mean()) for column in columns])
        groups = (beside or Grouping.whole(len(self.matrix))).codes
        # Columns that are independent in some of the rows are so in all, which spares a long QR.
        for step in sorted({1 + len(groups) // _ROWS_TRIED_FIRST, 1}, reverse=True):
            centred = Grouping.of(groups[::step]).centred(columns[:, ::step])
            if len(kept := _spanning(centred, lengths)) == len(columns):
                break
        # A category whose column was dropped joins the reference, which then has no one name.
        broken = {term for index, term in enumerate(self.terms) if index not in kept}
        intact = [n for n, term in zip(self.names, self.terms, strict=True) if term not in broken]
        return replace(
            self,
            labels={name: self.label(name) for name in intact},
            matrix=self.matrix[:, kept],
            names=tuple(self.names[index] for index in kept),
            terms=tuple(self.terms[index] for index in kept),
            aliased=tuple(name for index, name in enumerate(self.names) if index not in kept),
        )

    def take(self, rows: Integers) -> "FixedEffects":
        return replace(self, matrix=self.matrix[rows], factors=None).independent()


@dataclass(frozen=True, eq=False)
class Predictors:
    """The columns behind the fixed effects, for every row of the user's data."""

    columns: dict[Any, Floats | Factor]
    direct: list[Any]
    formula: Formula | None

    @classmethod
    def read(cls, frame: pd.DataFrame, arguments: Mapping[str, Any], decimal: str) -> "Predictors":
        columns: dict[Any, Floats | Factor] = {}
        for name in as_list(arguments.get("covariates")):
            column = find_column(frame, name, "covariates")
            try:
                columns[column] = as_numbers(frame[column], decimal=decimal)
            except CategoriesError as error:
                raise RatingsError(
                    Message(
                        "Covariate {column!r} holds categories, not numbers. Name it with "
                        "{factors=}.",
                        column=column,
                    )
                ) from error
        for name in as_list(arguments.get("factors")):
            column = find_column(frame, name, "factors")
            if column in columns:
                raise RatingsError(
                    Message(
                        "Column {column!r} is named twice in {covariates=} and {factors=}.",
                        column=column,
                    )
                )
            columns[column] = _categories(frame, column)
        direct, text = list(columns), arguments.get("formula")
        if not text:
            return cls(columns, direct, None)
        formula = Formula.parse(text, frame)
        for variable, column in formula.columns.items():
            if column not in columns:
                wrapped = variable in formula.categorical
                columns[column] = _formula_variable(frame, column, decimal, wrapped)
        return cls(columns, direct, formula)

    def gaps(self) -> dict[Any, Booleans]:
        return {
            name: column.codes < 0 if isinstance(column, Factor) else np.isnan(column)
            for name, column in self.columns.items()
        }

    def build(self, rows: Integers, subjects: Grouping | None) -> FixedEffects:
        """`subjects` groups these rows, if the design has subjects."""
        if not self.columns:
            return FixedEffects(np.empty((len(rows), 0)))
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        factors = {name: c for name, c in columns.items() if isinstance(c, Factor)}
        for name, factor in factors.items():
            _require_levels(name, factor.size)
        if subjects is not None and subjects.size > 1:
            self._refuse_identifiers(columns, subjects)
        widths = [factors[name].size - 1 if name in factors else 1 for name in self.direct]
        _require_columns(sum(widths), len(rows))
        terms: dict[str, dict[str, Any]] = {}
        labels: dict[str, str] = {}
        for name in self.direct:
            terms[str(name)] = _dummies(factors[name]) if name in factors else {name: columns[name]}
            if name in factors:
                reference, *others = factors[name].labels
                words = (contrast_label(name, level, reference) for level in others)
                labels |= zip(terms[str(name)], words, strict=False)
        if self.formula:
            variables = {v: _for_patsy(columns[c]) for v, c in self.formula.columns.items()}
            data = pd.DataFrame(variables, index=range(len(rows)))
            levels, n_columns = self.formula.size(data, lambda n: _require_columns(n, len(rows)))
            for code, n_levels in levels.items():
                _require_levels(code, n_levels)
            _require_columns(n_columns, len(rows))
            evaluated, in_formula = self.formula.evaluate(data)
            terms, labels = terms | evaluated, labels | in_formula
        named = [(term, name, c) for term, part in terms.items() for name, c in part.items()]
        _require_columns(len(named), len(rows))
        return FixedEffects(
            np.array([column for _, _, column in named], dtype=float).reshape(-1, len(rows)).T,
            names=tuple(_shown(name) for _, name, _ in named),
            terms=tuple(_shown(term) for term, _, _ in named),
            factors={_shown(name): factors[name] for name in self.direct if name in factors},
            labels=labels,
        ).independent()

    def _refuse_identifiers(
        self, columns: Mapping[Any, Floats | Factor], subjects: Grouping
    ) -> None:
        """The fit would find this too, but only after building a column for every subject."""
        terms = {str(name): [(name, False)] for name in self.direct}
        for term, parts in (terms | (self.formula.plain if self.formula else {})).items():
            if not all(wrapped or isinstance(columns[name], Factor) for name, wrapped in parts):
                continue
            levels = reduce(Grouping.cross, (_grouping(columns[name]) for name, _ in parts))
            if levels.within(subjects):
                raise RatingsError(uses_up([term], "subject", subjects.size))


def _spanning(columns: Floats, lengths: Floats) -> list[int]:
    """Those that add more than rounding, beside their `lengths`, to the ones before them."""
    triangle, kept = np.asarray(np.linalg.qr(columns.T, mode="r")), []
    for index, length in enumerate(lengths):
        remaining = np.linalg.norm(triangle[:, index])
        if remaining > 1e-7 * length:
            kept.append(index)
            direction = triangle[:, index] / remaining
            triangle -= np.outer(direction, direction @ triangle)
    return kept


def _require_levels(name: Any, n_levels: int) -> None:
    if n_levels > MAX_FIXED_COLUMNS:
        raise TooLargeError(
            Message(
                "Factor {name!r} has {n_levels:,} levels; the limit is {limit}. If it "
                "is a number, name it with {covariates=}. If it identifies subjects, raters or "
                "centres, it would use up their variance.",
                name=name,
                n_levels=n_levels,
                limit=MAX_FIXED_COLUMNS,
            )
        )


def _require_columns(n_columns: int, n_rows: int) -> None:
    advice = (
        "Leave out an interaction or a factor with many levels, merge its levels, or give a "
        "spline fewer degrees of freedom."
    )
    if n_columns > MAX_FIXED_COLUMNS:
        raise TooLargeError(
            f"The fixed effects have at least {n_columns:,} columns; the limit is "
            f"{MAX_FIXED_COLUMNS}. {advice}"
        )
    if n_columns * n_rows > MAX_FIXED_CELLS:
        raise TooLargeError(
            f"The fixed effects have at least {n_columns:,} columns for {n_rows:,} ratings; the "
            f"limit on columns times ratings is {MAX_FIXED_CELLS:,}. {advice}"
        )


def _grouping(column: Floats | Factor) -> Grouping:
    return column if isinstance(column, Factor) else Grouping.of(pd.factorize(column)[0])


def _shown(name: Any) -> str:
    return _SHOWN_AS.get(str(name), str(name))


def _formula_variable(frame: pd.DataFrame, name: Any, decimal: str, wrapped: bool) -> Any:
    dtype = frame[name].dtype
    if (
        isinstance(dtype, pd.CategoricalDtype)
        or dtype.kind == "b"
        or (wrapped and dtype.kind == "O")
    ):
        return _categories(frame, name)
    try:
        return as_numbers(frame[name], decimal=decimal)
    except CategoriesError:
        return _categories(frame, name)


def _categories(frame: pd.DataFrame, name: Any) -> Factor:
    factor = code_column(frame, name, sort=True)
    markers = [level for level, value in enumerate(factor.values) if value in MISSING_MARKERS]
    return replace(factor, codes=np.where(np.isin(factor.codes, markers), -1, factor.codes))


def _dummies(factor: Factor) -> dict[str, Any]:
    """A factor with one level gets a constant column, so that it is reported as dropped."""
    levels = range(min(1, factor.size - 1), factor.size)
    return {f"{factor.column}[T.{factor.label(i)}]": factor.codes == i for i in levels}


def _for_patsy(column: Floats | Factor) -> Any:
    if isinstance(column, Factor):
        return pd.Categorical.from_codes(column.codes, pd.Index(column.labels, dtype=object))
    return column


def uses_up(adjustments: Iterable[str], term: str, levels: int) -> str:
    return (
        f"Adjusting for {listed(map(repr, adjustments))} uses up every difference between the "
        f"{levels:,} levels of {term}, so that variance cannot be estimated. Leave out that "
        "adjustment."
    )
