"""Modified large-sample bounds on sums of stratum variances (Ting et al. 1990).

A sum's lower bound is sum(x) - sqrt(x'Mx), where x holds the strata's parts and M depends on their
signs and df. The upper bound is minus the lower bound of -x.
"""

from functools import cached_property
from itertools import permutations

import numpy as np
from scipy.special import chdtri, fdtri, stdtrit

from reliability.arrays import Booleans, Floats
from reliability.intervals.strata import Strata

_SIDES = np.array([1.0, -1.0])[:, None, None]  # the lower bound, and the upper
_MANY = 50


def unit_of(parts: Floats) -> Floats:
    """A size to divide each row by, so that its squares neither overflow nor vanish."""
    return np.abs(parts).max(axis=1, keepdims=True) + 1e-300


class Bounds:
    """One-sided bounds, each missing with probability `tail`: one number, or one an outcome.

    Outcomes are the last axis of its own arrays, since NumPy is slow along short last axes.
    """

    def __init__(self, df: Floats, tail: float | Floats, fixed: Strata | None = None) -> None:
        """`fixed` is for strata that may hold spreads of fixed effects."""
        self._df = df = np.ascontiguousarray(df.T)
        self._tail = tail
        self._sampled = sampled = np.ones(len(df), dtype=bool) if fixed is None else fixed.sampled
        self._down = 1 - df / _quantiles(chdtri, [df], tail)
        self._up = np.empty_like(self._down)
        self._up[sampled] = df[sampled] / _quantiles(chdtri, [df[sampled]], 1 - tail) - 1
        if fixed is not None and not sampled.all():
            self._bound_fixed(fixed, -stdtrit(df[-1], tail))

    @classmethod
    def of(cls, strata: Strata, tail: float | Floats) -> "Bounds":
        return cls(strata.effective_df, tail, strata)

    def _bound_fixed(self, strata: Strata, reach: Floats) -> None:
        """The root of a fixed spread errs by its noise alone, however few its levels."""
        fixed = ~strata.sampled
        df, squares = strata.df.T[fixed], (strata.over_noise * strata.df).T[fixed]
        self._up[fixed] = (1 + reach / np.sqrt(squares)) ** 2 - 1
        # Patnaik's lower limit alone is too high where a few levels clearly differ.
        least = np.maximum(np.sqrt(np.maximum(squares - df + 1, 0)) - reach, 0) ** 2
        self._down[fixed] = np.maximum(self._down[fixed], 1 - (df + least) / squares)

    @cached_property
    def _pairs(self) -> Floats:
        """Makes the bound on a difference of two strata vanish exactly at their F limit."""
        ordered = [*permutations(self._sampled.nonzero()[0].tolist(), 2)]
        above, below = np.array(ordered, dtype=np.intp).reshape(-1, 2).T
        f = _quantiles(fdtri, [self._df[above], self._df[below]], 1 - self._tail)
        pairs = np.zeros((len(self._df), *self._down.shape))
        apart = (self._down[above] * f) ** 2 + self._up[below] ** 2
        pairs[above, below] = (apart - (f - 1) ** 2) / f
        return pairs

    def of_sum(self, parts: Floats) -> tuple[Floats, Floats]:
        unit = unit_of(parts)
        low, high = self._lower(_SIDES * (parts / unit).T) * unit[:, 0]
        return low, -high

    def of_ratio(self, signal: Floats, error: Floats) -> tuple[Floats, Floats]:
        """Where each bound on sum(signal) - r sum(error) crosses zero, nearest to r = 0."""
        both = np.hstack([signal, error])
        signal, error = np.ascontiguousarray((both / unit_of(both)).T).reshape(2, -1, len(both))
        with np.errstate(all="ignore"):
            # Between the values of r at which a part changes sign, the equation is quadratic.
            changes = np.sort(np.where(error == 0, 0, signal / error), axis=0)
            reach = 2 + 2 * np.abs(changes)
            ends = np.concatenate([changes[:1] - reach[:1], changes, changes[-1:] + reach[-1:]])
            positive = signal - (ends[:-1] + ends[1:])[:, None] / 2 * error > 0
            ends[0], ends[-1] = -np.inf, np.inf

            roots = self._roots(signal, error, np.array([positive, ~positive]))
            slack = 1e-9 * np.abs(roots) + 1e-300
            total = _SIDES * (signal.sum(axis=0) - roots * error.sum(axis=0))
            valid = (roots >= ends[:-1] - slack) & (roots <= ends[1:] + slack)
            valid &= total >= -1e-12 * np.abs(signal).sum(axis=0)
            above = np.where(valid & (roots >= 0), roots, np.inf).min(axis=(0, 2))
            below = np.where(valid & (roots <= 0), roots, -np.inf).max(axis=(0, 2))
            low, high = np.where(_SIDES[..., 0] * self._lower(_SIDES * signal) > 0, above, below)
        return low, high

    def _lower(self, parts: Floats) -> Floats:
        """For parts of (side, stratum, outcome)."""
        if (parts[0] < 0).any():
            spread = np.einsum("sijb,sib,sjb->sb", self._matrices(parts > 0), parts, parts)
        else:  # a plain sum needs no F quantiles, which are most of a large batch's cost
            spread = ((np.where(parts > 0, self._down, self._up) * parts) ** 2).sum(axis=1)
        return parts.sum(axis=1) - np.sqrt(np.maximum(spread, 0))

    def _matrices(self, positive: Booleans) -> Floats:
        """M, each pair entered once, for signs of (..., stratum, outcome)."""
        matrices = (positive[..., None, :] > positive[..., None, :, :]) * self._pairs
        own = np.arange(len(self._pairs))
        matrices[..., own, own, :] = np.where(positive, self._down, self._up) ** 2
        return matrices

    def _roots(self, signal: Floats, error: Floats, positive: Booleans) -> Floats:
        """Both r at which sum(x)^2 = x'Mx, for x = signal - r error."""
        mixed = signal[:, None] * error
        products = [error[:, None] * error, (mixed + mixed.swapaxes(0, 1)) / 2]
        products.append(signal[:, None] * signal)
        a, b, c = np.einsum("scijb,kijb->kscb", 1 - self._matrices(positive), np.array(products))
        discriminant = b * b - a * c
        discriminant[(discriminant < 0) & (discriminant > -1e-12 * b * b)] = 0
        larger = b + np.copysign(np.sqrt(discriminant), b)
        return np.array([larger / a, c / larger])


def _quantiles(function: np.ufunc, dfs: list[Floats], level: float | Floats) -> Floats:
    """On complete tables many outcomes keep their full df, and one slow call serves them all."""
    if np.ndim(level) or dfs[0].shape[1] < _MANY:
        return function(*dfs, level)
    full = [df.max(axis=1, keepdims=True) for df in dfs]
    own = np.any([df != most for df, most in zip(dfs, full, strict=True)], axis=0)
    quantiles = np.repeat(function(*full, level), own.shape[1], axis=1)
    quantiles[own] = function(*(df[own] for df in dfs), level)
    return quantiles
