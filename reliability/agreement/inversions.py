"""Pairs that are out of order, counted in n log n steps."""

from collections.abc import Iterator

import numpy as np

from reliability.arrays import Floats, Integers


def discordant(u: Floats | Integers, v: Floats | Integers) -> Integers:
    """For each point, the number of others that are higher on one of u and v and lower on one."""
    points = np.lexsort((v, u))
    order = np.argsort(v[points], kind="stable")
    before = np.zeros(len(u), dtype=np.intp)
    for later, _, _, counts in inversions(order):
        before[later] += counts
    # Its inversions with later entries follow from those with earlier ones and how far it moved.
    return (2 * before + np.arange(len(u)) - places(order))[places(points)]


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
