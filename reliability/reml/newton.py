"""Projected Newton descent on the profiled REML criterion, for a batch of problems at once.

The coordinates are x = log(1 + m g), with m a term's mean ratings per level: on balanced data
the log of a ratio of mean squares, in which the criterion is nearly quadratic.
"""

from dataclasses import dataclass

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.reml.arrow import diagonal
from reliability.reml.design import Design
from reliability.reml.equations import Scores
from reliability.reml.likelihood import Evaluation, evaluate

_MAX_EVALUATIONS = 200
_MAX_STEP = 3.0
_TOLERANCE = 1e-9


@dataclass
class Optimum:
    evaluation: Evaluation
    criterion: Floats  # up to a constant
    converged: Booleans


def minimise(
    design: Design, scores: Scores, start: Floats, added_squares: Floats, ceiling: float
) -> Optimum:
    """Minimise from each row of `start`, with `added_squares` added to y'Py, for x to `ceiling`."""
    size = len(start)
    position, trial = start.copy(), start
    step, criterion, gain = np.zeros_like(start), np.full(size, np.inf), np.full(size, np.inf)
    converged, active = np.zeros(size, dtype=bool), np.arange(size)
    for count in range(_MAX_EVALUATIONS):
        tried = evaluate(design, scores.take(active), np.expm1(trial) / design.mean_counts)
        value, gradient, hessian = _profile(design, tried, added_squares[active])
        new_step, new_gain = _newton_step(trial, gradient, hessian, ceiling)
        # Near the optimum the criterion's rounding error exceeds its change, so trust the step.
        near = gain[active] < 1e-6
        accepted = value <= criterion[active] + 1e-4 * near
        stalled = near & (new_gain >= 0.5 * gain[active])
        arrived = np.abs(new_step).max(axis=1, initial=0) < _TOLERANCE
        done = accepted & (arrived | stalled)

        if count == 0:
            best = tried
        moved = active
        if not accepted.all():
            rejected, moved = active[~accepted], active[accepted]
            step[rejected] *= 0.3
            exhausted = ~accepted & (np.abs(step[active]).max(axis=1, initial=0) < 1e-7)
            converged[active[exhausted]] = gain[active[exhausted]] < 1e-4
            tried, trial, value = tried.take(accepted), trial[accepted], value[accepted]
            new_step, new_gain = new_step[accepted], new_gain[accepted]
            converged[active[done]] = True
            done |= exhausted
        else:
            converged[active] = done
        if len(moved) == size:
            best = tried
        else:
            best.put(moved, tried)
        position[moved], criterion[moved] = trial, value
        step[moved], gain[moved] = new_step, new_gain

        active = active[~done]
        if not len(active):
            break
        trial = np.minimum(np.maximum(position[active] + step[active], 0), ceiling)
    return Optimum(best, criterion, converged)


def _profile(design: Design, at: Evaluation, added: Floats) -> tuple[Floats, Floats, Floats]:
    """The criterion with the residual variance profiled out, and its derivatives in x."""
    df, total = design.degrees_of_freedom, at.penalised_squares + added
    slope = at.ratios + 1 / design.mean_counts  # dg/dx
    relative = at.squares / total[:, None]
    gradient = slope * (at.traces - df * relative)
    hessian = (2 * df / total)[:, None, None] * at.average - at.expected
    hessian -= df * relative[:, :, None] * relative[:, None]
    hessian *= slope[:, :, None] * slope[:, None]
    diagonal(hessian)[...] += gradient
    return at.log_determinant + df * np.log(total), gradient, hessian


def _newton_step(
    position: Floats, gradient: Floats, hessian: Floats, ceiling: float
) -> tuple[Floats, Floats]:
    """A descent step within the bounds, and the fall in the criterion that it predicts."""
    # A coordinate about to meet its bound goes straight there, and leaves the others' step alone.
    to_bound = np.where(gradient > 0, -position, ceiling - position)
    free = np.abs(gradient) < np.abs(to_bound * diagonal(hessian))
    free |= np.abs(to_bound) > 1
    step = np.where(free, _free_step(gradient, hessian, free), to_bound)
    # One that sits at zero may still be pushed outward by the others.
    while (blocked := free & (position == 0) & (step < 0)).any():
        free &= ~blocked
        step = np.where(free, _free_step(gradient, hessian, free), step * ~blocked)
    step *= _MAX_STEP / np.abs(step).max(axis=1, keepdims=True, initial=_MAX_STEP)
    return np.nan_to_num(step, copy=False), -np.einsum("bt,bt->b", gradient, step)


def _free_step(gradient: Floats, hessian: Floats, free: Booleans) -> Floats:
    """Newton's step in the free coordinates, with any negative curvature taken as positive."""
    curvature = np.where(free[:, :, None] & free[:, None] & np.isfinite(hessian), hessian, 0)
    values, vectors = np.linalg.eigh(curvature)
    along = np.einsum("btu,bt->bu", vectors, gradient * free) / np.maximum(np.abs(values), 1e-12)
    return -np.einsum("btu,bu->bt", vectors, along)
