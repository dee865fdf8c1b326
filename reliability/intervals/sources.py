"""Limits and p-values from strata. Each p-value is the level at which the limits touch the null."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from reliability.arrays import Floats, Integers
from reliability.intervals.inversion import critical_z
from reliability.intervals.mls import Bounds
from reliability.intervals.quantities import Limits, Quantity, Ratio, sides
from reliability.intervals.satterthwaite import FRatio
from reliability.intervals.strata import Strata

ROUNDING = 1e-12


class Source(Protocol):
    """Of limits for one quantity. NaN stands for an outcome on which it has nothing to say."""

    def limits(self, tail: float) -> Limits: ...

    def p(self, null: float) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Mls:
    strata: Strata
    quantity: Quantity
    smaller_sum: Floats | None  # the parts of a sum that the error, or the variance, exceeds
    smaller_ratio: Ratio | None = None  # a coefficient that this one exceeds

    @cached_property
    def _parts(self) -> list[Floats]:
        return [self.strata.parts(side) for side in sides(self.quantity)]

    def limits(self, tail: float) -> Limits:
        bounds, less = Bounds.of(self.strata, tail), self.smaller_sum
        if isinstance(self.quantity, Ratio):
            low, high = bounds.of_ratio(*self._parts)
            if less is not None:
                high = np.fmin(high, bounds.of_ratio(self._parts[0], less)[1])
            if self.smaller_ratio is not None:
                parts = map(self.strata.parts, sides(self.smaller_ratio))
                low = np.fmax(low, bounds.of_ratio(*parts)[0])
            return _shares(low, high)
        low, high = bounds.of_sum(*self._parts)
        return low if less is None else np.fmax(low, bounds.of_sum(less)[0]), high

    def p(self, null: float) -> Floats:
        if self.smaller_ratio is None:
            return self._p(null)
        return np.fmin(self._p(null), Mls(self.strata, self.smaller_ratio, None).p(null))

    def _p(self, null: float) -> Floats:
        assert isinstance(self.quantity, Ratio)
        odds, (signal, error) = null / (1 - null), self._parts
        parts = signal - odds * error
        used = np.abs(parts) > ROUNDING * np.abs(parts).max(axis=1, keepdims=True)
        # The bound on a difference of two sampled strata is exact.
        exact = (used.sum(axis=1) <= 2) & (self.strata.sampled | ~used).all(axis=1)
        by_f = f_ratio(self.strata, self.quantity).test(odds)[-1] if exact.any() else np.nan
        return np.where(exact, by_f, np.nan if exact.all() else self._inverted(parts))

    def _inverted(self, parts: Floats) -> Floats:
        total = parts.sum(axis=1)
        positive = np.sign(total)[:, None] * parts

        def margin(tail: Floats) -> Floats:
            return np.abs(total) - Bounds.of(self.strata, tail).of_sum(positive)[0]

        return ndtr(-np.sign(total) * critical_z(margin, np.abs(total)))


@dataclass(frozen=True, eq=False)
class ForSome:
    """A source for some `outcomes` of a batch of `size`. One may recur, and -1 is none."""

    source: Source
    outcomes: Integers
    size: int

    def limits(self, tail: float) -> Limits:
        low, high = self.source.limits(tail)
        return self._spread(low, np.fmin), self._spread(high, np.fmax)

    def p(self, null: float) -> Floats:
        return self._spread(self.source.p(null), np.fmax)

    def _spread(self, values: Floats, widest: np.ufunc) -> Floats:
        whole = np.full(self.size + 1, np.nan)
        widest.at(whole, self.outcomes, values)
        return whole[:-1]


def f_limits(strata: Strata, ratio: Ratio, tail: float, *, bounded: bool) -> Limits:
    """McGraw and Wong's. They take the df at the estimate, and so can differ from their test."""
    f = f_ratio(strata, ratio)
    observed = f.signal.sum(axis=1) / f.error.sum(axis=1)
    return _shares(*f.limits(np.fmax(observed, 0) if bounded else observed, tail))


def f_ratio(strata: Strata, ratio: Ratio, df: Floats | None = None) -> FRatio:
    in_signal, df = strata.vector(ratio.signal) > 0, strata.df if df is None else df
    return FRatio(strata.parts(ratio.signal), strata.parts(ratio.error), df, in_signal)


def _shares(low: Floats, high: Floats) -> Limits:
    """From signal/error to a coefficient, which has a pole at -1 and no meaning beyond it."""
    low, high = (np.where(r > ROUNDING - 1, 1 / (1 + 1 / r), -np.inf) for r in (low, high))
    return low, high
