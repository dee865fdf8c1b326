"""One interval for every coefficient of the form 1 - observed / chance disagreement.

A value is in the interval if some reweighting of the subjects has that value and passes Pearson's
chi-square test against equal weights. For a proportion this is Wilson's score interval.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reliability.arrays import Floats

_ALMOST_ONE = 1 - 1e-13


@dataclass(frozen=True, eq=False)
class Disagreement:
    """Each subject's first-order part in the observed and in the chance disagreement.

    `unseen` has the same two parts, in a row, for kinds of subject that the sample may lack: one on
    whom the raters agree, and one on whom they differ by a step. They are what keeps the interval
    open at perfect agreement, and when no two raters chose a rare category together.
    """

    observed: Floats
    chance: Floats
    unseen: Floats
    floor: float = -1.0  # the lowest limit that is given
    weights: Floats | None = None  # in the observed disagreement, if they differ
    published: Floats | None = None  # what Gwet's standard error has in place of `influence`

    @cached_property
    def ratio(self) -> float:
        ratio = float(self.observed.sum() / self.chance.sum())
        return ratio if ratio > 1e-15 else 0.0

    @property
    def coefficient(self) -> float:
        return 1 - self.ratio

    @cached_property
    def influence(self) -> Floats:
        """To first order, the coefficient's error is the mean of these."""
        return (self.ratio * self.chance - self.observed) / self.chance.mean()

    def limits(self, quantile: float) -> tuple[float, float]:
        """The coefficients whose `score` is `quantile`."""
        critical = math.sqrt(1 - 1 / (1 + quantile**2 / len(self.observed)))
        wald = quantile * math.sqrt(self.influence @ self.influence) / len(self.observed)
        wald = max(wald, 1e-6)  # at perfect agreement, a first step clear of the rounding errors

        def margin(candidate: float) -> float:
            """Nearly a straight line, which suits the search."""
            return critical - math.sqrt(max(1 - self._closeness_to(candidate), 0))

        low, high = (
            _crossing(margin, self.ratio, critical, end, step, tolerance=1e-10)
            for end, step in ((max(1 - self.floor, self.ratio), wald), (0.0, -wald))
        )
        return float(1 - low), float(1 - high)

    def score(self, coefficient: float) -> float:
        """The root of the chi-square against that value, positive if the estimate is above it."""
        closeness = self._closeness_to(1 - coefficient)
        squared = len(self.observed) * max(1 / closeness - 1, 0) if closeness else math.inf
        return math.copysign(math.sqrt(squared), self.coefficient - coefficient)

    def _closeness_to(self, candidate: float) -> float:
        if candidate == self.ratio:
            return 1.0
        if candidate < self.ratio:
            power = self._degree
            candidate = self.ratio * (1 + power * ((candidate / self.ratio) ** (1 / power) - 1))
        observed, chance, shares = self._kinds
        return _closeness(observed - candidate * chance, shares)

    @cached_property
    def _degree(self) -> float:
        """Disagreement of ranks is a power of the weights, whose tangent runs on below zero.

        This is the power that reaches zero just when all weight is on the most concordant subject.
        It is 2 for Kendall's tau, which counts pairs, and 1 if no part is negative.
        """
        return 1 - min(float(self.observed.min() / self.observed.mean()), 0)

    @cached_property
    def _kinds(self) -> tuple[Floats, Floats, Floats]:
        """The distinct pairs of parts, the unseen last, and their shares of the subjects."""
        codes, kinds = pd.factorize(self.observed + 1j * self.chance)
        counts = np.bincount(codes)
        observed, chance = np.vstack([np.column_stack([kinds.real, kinds.imag]), self.unseen]).T
        return observed, chance, np.append(counts / counts.sum(), np.zeros(len(self.unseen)))


def _closeness(parts: Floats, shares: Floats) -> float:
    """1 / (1 + X^2 / n) for the nearest weights that give `parts` a mean of zero.

    By duality, 1 + X^2 / n is the square of the largest mean of sqrt(1 + t parts).
    """
    if not (mean := float(shares @ parts)):
        return 1.0
    furthest = float(parts.min() if mean > 0 else parts.max())
    if furthest * mean >= 0:
        return 0.0
    parts, mean = parts / -furthest, mean / -furthest
    weighted = shares * parts

    def slope(t: float) -> float:
        return float(weighted @ (1 / np.sqrt(1 + t * parts)))

    newton = 2 * mean / float(weighted @ parts)
    best = _crossing(slope, 0.0, mean, _ALMOST_ONE, newton, tolerance=1e-6)
    return float(shares @ np.sqrt(1 + best * parts)) ** -2


def _crossing(
    falling: Callable[[float], float],
    start: float,
    height: float,
    end: float,
    step: float,
    tolerance: float,
) -> float:
    """Where a function that has `height` at `start` falls to zero, or `end` if it stays above.

    After the first `step` these are secant steps, or halvings where those stray or stall. SciPy's
    `optimize` takes longer to load than a whole analysis takes to run.
    """
    if falling(end) >= 0:
        return end
    above, below, x, longest = start, end, start, math.inf
    while abs(below - above) > 1e-15:
        if abs(step) > longest or (x + step - above) * (x + step - below) >= 0:
            step = (above + below) / 2 - x
        longest = abs(step)
        x, previous, height = x + step, height, falling(x + step)
        above, below = (x, below) if height > 0 else (above, x)
        step = step * height / (previous - height) if height != previous else math.inf
        # A secant from far away is short wherever the function levels off just past zero.
        if abs(step) <= tolerance * abs(x) and (longest < 1e4 * tolerance * abs(x) or not height):
            return sorted((above, x + step, below))[1]
    return x
