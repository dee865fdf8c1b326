"""Nodes and weights for the integral over one normal effect."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from reliability.arrays import Floats

# The trapezoid rule's step, in the least SD that a posterior can have, and its relative error.
STEP = 1.2
_ERROR = 2 * math.exp(-2 * (math.pi / STEP) ** 2)
_hermite = cache(np.polynomial.hermite_e.hermegauss)


@dataclass(frozen=True)
class Rule:
    sd: float
    odds: float  # of the effect's variance, against the least error that its ratings can have
    reach: float  # in SDs
    margin: float = math.inf  # this far beyond every bound, the likelihood no longer changes
    flat_between: bool = False  # and nor does it between two bounds that are far apart
    magnified: float = 0.0  # how many times its error counts

    @cached_property
    def step(self) -> float:
        fineness = STEP**-2 + math.log1p(self.magnified) / (2 * math.pi**2)
        return self.sd / math.sqrt(fineness * (1 + self.odds))

    @cached_property
    def half(self) -> int:
        """Steps to either side."""
        return math.ceil(self.reach * self.sd / self.step - 0.5) if self.sd else 0

    @cached_property
    def size(self) -> int:
        """Of `about_zero`. Gauss and Hermite's rule needs fewer nodes for a small effect."""
        rate = self.odds / (2 + self.odds)
        return min(math.ceil(math.log(_ERROR, rate)) + 1 if rate else 1, 2 * self.half + 1)

    def about_zero(self) -> tuple[Floats, Floats]:
        if self.size <= 2 * self.half or not self.sd:
            z, weights = _hermite(self.size)
            return self.sd * z, weights / weights.sum()
        nodes, matrix = self.lattice(np.zeros(1), [range(-self.half, self.half + 1)])
        return nodes, matrix[:, 0]

    def about_each(self, means: Floats) -> tuple[Floats, Floats]:
        """Nodes for a mean plus the effect, and their weights as (node, mean)."""
        nodes, weights = self.about_zero()
        return (means[:, None] + nodes).ravel(), np.kron(np.eye(len(means)), weights[:, None])

    def spans(self, means: Floats, bounds: Floats) -> list[range]:
        """The steps that the prior reaches, less those where the likelihood is flat."""
        first = round(means.min() / self.step) - self.half
        last = round(means.max() / self.step) + self.half
        lows, highs = [bounds.min()], [bounds.max()]
        if self.flat_between and highs[0] - lows[0] > 2 * self.margin:
            bounds = np.sort(bounds)
            gaps = np.flatnonzero(np.diff(bounds) > 2 * (self.margin + self.step))
            lows, highs = [*lows, *bounds[gaps + 1]], [*bounds[gaps], *highs]
        starts = (math.floor((low - self.margin) / self.step) for low in lows)
        ends = (math.ceil((high + self.margin) / self.step) for high in highs)
        return [
            range(min(max(start, first), last), min(max(end, first), last) + 1)
            for start, end in zip(starts, ends, strict=True)
        ]

    def lattice(self, means: Floats, spans: list[range]) -> tuple[Floats, Floats]:
        """As `about_each`, with nodes that the means share. A span's ends take all beyond them."""
        kept = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        nearest = np.rint(means / self.step).astype(np.intp)
        steps = nearest[:, None] + np.arange(-self.half, self.half + 1)
        weights = np.exp(-0.5 * ((steps * self.step - means[:, None]) / self.sd) ** 2)
        weights /= weights.sum(axis=1, keepdims=True)
        places = kept[1:].searchsorted(steps, "right") * len(means) + np.arange(len(means))[:, None]
        matrix = np.bincount(places.ravel(), weights.ravel(), len(kept) * len(means))
        return kept * self.step, matrix.reshape(-1, len(means))
