"""Pairs that are out of order, counted in n log n steps."""

from collections.abc import Iterator

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping


def kendall_scores(u: Floats | Integers, v: Floats | Integers) -> Floats:
    """For each point, the number of others that it is concordant with, less the discordant."""
    n, first, second = len(u), _levels(u), _levels(v)
    both = first.cross(second)
    tied = first.counts[first.codes] + second.counts[second.codes] - both.counts[both.codes]
    points = np.argsort(both.codes)
    order = np.argsort(second.codes[points] * n + np.arange(n))  # ties keep their order
    before = np.zeros(n)
    for later, _, _, counts in inversions(order):
        before[later] += counts
    # Its inversions with later entries follow from those with earlier ones and how far it moved.
    discordant = (2 * before + np.arange(n) - places(order))[places(points)]
    return n - tied - 2 * discordant


def _levels(values: Floats | Integers) -> Grouping:
    levels, codes = np.unique(values, return_inverse=True)
    return Grouping(codes, len(levels))


def places(order: Integers) -> Integers:
    """Where each entry of a permutation stands."""
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse


def inversions(order: Integers) -> Iterator[tuple[Integers, Integers, Integers, Integers]]:
    """A permutation's inversions, by the highest bit in which the two entries differ.

    For each bit: later[i] follows the larger entries earlier[starts[i] : starts[i] + counts[i]].
    """
    n = len(order)
    for bit in reversed(range((n - 1).bit_length())):
        # Entries that share their higher bits are together, in their first order.
        is_set = (order & (1 << bit)) > 0
        clear_at = np.flatnonzero(~is_set)
        later, earlier = order[clear_at], np.compress(is_set, order)
        clear, marked = np.arange(len(later)), np.arange(len(earlier))
        starts = clear >> bit << bit
        yield later, earlier, starts, clear_at - clear - starts
        order = np.empty_like(order)
        order[clear + starts] = later
        order[marked + (((marked >> bit) + 1) << bit)] = earlier
