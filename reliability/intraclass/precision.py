"""Each rater's own error SD, from how raters differ on the subjects that they share.

The model is score = rater's mean + subject + error, with an error variance for each rater, by REML.
With w = 1 / error variance, a subject's inverse covariance is diag(w) - g ww', where
g = t / (1 + t sum(w)) for subject variance t. See "Cohorts" in docs/other-methods.md.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import chdtri, stdtrit

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping, connected_groups
from reliability.intervals.robust import ALLOWANCE, FEWEST_DF, MULTIPLIER, SMALL_SAMPLE
from reliability.models.study import Study

COLUMNS = ("error_sd", "error_sd_low", "error_sd_high")
FEWEST_RATERS, FEWEST_SHARED, MOST_RATERS = 3, 5, 200
_FLOOR = 1e-4  # of the pooled error variance: stands for zero, whose weight would be infinite
_MOST_STEPS = 300


def error_sds(study: Study) -> dict[str, Floats]:
    """NaN for a rater whom the design does not identify. Replicates give `own_repeatability`."""
    structure, ratings = study.structure, study.ratings
    if structure.primary != "rater" or structure.replicated:
        return {}
    rater, sitting = ratings.factors["rater"], ratings.cells("subject", *structure.facets[1:])
    figures = np.full((len(COLUMNS), rater.size), np.nan)
    rows = _identifying(sitting, rater) if rater.size <= MOST_RATERS else np.empty(0, np.intp)
    if len(rows) and (pooled := _pooled_error(study)):
        scores = ratings.scores
        if study.adjusted:
            scores = scores - ratings.fixed.matrix @ study.main.effects.coefficients[0, 1:]
        kept, units = Grouping.of(rater.codes[rows]), ratings.factors[study.fullest.unit]
        panel = _Panel(kept.centred(scores[rows]) / pooled, Grouping.of(sitting.codes[rows]), kept)
        if (optimum := _maximise(panel)) is not None:
            variances = _limits(optimum, units.codes[rows], study.settings.tail)
            figures[:, rater.codes[rows][kept.representatives]] = pooled * np.sqrt(variances)
    return dict(zip(COLUMNS, figures, strict=True))


def _pooled_error(study: Study) -> float:
    fit = study.fullest.fit
    variances = zip(fit.design.names, fit.variances[0], strict=True)
    return float(np.sqrt(sum(v for name, v in variances if name in ("residual", "subject:rater"))))


def _identifying(sitting: Grouping, rater: Grouping) -> Integers:
    """The ratings of raters who share enough subjects, within a linked group of three or more."""
    kept = np.ones(rater.size, dtype=bool)
    if rater.size >= FEWEST_RATERS and len(rater.codes) == sitting.size * rater.size:
        return np.arange(len(rater.codes) * (sitting.size >= FEWEST_SHARED))
    while kept.sum() >= FEWEST_RATERS:
        shared = (sitting.sums(kept[rater.codes]) > 1)[sitting.codes]
        enough = kept & (rater.sums(shared) >= FEWEST_SHARED)
        if (enough == kept).all():
            rows = np.flatnonzero(kept[rater.codes])
            theirs = Grouping.of(rater.codes[rows])
            groups = connected_groups(Grouping.of(sitting.codes[rows]), theirs)
            return rows[(theirs.parents(groups).counts >= FEWEST_RATERS)[groups.codes]]
        kept = enough
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class _Panel:
    scores: Floats
    subject: Grouping
    rater: Grouping

    @cached_property
    def pattern(self) -> Grouping:
        """Subjects with the same raters, found by a sum that no two sets of raters share."""
        marks = np.random.default_rng(0).integers(2**44, size=(2, self.rater.size)).astype(float)
        first, second = (self.subject.sums(mark[self.rater.codes]) for mark in marks)
        return Grouping.of(pd.factorize(first)[0]).cross(Grouping.of(pd.factorize(second)[0]))

    @cached_property
    def rated(self) -> Floats:
        """(pattern, rater): 1 or 0."""
        rated = np.zeros((self.pattern.size, self.rater.size))
        rated[self.pattern.codes[self.subject.codes], self.rater.codes] = 1
        return rated

    def together(self, by_pattern: Floats) -> Floats:
        """(rater, rater): the sum over the subjects whom both rated."""
        return self.rated.T * (by_pattern * self.pattern.counts) @ self.rated

    def each(self, by_pattern: Floats) -> Floats:
        return by_pattern * self.pattern.counts @ self.rated


class _Point:
    """The likelihood at the raters' variances, followed by the subjects'."""

    def __init__(self, panel: _Panel, variances: Floats) -> None:
        self.panel, self.variances = panel, variances
        subject, rater, pattern = panel.subject, panel.rater, panel.pattern
        w, t = 1 / variances[:-1], variances[-1]
        h = 1 / (1 + t * (panel.rated @ w))
        self.w, self.h, self.g = w, h, t * h
        self.shared = panel.together(self.g)
        normal = np.diag(w * rater.counts) - np.outer(w, w) * self.shared
        self.covariance = np.linalg.inv(normal)  # of the raters' means
        totals, g = subject.sums(w[rater.codes] * panel.scores), self.g[pattern.codes]
        means = self.covariance @ (-w * rater.sums((g * totals)[subject.codes]))
        totals -= (panel.rated @ (w * means))[pattern.codes]
        effects = g * totals
        self.squares = (panel.scores - means[rater.codes] - effects[subject.codes]) ** 2
        sums, of_subjects = rater.sums(self.squares), np.sum((h[pattern.codes] * totals) ** 2)
        self.observed = np.append(w**2 * sums, of_subjects)
        self.criterion = w @ sums + t * of_subjects + np.linalg.slogdet(normal)[1]
        self.criterion -= rater.counts @ np.log(w) + pattern.counts @ np.log(h)

    @cached_property
    def expected(self) -> Floats:
        """What `observed` would be on average: the traces of REML's projection."""
        panel, w, covariance = self.panel, self.w, self.covariance
        q = (panel.rated @ (np.outer(w, w) * covariance) * panel.rated).sum(axis=1)
        lost = panel.rater.counts * np.diag(covariance) - 2 * (covariance * self.shared) @ w
        lost += panel.each(q * self.g**2)
        return self._traces - np.append(w**2 * lost, panel.pattern.counts @ (q * self.h**2))

    @cached_property
    def _traces(self) -> Floats:
        panel, w = self.panel, self.w
        of_raters = w * (panel.rater.counts - w * np.diag(self.shared))
        return np.append(of_raters, panel.pattern.counts @ (panel.rated @ w * self.h))

    @cached_property
    def information(self) -> Floats:
        """Twice that of maximum likelihood, less the share of the df that the means take."""
        panel, w, size = self.panel, self.w, len(self.w)
        matrix = np.empty((size + 1, size + 1))
        matrix[:-1, :-1] = np.outer(w**2, w**2) * panel.together(self.g**2)
        diagonal_roots = (w - np.outer(self.g, w**2)) * panel.rated
        matrix[range(size), range(size)] = panel.pattern.counts @ diagonal_roots**2
        matrix[-1, :-1] = matrix[:-1, -1] = w**2 * panel.each(self.h**2)
        matrix[-1, -1] = panel.pattern.counts @ (panel.rated @ w * self.h) ** 2
        left = np.sqrt(self.expected / self._traces)
        return matrix * np.outer(left, left)

    def inverse(self, free: np.ndarray) -> Floats:
        scale = free / np.sqrt(np.diag(self.information))
        outer = np.outer(scale, scale)
        return np.linalg.inv(self.information * outer + np.diag(~free + 1e-12)) * outer


