"""The inner variances that maximise the marginal likelihood.

Each inner term has the coordinate log(1 + m odds), as in Fisher's z: m is its ratings a level, and
the odds are its variance over the sum of the finer ones. Censored scores have one more, the log of
the residual variance. For categories the inner variances and the residual's add up to 1.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.codes import Grouping
from reliability.latent.design import Design
from reliability.latent.laplace import Mode, Quadratic, in_order, not_converged, settle
from reliability.latent.quadrature import Likelihood
from reliability.latent.steps import bounded_step

_MOST_ODDS, _MOST_CENSORED_ODDS = 1e4, 1e6
_MOST_WORK = 600_000_000
LONGEST_STEP = 1.5
_DIFFERENCE, _LEAST_CURVATURE = 0.03, 0.02


@dataclass(frozen=True, eq=False)
class Point:
    """`drift` is the derivative of the effects in the coordinates, as far as it is known."""

    coordinates: Floats
    mode: Mode
    drift: Floats


@dataclass(frozen=True, eq=False)
class Summit:
    """The log-likelihood about `point` as a quadratic in `axes`, which is highest at `top`."""

    point: Point
    axes: list[int]
    gradient: Floats
    curvature: Floats
    top: Floats

    @property
    def gain(self) -> float:
        step = (self.top - self.point.coordinates)[self.axes]
        return float(step @ (self.gradient - self.curvature @ step / 2))

    @property
    def value(self) -> float:
        return self.point.mode.value + self.gain

    def without(self, axis: int) -> "Summit":
        """Of a summit in every axis."""
        kept = [other for other in self.axes if other != axis]
        return Summit(
            self.point, kept, self.gradient[kept], self.curvature[kept][:, kept], self.top
        )


@dataclass(frozen=True, eq=False)
class Search:
    design: Design

    @cached_property
    def likelihood(self) -> Likelihood:
        """The search and the profiles may go on to a finer grid than the start may have."""
        return Likelihood(self.design, 1.5 * self.most_work)

    @property
    def most_work(self) -> float:
        """More would take minutes: evaluations grow as the square of the coordinates."""
        return _MOST_WORK / max(2, len(self.bounds[0]) ** 2)

    @cached_property
    def _sizes(self) -> Floats:
        return np.array([len(t.codes) / t.size for t in self.design.nesting.inner.values()])

    @cached_property
    def perfect(self) -> Booleans:
        """For each coordinate: whether no two ratings within a level of its term differ."""
        response, terms = self.design.response, self.design.nesting.inner.values()
        scores = response.scores
        perfect = [(scores[term.representatives][term.codes] == scores).all() for term in terms]
        return np.array(perfect if response.categorical else [*perfect, False])

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        categorical, count = self.design.response.categorical, len(self._sizes)
        # Copied scores would only climb to the limit, on ever finer grids.
        odds = _MOST_ODDS if categorical or self.perfect[count - 1] else _MOST_CENSORED_ODDS
        low, high = np.zeros(count), np.log1p(self._sizes * odds)
        return (low, high) if categorical else (np.append(low, -25), np.append(high, 15))

    def variances(self, coordinates: Floats) -> Floats:
        """The inner terms' and then the residual's, along the last axis."""
        count = len(self._sizes)
        odds = np.expm1(coordinates[..., :count]) / self._sizes
        left = np.cumprod(1 / (1 + odds), axis=-1)
        shares = np.concatenate([odds * left, left[..., -1:]], axis=-1)
        if self.design.response.categorical:
            return shares
        return shares * (np.exp(coordinates[..., -1:]) / left[..., -1:])

    def start(self) -> Point:
        """From the mean squares of rough scores within each inner term."""
        design, response = self.design, self.design.response
        scores = response.scores
        for term in filter(None, [design.factor, *design.nesting.outer.values()]):
            scores = term.centred(scores)
        terms = [Grouping.whole(len(scores)), *design.nesting.inner.values()]
        squares = np.array([(t.centred(scores) ** 2).sum() / (len(scores) - t.size) for t in terms])
        squares += 1e-7
        odds = np.maximum(squares[:-1] / squares[1:] - 1, 0.1)
        if response.categorical:  # categories hide part of the correlation
            odds = np.minimum(odds * (1 + 1.7 / len(response.thresholds)), 20)
        coordinates = np.log1p(self._sizes * odds)
        if not response.categorical:
            coordinates = np.clip(np.append(coordinates, np.log(squares[-1])), *self.bounds)
        effects, outer = np.zeros(design.n_effects), np.full(len(design.outer), 0.1)
        effects[design.thresholds] = response.thresholds
        stricter = replace(self.likelihood, most_work=self.most_work)
        mode = settle(stricter, self.variances(coordinates), effects, outer, 1e-2)
        return Point(coordinates, mode, np.zeros((len(effects), len(coordinates))))

    def moved(self, point: Point, coordinates: Floats, tolerance: float) -> Point:
        effects = self._predicted(point, point.mode.effects, coordinates - point.coordinates)
        inner = self.variances(coordinates)
        mode = settle(self.likelihood, inner, effects, point.mode.outer, tolerance)
        return Point(coordinates, mode, point.drift)

    def summit(self, start: Point) -> Summit:
        summit = self.climb(start, list(range(len(start.coordinates))), 1e-4)
        top = self._toward_top(summit, 0.05).top
        return replace(summit, point=self.moved(summit.point, top, 1e-8), top=top)

    def climb(
        self, point: Point, axes: list[int], tolerance: float, known: Floats | None = None
    ) -> Summit:
        """Newton's method along `axes`, until it expects to gain less than `tolerance`.

        `known` is the curvature at a point nearby. It saves most of the work if the top is near.
        """
        if not axes:
            return Summit(point, axes, np.empty(0), np.empty((0, 0)), point.coordinates)
        reach, survey = LONGEST_STEP, _Survey(self, point, axes)
        if known is not None:
            summit = self._toward_top(survey.rough(known), reach)
            if summit.gain < tolerance / 5:
                return summit
        for _ in range(100):
            summit = survey.full()
            point = summit.point
            while True:
                summit = self._toward_top(summit, reach)
                if summit.gain < tolerance:
                    return summit
                length = np.abs(summit.top - point.coordinates).max()
                trial = self.moved(point, summit.top, min(summit.gain / 20, 1e-2))
                if trial.mode.value > point.mode.value - 0.02:
                    break
                reach = length / 3
            if trial.mode.value < point.mode.value:
                reach = length / 1.5
            survey = _Survey(self, trial, axes)
        raise not_converged()

    def _toward_top(self, summit: Summit, reach: float) -> Summit:
        """With its `top` no further than `reach` in any coordinate."""
        top, axes = summit.point.coordinates.copy(), summit.axes
        least, most = (np.clip(bound - top, -reach, reach)[axes] for bound in self.bounds)
        top[axes] += bounded_step(summit.gradient, summit.curvature, least, most)
        return replace(summit, top=np.clip(top, *self.bounds))

    def _predicted(self, point: Point, effects: Floats, change: Floats) -> Floats:
        predicted = effects + point.drift @ change
        if in_order(self.design, predicted):
            return predicted
        return point.mode.quadratic.expansion.effects

    def near(self, point: Point, change: Floats) -> Mode:
        """One Newton step is enough so near. It starts as the point's did, to share its error."""
        effects = self._predicted(point, point.mode.quadratic.expansion.effects, change)
        at = self.likelihood.at(effects, self.variances(point.coordinates + change))
        return Mode(Quadratic(self.design, at), point.mode.outer)


