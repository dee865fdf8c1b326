"""Subjects needed: a published approximation, held to its promise by the exact distribution."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import fdtrc, fdtri, ndtri

from reliability.arrays import Floats
from reliability.errors import TooLargeError
from reliability.messages import Message
from reliability.planning.limits import rounded_up

MOST_SUBJECTS = 10_000_000
# A formula's size stands within these margins, so that it matches tables and other software.
WIDTH_MARGIN, CHANCE_MARGIN = 0.05, 0.005
_QUANTILES = (np.arange(2000) + 0.5) / 2000


def expected_f(icc: float, k: int) -> float:
    return 1 + k * icc / (1 - icc)


@dataclass(frozen=True)
class OneWayStudy:
    """With n subjects and k ratings each, F is `expected_f` times a central F.

    The classical test and interval of ICC(1,1) are functions of F alone.
    """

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


def first_enough(sizes: range, enough: Callable[[int], bool]) -> int | None:
    """Small sizes are tried first, since they are the likeliest."""
    start, step = 0, 1
    while start < len(sizes):
        stop = min(start + step, len(sizes)) - 1
        if enough(sizes[stop]):
            return sizes[bisect_left(sizes, True, start, stop, key=enough)]
        start, step = stop + 1, 2 * step
    return None


@dataclass(frozen=True)
class Goal(ABC):
    """`tail` is the one-sided level of the test, or the probability beyond each limit."""

    icc: float
    k: int
    tail: float

    kind: ClassVar[str]
    measure: ClassVar[str]  # what `achieved` gives: "width", "power" or "assurance"

    @property
    @abstractmethod
    def target(self) -> float:
        """The mean width or the probability that was asked for."""

    @abstractmethod
    def formula(self) -> float:
        """The published approximation, unrounded."""

    @abstractmethod
    def achieved(self, n: int) -> float:
        """What `n` subjects deliver: a mean width or a probability."""

    @abstractmethod
    def shortfall(self, n: int) -> float:
        """How far `n` subjects miss the goal, in margins; zero or less if they reach it."""

    @abstractmethod
    def judge(self, low: Floats, high: Floats) -> tuple[float, float]:
        """What intervals with these limits deliver, and the factor by which they are too wide."""

    def formula_size(self) -> int:
        size = self.formula()
        if size > MOST_SUBJECTS:
            raise TooLargeError(
                Message(
                    "This goal needs more than {most:,} subjects. Ask for a larger {width=} or a "
                    "lower {minimum=}.",
                    most=MOST_SUBJECTS,
                )
            )
        return max(rounded_up(size), 2)

    @cached_property
    def size(self) -> int:
        """The formula's size, or if that falls short the next one that reaches the goal."""
        short = self.formula_size()
        if self.shortfall(short) <= 1:
            return short
        size = first_enough(range(short + 1, 2**62), lambda n: self.shortfall(n) <= 0)
        assert size is not None
        return size

    def table(self) -> pd.DataFrame:
        sizes = np.unique(np.maximum(self.size * np.arange(4, 17) // 8, 2))
        achieved = [self.achieved(int(size)) for size in sizes]
        return pd.DataFrame({self.measure: achieved}, index=pd.Index(sizes, name="subjects"))

    def study(self, n: int) -> OneWayStudy:
        return OneWayStudy(self.icc, n, self.k)


@dataclass(frozen=True)
class MeanWidth(Goal):
    """Bonett (2002), with his addition of 5 ICC for two raters and an ICC of 0.7 or more."""

    width: float

    kind = measure = "width"

    @property
    def target(self) -> float:
        return self.width

    @property
    def addition(self) -> float:
        return 5 * self.icc if self.k == 2 and self.icc >= 0.7 else 0.0

    def formula(self) -> float:
        spread = float(ndtri(self.tail)) * (1 - self.icc) * (1 + (self.k - 1) * self.icc)
        relative = spread / self.width
        return 8 * relative * relative / (self.k * (self.k - 1)) + 1 + self.addition

    def achieved(self, n: int) -> float:
        return float(self.study(n).widths(self.tail).mean())

    def shortfall(self, n: int) -> float:
        return (self.achieved(n) / self.width - 1) / WIDTH_MARGIN

    def judge(self, low: Floats, high: Floats) -> tuple[float, float]:
        mean = float(np.mean(high - low))
        return mean, mean / self.width


@dataclass(frozen=True)
class AssuredWidth(MeanWidth):
    """The interval is no wider than `width` with this chance. Bonett's size is only the start."""

    chance: float

    kind, measure = "assured width", "assurance"

    @property
    def target(self) -> float:
        return self.chance

    def achieved(self, n: int) -> float:
        return float((self.study(n).widths(self.tail) <= self.width).mean())

    def shortfall(self, n: int) -> float:
        return math.inf if self.achieved(n) < self.chance else 0.0

    def judge(self, low: Floats, high: Floats) -> tuple[float, float]:
        assured = float(np.quantile(high - low, self.chance))
        return float(np.mean(high - low <= self.width)), assured / self.width


@dataclass(frozen=True)
class AboveMinimum(Goal):
    """Walter, Eliasziw and Donner (1998): a test shows the ICC to exceed `minimum`."""

    minimum: float
    chance: float

    kind = measure = "power"

    @property
    def target(self) -> float:
        return self.chance

    def formula(self) -> float:
        distance = self._distance(self.minimum)
        z = float(ndtri(self.chance) - ndtri(self.tail))
        return 1 + 2 * z**2 * self.k / ((self.k - 1) * distance**2) if distance else math.inf

    def achieved(self, n: int) -> float:
        return self.study(n).power(self.minimum, self.tail)

    def shortfall(self, n: int) -> float:
        return (self.chance - self.achieved(n)) / min(CHANCE_MARGIN, (1 - self.chance) / 10)

    def judge(self, low: Floats, high: Floats) -> tuple[float, float]:
        """The default test rejects just when the lower limit with its tail exceeds the minimum."""
        assured = self._distance(float(np.quantile(low, 1 - self.chance)))
        return float(np.mean(low > self.minimum)), assured / self._distance(self.minimum)

    def _distance(self, lower: float) -> float:
        """From the ICC, on the scale on which its standard error is the same everywhere."""
        return math.log(expected_f(self.icc, self.k) / expected_f(lower, self.k))


class AssuredMinimum(AboveMinimum):
    """Zou (2012): the lower limit exceeds `minimum`. The formula is the same."""

    kind = measure = "assurance"


def with_dropout(analysed: int, dropout: float) -> int:
    return rounded_up(analysed / (1 - dropout))
