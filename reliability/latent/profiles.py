"""Each inner coordinate as a function of the signed root of its profile deviance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri_exp

from reliability.arrays import Booleans, Floats
from reliability.errors import ConvergenceError, TooLargeError
from reliability.latent.search import LONGEST_STEP, Search, Summit

Curve = tuple[Floats, Floats]  # rising normal scores, and a coordinate at each
FARTHEST = 8.0
# The roots at which a profile is taken, each with how near is near enough.
_FIRST, _USUAL, _FAR = (1.0, 0.4), (1.96, 0.04), (3.0, 0.5)
_ENOUGH = _USUAL[0] - _USUAL[1]
_SLACK = 0.005  # a curve is extended this far without another point
# A limit this much further on is as good as none, and the way there needs ever finer grids.
_LEVELLED_OFF = 4.0
_SHORT_STEP = 0.5  # changes the curvature little
_ENDLESS = 40.0  # added to a coordinate, it leaves the finer variances nothing


@dataclass(frozen=True, eq=False)
class Profiles:
    search: Search
    summit: Summit

    @cached_property
    def covariance(self) -> Floats:
        return np.linalg.inv(self.summit.curvature)

    @cached_property
    def at_limit(self) -> Booleans:
        return self.search.perfect | self._at_largest_odds

    @cached_property
    def estimate(self) -> Floats:
        return self.summit.point.coordinates + _ENDLESS * self.at_limit

    def curves(self, radii: Floats) -> list[Curve]:
        """They hold as far as `radii`: (coordinate, below and above)."""
        curves = []
        for sides, own in zip(self._sides, radii, strict=True):
            (below, lower), (above, upper) = map(_Side.curve, sides, own)
            curves.append((np.append(-below[::-1], above[1:]), np.append(lower[::-1], upper[1:])))
        return curves

    def score_of_zero(self, axis: int) -> float:
        """How far below the estimate a coordinate, and so its variance, reaches zero."""
        roots, coordinates = self._sides[axis][0].curve(FARTHEST)
        return float(np.interp(0, -coordinates, roots))

    def root(self, value: float, axis: int) -> float:
        """For a `value` of the profile log-likelihood."""
        # Past the largest odds, what is left to gain falls as their root, and so is known. Another
        # coordinate's profile stops there too, and so loses nothing by it.
        left = 2 * max(self.summit.gradient[axis], 0) * self._at_largest_odds[axis]
        loss = max(self.summit.value + left - value, 0)
        if self.search.perfect[axis]:
            # exp(-loss) is the chance of no disagreement, and half of that is the mid-p value.
            return -float(ndtri_exp(-loss - np.log(2)))
        return (2 * loss) ** 0.5

    @property
    def _at_largest_odds(self) -> Booleans:
        return self.summit.point.coordinates >= self.search.bounds[1] - 1e-9

    @cached_property
    def _sides(self) -> list[tuple["_Side", "_Side"]]:
        return [(_Side(self, axis, -1), _Side(self, axis, 1)) for axis in range(len(self.estimate))]


@dataclass(frozen=True)
class _Walk:
    """Distances from the estimate, each with its root, and what is known at the last of them."""

    found: tuple[tuple[float, float], ...]
    summit: Summit  # over the other coordinates
    trace: Floats  # how the best of those move with this one
    slope: float  # distance over root
    ended: bool = False


@dataclass(frozen=True, eq=False)
class _Side:
    """One side of one profile. Its far part is the dearest, and a 95% interval seldom needs it."""

    profiles: Profiles
    axis: int
    sign: int

    def curve(self, radius: float) -> Curve:
        if self.sign > 0 and self.profiles.at_limit[self.axis]:
            return np.array([0, 1e-9]), np.array([self._start, self.profiles.estimate[self.axis]])
        reached = self._near_curve[0][-2]
        return self._near_curve if radius < reached + _SLACK else self._far_curve

    @property
    def _start(self) -> float:
        return self.profiles.summit.point.coordinates[self.axis]

    @property
    def _room(self) -> float:
        return abs(self.profiles.search.bounds[self.sign > 0][self.axis] - self._start)

    @cached_property
    def _near(self) -> _Walk:
        summit, covariance = self.profiles.summit, self.profiles.covariance[self.axis]
        trace, slope = covariance / covariance[self.axis], covariance[self.axis] ** 0.5
        walk = _Walk(((0.0, 0.0),), summit.without(self.axis), trace, min(slope, LONGEST_STEP))
        return self._walked(self._walked(walk, *_FIRST), *_USUAL)

    @cached_property
    def _near_curve(self) -> Curve:
        return self._curve(self._near)

    @cached_property
    def _far_curve(self) -> Curve:
        return self._curve(self._walked(self._near, *_FAR))

    def _curve(self, walk: _Walk) -> Curve:
        distances, roots = np.array(sorted(walk.found)).T
        roots = np.maximum.accumulate(roots) + 1e-9 * np.arange(len(roots))
        if roots[-1] >= _ENOUGH:
            before = max(int(np.searchsorted(roots, roots[-1] - 0.3)) - 1, 0)
            slope = (distances[-1] - distances[before]) / (roots[-1] - roots[before])
            beyond, last = roots[-1] + FARTHEST, distances[-1] + FARTHEST * slope
        else:  # the ratings set no limit on this side
            beyond, last = roots[-1] + 1e-9, self._room + _ENDLESS * (self.sign > 0)
        return np.append(roots, beyond), self._start + self.sign * np.append(distances, last)

    def _walked(self, walk: _Walk, target: float, near: float) -> _Walk:
        """On to a root `near` the `target`, by the secant method."""
        at_start = self.profiles.root(self.profiles.summit.value, self.axis)
        for _ in range(0 if walk.ended else 10):
            distance, root = walk.found[-1]
            if distance and at_start > target:  # which then lies past the largest odds
                return replace(walk, found=((0.0, at_start), *walk.found))
            ahead = (target - root) * walk.slope
            further = min(max(distance + min(ahead, LONGEST_STEP), distance / 2), self._room)
            if abs(root - target) < near or abs(further - distance) < 1e-6:
                break
            if self.sign > 0 and ahead > _LEVELLED_OFF:
                return replace(walk, ended=True)
            try:
                walk = self._stepped(walk, further)
            except (TooLargeError, ConvergenceError):
                # Past the usual limit the curve can be extended; short of it, it is needed.
                if self.sign < 0 and max(root for _, root in walk.found) < _ENOUGH:
                    raise
                return replace(walk, ended=True)
        return walk

    def _stepped(self, walk: _Walk, further: float) -> _Walk:
        search, (distance, root), last = self.profiles.search, walk.found[-1], walk.summit
        change = self.sign * (further - distance)
        shift = np.clip(change * walk.trace, -LONGEST_STEP, LONGEST_STEP)
        point = search.moved(last.point, np.clip(last.top + shift, *search.bounds), 1e-2)
        known = last.curvature if np.abs(shift).max() < _SHORT_STEP else None
        summit = search.climb(point, last.axes, 0.1, known)
        new = self.profiles.root(summit.value, self.axis)
        rise = max((new - root) / (further - distance), 1e-3)
        trace = (summit.top - last.top) / change if abs(change) > 0.1 else walk.trace
        return _Walk((*walk.found, (further, new)), summit, trace, 1 / rise)
