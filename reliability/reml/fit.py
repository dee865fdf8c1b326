"""REML estimates for a batch of outcomes that share a design."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.errors import ConvergenceError
from reliability.reml.arrow import diagonal, row_dots
from reliability.reml.design import Design
from reliability.reml.equations import Equations, Scores, Solution
from reliability.reml.likelihood import Evaluation
from reliability.reml.newton import Optimum, minimise
from reliability.reml.starts import NEGLIGIBLE, FirstLook, first_look, other_starts

# Bounds on the search's coordinates. With no residual df the optimum may lie at infinity.
_CEILING, _SATURATED_CEILING = np.log(1e22), np.log(1e9)


@dataclass(frozen=True, eq=False)
class Fit:
    """Arrays have a row an outcome, and a column for each of `design.names`."""

    design: Design
    scores: Scores  # less `location`, over `scale`
    location: Floats
    scale: Floats
    variances: Floats
    criterion: Floats  # -2 restricted log likelihood; -inf for an exact fit
    converged: Booleans
    # The information is taken here. A zero residual variance is replaced by a very small one.
    ratios: Floats
    working_residual: Floats
    residual_df: Floats  # with every term fitted as fixed
    last_look: Evaluation | None  # the search's own, if it was at `ratios`

    @property
    def working_variances(self) -> Floats:
        return _variances(self.ratios, self.working_residual)

    @cached_property
    @np.errstate(all="ignore")  # here and below, for an outcome that did not converge
    def evaluation(self) -> Evaluation:
        return self.last_look or Evaluation(self.design, self.scores, self.ratios)

    @property
    def equations(self) -> Equations:
        return self.evaluation.equations

    @property
    def solution(self) -> Solution:
        return self.evaluation.solution

    @cached_property
    @np.errstate(all="ignore")
    def information(self) -> Floats:
        """Expected information for the variances, in units of `working_residual`."""
        return self.evaluation.expected_with_residual(self.design.degrees_of_freedom) / 2

    @cached_property
    def resolution(self) -> Floats:
        """For each term, the variance of a level's mean, in units of `working_residual`.

        A term that is zero may lie beside others many orders of magnitude above the residual.
        """
        levels = self.design.n_levels[:, :-1]
        return np.sqrt(levels / 2 / np.maximum(diagonal(self.information)[:, :-1], 1e-300))

    @cached_property
    @np.errstate(all="ignore")
    def unconstrained(self) -> Floats:
        """The variances after one scoring step that ignores the bound at zero."""
        at, residual = self.evaluation, self.working_residual / self.scale**2
        residual_trace = self.design.degrees_of_freedom - (at.ratios * at.traces).sum(axis=1)
        squares = np.column_stack([at.squares, at.residual_squares])
        score = (squares / residual[:, None] - np.column_stack([at.traces, residual_trace])) / 2
        # Where the criterion is flat, the search may stop a little short of zero.
        bound = (self.variances == 0).any(axis=1) | (self.ratios < 1e-3 * self.resolution).any(
            axis=1
        )
        bound &= np.isfinite(self.criterion)
        result = self.variances.copy()
        if bound.any():
            step = (_inverse(self.information[bound]) @ score[bound, :, None])[..., 0]
            result[bound] = (
                self.working_variances[bound] + step * self.working_residual[bound, None]
            )
        return result

    @cached_property
    @np.errstate(all="ignore")
    def covariance(self) -> Floats:
        """Covariance of the positive variances, from the observed information; else zero."""
        residual = (self.working_residual / self.scale**2)[:, None, None]
        observed = self.evaluation.average_with_residual() / residual - self.information
        return _inverse(observed, self.variances > 0) * self.working_residual[:, None, None] ** 2

    def require_convergence(self) -> "Fit":
        if not self.converged.all():
            raise ConvergenceError(
                "The REML fit did not converge, so no estimate is given. The design may be too "
                "sparse for its terms, or a few scores may be wildly out of scale."
            )
        return self


def fit(design: Design, values: Floats) -> Fit:
    """Fit each row of `values`, which must not be constant. Gaps of its own are NaN.

    An outcome whose own gaps leave too little for the design's terms does not converge.
    """
    origin = np.fmin.reduce(values, axis=1)
    shifted = values - origin[:, None]
    if design.present is not None:
        shifted = np.fmax(shifted, 0)
    mean = shifted.sum(axis=1) / design.n_ratings
    shifted = design.sizes.masked(shifted - mean[:, None])
    scale = np.sqrt(row_dots(shifted, shifted) / design.n_ratings)
    shifted /= scale[:, None]
    scores, df = Scores.of(design, shifted), design.degrees_of_freedom

    with np.errstate(all="ignore"):  # a failed trial step gives NaN, and is rejected
        look = first_look(design, scores)
        added = _stand_in_residual(look) * look.residual_df
        optimum = _best_of_starts(design, scores, look, added)
        ratios, residual, last_look = optimum.ratios, optimum.squares / df, optimum.last_look
        variances = _variances(ratios, residual)
        criterion = optimum.criterion + df * (1 + np.log(2 * np.pi * scale**2 / df))
        if look.exact.any():
            exact = look.exact
            theirs = design.take(exact), scores.take(exact), optimum.take(exact), added[exact]
            variances[exact], criterion[exact] = _without_residual(*theirs), -np.inf
        if look.saturated:
            # The optimum may be a residual of zero, near which the information cancels.
            largest = (ratios * design.mean_counts).max(axis=1)
            variances[largest > 1e6, -1] = 0
            inflation = np.maximum(largest / 1e4, 1)
            ratios, residual = ratios / inflation[:, None], residual * inflation
            last_look = None
    return Fit(
        design,
        scores,
        origin + mean,
        scale,
        variances * scale[:, None] ** 2,
        criterion,
        optimum.converged & ~look.degenerate,
        last_look.ratios if last_look else ratios,
        residual * scale**2,
        look.residual_df,
        last_look,
    )


def _best_of_starts(design: Design, scores: Scores, look: FirstLook, added: Floats) -> Optimum:
    residual = look.residual + added / np.maximum(look.residual_df, 1)
    ceiling = _SATURATED_CEILING if look.saturated else _CEILING
    first = np.log1p(np.maximum(look.variances, 0) / residual[:, None] * design.mean_counts)
    others, doubtful = other_starts(design, look)
    if not len(doubtful):
        return minimise(design, scores, first, added, ceiling)
    batch = len(first)
    owner = np.concatenate([np.arange(batch), np.repeat(doubtful, len(others))])
    starts = np.vstack([first, np.tile(others, (len(doubtful), 1))])
    optima = minimise(design.take(owner), scores.take(owner), starts, added[owner], ceiling)
    rivals = np.column_stack([doubtful, np.arange(batch, len(owner)).reshape(len(doubtful), -1)])
    criteria = np.where(optima.converged, optima.criterion, np.inf)[rivals]
    # The first start among equals, so that rounding error does not choose between tied optima.
    winner = (criteria <= criteria.min(axis=1, keepdims=True) + 1e-9).argmax(axis=1)
    best = np.arange(batch)
    best[doubtful] = rivals[np.arange(len(doubtful)), winner]
    return optima.take(best)


def _stand_in_residual(look: FirstLook) -> Floats:
    """An exact fit has an unbounded likelihood. A tiny residual variance gives it an optimum."""
    if not look.exact.any():
        return np.zeros(len(look.exact))
    if look.variances.shape[1] > 2:
        return look.exact * 1e-7  # nested terms leave no precision for anything smaller
    real = np.where(look.variances > 1e-9, look.variances, 1)
    return look.exact * np.maximum(1e-7 * real.min(axis=1, initial=1), 10 * NEGLIGIBLE)


def _without_residual(design: Design, scores: Scores, first: Optimum, added: Floats) -> Floats:
    """Fit again with twice the stand-in residual, and extrapolate to none."""
    start = np.log1p(first.ratios / 2 * design.mean_counts)
    second = minimise(design, scores, start, 2 * added, _CEILING)
    once, twice = (
        _variances(o.ratios, o.squares / design.degrees_of_freedom) for o in (first, second)
    )
    limit = np.where(second.converged[:, None], np.maximum(2 * once - twice, 0), once)
    return np.where(np.column_stack([first.ratios > 1, np.zeros(len(added))]), limit, 0)


def _variances(ratios: Floats, residual: Floats) -> Floats:
    return np.concatenate([ratios * residual[:, None], residual[:, None]], axis=1)


def _inverse(matrices: Floats, kept: Booleans | None = None) -> Floats:
    """Invert the kept rows and columns of badly scaled symmetric matrices; the rest are zero."""
    scale = np.maximum(np.abs(diagonal(matrices)), 1e-300) ** -0.5
    if kept is not None:
        scale = scale * kept
    outer = scale[:, :, None] * scale[:, None]
    return np.linalg.pinv(np.nan_to_num(matrices * outer), hermitian=True) * outer
