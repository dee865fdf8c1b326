"""Scores that may not be measurements: codes for a missing value, and piles at a limit."""

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.data.ratings import Ratings
from reliability.data.scores.transforms import Transform

_REPEATED = [int(digit * count) for digit in "789" for count in range(2, 9)]
_NEAR_NINES = [10**power - less for power in range(2, 7) for less in (2, 3)]
_WITH_DECIMALS = [9.9, 9.99, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_CODES = np.outer([1, -1], [9, *_REPEATED, *_NEAR_NINES, *_WITH_DECIMALS]).ravel()
_CODES = np.append(_CODES, [0, -1, -7, -8])
# Smaller, and a tie at the extreme is ordinary rounding.
_PILE_SHARE, _PILE_COUNT = 0.1, 5


def suspected_codes(scores: Floats, scale: Transform) -> dict[int, list[float]]:
    """By outcome: usual codes that lie further from the other scores than those are spread.

    `scores` are on that `scale`, but not yet ranked.
    """

    def as_typed(values: Floats) -> Floats:
        return np.round(scale.inverse(values), 6) if scale.name else values

    extremes = as_typed(np.column_stack([np.fmin.reduce(scores, 1), np.fmax.reduce(scores, 1)]))
    suspects = {}
    for outcome in np.flatnonzero((extremes[..., None] == _CODES).any(axis=(1, 2))).tolist():
        values = as_typed(scores[outcome][~np.isnan(scores[outcome])])
        distinct, counts = np.unique(values, return_counts=True)
        ordinary = distinct[~np.isin(distinct, _CODES)]
        if len(ordinary) < 2:
            continue
        # A short scale can skip a value or two by chance.
        reach = np.ptp(ordinary) * (1 if len(ordinary) > 3 else 5)
        far = np.maximum(ordinary[0] - distinct, distinct - ordinary[-1]) >= reach
        if 0 < counts[far].sum() < 0.25 * len(values):
            suspects[outcome] = distinct[far].tolist()
    return suspects


def codes_among_grades(grades: Floats) -> list[float]:
    """Of the rising numbers that name categories: usual codes that stand apart at either end."""
    ordinary = grades[~np.isin(grades, _CODES) | (grades == 0)]
    if len(ordinary) < 2:
        return []
    apart = np.maximum(ordinary[0] - grades, grades - ordinary[-1])
    return grades[apart > 2 * np.diff(ordinary).max()].tolist()


def two_valued(scores: Floats) -> Booleans:
    """By outcome: whether no score lies between the lowest and the highest."""
    lowest, highest = (f.reduce(scores, axis=1, keepdims=True) for f in (np.fmin, np.fmax))
    return np.count_nonzero((scores > lowest) & (scores < highest), axis=1) == 0


def piles(scores: Floats) -> dict[int, tuple[float, float]]:
    """By outcome: the shares of ratings piled at the lowest and the highest score, or zero."""
    shares, sizes = np.zeros((len(scores), 2)), np.count_nonzero(~np.isnan(scores), axis=1)
    for side, signed in enumerate((scores, -scores)):
        at_limit = signed == np.fmin.reduce(signed, axis=1, keepdims=True)
        counts = at_limit.sum(axis=1)
        rows = np.flatnonzero(counts >= np.maximum(_PILE_SHARE * sizes, _PILE_COUNT))
        rest = np.where(at_limit[rows], np.inf, signed[rows])
        beside = (rest == np.fmin.reduce(rest, axis=1, keepdims=True)).sum(axis=1)
        two_valued = counts[rows] + beside == sizes[rows]
        rows = rows[(counts[rows] > 1.5 * beside) & ~two_valued]
        shares[rows, side] = counts[rows] / sizes[rows]
    return {row: tuple(shares[row].tolist()) for row in np.flatnonzero(shares.any(axis=1)).tolist()}


def codes_in(ratings: Ratings) -> list[float]:
    """The `suspected_codes` among one outcome's ratings."""
    scores = ratings.scores if ratings.unranked is None else ratings.unranked
    return suspected_codes(scores[None], ratings.scale).get(0, [])
