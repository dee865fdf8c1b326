"""Groupings of rows as integer codes: crossing, nesting, sums and connected groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's level, from 0 to `size` - 1. Every level occurs."""

    codes: Integers
    size: int

    @classmethod
    def of(cls, codes: Integers) -> "Grouping":
        """Renumber non-negative codes, in order, so that none is skipped."""
        dense, levels = renumbered(codes)
        return cls(dense, len(levels))

    @classmethod
    def whole(cls, n_rows: int) -> "Grouping":
        return cls(np.zeros(n_rows, dtype=np.intp), 1)

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=self.size)

    @cached_property
    def representatives(self) -> Integers:
        """One row of each level."""
        rows = np.empty(self.size, dtype=np.intp)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def cross(self, other: "Grouping") -> "Grouping":
        return Grouping.of(self.codes * other.size + other.codes)

    def parents(self, coarser: "Grouping") -> "Grouping":
        """For each level, the level of `coarser` that it lies within."""
        return Grouping(coarser.codes[self.representatives], coarser.size)

    def within(self, other: "Grouping") -> bool:
        """Whether each level lies within a single level of `other`."""
        if self.size < other.size:
            return False
        return bool((self.parents(other).codes[self.codes] == other.codes).all())

    def same_as(self, other: "Grouping") -> bool:
        return self.size == other.size and self.within(other)

    def sums(self, values: Floats) -> Floats:
        """Sums by level along the last axis, of one vector or a stack of them."""
        stack = values.reshape(-1, len(self.codes))
        bins = self.codes
        if len(stack) != 1:
            bins = (bins + self.size * np.arange(len(stack))[:, None]).ravel()
        sums = np.bincount(bins, stack.ravel(), len(stack) * self.size)
        return sums.reshape(*values.shape[:-1], self.size)

    def means(self, values: Floats, weights: Floats | None = None) -> Floats:
        if weights is None:
            return self.sums(values) / self.counts
        return self.sums(values * weights) / self.sums(weights)

    def centred(self, values: Floats, weights: Floats | None = None) -> Floats:
        return values - self.means(values, weights).take(self.codes, axis=-1)


def renumbered(numbers: Integers) -> tuple[Integers, Integers]:
    """Each non-negative number's rank among the distinct ones, and those."""
    most = int(numbers.max())
    if most > 8 * len(numbers):
        levels, dense = np.unique(numbers, return_inverse=True)
        return dense, levels
    present = np.zeros(most + 1, dtype=bool)
    present[numbers] = True
    levels = present.nonzero()[0]
    if len(levels) == most + 1:
        return numbers, levels
    return (present.cumsum() - 1)[numbers], levels


def connected_groups(first: Grouping, *others: Grouping) -> Grouping:
    """Group the rows that are linked, through any chain, by sharing a level."""
    lowest = np.arange(first.size)  # for each level, the lowest that it is known to be linked to
    while True:
        before = lowest.copy()
        for other in others:
            by_row, by_other = lowest[first.codes], np.full(other.size, first.size)
            np.minimum.at(by_other, other.codes, by_row)
            np.minimum.at(lowest, by_row, by_other[other.codes])
            while (lowest[lowest] != lowest).any():
                lowest = lowest[lowest]
        if not lowest.any() or (lowest == before).all():
            groups = Grouping.of(lowest)
            return Grouping(groups.codes[first.codes], groups.size)
