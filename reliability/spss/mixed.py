"""A REML fit as SPSS MIXED would specify and tabulate it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy.special import ndtr, ndtri

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.data.labels import Factor
from reliability.data.predictors.fixed import FixedEffects
from reliability.data.ratings import Ratings
from reliability.document.files import FilePath
from reliability.intervals.estimate import Test, tail_of
from reliability.messages import Text
from reliability.models import fixed_effects
from reliability.models.fitted import Fitted
from reliability.spss import mixed_tables, syntax
from reliability.spss.export import SpssFiles, export
from reliability.spss.layout import SpssTables
from reliability.spss.variables import Dataset


@dataclass(frozen=True, eq=False)
class Mixed:
    """`fixed` holds the columns of `fitted`, and `random` the factors of each of its terms."""

    fitted: Fitted
    ratings: Ratings
    fixed: FixedEffects
    random: Mapping[str, Sequence[Factor]]
    level: float
    notes: Sequence[Text]

    @cached_property
    def factors(self) -> list[tuple[Factor, Integers]]:
        """What goes after BY, with its columns. A factor that lost a column goes after WITH."""
        known = self.fixed.factors or {}
        return [
            (known[term], columns)
            for term, columns in self.fixed.term_columns().items()
            if term in known and len(columns) == known[term].size - 1
        ]

    @cached_property
    def covariates(self) -> list[int]:
        taken = {int(column) for _, columns in self.factors for column in columns}
        return [column for column in range(len(self.fixed.names)) if column not in taken]

    @property
    def outcome(self) -> str:
        ratings = self.ratings
        name = ratings.score_name if len(ratings.origin.score_columns) == 1 else "score"
        return ratings.scale.variable.format(name)

    def tables(self) -> SpssTables:
        fit, notes = self.fitted.fit, list(self.notes)
        criteria = information_criteria(
            float(fit.criterion[0]), len(fit.design.names), int(fit.design.degrees_of_freedom[0])
        )
        if not fit.variances[0, -1]:
            notes.append("The residual variance is zero, so MIXED may not converge on these data.")
        terms, names = self.fixed.terms, self.fixed.names
        if coded := [names[c] for c in self.covariates if names[c] != terms[c]]:
            notes.append(mixed_tables.numbers_note(coded))
        tables = [
            mixed_tables.information_criteria(criteria, self.outcome),
            mixed_tables.type_iii_tests(self._tests()),
            mixed_tables.fixed_effects(
                self._estimates(), self.level, has_factors=bool(self.factors)
            ),
            mixed_tables.covariance_parameters(self._variances(), self.level),
        ]
        return SpssTables(mixed_tables.HEADING, tables, notes)

    def export(self, path: FilePath) -> SpssFiles:
        dataset, by = Dataset(), [factor for factor, _ in self.factors]
        # A column that is both a fixed factor and part of a random term is written once.
        terms = [
            [
                next((f for f in by if f.column == part.column and f.same_as(part)), part)
                for part in term
            ]
            for term in self.random.values()
        ]
        grouping = [factor for term in terms for factor in term]
        names = {
            factor: dataset.add_factor(factor, factor.codes, ordered=factor in by)
            for factor in dict.fromkeys([*grouping, *by])
        }
        score = dataset.add_numbers(self.outcome, self.ratings.scores)
        numbers = [
            dataset.add_numbers(self.fixed.names[c], self.fixed.matrix[:, c])
            for c in self.covariates
        ]
        random = [[names[factor] for factor in term] for term in terms]
        commands = syntax.mixed(score, [names[f] for f in by], numbers, random, self.level)
        return export(path, dataset, commands, self.tables(), self.ratings.origin.path)

    @cached_property
    def _units(self) -> Floats:
        """The contrast that picks each column's coefficient."""
        return np.eye(len(self.fixed.names) + 1)[1:]

    def _against_last(self, columns: Integers) -> Floats:
        """Each other level of a factor less the last, which is SPSS's reference."""
        levels = np.vstack([np.zeros(len(self._units) + 1), self._units[columns]])
        return levels[:-1] - levels[-1]

    def _tests(self) -> list[tuple[str, Test]]:
        """The intercept is tested at the unweighted mean of each factor's levels."""
        intercept = np.eye(1, len(self._units) + 1)
        for factor, columns in self.factors:
            intercept[0, columns + 1] = 1 / factor.size
        contrasts = [
            ("Intercept", intercept),
            *((factor.column, self._against_last(columns)) for factor, columns in self.factors),
            *((self.fixed.names[c], self._units[[c]]) for c in self.covariates),
        ]
        return [(name, fixed_effects.f_test(self.fitted, rows)) for name, rows in contrasts]

    def _estimates(self) -> list[mixed_tables.Row]:
        intercept = np.eye(1, len(self._units) + 1)
        labels, contrasts = ["Intercept"], [intercept]
        for factor, columns in self.factors:
            intercept += self._units[columns[-1]]
            labels += [f"[{factor.column}={label}]" for label in factor.labels]
            contrasts += [self._against_last(columns), np.zeros_like(intercept)]
        labels += [self.fixed.names[column] for column in self.covariates]
        stacked = np.vstack([*contrasts, self._units[self.covariates]])
        estimates = fixed_effects.contrast_columns(self.fitted, stacked, tail_of(self.level))
        figures = np.column_stack(list(estimates.values()))
        figures[~stacked.any(axis=1), 1:] = np.nan
        return list(zip(labels, figures.tolist(), strict=True))

    def _variances(self) -> Sequence[mixed_tables.Row]:
        fit = self.fitted.fit
        errors = np.sqrt(np.abs(fit.covariance[0].diagonal()))
        *terms, residual = (
            wald(float(variance), float(error), tail_of(self.level))
            for variance, error in zip(fit.variances[0], errors, strict=True)
        )
        by_term = dict(zip(fit.design.terms, terms, strict=True))
        return [("Residual", residual)] + [
            (mixed_tables.random_label([factor.column for factor in factors]), by_term[term])
            for term, factors in self.random.items()
        ]


