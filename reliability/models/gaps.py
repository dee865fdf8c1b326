"""Outcomes with gaps of their own share one model, if their gaps leave its design as it is.

A gap is NaN among an outcome's scores. Every test here errs towards fitting an outcome alone.
"""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress

import numpy as np

from reliability.arrays import Booleans, Floats, Integers
from reliability.codes import Grouping
from reliability.data.design.structure import describe, linked_groups
from reliability.data.ratings import Ratings
from reliability.errors import RatingsError

_MOST_COVARIATES = 20
_MOST_LEVELS = 200  # of raters or visits: beyond it a batch saves no time, and costs memory
_FEWEST_REPEATED = 4  # subjects


def fit_together(
    ratings: Ratings, scores: Floats, fit: Callable[[Integers], Iterable[Integers]]
) -> list[Integers]:
    """Have `fit` try the outcomes that keep the design, and return the rest by pattern of gaps.

    `fit` yields the outcomes that it has settled.
    """
    gaps = np.isnan(scores)
    if (gaps == gaps[0]).all():
        return [np.arange(len(scores))]
    waiting = np.ones(len(scores), dtype=bool)
    # An outcome that does not suit the batch may spoil its own arithmetic. It is then tried alone.
    with suppress(RatingsError, np.linalg.LinAlgError), np.errstate(all="ignore"):
        suited = np.flatnonzero(varies(scores) & _keep_design(ratings, ~gaps))
        for settled in fit(suited) if len(suited) > 1 else ():
            waiting[settled] = False
    left = np.flatnonzero(waiting)
    return [left[rows] for rows in by_pattern(scores[left])]


def by_pattern(scores: Floats) -> list[Integers]:
    """The outcomes that share each pattern of gaps."""
    packed = np.ascontiguousarray(np.packbits(np.isnan(scores), axis=1))
    return alike(packed.view(f"V{packed.shape[1]}").ravel().tolist())


def alike(keys: Iterable[Hashable]) -> list[Integers]:
    """The places of each set of equal keys."""
    places: dict[Hashable, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return list(map(np.array, places.values()))


def without_gaps(ratings: Ratings, scores: Floats) -> tuple[Ratings, Floats]:
    """The ratings and scores of outcomes that have one pattern of gaps."""
    rated = np.flatnonzero(~np.isnan(scores[0]))
    return ratings.take(rated), scores[:, rated]


def varies(scores: Floats) -> Booleans:
    return np.fmax.reduce(scores, axis=1) > np.fmin.reduce(scores, axis=1)


def _keep_design(ratings: Ratings, present: Booleans) -> Booleans:
    """Whether each outcome keeps every rater, visit and centre, their links and the covariates."""
    facets = describe(ratings).facets
    if any(ratings.factors[role].size > _MOST_LEVELS for role in facets):
        return np.zeros(len(present), dtype=bool)
    kept = ratings.cells(*facets, "centre").sums(present).all(axis=1)
    kept &= (ratings.factors["subject"].sums(present) > 1).sum(axis=1) >= _FEWEST_REPEATED
    for role in facets:
        kept[kept] = _stay_linked(ratings, role, present[kept])
    if ratings.fixed.names:
        kept[kept] = _keep_rank(ratings, ratings.cells(*facets), present[kept])
    return kept


def _stay_linked(ratings: Ratings, role: str, present: Booleans) -> Booleans:
    subject, facet = ratings.factors["subject"], ratings.factors[role]
    reached = np.zeros((len(present), facet.size), dtype=bool)
    reached[:, facet.parents(linked_groups(ratings, role)).representatives] = True
    spreading = np.arange(len(present))
    while len(spreading):
        before, theirs = reached[spreading], present[spreading]
        subjects = subject.sums(before[:, facet.codes] & theirs) > 0
        reached[spreading] = after = facet.sums(subjects[:, subject.codes] & theirs) > 0
        spreading = spreading[(after != before).any(axis=1) & ~after.all(axis=1)]
    return np.asarray(reached.all(axis=1))


def _keep_rank(ratings: Ratings, cells: Grouping, present: Booleans) -> Booleans:
    matrix = ratings.fixed.matrix
    if matrix.shape[1] > _MOST_COVARIATES or not len(present):
        return np.zeros(len(present), dtype=bool)
    columns, weights = ((matrix - matrix.mean(axis=0)) / matrix.std(axis=0)).T, present[:, None]
    centred = cells.centred(columns[None], weights) * weights
    return np.linalg.eigvalsh(centred @ centred.swapaxes(1, 2))[:, 0] > 1e-4 * len(matrix)
