"""Where the inner integrals are evaluated. docs/latent-methods.md explains each choice.

A rating depends on nested effects only through their sum. So each level has one set of nodes for
the sum down to it, and a matrix of normal weights joins those to the nodes of the level above.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.errors import TooLargeError
from reliability.latent.design import Design
from reliability.latent.nesting import Layout
from reliability.latent.rules import Rule
from reliability.messages import Message
from reliability.reml.design import RESIDUAL

REACH = 5.5  # in SDs of the effect; half an SD less for the integrals within the first
LEAST_FINER = 0.02  # see `_softened`
MOST_AT_ONCE = 30_000_000  # numbers in memory for one block
_MARGIN = 7.0  # in SDs of the finer terms
_HARMLESS = 10  # a `_cancellation` that the usual step can bear
_NARROW = 16  # odds from which each unit's nodes follow its own scores and covariates


@dataclass(frozen=True, eq=False)
class Integral:
    """Over one level's effect. The last two axes of its arrays are contrasts and nodes."""

    nodes: Floats
    weights: Floats  # (node, node of the level above), or for the first level (node, pattern or 1)
    contrasts: Floats | None  # their log weights, if they are integrated here

    def summed(self, values: Floats) -> Floats:
        if self.contrasts is not None:
            values = values.sum(axis=-2, keepdims=True)
        return _along_nodes(values, self.weights)

    def spread(self, values: Floats) -> Floats:
        """The transpose of `summed`."""
        return _along_nodes(values, self.weights.T)


def _along_nodes(values: Floats, matrix: Floats) -> Floats:
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


@dataclass(frozen=True, eq=False)
class Grid:
    """Lengths are in units of `scale`, in which the residual has the link's own variance."""

    layout: Layout
    scale: float
    rules: list[Rule]  # by level
    contrast: Rule

    @property
    def n_contrast_nodes(self) -> int:
        return int(self.contrast.size ** self.layout.loadings.shape[1])

    @cached_property
    def contrasts(self) -> tuple[Floats, Floats]:
        """The crossed term's effects as (place, node), and the nodes' log weights."""
        loadings, rule = self.layout.loadings, self.contrast
        self.require(self.n_contrast_nodes, 100 * self.n_contrast_nodes <= MOST_AT_ONCE)
        nodes, weights = rule.about_zero()
        count = loadings.shape[1]
        every = np.indices([rule.size] * count).reshape(count, self.n_contrast_nodes)
        logs = np.log(weights)[every].sum(axis=0)
        kept = logs >= logs.max() - (rule.reach + 0.6) ** 2 / 2  # a square's corners add nothing
        return loadings @ nodes[every[:, kept]], logs[kept]

    def shifts(self, parts: Floats) -> Floats:
        """How far each unit's nodes are moved, in whole steps."""
        first = self.rules[0]
        if first.odds < _NARROW:
            return np.zeros(len(parts))
        return np.rint(parts / self.scale / first.step) * first.step

    def integrals(self, bounds: Floats, shifts: Floats) -> list[Integral]:
        """For a block whose `bounds` have had their units' `shifts` taken off."""
        means, units = np.zeros(1), None
        if shifts.any():
            means, units = np.unique(-shifts, return_inverse=True)
        integrals: list[Integral] = []
        for name, rule in zip(self.layout.levels, self.rules, strict=True):
            spans, apart = rule.spans(means, bounds) if rule.sd else [], len(means) * rule.size
            together = sum(map(len, spans))
            # An effect too small to bridge the nodes above has fewer nodes about each of them.
            shared = bool(spans) and (together <= apart or not integrals)
            size = together if shared else apart
            self.require(size, len(means) * (size + 2 * rule.half) <= MOST_AT_ONCE)
            means, weights = rule.lattice(means, spans) if shared else rule.about_each(means)
            if units is not None and not integrals:
                weights = weights[:, units]
            contrasts = self.contrasts[1][:, None] if name == self.layout.host else None
            integrals.append(Integral(means, weights, contrasts))
        return integrals

    def require(self, n_nodes: int, affordable: bool) -> None:
        if not affordable:
            raise TooLargeError(
                Message(
                    "Accurate results for these ratings need {nodes:,} points of integration for "
                    "each {unit}, which is too many. The number grows with each term, and as "
                    "agreement nears perfect. Leave out a covariate or a term, or analyse the "
                    "data in parts, such as one visit, replicate or side at a time.",
                    kind="too large",
                    nodes=n_nodes,
                    unit=next(iter(self.layout.levels)),
                )
            )


