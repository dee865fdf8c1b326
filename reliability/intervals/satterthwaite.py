"""F tests and McGraw and Wong's F interval, with Satterthwaite's df on each side.

For r = signal/error, the parts signal - r error sum to zero in expectation. Those of the signal's
own strata form the numerator of an F ratio, and the rest, negated, its denominator.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, fdtri

from reliability.arrays import Booleans, Floats
from reliability.intervals.mls import unit_of


@dataclass(frozen=True)
class FRatio:
    signal: Floats
    error: Floats
    df: Floats
    in_numerator: Booleans

    def test(self, ratio: float) -> tuple[Floats, Floats, Floats, Floats]:
        """F, its two df and the one-sided p-value against a signal-to-error `ratio`."""
        with np.errstate(all="ignore"):
            (top, df1), (bottom, df2) = self._sides(self.signal - ratio * self.error)
            bottom = np.where(np.abs(bottom) < 1e-13 * np.abs(top), 0, bottom)  # an exact fit
            f = np.where(bottom < 0, np.nan, np.maximum(top, 0) / np.abs(bottom))
        return f, df1, df2, fdtrc(df1, df2, f)

    def limits(self, estimate: Floats, tail: float) -> tuple[Floats, Floats]:
        """Limits for the ratio, with the df taken at its `estimate`."""
        with np.errstate(all="ignore"):
            (_, df1), (_, df2) = self._sides(self.signal - estimate[:, None] * self.error)
            f = fdtri(df1, df2, [[1 - tail], [tail]])
            weights = np.where(self.in_numerator, 1, f[..., None])
            signal, error = ((weights * x).sum(axis=2) for x in (self.signal, self.error))
            low, high = np.where(error > 0, signal / error, np.inf)
        return low, high

    def _sides(self, parts: Floats) -> list[tuple[Floats, Floats]]:
        sides = []
        for sign, members in ((1, self.in_numerator), (-1, ~self.in_numerator)):
            side, df = parts[:, members], self.df[:, members]
            sides.append((sign * side.sum(axis=1), _pooled_df(side, df)))
        return sides


def _pooled_df(parts: Floats, df: Floats) -> Floats:
    if parts.shape[1] == 1:
        return df[:, 0]
    parts = parts / unit_of(parts)
    pooled = parts.sum(axis=1) ** 2 / (parts**2 / df).sum(axis=1)
    # A sum that is exactly zero keeps the df of its last stratum, the residual's.
    return np.where(np.isfinite(pooled), np.maximum(pooled, 1e-2), df[:, -1])