@dataclass(frozen=True, eq=False)
class _Survey:
    """Derivatives at `point` by finite differences."""

    search: Search
    point: Point
    axes: list[int]

    @cached_property
    def _units(self) -> Floats:
        return _DIFFERENCE * np.eye(len(self.point.coordinates))[self.axes]

    @cached_property
    def _ahead(self) -> list[Mode]:
        return [self.search.near(self.point, unit) for unit in self._units]

    @cached_property
    def _rises(self) -> Floats:
        return np.array([mode.value - self.point.mode.value for mode in self._ahead])

    def rough(self, curvature: Floats) -> Summit:
        return self._summit(curvature, curvature, self.point.drift)

    def full(self) -> Summit:
        """With the curvature made positive."""
        search, point, rises, units = self.search, self.point, self._rises, self._units
        bends, drift = np.empty((len(units), len(units))), point.drift.copy()
        for i, axis in enumerate(self.axes):
            other = 2 if point.coordinates[axis] - _DIFFERENCE < search.bounds[0][axis] else -1
            second = search.near(point, other * units[i])
            bends[i, i] = 2 * (rises[i] - (second.value - point.mode.value) / other) / (other - 1)
            drift[:, axis] = (self._ahead[i].effects - second.effects) / (_DIFFERENCE * (1 - other))
        for i, j in combinations(range(len(units)), 2):
            both = search.near(point, units[i] + units[j]).value - point.mode.value
            bends[i, j] = bends[j, i] = rises[i] + rises[j] - both
        curvature = bends / _DIFFERENCE**2
        sizes, vectors = np.linalg.eigh(curvature)
        positive = (vectors * np.maximum(np.abs(sizes), _LEAST_CURVATURE)) @ vectors.T
        return self._summit(curvature, positive, drift)

    def _summit(self, curvature: Floats, positive: Floats, drift: Floats) -> Summit:
        gradient = self._rises / _DIFFERENCE + _DIFFERENCE * curvature.diagonal() / 2
        point = replace(self.point, drift=drift)
        return Summit(point, self.axes, gradient, positive, point.coordinates)
