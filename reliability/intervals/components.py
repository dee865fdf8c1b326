"""The one route from variance components to any coefficient, SD, interval or test.

An interval is the hull of the limits of its sources, and a p-value is the largest of theirs, so
the two agree. "The route" in docs/methods.md says which design needs each step.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Protocol

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.errors import NotEstimableError
from reliability.intervals.profile import Profile
from reliability.intervals.quantities import (
    Interval,
    Quantity,
    Ratio,
    Weights,
    require_separable,
    sides,
)
from reliability.intervals.robust import Influence
from reliability.intervals.sources import ROUNDING, ForSome, Mls, Source, f_limits, f_ratio
from reliability.intervals.strata import Strata
from reliability.reml.arrow import diagonal
from reliability.reml.design import RESIDUAL
from reliability.reml.surface import Surface

MLS, F, ROBUST = METHODS = ("mls", "f", "robust")
FIXED_EFFECTS, SHARED_RATERS, SMALLER_SUM = "fixed effects", "shared raters", "smaller sum"
LATENT = "latent profile"  # the one route for categories and censored scores
SMALLER_SIGNAL, FEW_CENTRES = "smaller signal", "few centres"
PROFILE, OUTLIERS = WIDENING = ("profile", "outliers")


class Refit(NamedTuple):
    """A row for each of `outcomes`, fitted without its `units`. An outcome of -1 is a failure."""

    outcomes: Integers
    units: Sequence[tuple[int, ...]]
    components: "Components"


class Evidence(Protocol):
    """What a REML fit knows beyond its strata."""

    @property
    def covariance(self) -> Floats | None:
        """Of the sampled variances, if it is known better than from the strata."""

    @property
    def unsampled(self) -> Sequence[str]:
        """Terms that were fitted as random, but whose few levels are all that a result is about."""

    @property
    def outer(self) -> frozenset[str]:
        """The terms that span subjects or clusters, such as the raters."""

    @property
    def influence(self) -> Influence: ...

    @property
    def surface(self) -> Surface | None:
        """The likelihood, if the design is irregular."""

    @property
    def without_outliers(self) -> Sequence[Refit]: ...


def without_rounding(figures: Floats, variances: Floats) -> Floats:
    """In an exact fit, a variance that is only rounding error is 0. The last axis is outcomes."""
    noise = np.where(variances[:, -1] == 0, ROUNDING * variances.sum(axis=1), 0)
    return np.where(np.abs(figures) < noise, 0, figures)


@dataclass(frozen=True, eq=False)
class Components:
    """`merged` maps each term that cannot be told from another to the one that includes it."""

    variances: Floats
    strata: Strata
    merged: Mapping[str, str] = field(default_factory=dict)
    evidence: Evidence | None = None  # the closed form has none, and allows negative variances
    # For a one-way fit to shared raters: the fit that knows them, and the terms pooled as error.
    two_way: Callable[[], tuple["Components", Sequence[str]] | None] | None = None

    @property
    def names(self) -> Sequence[str]:
        return self.strata.names

    def total(self, weights: Weights) -> Floats:
        require_separable(weights, self.merged)
        return self.variances @ self.strata.vector(weights)

    @property
    def fixed_names(self) -> Sequence[str]:
        return list(self.strata.noise)

    @property
    def standard_errors(self) -> Floats:
        """From the strata; for REML's sampled variances, from the observed information."""
        strata = self.strata
        spread = 2 * strata.observed**2 / strata.effective_df
        errors = np.sqrt(np.einsum("bts,bs->bt", strata.loadings**2, spread))
        if self.evidence and (covariance := self.evidence.covariance) is not None:
            errors[:, strata.sampled] = np.sqrt(np.abs(diagonal(covariance)))
            errors[self.variances == 0] = np.nan
        return errors

    def value(self, ratio: Ratio) -> Floats:
        signal, error = self.total(ratio.signal), self.total(ratio.error)
        if not self.strata.vector(ratio.signal).any():
            raise NotEstimableError("This fit has no variance for the coefficient's signal.")
        with np.errstate(all="ignore"):
            total = signal + error
            return np.where(total > ROUNDING * np.abs(signal), signal / total, np.nan)

    def coefficient(self, ratio: Ratio, method: str, tail: float) -> Interval:
        return self._interval(ratio, self.value(ratio), method, tail, most=1)

    def variance(self, weights: Weights, method: str, tail: float) -> Interval:
        method = MLS if method == F else method  # McGraw and Wong give no limits for a variance
        interval = self._interval(weights, self.total(weights), method, tail, most=np.inf)
        return interval.map(lambda figure: without_rounding(figure, self.variances))

    def sd(self, weights: Weights, method: str, tail: float) -> Interval:
        return self.variance(weights, method, tail).map(lambda v: np.sqrt(np.maximum(v, 0)))

    def test(self, ratio: Ratio, null: float, method: str) -> tuple[Floats, Floats, Floats, Floats]:
        """F, Satterthwaite's two df and the one-sided p-value against a coefficient of `null`."""
        with np.errstate(all="ignore"):
            fit, tested = (method != F and self._on_shared_raters(ratio)) or (self, ratio)
            assert isinstance(tested, Ratio)
            strata = fit.strata_for(tested, method)
            df = strata.df if method == F else strata.effective_df
            f, df1, df2, p = f_ratio(strata, tested, df).test(null / (1 - null))
            if method != F:
                p = np.fmax.reduce([source.p(null) for _, source in self._route(ratio, method)])
            if self.evidence:
                # Limits are held to either side of the estimate, so these cannot be significant.
                p = np.where((self.value(ratio) <= null) & ~(p > 0.25), 0.5, p)
        return f, df1, df2, p

    def deviation_parts(self, quantity: Quantity) -> Floats:
        """What a given relative error in each stratum does to the quantity, up to a factor."""
        parts = [self.strata.parts(side) for side in sides(quantity)]
        if len(parts) == 1:
            return parts[0]
        signal, error = (np.maximum(side.sum(axis=1, keepdims=True), 0) for side in parts)
        share = signal / np.maximum(signal + error, 1e-300)
        return parts[0] * (error / np.maximum(signal + error, 1e-300)) - parts[1] * share

    def strata_for(self, quantity: Quantity, method: str) -> Strata:
        return self.strata if method == F else self._from_strata(quantity, method)[1].strata

    def _adjusted_strata(self, quantity: Quantity, method: str) -> Strata:
        strata = self.strata
        if self.evidence is None:
            return strata
        if method == ROBUST:
            strata = self.evidence.influence.adjusted(self.deviation_parts(quantity))
        for name in self.evidence.unsampled:
            stratum = strata.observed[:, strata.names.index(name)]
            noise = stratum - strata.parts({name: 1}).sum(axis=1)
            strata = strata.with_fixed(name, np.maximum(noise, 0))
        return strata

    def _interval(
        self, quantity: Quantity, value: Floats, method: str, tail: float, most: float
    ) -> Interval:
        with np.errstate(all="ignore"):
            if method == F:
                assert isinstance(quantity, Ratio)
                bounded = self.evidence is not None
                route, limits = [], [([F], f_limits(self.strata, quantity, tail, bounded=bounded))]
            else:
                route = list(self._route(quantity, method))
                limits = [(steps, source.limits(tail)) for steps, source in route]
        lows, highs = (np.array([pair[side] for _, pair in limits]) for side in (0, 1))
        if self.evidence:
            lows = np.minimum(np.maximum(lows, 0), value)
            highs = np.minimum(np.maximum(highs, value), most)
        low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
        taken: dict[str, Any] = dict.fromkeys(limits[0][0], np.ones(len(value), dtype=bool))
        if SMALLER_SUM in taken and isinstance(first := route[0][1], Mls):  # not for every outcome
            taken[SMALLER_SUM] = first.strata.against(sides(first.quantity)[-1]).any(axis=1)
        for (steps, _), own_low, own_high in zip(limits[1:], lows[1:], highs[1:], strict=True):
            sets_limit = (own_low == low) & (low < lows[0]) | (own_high == high) & (high > highs[0])
            taken |= {step: taken.get(step, False) | sets_limit for step in steps}
        return Interval(value, low, high, taken)

    def _route(self, quantity: Quantity, method: str) -> Iterator[tuple[list[str], Source]]:
        """The first source, and then those that may widen its limits, with their steps' names."""
        if (shared := self._on_shared_raters(quantity)) is not None:
            for steps, source in shared[0]._route(shared[1], method):
                yield [*steps, SHARED_RATERS], source
            return
        yield self._from_strata(quantity, method)
        if self.evidence is None:
            return
        if (surface := self.evidence.surface) is not None:
            sampled, vectors = self.strata.sampled, map(self.strata.vector, sides(quantity))
            split = [(v[sampled], self.variances @ (v * ~sampled)) for v in vectors]
            yield [PROFILE], Profile.of(surface, split)
        if method == ROBUST:
            for outcomes, _, rest in self.evidence.without_outliers:
                source = rest._from_strata(quantity, method)[1]
                yield [OUTLIERS], ForSome(source, outcomes, len(self.variances))

    def _from_strata(self, quantity: Quantity, method: str) -> tuple[list[str], Mls]:
        key = method, *(tuple(side.items()) for side in sides(quantity))
        if key not in self._sources:
            self._sources[key] = self._mls(quantity, method)
        return self._sources[key]

    @cached_property
    def _sources(self) -> dict[tuple, tuple[list[str], Mls]]:
        """A quantity's interval and its test have the same."""
        return {}

    def _mls(self, quantity: Quantity, method: str) -> tuple[list[str], Mls]:
        fixed = any(name in side for name in self.strata.noise for side in sides(quantity))
        # No REML variance is negative, so a sum of them is at least any part of it.
        less = self.strata.uncancelled(sides(quantity)[-1]) if self.evidence else None
        smaller = self._smaller_ratio(quantity)
        taken = {ROBUST: method == ROBUST, FIXED_EFFECTS: fixed, SMALLER_SUM: less is not None}
        taken[SMALLER_SIGNAL] = smaller is not None
        unsampled = self.evidence.unsampled if self.evidence else ()
        taken[FEW_CENTRES] = any(name in side for name in unsampled for side in sides(quantity))
        steps = [MLS, *(step for step in taken if taken[step])]
        return steps, Mls(self._adjusted_strata(quantity, method), quantity, less, smaller)

    def _smaller_ratio(self, quantity: Quantity) -> Ratio | None:
        """With raters, visits and centres as error, if their poorly known strata cut the signal."""
        if self.evidence is None or not isinstance(quantity, Ratio):
            return None
        strata = self.strata
        outer = {name: w for name, w in quantity.signal.items() if name in self.evidence.outer}
        if not 0 < len(outer) < len(quantity.signal):
            return None
        against = (strata.vector(outer) @ strata.loadings < -0.05).any(axis=0) & strata.sampled
        if self.evidence.outer.isdisjoint(compress(strata.names, against)):
            return None
        signal = {name: w for name, w in quantity.signal.items() if name not in outer}
        return Ratio(signal, {**quantity.error, **outer})

    def _on_shared_raters(self, quantity: Quantity) -> tuple["Components", Quantity] | None:
        if self.two_way is None or (known := self.two_way()) is None:
            return None
        components, pooled = known
        spread = [
            {**side, **dict.fromkeys(pooled, side.get(RESIDUAL, 0))} for side in sides(quantity)
        ]
        try:
            for side in spread:
                components.total(side)
        except NotEstimableError:
            return None
        return components, Ratio(*spread) if isinstance(quantity, Ratio) else spread[0]


def method_name(steps: Sequence[str]) -> str:
    """'robust', or with the steps that set a limit in its place: 'robust + profile'."""
    first = ROBUST if ROBUST in steps else steps[0]
    return " + ".join([first, *(step for step in WIDENING if step in steps)])