def crossed(factors: Sequence[Factor]) -> Factor:
    """One factor with a level for each combination, such as each rater at each visit."""
    if len(factors) == 1:
        return factors[0]
    groupings: Sequence[Grouping] = factors
    cells = reduce(Grouping.cross, groupings)
    parts = [[factor.label_of_row(row) for factor in factors] for row in cells.representatives]
    labels = [" ".join(map(str, part)) for part in parts]
    if len(set(labels)) < len(labels):  # "A" at "1 2", and "A 1" at "2"
        labels = [" ".join(map(repr, part)) for part in parts]
    name = "_".join(factor.column for factor in factors)
    return Factor(cells.codes, cells.size, name, np.array(labels, dtype=object))


def information_criteria(criterion: float, n_variances: int, df: int) -> tuple[float, ...]:
    """-2 log L, AIC, AICC, CAIC and BIC. Under REML, SPSS counts only the variances."""
    d, spare = n_variances, df - n_variances - 1
    corrected = 2 * d * df / spare if spare > 0 else math.nan
    penalties = (0, 2 * d, corrected, d * (math.log(df) + 1), d * math.log(df))
    return tuple(criterion + penalty for penalty in penalties)


def wald(variance: float, error: float, tail: float) -> tuple[float, ...]:
    """Estimate, SE, Z, two-sided p and the limits, which are symmetric on the log scale."""
    if not variance or not error:
        return (variance, error, *[math.nan] * 4)
    z = variance / error
    with np.errstate(over="ignore"):
        factor = float(np.exp(ndtri(1 - tail) / z))
    return (variance, error, z, float(2 * ndtr(-z)), variance / factor, variance * factor)
