"""The one route from variance components to any coefficient, SD, interval or test."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit

from reliability.arrays import Floats
from reliability.errors import NotEstimableError
from reliability.inference import profile
from reliability.inference.mls import Bounds
from reliability.inference.robust import Inflation
from reliability.inference.satterthwaite import FRatio
from reliability.inference.strata import Strata, Weights
from reliability.reml.surface import Surface
from reliability.words import listed

METHODS = ("mls", "f", "robust")
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Ratio:
    """signal / (signal + error), each a weighted sum of variance components."""

    signal: Weights
    error: Weights


@dataclass(frozen=True)
class Interval:
    """A row an outcome."""

    value: Floats
    low: Floats
    high: Floats

    def map(self, rising: Callable[[Floats], Floats]) -> "Interval":
        return Interval(rising(self.value), rising(self.low), rising(self.high))

    def first(self) -> tuple[float, float, float]:
        return float(self.value[0]), float(self.low[0]), float(self.high[0])


@dataclass(frozen=True, eq=False)
class Components:
    """`merged` maps each term that cannot be told from another to the one that includes it."""

    variances: Floats
    strata: Strata
    bounded: bool  # whether variances are held at or above zero
    merged: Mapping[str, str] = field(default_factory=dict)
    inflation: Callable[[], Inflation] | None = None
    fixed_term: str | None = None  # a spread of fixed effects, which is not a sampled variance
    guard: Callable[[], Surface] | None = None  # the likelihood, in an irregular design
    _bounds: dict[object, Bounds] = field(default_factory=dict, repr=False)

    @property
    def names(self) -> Sequence[str]:
        return self.strata.names

    def total(self, weights: Weights) -> Floats:
        for term, host in self.merged.items():
            if not np.isclose(weights.get(term, 0), weights.get(host, 0), rtol=1e-9, atol=0):
                raise NotEstimableError(
                    f"This design cannot separate the {listed([term, host])} variances."
                )
        return self.variances @ self.strata.vector(weights)

    def coefficient(self, ratio: Ratio, method: str, tail: float) -> Interval:
        signal, error = self.total(ratio.signal), self.total(ratio.error)
        if not self.strata.vector(ratio.signal).any():
            raise NotEstimableError("This fit has no variance for the coefficient's signal.")
        with_fixed = self.fixed_term in ratio.error
        with np.errstate(all="ignore"):
            value = np.where(
                signal + error > _ROUNDING * np.abs(signal), signal / (signal + error), np.nan
            )
            by_f = method == "f" or (method == "robust" and with_fixed)
            low, high = (self._f_limits if by_f else self._mls_limits)(ratio, method, tail)
            if self.guard and with_fixed:
                low, high = _hull(low, high, self._mls_limits(ratio, method, tail))
            elif self.guard and not by_f:
                sides = self._sampled(ratio.signal), self._sampled(ratio.error)
                low, high = _hull(low, high, profile.ratio_limits(self.guard(), *sides, tail))
        if self.bounded:
            low, high = np.clip(low, 0, value), np.clip(high, value, 1)
        return Interval(value, low, high)

    def _f_limits(self, ratio: Ratio, method: str, tail: float) -> tuple[Floats, Floats]:
        f_ratio = self._f_ratio(ratio, self._strata(method, for_ratio=True))
        observed = f_ratio.signal.sum(axis=1) / f_ratio.error.sum(axis=1)
        return _shares(*f_ratio.limits(np.fmax(observed, 0) if self.bounded else observed, tail))

    def _mls_limits(self, ratio: Ratio, method: str, tail: float) -> tuple[Floats, Floats]:
        parts = self.strata.parts(ratio.signal), self.strata.parts(ratio.error)
        bounds = self._mls(method, tail, for_ratio=True)
        low, high = bounds.of_ratio(*parts)
        # Leaving error out can only raise a coefficient, so those limits cap these.
        if self.bounded and (less := self.strata.uncancelled(ratio.error)) is not None:
            low, high = np.minimum([low, high], bounds.of_ratio(parts[0], less))
        if (less := self._without_zeros(ratio.error)) is not None:
            low = np.minimum(low, bounds.of_ratio(parts[0], less)[0])
        return _shares(low, high)

    def _without_zeros(self, weights: Weights) -> Floats | None:
        """A sum's parts without its zero variances, if unbounded they would cancel much of it.

        The whole sum can be no smaller than this, whatever a freak stratum with few df suggests.
        """
        if not self.bounded:
            return None
        fitted = self.variances @ self.strata.vector(weights)
        freak = self.strata.parts(weights).sum(axis=1) < 0.75 * fitted
        if not freak.any():
            return None
        return self.strata.parts_without(weights, (self.variances == 0) & freak[:, None])

    def _sampled(self, weights: Weights) -> Floats:
        """The weights without a fixed term's, which comes first."""
        return self.strata.vector(weights)[self.fixed_term is not None :]

    def test(self, ratio: Ratio, null: float, method: str) -> tuple[Floats, Floats, Floats, Floats]:
        """F, df1, df2 and the one-sided p-value against a coefficient of `null`."""
        return self._f_ratio(ratio, self._strata(method, for_ratio=True)).test(null / (1 - null))

    def variance(self, weights: Weights, method: str, tail: float) -> Interval:
        value, parts = self.total(weights), self.strata.parts(weights)
        bounds = self._mls(method, tail, for_ratio=False)
        if self.fixed_term is not None and self.fixed_term in weights:
            low, high = self._sum_with_fixed_term(self.fixed_term, weights, bounds, tail)
        else:
            low, high = bounds.of_sum(parts)
            if self.bounded and (less := self.strata.uncancelled(weights)) is not None:
                low, high = np.maximum([low, high], bounds.of_sum(less))
            if (less := self._without_zeros(weights)) is not None:
                high = np.maximum(high, bounds.of_sum(less)[1])
            if self.guard:
                plausible = profile.sum_limits(self.guard(), self._sampled(weights), tail)
                low, high = _hull(low, high, plausible)
        if self.bounded:
            low, high = np.clip(low, 0, value), np.maximum(high, value)
        return Interval(value, low, high)

    def _sum_with_fixed_term(
        self, term: str, weights: Weights, bounds: Bounds, tail: float
    ) -> tuple[Floats, Floats]:
        """Fixed effects are not sampled, so their root mean square errs only by their noise."""
        strata, index = self.strata, self.names.index(term)
        spread = strata.observed[:, index]
        noise = np.maximum(spread - strata.parts({term: 1}).sum(axis=1), 0)
        reach = stdtrit(strata.df[:, -1], 1 - tail) * np.sqrt(noise / strata.df[:, index])
        limits = np.maximum(np.sqrt(spread) - reach, 0) ** 2, (np.sqrt(spread) + reach) ** 2
        others = strata.parts(weights)
        total, others[:, index] = others.sum(axis=1), 0
        down, up = (
            np.hypot(weights[term] * (limit - spread), bound - others.sum(axis=1))
            for limit, bound in zip(limits, bounds.of_sum(others), strict=True)
        )
        return total - down, total + up

    def sd(self, weights: Weights, method: str, tail: float) -> Interval:
        return self.variance(weights, method, tail).map(lambda v: np.sqrt(np.maximum(v, 0)))

    def _strata(self, method: str, *, for_ratio: bool) -> Strata:
        if method != "robust" or self.inflation is None:
            return self.strata
        inflation = self.inflation()
        return self.strata.with_df_divided(inflation.of_ratios if for_ratio else inflation.of_sums)

    def _mls(self, method: str, tail: float, *, for_ratio: bool) -> Bounds:
        key = (tail, for_ratio) if method == "robust" else tail
        if key not in self._bounds:
            self._bounds[key] = Bounds(self._strata(method, for_ratio=for_ratio).df, tail)
        return self._bounds[key]

    @staticmethod
    def _f_ratio(ratio: Ratio, strata: Strata) -> FRatio:
        in_signal = strata.vector(ratio.signal) > 0
        return FRatio(strata.parts(ratio.signal), strata.parts(ratio.error), strata.df, in_signal)


def _hull(low: Floats, high: Floats, other: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    return np.fmin(low, other[0]), np.fmax(high, other[1])


def _shares(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """From signal/error to a coefficient, which has a pole at -1 and no meaning beyond it."""
    low, high = (np.where(r > _ROUNDING - 1, 1 / (1 + 1 / r), -np.inf) for r in (low, high))
    return low, high
