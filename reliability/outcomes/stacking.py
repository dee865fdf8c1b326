"""Groups of different subjects as outcomes of one complete table, each with gaps of its own."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from reliability.arrays import Floats
from reliability.data.labels import Factor
from reliability.data.predictors.fixed import FixedEffects
from reliability.data.ratings import Ratings

_MOST_RATINGS, _LEAST_FILLED = 2_000, 0.3


def shape_of(ratings: Ratings) -> Hashable | None:
    """Equal for groups that can be stacked. None for one that is large, sparse or not plain."""
    sizes = {role: factor.size for role, factor in ratings.factors.items()}
    plain = sizes.keys() <= {"subject", "rater", "occasion"} and not ratings.fixed.names
    if not plain or len(ratings) > _MOST_RATINGS:
        return None
    cells = math.prod(sizes.values())
    if not _LEAST_FILLED * cells <= len(ratings) == ratings.cells(*sizes).size:
        return None
    return tuple(sizes), tuple(size for role, size in sizes.items() if role != "subject")


def stacked(groups: Sequence[Ratings], scores: Sequence[Floats]) -> tuple[Ratings, Floats]:
    """The table of the largest group, and every group's scores in it. Levels keep their codes."""
    largest = max(groups, key=lambda ratings: ratings.factors["subject"].size)
    shape = [factor.size for factor in largest.factors.values()]
    size, rows = math.prod(shape), []
    for ratings, theirs in zip(groups, scores, strict=True):
        cells = np.ravel_multi_index([factor.codes for factor in ratings.factors.values()], shape)
        rows.append(np.full((len(theirs), size), np.nan))
        rows[-1][:, cells] = theirs
    factors: dict[str, Factor] = {
        role: replace(factor, codes=codes.ravel())
        for (role, factor), codes in zip(largest.factors.items(), np.indices(shape), strict=True)
    }
    table = replace(
        largest,
        scores=np.zeros(size),
        factors=factors,
        fixed=FixedEffects(np.empty((size, 0))),
        positions=np.zeros(size, dtype=np.intp),
        unranked=None,
    )
    return table, np.vstack(rows)
