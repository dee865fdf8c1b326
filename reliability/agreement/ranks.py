"""Concordance of rankings: Spearman's rho, Kendall's tau-b and Kendall's W, all with ties.

A table has a row a subject and a column a rater, and holds codes that rise with the score.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reliability.agreement.distances import Distances
from reliability.agreement.interval import Disagreement
from reliability.agreement.inversions import kendall_scores
from reliability.agreement.sampling import Sample
from reliability.arrays import Floats, Integers
from reliability.codes import Grouping

_ROUNDING = 1e-12


def mid_shares(codes: Integers) -> Floats:
    """For each code, the share of ratings below it plus half of those equal to it."""
    counts = np.bincount(codes)
    return (np.cumsum(counts) - counts / 2) / len(codes)


def mid_ranks(table: Integers) -> Floats:
    """Each rater's codes are renumbered, since there may be as many codes as cells."""
    columns = (Grouping.of(column).codes for column in table.T)
    return np.column_stack([mid_shares(codes)[codes] for codes in columns]) * len(table) + 0.5


def through_ranks(codes: Integers, gradient: Floats) -> Floats:
    """Each rating's influence, by moving the others' mid-shares, on a statistic of those."""
    sums = np.bincount(codes, gradient)
    influence = (sums.sum() - np.cumsum(sums) + sums / 2)[codes]
    return influence - influence.mean()


def kendall_w(table: Integers) -> Disagreement:
    return replace(_concordance(table, standardise=False), floor=0.0)


def spearman(pairs: Integers) -> Disagreement:
    """Rho is 2W - 1 for ranks of equal variance."""
    parts = _concordance(pairs, standardise=True)
    return Disagreement(parts.observed, parts.chance / 2, parts.unseen * [1, 0.5])


def kendall_tau(pairs: Integers) -> Disagreement:
    n = len(pairs)
    first, second = (Grouping.of(column) for column in pairs.T)
    untied = [n - rater.counts[rater.codes] for rater in (first, second)]
    scale = np.sqrt(untied[0].mean() * untied[1].mean())
    score = kendall_scores(first.codes, second.codes) / scale
    chance = untied[0] / untied[0].mean() + untied[1] / untied[1].mean() - 1
    # A subject that moves by a step breaks or makes ties with about this share of the others.
    step = 2 * max(first.counts.max(), 2) / scale
    unseen = np.array([[0, chance.max()], [min(step, 1), 1]])
    return Disagreement(chance - 2 * score + score.mean(), chance, unseen)


def correlation(
    sample_of: Callable[[Integers], Sample], pairs: Integers, tail: float
) -> tuple[float, float, float, Sample]:
    """Rho or tau with its limits, which mirror when a scale is reversed, and their sample.

    The unseen subjects are sized for raters who agree, so a negative correlation is turned round.
    """
    sample = sample_of(pairs)
    value, intervals = sample.value, []
    if value > -_ROUNDING:
        intervals.append(sample.limits(tail))
    if value < _ROUNDING:
        sample = sample_of(np.column_stack([pairs[:, 0], pairs[:, 1].max() - pairs[:, 1]]))
        low, high = sample.limits(tail)
        value = 0.0 if intervals else -sample.value
        intervals.append((-high, -low))
    return value, float(np.min(intervals)), float(np.max(intervals)), sample


def _concordance(table: Integers, *, standardise: bool) -> Disagreement:
    """Squares of centred ranks: those within subjects, against all."""
    columns = [Grouping.of(column).codes for column in table.T]
    ranks = np.column_stack([mid_shares(codes)[codes] for codes in columns]) - 0.5
    scales = ranks.std(axis=0) if standardise else np.ones(len(columns))
    ranks /= scales
    within = ranks - ranks.mean(axis=1, keepdims=True)
    observed, chance = (within**2).sum(axis=1), (ranks**2).sum(axis=1)
    gradients = 2 * (within - observed.sum() / chance.sum() * ranks) / scales / len(table)
    observed += sum(map(through_ranks, columns, gradients.T))
    spreads = ranks.std(axis=0)
    widest = np.flatnonzero(spreads > spreads.max() - _ROUNDING)
    step = max(_squared_step(columns[rater]) / scales[rater] ** 2 for rater in widest)
    unseen = [[0, chance.max()], [step * len(columns) / 4, chance.mean()]]
    return Disagreement(observed, chance, np.array(unseen))


def _squared_step(codes: Integers) -> float:
    """From the commonest score to the next, and at least two places in the ranking."""
    steps = [(2 / len(codes)) ** 2]
    if codes.max() == len(codes) - 1:  # without ties, every step is one place
        return steps[0]
    for ordered in (codes, codes.max() - codes):  # equally common scores must not favour one end
        distances = Distances("quadratic", mid_shares(ordered))
        steps.append(distances.likeliest_confusion(np.bincount(ordered) / len(ordered))[2])
    return max(steps)
