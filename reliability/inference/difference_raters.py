"""How the luck of the draw of raters (or visits, or centres) moves a difference.

Two raters give their stratum one df, and limits on it so wide that a test built on them never
rejects. But if the groups' raters are equally variable, then given the sum of the two strata, the
first one's share has a known beta distribution, however variable the raters are. For the same
raters in both groups the share is Pitman and Morgan's correlation, which holds however much of
their bias carries over. The strata are taken to be as nearly equal as their ratio's limits allow.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, logit, ndtr

from reliability.arrays import Floats
from reliability.inference.difference_sides import Side, cosine, matched

# A beta distribution is represented by its quantiles at these normal scores.
_SCORES = np.linspace(-5, 5, 100)
WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()


@dataclass(frozen=True)
class Redrawn:
    """A stratum as expected (group, outcome), and in other draws (group, draw, outcome)."""

    expected: Floats
    draws: Floats


@dataclass(frozen=True, eq=False)
class RaterStrata:
    """One outer stratum of two groups. Arrays have a row a group, or are by outcome alone."""

    squares: Floats  # each stratum times its df, over its size if the groups are alike
    units: Floats  # what turns `squares` back into the strata
    share: Floats  # the first group's expected share of `squares`
    shapes: Floats
    quantiles: Floats
    squared_correlation: Floats

    @classmethod
    def of(cls, first: Side, second: Side, name: str) -> "RaterStrata":
        sides = first, second
        observed = np.array([side.strata.observed[:, side.index(name)] for side in sides])
        df = np.array([side.strata.df[:, side.index(name)] for side in sides])
        noise, scale = np.array([side.noise(name) for side in sides]), _scales(first, second)
        pooled = np.maximum((df * (observed - noise) / scale).sum(axis=0) / df.sum(axis=0), 0)
        units = np.maximum(pooled * scale + noise, 1e-100) / df
        places = matched(first.keys[name], second.keys[name])
        overlap = len(places[0]) ** 2 / (len(first.keys[name]) * len(second.keys[name]))
        correlation = cosine(first.level_effects(name), second.level_effects(name), places)
        shapes = np.maximum(df - overlap, 2e-3) / 2
        return cls(
            np.maximum(observed / units, 1e-12),
            units,
            df[0] / df.sum(axis=0),
            shapes,
            betaincinv(*shapes, ndtr(_SCORES)[:, None]),
            correlation**2,
        )

    @property
    def caution(self) -> Floats:
        """How far to move toward plain MOVER, which is sound for many unrelated raters.

        It is 0 up to three raters and tends to 1. The rate was chosen by simulation.
        """
        df = 2 * self.shapes.min(axis=0)
        return np.maximum(1 - (2 / df) ** 2, 0) * (1 - self.squared_correlation)

    def redrawn(self, tail: float) -> Redrawn:
        excess = np.log(self.squares[0] / self.squares[1]) - logit(self.share)
        # Further out than `tail`, or these rejections would add to those of the margin itself.
        low, high = -self._limit(self.shapes[::-1], tail / 5), self._limit(self.shapes, tail / 5)
        beyond = np.exp(np.array([[0.5], [-0.5]]) * (excess - np.clip(excess, low, high)))
        squares = self.squares / beyond
        total = squares.sum(axis=0)
        reach = np.sqrt(1 - 4 * self.squared_correlation * squares.prod(axis=0) / total**2 + 1e-15)
        mean = self.shapes[0] / self.shapes.sum(axis=0)
        shares = np.clip(self.share + reach * (self.quantiles - mean), 0, 1)
        size = total * self.units * beyond
        return Redrawn(
            size * [self.share, 1 - self.share], size[:, None] * np.array([shares, 1 - shares])
        )

    def _limit(self, shapes: Floats, tail: float) -> Floats:
        """The log ratio of two equally variable strata that is passed with probability `tail`."""
        independent = np.log(shapes[1] / shapes[0]) - logit(betaincinv(*shapes[::-1], tail))
        spread = np.sqrt(np.maximum(1 - self.squared_correlation, 1e-12))
        return 2 * np.arcsinh(spread * np.sinh(np.clip(independent, 0, 200) / 2))


def _scales(first: Side, second: Side) -> Floats:
    """Equal, unless the groups' scores clearly differ in spread, as they do in other units."""
    totals, variance = [], np.zeros(len(first.strata.df))
    for side in (first, second):
        totals.append(side.strata.parts(dict.fromkeys(side.fitted.influence, 1)).sum(axis=1))
        variance += 2 / side.strata.df[:, side.index(str(side.fitted.unit))]
    gap, chance = np.log(totals[0] / totals[1]), 3 * np.sqrt(variance)
    return np.exp(np.array([[0.5], [-0.5]]) * np.where(np.abs(gap) > chance, gap, 0))
