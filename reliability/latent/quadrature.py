"""The likelihood with the inner terms integrated out, and its exact derivatives in the effects."""

import math
from dataclasses import dataclass, field

import numpy as np

from reliability.arrays import Floats
from reliability.latent.blocks import Block, Level, Matrix, blocks
from reliability.latent.design import Design
from reliability.latent.edges import Edges
from reliability.latent.grids import MOST_AT_ONCE, Integral, grid_for
from reliability.latent.nesting import Layout

_NEGLIGIBLE = 1e-10
_TINY = 1e-90  # as a floor, it keeps products clear of subnormal numbers, which are very slow


@dataclass(frozen=True, eq=False)
class Expansion:
    """The log-likelihood at `effects`, its gradient, and minus its Hessian."""

    effects: Floats
    value: float
    gradient: Floats
    information: Floats
    work: int


@dataclass(frozen=True, eq=False)
class Likelihood:
    design: Design
    most_work: float = math.inf  # numbers computed for one value
    _blocks: dict[Layout, list[Block]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Once glibc has freed this much at once, it keeps large arrays' pages, which saves a third.
        np.empty(4_000_000)

    def at(self, effects: Floats, variances: Floats) -> Expansion:
        """For the inner `variances`, with the residual's last."""
        design, grid, size, work = self.design, grid_for(self.design, variances), len(effects), 0
        if grid.layout not in self._blocks:
            self._blocks[grid.layout] = blocks(design, grid.layout)
        value = -design.response.n_exact * math.log(grid.scale)
        gradient, information = np.zeros(size), np.zeros((size, size))
        for block in self._blocks[grid.layout]:
            own, slopes = block.effects, effects[design.slopes]
            shifts = grid.shifts(block.unit_parts[:, 0] + block.unit_parts[:, 1:] @ slopes)
            bounds = block.edges.bounds(effects[own]) / grid.scale - shifts[block.units]
            integrals, crossed = grid.integrals(bounds, shifts), grid.contrasts[0]
            n_nodes = crossed.shape[1] * len(integrals[-1].nodes)
            work += n_nodes * block.size
            grid.require(n_nodes, work <= self.most_work and n_nodes * block.size <= MOST_AT_ONCE)
            at = (bounds[:, None] - crossed[block.places])[:, :, None] - integrals[-1].nodes
            at *= block.edges.signs[:, None, None]
            part, score, curvature = _integrate(block, at, integrals)
            value += part
            gradient[own] += score
            information[own[:, None], own] += curvature
        gradient, information = gradient / grid.scale, information / grid.scale**2
        return Expansion(effects, value, gradient, information, work)


def _integrate(block: Block, at: Floats, integrals: list[Integral]) -> tuple[float, Floats, Floats]:
    """Louis's identity: the information is its posterior mean less the variance of the score.

    Log-likelihoods pass up through the levels, posterior weights down, and mean scores up again.
    Arrays are (pattern, contrast, node), and scores have their slots after the pattern.
    """
    cells = _Cells(block.edges, at)
    below: _Cells | _Inner = cells
    for level, integral in zip(block.levels[:0:-1], integrals[:0:-1], strict=True):
        below = _Inner(level, integral, below)
    first, prior = block.levels[0], np.log(integrals[0].weights.T + 1e-300)[:, None]
    peaks, posterior = _exponentiated(_times(first.counts, below.logs) + prior, integrals[0])
    totals = np.einsum("pcn->p", posterior)
    value = float(block.frequencies @ (peaks.ravel() + np.log(totals)))
    if below is cells:  # drop the nodes at either end that no pattern reaches
        reached = (posterior.max(axis=(0, 1)) > _NEGLIGIBLE).nonzero()[0]
        window = np.s_[..., reached[0] : reached[-1] + 1]
        cells.at, cells.logs, posterior = at[window], cells.logs[window], posterior[window]
    weights = posterior * (block.frequencies / totals)[:, None, None]
    scores = _scores(first, below, weights)
    means = np.einsum("pscn,pcn->ps", scores, posterior) / totals[:, None]
    of_means = means[:, :, None] * (means * block.frequencies[:, None])[:, None]
    variance = below.variance + first.by_parameter(_squares(scores, weights) - of_means)
    information = cells.information - block.parameters.T @ variance @ block.parameters
    return value, cells.gradient, information


class _Cells:
    variance = 0.0  # at a node, a rating's score is known

    def __init__(self, edges: Edges, at: Floats) -> None:
        self.edges, self.at, self.logs = edges, at, edges.log_probabilities(at)

    def scores(self, weights: Floats) -> Floats:
        slopes, self.gradient, self.information = self.edges.derivatives(
            self.at, self.logs, weights
        )
        return slopes


class _Inner:
    """A level within the first. Its `logs` and `scores` are at the nodes of the level above."""

    def __init__(self, level: Level, integral: Integral, below: "_Cells | _Inner") -> None:
        self.level, self.integral, self.below = level, integral, below
        peaks, self.chances = _exponentiated(_times(level.counts, below.logs), integral)
        self.totals = integral.summed(self.chances)
        self.logs: Floats = peaks + np.log(self.totals)

    def scores(self, above: Floats) -> Floats:
        """Their means. Their variance about those is summed with the posterior weights `above`."""
        weights = self.chances * self.integral.spread((above + _TINY) / self.totals)
        scores = _scores(self.level, self.below, weights)
        means = self.integral.summed(scores * self.chances[:, None]) / self.totals[:, None]
        own = self.level.by_parameter(_squares(scores, weights) - _squares(means, above))
        self.variance: Floats = self.below.variance + own
        return means


def _exponentiated(logs: Floats, integral: Integral) -> tuple[Floats, Floats]:
    """Each pattern's highest log, and the exponentials of the rest from that, in place."""
    if integral.contrasts is not None:
        logs += integral.contrasts
    peaks = logs.max(axis=(1, 2), keepdims=True)
    logs -= peaks
    return peaks, np.exp(np.maximum(logs, math.log(_TINY), out=logs), out=logs)


def _times(matrix: Matrix, array: Floats) -> Floats:
    return (matrix @ array.reshape(len(array), -1)).reshape(-1, *array.shape[1:])


def _scores(level: Level, below: _Cells | _Inner, weights: Floats) -> Floats:
    """Of the level's patterns at its own nodes, where they have the posterior `weights`."""
    members = below.scores(_times(level.counts.T, weights)).reshape(level.scatter.shape[1], -1)
    return (level.scatter @ members).reshape(len(weights), -1, *weights.shape[1:])


def _squares(scores: Floats, weights: Floats) -> Floats:
    """(pattern, slot, slot): weighted sums of products over the nodes."""
    scores = scores.reshape(*scores.shape[:2], -1)
    return (scores * weights.reshape(len(weights), 1, -1)) @ scores.swapaxes(1, 2)
