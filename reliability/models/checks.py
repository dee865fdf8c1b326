"""Checks of the model's assumptions, for a batch of outcomes.

Each needs both a real departure and strong evidence (about p < 0.001), so that well-behaved data
of any size raise nothing. Arrays have a row an outcome, and hold zero where it has no figure.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, ndtri

from reliability.arrays import Booleans, Floats, Integers
from reliability.codes import Grouping
from reliability.intervals.robust import mean_variances
from reliability.models.oddities import piles
from reliability.models.study import Study
from reliability.reml.arrow import row_dots

_Z = 3.5
_FEWEST = 12
_TINY = 1e-300


@dataclass(frozen=True)
class Shape:
    skewness: float
    excess_kurtosis: float
    skewed: bool
    heavy_tailed: bool

    @classmethod
    def of(cls, values: Floats, known: Booleans, n: Floats) -> list["Shape"]:
        """`n` is each outcome's number of independent values."""
        size, z = np.maximum(known.sum(axis=1), 1), _standardised(values, known)
        judged = (np.minimum(n, size) >= _FEWEST) & (_range(values, known) > 0)
        squares = z * z
        skewness = np.where(judged, row_dots(squares, z) / size, np.nan)
        kurtosis = np.where(judged, row_dots(squares, squares) / size - 3, np.nan)
        # The sample kurtosis has a long right tail, which the second term allows for.
        most_kurtosis = (_Z + 20 / np.maximum(n, 1) ** 0.5) * (24 / (n + 15)) ** 0.5
        skewed = np.abs(skewness) > np.maximum(0.6, _Z * (6 / (n + 3)) ** 0.5)
        columns = skewness, kurtosis, skewed, kurtosis > np.maximum(1, most_kurtosis)
        return list(map(cls, *(column.tolist() for column in columns)))

    def __bool__(self) -> bool:
        return self.skewed or self.heavy_tailed


class Unequal(NamedTuple):
    """The levels of the least and the most precise rater, and the ratio of their errors."""

    worst: int
    best: int
    ratio: float


@dataclass(frozen=True, eq=False)
class Doubts:
    """What the checks found in one outcome."""

    subject_shape: Shape
    residual_shape: Shape
    error_trend: float | None  # the correlation of the error's size with the score, if it rises
    unequal_raters: Unequal | None
    piles: tuple[float, float]  # the shares of ratings at the lowest and at the highest score
    outliers: Integers  # the ratings too far out for normal errors, worst first


