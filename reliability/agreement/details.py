"""Where raters agree and where they do not: on each category, and in each pair of raters."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from reliability.agreement import kappa
from reliability.agreement.panel import MOST_CATEGORY_INTERVALS, Panel
from reliability.agreement.sampling import Sample
from reliability.arrays import Integers
from reliability.codes import Grouping
from reliability.data.labels import Factor
from reliability.intervals.estimate import tail_of

MOST_PAIRED_RATERS = 50


def specific_table(panel: Panel) -> pd.DataFrame:
    """A row a category in use. With many categories there are no limits."""
    tally, size = panel.tally, len(panel.scale)
    alike = tally.subjects.cross(Grouping(tally.codes, size))
    matches, chances = (
        np.bincount(tally.codes, group.counts[group.codes] - 1, size)
        for group in (alike, tally.subjects)
    )
    used, counts = np.unique(tally.codes, return_counts=True)
    limits = np.full((len(used), 2), np.nan)
    for row, code in enumerate(used if len(used) <= MOST_CATEGORY_INTERVALS else ()):
        if chances[code]:
            limits[row] = panel.sample(kappa.specific(tally, code)).limits(tail_of(panel.level))
    value = matches[used] / np.where(chances[used], chances[used], np.nan)
    return pd.DataFrame(
        {"n": counts, "share": counts / counts.sum(), "value": value}
        | {"low": limits[:, 0], "high": limits[:, 1]},
        index=pd.Index([panel.scale.label(code) for code in used], name="category"),
    )


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each pair of raters, on the subjects that both rated."""

    panel: Panel
    raters: Factor

    @cached_property
    def kappas(self) -> pd.DataFrame:
        """Raters by raters. NaN is for fewer than two shared subjects, or one category."""
        distances, labels = self.panel.distances, self.raters.labels
        matrix, size = np.full((len(labels), len(labels)), np.nan), len(self.panel.scale)
        for first, second, _, codes in self._shared():
            one, other = (np.bincount(column, minlength=size) / len(column) for column in codes)
            if np.count_nonzero(one + other) > 1:
                ratio = distances.between(*codes).mean() / (one @ distances.from_chance(other))
                matrix[first, second] = matrix[second, first] = 1 - ratio
        return pd.DataFrame(matrix, index=pd.Index(labels, name="rater"), columns=labels)

    @cached_property
    def fewest_shared(self) -> int:
        rated = (self._codes >= 0).astype(np.float32)
        shared = np.triu(rated @ rated.T, 1)
        return int(min(shared[shared > 1], default=0))

    @cached_property
    def table(self) -> pd.DataFrame:
        labels = self.raters.labels
        rows = [
            (labels[first], labels[second], len(subjects), *self._figures(subjects, codes))
            for first, second, subjects, codes in self._shared()
        ]
        columns = ["first", "second", "subjects", "percent", "gwet", "kappa", "low", "high"]
        return pd.DataFrame(rows, columns=columns).set_index(columns[:2])

    def _figures(self, subjects: Integers, codes: Integers) -> tuple[float, ...]:
        panel, tally = self.panel, kappa.Tally.of_pairs(codes.T, self.panel.distances)
        plain = kappa.percent(tally).coefficient, kappa.gwet(tally).coefficient
        if not np.ptp(codes):
            return *plain, math.nan, math.nan, math.nan
        units = panel.units and Grouping.of(panel.units.codes[subjects])
        sample = Sample(kappa.cohen(tally), units, panel.interval, classical=True)
        if units and units.size < 2:
            return *plain, sample.value, math.nan, math.nan
        return *plain, sample.value, *sample.limits(tail_of(panel.level))

    @cached_property
    def _codes(self) -> np.ndarray:
        """Raters by subjects, with -1 for gaps."""
        tally = self.panel.tally
        table = np.full((self.raters.size, tally.subjects.size), -1, dtype=np.int16)
        table[self.raters.codes, tally.subjects.codes] = tally.codes
        return table

    def _shared(self) -> Iterator[tuple[int, int, Integers, Integers]]:
        """Two raters, the subjects that they share, and a row of codes for each rater."""
        table = self._codes
        rated = [np.flatnonzero(row >= 0) for row in table]
        for first, second in combinations(range(self.raters.size), 2):
            subjects = rated[first].compress(table[second].take(rated[first]) >= 0)
            if len(subjects) > 1:
                codes = np.array(
                    [table[rater].take(subjects) for rater in (first, second)], np.intp
                )
                yield first, second, subjects, codes