def _maximise(panel: _Panel) -> _Point | None:
    """Fisher scoring within the bounds, from equal variances."""
    floor = np.append(np.full(panel.rater.size, _FLOOR), 0)
    at = _Point(panel, np.append(np.ones(panel.rater.size), max(panel.scores.var() - 1, 0.1)))
    for _ in range(_MOST_STEPS):
        score = at.observed - at.expected
        free = (at.variances > floor) | (score > 0)
        step = at.inverse(free) @ score
        while (blocked := free & (at.variances <= floor) & (step < 0)).any():
            free &= ~blocked
            step = at.inverse(free) @ score
        if step @ score < 1e-6:  # within a thousandth of a standard error
            return at
        for size in 0.5 ** np.arange(25):
            trial = _Point(panel, np.maximum(at.variances + size * step, floor))
            if trial.criterion < at.criterion - 0.1 * score @ (trial.variances - at.variances):
                break
        else:
            return at if step @ score < 1e-2 else None
        at = trial
    return None


def _limits(at: _Point, units: Integers, tail: float) -> Floats:
    """A rater's variance is a mean square about the others' consensus, less the consensus's own.

    The first has chi-square limits, the second normal ones, and MOVER joins them.
    """
    inverse, diagonal = (
        at.inverse(np.ones(len(at.variances), dtype=bool)),
        np.diag(at.information)[:-1],
    )
    variances, expected = at.variances[:-1], at.expected[:-1]
    square, df = expected / diagonal, expected**2 / diagonal
    of_consensus = stdtrit(df, tail) ** 2 * 2 * np.maximum(np.diag(inverse)[:-1] - 1 / diagonal, 0)
    df = np.maximum(df / _inflation(at, units), np.minimum(df, FEWEST_DF))
    with np.errstate(divide="ignore", over="ignore"):  # with next to no df there is no upper limit
        factors = df / chdtri(df, np.array([[tail], [1 - tail]]))
        down, up = np.sqrt((square * (factors - 1)) ** 2 + of_consensus)
    variances = np.where(variances > _FLOOR, variances, 0)
    return np.array([variances, np.maximum(variances - down, 0), variances + up])


def _inflation(at: _Point, units: Integers) -> Floats:
    """How much more each rater's squares vary between subjects than normal errors would."""
    panel, rater = at.panel, at.panel.rater
    due = 1 - at.w[rater.codes] * at.g[panel.pattern.codes][panel.subject.codes]
    changes = at.squares / rater.sums(at.squares)[rater.codes] - due / rater.sums(due)[rater.codes]
    cells = Grouping.of(units).cross(rater)
    jackknife = cells.parents(rater).sums(cells.sums(changes) ** 2)
    excess = jackknife / (2 * rater.sums(due**2) / rater.sums(due) ** 2) - 1
    excess += ALLOWANCE / np.sqrt(rater.counts) * np.minimum(rater.counts / SMALL_SAMPLE, 1)
    smallness = np.minimum(rater.counts / SMALL_SAMPLE, np.sqrt(SMALL_SAMPLE / rater.counts))
    return 1 + np.fmax(excess, 0) * (1 + MULTIPLIER * smallness)