@dataclass(frozen=True, eq=False)
class Checks:
    study: Study

    @cached_property
    def doubts(self) -> list[Doubts]:
        heaps = piles(self.study.scores)
        fit = self.study.fullest.fit
        differ = fit.variances[:, fit.design.names.index("subject")] > 0  # or they have no shape
        return list(
            map(
                Doubts,
                Shape.of(self.subject_effects, self._rated, self._rated.sum(axis=1) * differ),
                Shape.of(self.residuals, self.compared, self._free),
                self._error_trends(),
                self._unequal_raters(),
                (heaps.get(row, (0.0, 0.0)) for row in range(len(self.compared))),
                self._outliers(),
            )
        )

    @cached_property
    def compared(self) -> Booleans:
        """The ratings that have another to be compared with."""
        fit = self.study.fullest.fit
        compared = self._present & (fit.variances[:, -1:] > 0)
        for term in filter(None, (self._cells, fit.design.fixed_factor)):
            compared &= (fit.design.counts(term) > 1).take(term.codes, axis=1)
        return compared

    @property
    def rows(self) -> Integers:
        """The rows that are compared, for the first outcome."""
        return np.flatnonzero(self.compared[0])

    @cached_property
    def deviations(self) -> Floats:
        """How far each rating lies from what the rest of its cell and its rater suggest."""
        residuals, cells = self.study.fullest.effects.residuals, self._cells
        means = _means(cells, residuals, self._present).take(cells.codes, axis=1)
        return np.where(self.compared, residuals - means, 0)

    @cached_property
    def residuals(self) -> Floats:
        """`deviations` in units of their own standard deviation."""
        fit, cells = self.study.fullest.fit, self._cells
        design, left = fit.design, np.ones(self.compared.shape)
        for term in filter(None, (cells, design.fixed_factor)):
            left *= (1 - 1 / np.maximum(design.counts(term), 2)).take(term.codes, axis=1)
        for term, ratio in zip(design.terms.values(), fit.ratios.T[..., None], strict=True):
            if not cells.within(term):
                counts = np.maximum(design.counts(term), 1)
                left *= (1 - ratio / (1 + ratio * counts)).take(term.codes, axis=1)
        scaled = self.deviations / np.sqrt(np.maximum(left, _TINY))
        return _over_root_mean_square(scaled, self.compared)

    @cached_property
    def subject_effects(self) -> Floats:
        """Each subject's mean about the shared effects, in units of its standard deviation."""
        effects = self.study.fullest.effects
        spread = np.sqrt(mean_variances(effects, self._subject))
        return effects.totals("subject") * spread / effects.fit.working_residual[:, None]

    @cached_property
    def _cells(self) -> Grouping:
        """The finest groups of ratings that have a random effect and belong to one subject."""
        terms = self.study.fullest.fit.design.terms.values()
        return max((t for t in terms if t.within(self._subject)), key=lambda t: t.size)

    @property
    def _subject(self) -> Grouping:
        return self.study.ratings.factors["subject"]

    @cached_property
    def _present(self) -> Booleans:
        return ~np.isnan(self.study.scores)

    @cached_property
    def _rated(self) -> Booleans:
        return self._subject.sums(self._present) > 0

    @cached_property
    def _free(self) -> Floats:
        """The number of independent residuals."""
        cells = np.count_nonzero(self.study.fullest.fit.design.counts(self._cells), axis=1)
        return 1.0 * self._present.sum(axis=1) - cells

    def _error_trends(self) -> list[float | None]:
        variances, subject = self.study.fullest.fit.variances, self._subject
        known = subject.sums(self.compared) > 0
        count = known.sum(axis=1)
        levels = _means(subject, self.study.scores, self.compared)
        sizes = _means(subject, np.sqrt(np.abs(self.residuals)), self.compared)
        r = row_dots(_standardised(levels, known), _standardised(sizes, known)) / np.maximum(
            count, 1
        )
        df = np.maximum(count - 2, 1)
        rises = (r > 0.2) & (fdtrc(1, df, df * r * r / np.maximum(1 - r * r, 1e-12)) < 0.002)
        rises &= (self.compared.sum(axis=1) >= 2 * _FEWEST) & (count >= 5)
        rises &= (_range(levels, known) > 0) & (_range(sizes, known) >= 1e-9)
        # Where subjects barely differ, a high mean is itself a sign of a large error.
        rises &= variances[:, 0] >= variances[:, -1] / 2
        return [float(value) if flag else None for value, flag in zip(r, rises, strict=True)]

    def _unequal_raters(self) -> list[Unequal | None]:
        """By Levene's test, among the raters with eight ratings or more."""
        findings: list[Unequal | None] = [None] * len(self.compared)
        if "rater" not in self.study.structure.facets:
            return findings
        rater, sizes = self.study.ratings.factors["rater"], np.abs(self.residuals)
        counts = rater.sums(self.compared)
        busy = counts >= 8
        used, counts = self.compared & busy.take(rater.codes, axis=1), counts * busy
        means, n, k = _means(rater, sizes, used), np.maximum(used.sum(axis=1), 1), busy.sum(axis=1)
        df_between, df_within = np.maximum(k - 1, 1), np.maximum(n - k, 1)
        apart = (sizes - means.take(rater.codes, axis=1)) * used
        within = row_dots(apart, apart) / df_within
        between = (
            row_dots(counts, (means - (row_dots(counts, means) / n)[:, None]) ** 2) / df_between
        )
        # A subject's two deviations mirror each other, which doubles up their evidence.
        sharing = np.maximum(self.compared.sum(axis=1), 1) / np.maximum(self._free, 1)
        p = fdtrc(df_between, df_within, between / np.maximum(within, 1e-12) / sharing)
        differ = (self.compared.sum(axis=1) >= 2 * _FEWEST) & (k > 1) & (within >= 1e-12)
        for row in np.flatnonzero(differ & (p <= 0.001)):
            theirs = np.where(busy[row], means[row], np.nan)
            worst, best = int(np.nanargmax(theirs)), int(np.nanargmin(theirs))
            if (ratio := float(theirs[worst] / max(theirs[best], 1e-9))) >= 1.5:
                findings[row] = Unequal(worst, best, ratio)
        return findings

    def _outliers(self) -> list[Integers]:
        limits = -ndtri(0.0005 / np.maximum(self.compared.sum(axis=1), 1))
        ordered = []
        for sizes, limit in zip(np.abs(self.residuals), limits, strict=True):
            far = np.flatnonzero(sizes > limit)
            ordered.append(far[np.argsort(-sizes[far], kind="stable")])
        return ordered


def _means(grouping: Grouping, values: Floats, known: Booleans) -> Floats:
    return grouping.sums(np.where(known, values, 0)) / np.maximum(grouping.sums(known), 1)


def _range(values: Floats, known: Booleans) -> Floats:
    return values.max(1, where=known, initial=-np.inf) - values.min(1, where=known, initial=np.inf)


def _standardised(values: Floats, known: Booleans) -> Floats:
    means = values.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
    return _over_root_mean_square(np.where(known, values - means[:, None], 0), known)


def _over_root_mean_square(values: Floats, known: Booleans) -> Floats:
    size = np.sqrt(row_dots(values, values) / np.maximum(known.sum(axis=1), 1))
    return values / np.where(size > 0, size, 1)[:, None]
