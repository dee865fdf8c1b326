"""Projected Newton descent on the profiled REML criterion, for a batch of problems at once.

The coordinates are x = log(1 + m g), with m a term's mean ratings per level: on balanced data
the log of a ratio of mean squares, in which the criterion is nearly quadratic.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reliability.arrays import Booleans, Floats, Integers
from reliability.reml.arrow import diagonal, row_dots
from reliability.reml.design import Design
from reliability.reml.equations import Scores
from reliability.reml.likelihood import Evaluation

_MAX_EVALUATIONS = 200
_MAX_STEP = 3.0
# A step this short is taken without a further look; it leaves an error of about its square.
_LAST_STEP = 5e-5
_ERROR = 1e-8  # the most that a last step without a fresh Hessian may leave
# On balanced data the start is the optimum but for rounding error, which is less than this.
_SAME_POINT = 1e-7

_Step = tuple[Floats, Floats]  # with its gain
_Rule = Callable[[Floats, Floats, Floats], _Step]  # from a position, gradient and Hessian


@dataclass
class Optimum:
    ratios: Floats
    squares: Floats  # y'Py, with any added squares
    criterion: Floats  # up to a constant
    converged: Booleans
    last_look: Evaluation | None = None  # if every start was its optimum already

    def take(self, members: np.ndarray) -> "Optimum":
        values = self.ratios, self.squares, self.criterion, self.converged
        return Optimum(*(value[members] for value in values))


def minimise(
    design: Design, scores: Scores, start: Floats, added: Floats, ceiling: float
) -> Optimum:
    """Minimise from each row of `start`, with `added` added to y'Py, for x up to `ceiling`."""
    size = len(start)
    found = Optimum(start.copy(), np.ones(size), np.full(size, np.inf), np.zeros(size, dtype=bool))
    unknown = found.criterion.copy()
    search = _Search(np.arange(size), added, start, np.zeros(start.shape), unknown, unknown, None)
    newton_step = partial(_newton_step, ceiling=ceiling, mean_counts=design.mean_counts)
    trial = start
    for looks in range(1, _MAX_EVALUATIONS + 1):
        at = Evaluation(design, scores, np.expm1(trial) / design.mean_counts)
        profile = _Profile(design, at, search.added)
        arrived, done = search.judge(trial, profile, newton_step)
        trial = np.minimum(np.maximum(search.position + search.step, 0), ceiling)
        if done.any():
            position = np.where(arrived[:, None], trial, search.position)
            ratios, ended = np.expm1(position) / design.mean_counts, search.members[done]
            change = ratios - at.ratios
            found.ratios[ended] = ratios[done]
            found.squares[ended] = (profile.squares - row_dots(change, at.squares))[done]
            found.criterion[ended] = (search.value - np.where(arrived, search.gain / 2, 0))[done]
            found.converged[ended] = ((search.gain < 1e-4) | arrived)[done]
            if len(ended) == len(done):
                near = np.abs(change) <= _SAME_POINT * (ratios + (ratios > 0) / design.mean_counts)
                found.last_look = at if looks == 1 and near.all() else None
                break
            design, scores, search = design.take(~done), scores.take(~done), search.take(~done)
            trial = trial[~done]
        del at, profile  # a large design's matrices, before the next are made
    return found


@dataclass
class _Search:
    """The members that have not ended: the best position of each, and its step from there."""

    members: Integers
    added: Floats
    position: Floats
    step: Floats
    value: Floats
    gain: Floats
    hessian: Floats | None  # if known at every position

    def take(self, kept: Booleans) -> "_Search":
        parts: Any = (part if part is None else part[kept] for part in vars(self).values())
        return _Search(*parts)

    def judge(self, trial: Floats, there: "_Profile", rule: _Rule) -> tuple[Booleans, Booleans]:
        """Move to `trial`, or shorten the step. Says who is a last step away, and who is done."""
        # Near the optimum the criterion's rounding error exceeds its change, so trust the step.
        near = self.gain < 1e-6
        accepted = there.value <= self.value + 1e-4 * near
        if not accepted.all() or (proposal := self._last_step(trial, there, rule)) is None:
            self.hessian = there.hessian()
            proposal = rule(trial, there.gradient, self.hessian)
        step, gain = proposal
        accepted &= np.isfinite(gain)  # failed arithmetic counts as uphill
        arrived = accepted & (np.abs(step).max(axis=1, initial=0) < _LAST_STEP)
        done = arrived | (accepted & near & (gain >= 0.5 * self.gain))
        if accepted.all():
            self.position, self.step, self.value, self.gain = trial, step, there.value, gain
            return arrived, done
        self.position = np.where(accepted[:, None], trial, self.position)
        self.step = np.where(accepted[:, None], step, 0.3 * self.step)
        self.value = np.where(accepted, there.value, self.value)
        self.gain, self.hessian = np.where(accepted, gain, self.gain), None
        return arrived, done | (~accepted & ~(np.abs(self.step).max(axis=1, initial=0) > 1e-7))

    def _last_step(self, trial: Floats, there: "_Profile", rule: _Rule) -> _Step | None:
        """One with the Hessian at hand, which errs by about its length times the step's before."""
        if self.hessian is None or (moved := _longest(self.step)) ** 3 > _ERROR:
            return None
        step, gain = rule(trial, there.gradient, self.hessian)
        length = _longest(step)
        return (step, gain) if length < _LAST_STEP and length * moved < _ERROR else None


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
) -> _Step:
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
