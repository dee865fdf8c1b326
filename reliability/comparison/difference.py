"""Limits and tests for differences between groups' coefficients.

Each group's own limits are joined by the method of variance estimates recovery (MOVER; Zou and
Donner 2008), with the correlation that shared subjects cause. The test inverts the limits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import ndtr

from reliability.agreement.sampling import Sample
from reliability.arrays import Floats, Integers
from reliability.intervals.components import Components
from reliability.intervals.inversion import critical_z
from reliability.intervals.mls import unit_of
from reliability.intervals.quantities import Interval, Ratio


@dataclass(frozen=True, eq=False)
class Side:
    """One group's coefficient, with a row an outcome."""

    value: Floats
    keys: Integers  # numbers for its units, such that equal ones match across groups
    margins: Callable[[float], Floats]  # below and above the estimate, for a tail
    pulls: Floats  # how far each unit raises the coefficient, in its standard errors

    @classmethod
    def of_icc(cls, components: Components, ratio: Ratio, method: str, keys: Integers) -> "Side":
        margins = partial(_icc_margins, components, ratio, method)
        return cls(components.value(ratio), keys, margins, _pulls(components, ratio, method))

    @classmethod
    def of_kappa(cls, sample: Sample, keys: Integers) -> "Side":
        margins = partial(_kappa_margins, sample)
        return cls(np.array([sample.value]), keys, margins, sample.pulls[None])


def _kappa_margins(sample: Sample, tail: float) -> Floats:
    return np.array(sample.margins(tail))[:, None]


def _icc_margins(components: Components, ratio: Ratio, method: str, tail: float) -> Floats:
    limits = components.coefficient(ratio, method, tail)
    return np.array([limits.value - limits.low, limits.high - limits.value])


def _pulls(components: Components, ratio: Ratio, method: str) -> Floats:
    assert components.evidence is not None
    influence, parts = components.evidence.influence, components.deviation_parts(ratio)
    parts = parts / unit_of(parts)
    variances = parts**2 / components.strata_for(ratio, method).effective_df
    # The rest of the variance comes from raters and centres, and is taken as independent.
    of_units = variances[:, influence.inner].sum(axis=1) / (variances.sum(axis=1) + 1e-300)
    pulls = np.einsum("bs,bsi->bi", parts[:, influence.inner], influence.changes)
    return pulls * (np.sqrt(of_units) / (np.linalg.norm(pulls, axis=1) + 1e-300))[:, None]


@dataclass(frozen=True, eq=False)
class Difference:
    """The first group's coefficient less the second's, with a row an outcome."""

    first: Side
    second: Side
    paired: bool

    @cached_property
    def value(self) -> Floats:
        return self.first.value - self.second.value

    def interval(self, tail: float) -> Interval:
        below, above = self._margins(tail)
        return Interval(self.value, self.value - below, self.value + above)

    def z(self) -> float:
        """For the first outcome, the normal score of the level at which a limit touches zero."""
        value = self.value[:1]
        side = int(value[0] < 0)
        size = critical_z(lambda tail: self._margins(float(tail[0]))[side, :1], np.abs(value))
        return float(size[0] * np.sign(value[0]))

    def _margins(self, tail: float) -> Floats:
        first, second = self.first.margins(tail), self.second.margins(tail)[::-1]
        return np.sqrt(np.maximum(first**2 + second**2 - 2 * self._correlation * first * second, 0))

    @cached_property
    def _correlation(self) -> Floats:
        """By the jackknife. A unit that one group lacks adds no covariance."""
        if not self.paired:
            return np.zeros(len(self.value))
        _, first, second = np.intersect1d(self.first.keys, self.second.keys, return_indices=True)
        return (self.first.pulls[:, first] * self.second.pulls[:, second]).sum(axis=1)


def range_p(largest_z: Floats | float, groups: int) -> Floats:
    """The chance that some pair of equal groups has so large a z: the Tukey-Kramer test."""
    highest, step = np.linspace(-8, 14, 441, retstep=True)
    below, far_below = ndtr(highest), ndtr(highest - 2**0.5 * np.reshape(largest_z, (-1, 1)))
    density = groups * np.exp(-(highest**2) / 2) / np.sqrt(2 * np.pi) * below ** (groups - 1)
    with np.errstate(divide="ignore"):
        some_far = -np.expm1((groups - 1) * np.log1p(-far_below / below))
    return np.minimum(some_far @ density * step, 1)
