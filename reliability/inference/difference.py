"""Limits and a test for the difference between two groups' coefficients.

The error from sampling subjects comes from each group's own limits (the method of variance
estimates recovery, MOVER), with the correlation that shared subjects cause. The error from
sampling raters is added to it. The test inverts the limits, so the two always agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from reliability.arrays import Floats
from reliability.inference.components import Interval
from reliability.inference.difference_pairing import Pairing
from reliability.inference.difference_raters import WEIGHTS, RaterStrata, Redrawn
from reliability.inference.difference_sides import Side

# The groups' own limits break down at levels near zero, so a smaller z is interpolated.
_SMALLEST_Z, _LARGEST_Z = 0.5, 7.0


@dataclass(frozen=True, eq=False)
class Difference:
    """The first group's coefficient less the second's, with a row an outcome."""

    first: Side
    second: Side
    paired: bool

    @property
    def _sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    @cached_property
    def value(self) -> Floats:
        values = []
        for side in self._sides:
            components = side.fitted.components
            signal = components.total(side.ratio.signal)
            values.append(signal / (signal + components.total(side.ratio.error)))
        return values[0] - values[1]

    @property
    def sampled_terms(self) -> list[str]:
        """The random terms, such as raters, that span subjects and count in the coefficient."""
        ratio = self.first.ratio
        return [name for name in self._sampled if name in ratio.signal or name in ratio.error]

    def interval(self, tail: float) -> Interval:
        margins = self._redrawn_margins(tail)
        if self._caution.any():
            margins += self._caution * np.maximum(self._plain_margins(tail) - margins, 0)
        return self._around(*margins)

    def cautious_interval(self, tail: float) -> Interval:
        """Takes nothing for granted about either group's raters."""
        return self._around(*np.maximum(self._plain_margins(tail), self._redrawn_margins(tail)))

    def z(self) -> float:
        """For the first outcome, the normal score of the level at which a limit touches zero."""
        from scipy.optimize import brentq

        def clearance(z: float) -> float:
            _, low, high = self.interval(float(ndtr(-z))).first()
            return low if self.value[0] > 0 else -high

        value = float(self.value[0])
        if (nearest := clearance(_SMALLEST_Z)) <= 0:
            return _SMALLEST_Z * value / (abs(value) - nearest) if value else 0.0
        beyond = clearance(_LARGEST_Z) > 0
        size = _LARGEST_Z if beyond else brentq(clearance, _SMALLEST_Z, _LARGEST_Z, xtol=1e-7)
        return float(np.copysign(size, value))

    def _around(self, below: Floats, above: Floats) -> Interval:
        """Margins count from the strata's own difference, which ignores the bounds at zero."""
        first, second = (side.value(side.strata.observed) for side in self._sides)
        low, high = first - second - below, first - second + above
        return Interval(self.value, np.clip(low, -1, self.value), np.clip(high, self.value, 1))

    def _plain_margins(self, tail: float) -> Floats:
        return self._mover([side.strata.observed for side in self._sides], [[], []], tail)

    def _redrawn_margins(self, tail: float) -> Floats:
        redrawn = {name: strata.redrawn(tail) for name, strata in self._sampled.items()}
        observed = [side.strata.observed.copy() for side in self._sides]
        for name, own in redrawn.items():
            for side, strata, expected in zip(self._sides, observed, own.expected, strict=True):
                strata[:, side.index(name)] = expected
        known = [[*redrawn, *side.fixed] for side in self._sides]
        margins = self._mover(observed, known, tail)
        shifts, variance = self._shifts(observed, redrawn)
        sds = np.sqrt((margins / ndtri(tail)) ** 2 + variance + self._fixed_variance(observed))
        return np.array([_quantile(shifts, sds[0], tail), _quantile(-shifts, sds[1], tail)])

    def _mover(self, observed: list[Floats], known: list[list[str]], tail: float) -> Floats:
        """The margins below and above."""
        one = self.first.interval(observed[0], known[0], tail)
        two = self.second.interval(observed[1], known[1], tail)
        first = np.array([one.value - one.low, one.high - one.value])
        second = np.array([two.high - two.value, two.value - two.low])
        correlation = self._pairing.correlation(observed, known) if self.paired else 0
        return np.sqrt(np.maximum(first**2 + second**2 - 2 * correlation * first * second, 0))

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing(self.first, self.second)

    @cached_property
    def _caution(self) -> Floats:
        """The weight of plain MOVER: all, if the spread of raters or centres is the question."""
        if self.first.ratio.signal.keys() <= {*self.first.outer}:
            return np.ones(1)
        weights = [self._sampled[name].caution for name in self.sampled_terms]
        return np.min(weights, axis=0) if weights else np.zeros(1)

    @cached_property
    def _sampled(self) -> dict[str, RaterStrata]:
        """The random outer strata that both groups have."""
        first, second = ({*side.outer} - {*side.fixed} for side in self._sides)
        return {n: RaterStrata.of(self.first, self.second, n) for n in sorted(first & second)}

    def _fixed_variance(self, observed: list[Floats]) -> Floats:
        """Fixed raters' spread varies from study to study only by its noise."""
        variance = np.zeros(len(self.value))
        for side, strata in zip(self._sides, observed, strict=True):
            for name in side.fixed:
                index, noise = side.index(name), side.noise(name)
                own = 2 * noise * np.maximum(2 * strata[:, index] - noise, noise)
                variance += side.slopes(strata)[:, index] ** 2 * own / side.strata.df[:, index]
        return variance

    def _shifts(self, expected: list[Floats], redrawn: dict[str, Redrawn]) -> tuple[Floats, Floats]:
        """The difference's shifts by the stratum that moves it most, and the others' variance."""
        shifts = np.zeros((len(redrawn) + 1, len(WEIGHTS), len(self.value)))
        for own, (name, stratum) in zip(shifts, redrawn.items(), strict=False):
            for group, side in enumerate(self._sides):
                strata = np.tile(expected[group], (len(WEIGHTS), 1, 1))
                strata[..., side.index(name)] = stratum.draws[group]
                own += (-1) ** group * (side.value(strata) - side.value(expected[group]))
        variances = WEIGHTS @ shifts**2
        largest = np.take_along_axis(shifts, variances.argmax(axis=0)[None, None], axis=0)[0]
        return largest, np.maximum(variances.sum(axis=0) - variances.max(axis=0), 0)


def _quantile(shifts: Floats, sd: Floats, tail: float) -> Floats:
    """What a shift plus a normal error exceeds with probability `tail`, by bisection."""
    low, high = shifts.min(axis=0) - sd * ndtri(tail), shifts.max(axis=0) - sd * ndtri(tail)
    for _ in range(32 if shifts.any() else 0):
        middle = (low + high) / 2
        exceeded = WEIGHTS @ ndtr((shifts - middle) / np.maximum(sd, 1e-100)) > tail
        low, high = np.where(exceeded, middle, low), np.where(exceeded, high, middle)
    return high


def holm(p: Floats) -> Floats:
    """P-values adjusted so that the chance of any false rejection stays at the level."""
    order = np.argsort(p, kind="stable")
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
