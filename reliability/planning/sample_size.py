"""Subjects needed: a published approximation, held to its promise by the exact distribution."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass

from scipy.special import ndtri

from reliability.errors import TooLargeError
from reliability.planning.limits import rounded_up
from reliability.planning.one_way import OneWayStudy, expected_f

MOST_SUBJECTS = 10_000_000
# A formula's size stands within these margins, so that it matches tables and other software.
WIDTH_MARGIN, CHANCE_MARGIN = 0.05, 0.005


@dataclass(frozen=True)
class Goal(ABC):
    """`tail` is the one-sided level of the test, or the probability beyond each limit."""

    icc: float
    k: int
    tail: float

    @abstractmethod
    def formula(self) -> float:
        """The published approximation, unrounded."""

    @abstractmethod
    def achieved(self, n: int) -> float:
        """What `n` subjects deliver: a mean width or a probability."""

    @abstractmethod
    def shortfall(self, n: int) -> float:
        """How far `n` subjects miss the goal, in margins; zero or less if they reach it."""

    def formula_size(self) -> int:
        size = self.formula()
        if size > MOST_SUBJECTS:
            raise TooLargeError(
                f"This goal needs more than {MOST_SUBJECTS:,} subjects. Ask for a larger width= "
                "or a lower minimum=."
            )
        return max(rounded_up(size), 2)

    def size(self) -> int:
        """The formula's size, or if that falls short the next one that reaches the goal."""
        short = self.formula_size()
        if self.shortfall(short) <= 1:
            return short
        step = 1
        while self.shortfall(short + step) > 0:
            short, step = short + step, 2 * step
        sizes = range(short + 1, short + step + 1)
        return sizes[bisect_left(sizes, True, key=lambda n: self.shortfall(n) <= 0)]

    def study(self, n: int) -> OneWayStudy:
        return OneWayStudy(self.icc, n, self.k)


@dataclass(frozen=True)
class MeanWidth(Goal):
    """Bonett (2002), with his addition of 5 ICC for two raters and an ICC of 0.7 or more."""

    width: float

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


@dataclass(frozen=True)
class AssuredWidth(MeanWidth):
    """The interval is no wider than `width` with this chance. Bonett's size is only the start."""

    chance: float

    def achieved(self, n: int) -> float:
        return float((self.study(n).widths(self.tail) <= self.width).mean())

    def shortfall(self, n: int) -> float:
        return math.inf if self.achieved(n) < self.chance else 0.0


@dataclass(frozen=True)
class AboveMinimum(Goal):
    """Walter, Eliasziw and Donner (1998) for a test; Zou (2012) for a limit. They are the same."""

    minimum: float
    chance: float

    def formula(self) -> float:
        distance = math.log(expected_f(self.icc, self.k) / expected_f(self.minimum, self.k))
        z = float(ndtri(self.chance) - ndtri(self.tail))
        return 1 + 2 * z**2 * self.k / ((self.k - 1) * distance**2) if distance else math.inf

    def achieved(self, n: int) -> float:
        return self.study(n).power(self.minimum, self.tail)

    def shortfall(self, n: int) -> float:
        return (self.chance - self.achieved(n)) / min(CHANCE_MARGIN, (1 - self.chance) / 10)
