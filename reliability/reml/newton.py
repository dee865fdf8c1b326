"""Projected Newton descent on the profiled REML criterion, for a batch of problems at once.

The coordinates are x = log(1 + m g), with m a term's mean ratings per level: on balanced data
the log of a ratio of mean squares, in which the criterion is nearly quadratic.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.reml.arrow import diagonal, row_dots
from reliability.reml.design import Design
from reliability.reml.equations import Scores
from reliability.reml.likelihood import Evaluation

_MAX_EVALUATIONS = 200
_MAX_STEP = 3.0
# A step this short is taken without a further look; it leaves an error of about its square.
_LAST_STEP = 5e-5
# In x. A step with the previous point's Hessian leaves about its length times the previous step's.
_ERROR = 1e-8
# A look this near is kept as the optimum's. On balanced data the first one is.
_SAME_POINT = 1e-7


@dataclass
class Optimum:
    ratios: Floats
    squares: Floats  # y'Py, with any added squares
    criterion: Floats  # up to a constant
    converged: Booleans
    last_look: Evaluation | None = None  # if that was at the optimum already, for every member

    def take(self, members: np.ndarray) -> "Optimum":
        values = self.ratios, self.squares, self.criterion, self.converged
        return Optimum(*(value[members] for value in values))


def minimise(
    design: Design, scores: Scores, start: Floats, added: Floats, ceiling: float
) -> Optimum:
    """Minimise from each row of `start`, with `added` added to y'Py, for x up to `ceiling`."""
    size = len(start)
    found = Optimum(start.copy(), np.ones(size), np.full(size, np.inf), np.zeros(size, dtype=bool))
    newton_step = partial(_newton_step, ceiling=ceiling, mean_counts=design.mean_counts)
    members, position, trial, step = np.arange(size), start, start, np.zeros(start.shape)
    criterion = gain = found.criterion.copy()
    hessian = None
    for _ in range(_MAX_EVALUATIONS):
        at = Evaluation(design, scores, np.expm1(trial) / design.mean_counts)
        profile = _Profile(design, at, added)
        # Near the optimum the criterion's rounding error exceeds its change, so trust the step.
        near = gain < 1e-6
        accepted = profile.value <= criterion + 1e-4 * near
        finished = False
        if hessian is not None and (moved := _longest(step)) < _ERROR ** (1 / 3) and accepted.all():
            new_step, new_gain = newton_step(trial, profile.gradient, hessian)
            finished = _longest(new_step) * max(moved, _ERROR / _LAST_STEP) < _ERROR
        if not finished:
            hessian = profile.hessian()
            new_step, new_gain = newton_step(trial, profile.gradient, hessian)
            # A point at which the arithmetic failed is rejected like any other that is uphill.
            accepted &= np.isfinite(new_gain)
        arrived = accepted & (np.abs(new_step).max(axis=1, initial=0) < _LAST_STEP)
        done = arrived | (accepted & near & (new_gain >= 0.5 * gain))
        if accepted.all():
            position, criterion, step, gain = trial, profile.value, new_step, new_gain
        else:
            position = np.where(accepted[:, None], trial, position)
            step = np.where(accepted[:, None], new_step, 0.3 * step)
            criterion = np.where(accepted, profile.value, criterion)
            gain, hessian = np.where(accepted, new_gain, gain), None
            done |= ~accepted & ~(np.abs(step).max(axis=1, initial=0) > 1e-7)
        trial = np.minimum(np.maximum(position + step, 0), ceiling)
        if done.any():
            ratios = np.expm1(np.where(arrived[:, None], trial, position)) / design.mean_counts
            change, ended = ratios - at.ratios, members[done]
            found.ratios[ended] = ratios[done]
            found.squares[ended] = (profile.squares - row_dots(change, at.squares))[done]
            found.criterion[ended] = (criterion - np.where(arrived, gain / 2, 0))[done]
            found.converged[ended] = ((gain < 1e-4) | arrived)[done]
            resolved = ratios + (ratios > 0) / design.mean_counts
            if len(ended) == size and (np.abs(change) <= _SAME_POINT * resolved).all():
                found.last_look = at
            if len(ended) == len(members):
                break
            going = ~done
            members, position, trial, step = (x[going] for x in (members, position, trial, step))
            criterion, gain, added = criterion[going], gain[going], added[going]
            design, scores = design.take(going), scores.take(going)
            hessian = None if hessian is None else hessian[going]
        del at, profile  # a large design's matrices, before the next are made
    return found


class _Profile:
    """The criterion with the residual variance profiled out, and its derivatives in x."""

    def __init__(self, design: Design, at: Evaluation, added: Floats) -> None:
        self._at, self._df = at, design.degrees_of_freedom
        self.squares = at.penalised_squares + added
        self.value = at.equations.log_determinant + self._df * np.log(self.squares)
        self._slope = at.ratios + 1 / design.mean_counts  # dg/dx
        self._relative = at.squares / self.squares[:, None]
        self.gradient = self._slope * (at.traces - self._df[:, None] * self._relative)

    def hessian(self) -> Floats:
        at, slope, relative = self._at, self._slope, self._relative
        hessian = at.average * (2 / self.squares)[:, None, None]
        hessian -= relative[..., None] * relative[:, None]
        hessian *= self._df[:, None, None]
        hessian -= at.expected
        hessian *= slope[..., None] * slope[:, None]
        diagonal(hessian)[...] += self.gradient
        return hessian


def _longest(steps: Floats) -> float:
    return np.abs(steps).max(initial=0)


def _newton_step(
    position: Floats, gradient: Floats, hessian: Floats, ceiling: float, mean_counts: Floats
) -> tuple[Floats, Floats]:
    """A descent step within the bounds, and twice the fall in the criterion that it predicts."""
    # A coordinate about to meet its bound goes straight there, and leaves the others' step alone.
    to_bound = ceiling * (gradient <= 0) - position
    distance = np.abs(to_bound)
    free = (distance > 1) | (np.abs(gradient) < distance * np.abs(diagonal(hessian)))
    while True:
        step = _free_step(gradient, hessian, free)
        # One that sits at zero may still be pushed outward by the others.
        blocked = free & (position == 0) & (step < 0)
        if not blocked.any():
            break
        free, to_bound = free & ~blocked, to_bound * ~blocked
    longest = np.abs(step).max(axis=1, keepdims=True, initial=0)
    # Short steps are corrected for the third derivative that balanced data would have.
    skew = 0.5 - 1 / mean_counts
    step = np.where(free, step + step**2 * skew * (longest < 0.3), to_bound)
    step *= _MAX_STEP / np.maximum(longest, _MAX_STEP)
    return step, np.where(np.isfinite(hessian).all(axis=(1, 2)), -row_dots(gradient, step), np.nan)


def _free_step(gradient: Floats, hessian: Floats, free: Booleans) -> Floats:
    """Newton's step in the free coordinates, with any negative curvature taken as positive."""
    usable = free[..., None] & free[:, None] & np.isfinite(hessian)
    values, vectors = np.linalg.eigh(np.where(usable, hessian, 0))
    along = (gradient * free)[:, None] @ vectors / np.maximum(np.abs(values), 1e-12)[:, None]
    return -(vectors * along).sum(axis=2)
