"""What a complete one-way study delivers, from the exact distribution of its F ratio.

With n subjects and k ratings each, F is `expected_f(icc, k)` times a central F on n - 1 and
n (k - 1) df. The test and the interval of ICC(1,1) are functions of F alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, fdtri

from reliability.arrays import Floats

_QUANTILES = (np.arange(2000) + 0.5) / 2000


def expected_f(icc: float, k: int) -> float:
    return 1 + k * icc / (1 - icc)


@dataclass(frozen=True)
class OneWayStudy:
    icc: float
    n: int
    k: int

    @property
    def df(self) -> tuple[float, float]:
        return self.n - 1.0, self.n * (self.k - 1.0)

    def power(self, minimum: float, tail: float) -> float:
        """The chance that a one-sided test at level `tail` shows the ICC to exceed `minimum`.

        It is also the chance that the lower limit with that tail lies above `minimum`.
        """
        shift = expected_f(minimum, self.k) / expected_f(self.icc, self.k)
        return float(fdtrc(*self.df, shift * fdtri(*self.df, 1 - tail)))

    def widths(self, tail: float) -> Floats:
        """Equally likely widths of the interval, whose limits are held at or above zero."""
        f = expected_f(self.icc, self.k) * fdtri(*self.df, _QUANTILES)
        low, high = (np.maximum(f / fdtri(*self.df, p), 1) for p in (1 - tail, tail))
        return (high - 1) / (high + self.k - 1) - (low - 1) / (low + self.k - 1)