def grid_for(design: Design, variances: Floats) -> Grid:
    """For the inner variances, with the residual's last, in the layout that needs fewest nodes."""
    sizes = dict(zip([*design.nesting.inner, RESIDUAL], variances.tolist(), strict=True))
    grids = (_grid(design, layout, sizes) for layout in design.nesting.layouts)
    return min(grids, key=lambda grid: grid.n_contrast_nodes)


def _grid(design: Design, layout: Layout, sizes: dict[str, float]) -> Grid:
    response, link = design.response, design.response.link
    if layout.crossed and response.categorical:
        sizes = _softened(layout, sizes)
    crossed = sizes[layout.crossed] if layout.crossed else 0.0
    each = crossed / len(layout.loadings)  # of its mean, and of each contrast
    scale = math.sqrt(sizes[RESIDUAL] / link.variance)
    reach = max(REACH, 1.5 * response.farthest + 2)  # well beyond any outlying exact score
    margin = math.hypot(_MARGIN, response.farthest) / scale
    # The least error that ratings can leave in a level's effect, and in a contrast.
    error = contrast_error = sizes[RESIDUAL] / link.sharpness
    finer = sizes[RESIDUAL] * link.sharpness**2 + crossed - each  # logistic tails are long
    magnified = _cancellation(design, sum(sizes.values()) / error) / _HARMLESS
    rules: list[Rule] = []
    contrast = Rule(0, 0, 0)
    for depth, (name, members) in reversed(list(enumerate(layout.most_members.items()))):
        error, contrast_error, size = error / members, contrast_error / members, sizes[name]
        if name == layout.host:
            size += each
            contrast = Rule(each**0.5 / scale, each / contrast_error, reach - 0.5)
        odds = size / error * (1 if rules else max(link.fewest / members, 1))
        flat = margin * finer**0.5, name in design.steady
        rules.append(Rule(size**0.5 / scale, odds, reach - 0.5 * bool(depth), *flat, magnified))
        error, finer = error + size, finer + size
        contrast_error += size * (name in layout.within_crossed)
    return Grid(layout, scale, rules[::-1], contrast)


def _cancellation(design: Design, odds: float) -> float:
    """Louis's information is the difference of two terms that are about this many times larger.

    `odds` are of the total variance against the residual's. Of categories, only the few ratings
    near a threshold count.
    """
    ratings = len(design.units.codes) / design.units.size
    return ratings * (math.sqrt(odds) if design.response.categorical else odds)


def _softened(layout: Layout, sizes: dict[str, float]) -> dict[str, float]:
    """With the variance within two crossed terms at least `LEAST_FINER` of their geometric mean.

    Less would need ever finer grids for next to no change. What it gains is taken from both and
    given to their host, so that only ratings which share neither term change their covariance.
    """
    levels, finer = list(layout.levels), [*layout.within_crossed, RESIDUAL]
    pair = layout.crossed, levels[levels.index(layout.host) + 1]
    first, second = (sizes[name] for name in pair)
    # In harmonic sum with each of the two, so that neither is asked for more than it has.
    least = first * second / ((first * second) ** 0.5 / LEAST_FINER + first + second + 1e-300)
    within = sum(sizes[name] for name in finer)
    gain = within * ((1 + (least / within) ** 4) ** 0.25 - 1)  # a smooth maximum
    changes = dict.fromkeys(pair, -gain) | dict.fromkeys([layout.host, finer[0]], gain)
    return {name: size + changes.get(name, 0) for name, size in sizes.items()}
