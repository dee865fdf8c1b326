"""Tests that rankings are unrelated. SciPy's `stats` has them, but takes half a second to load."""

import math
from itertools import permutations

import numpy as np
from scipy.special import chdtrc, gammaln, ndtr

from reliability.agreement.ranks import mid_ranks
from reliability.agreement.sampling import t_test
from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.intervals.estimate import Test

_MOST_PERMUTED = 8  # 40,320 orders
_MOST_EXACT_TAU = 33  # as in SciPy
_VANISHING = 200  # the chance of any one order of this many subjects rounds to zero


def friedman_test(w: float, n_subjects: int, n_raters: int) -> Test:
    df = n_subjects - 1
    statistic = n_raters * df * w
    return Test(statistic, float(chdtrc(df, statistic)), df, null=1 / n_raters, name="chi-square")


def correlation_test(pairs: Integers, method: str, value: float) -> Test:
    """Two-sided. Exact for few subjects or a perfect correlation, and otherwise as in SciPy."""
    if len(pairs) <= _MOST_PERMUTED:
        return Test(value, _permutation_p(pairs, method), name="exact")
    if 1 - abs(value) < 1e-14:
        return Test(value, _perfect_p(pairs[:, 0]), name="exact")
    if method == "kendall":
        return Test(value, _tau_p(pairs, value), name="tau")
    return t_test(value * math.sqrt((len(pairs) - 2) / (1 - value**2)), len(pairs) - 2)


def _permutation_p(pairs: Integers, method: str) -> float:
    """Reordering leaves either coefficient's denominator alone, so its numerator is enough."""
    first, second = (mid_ranks(pairs) - (len(pairs) + 1) / 2).T
    one, other = np.triu_indices(len(pairs), 1)

    def terms(ranks: Floats) -> Floats:
        return np.sign(ranks[..., one] - ranks[..., other]) if method == "kendall" else ranks

    numerators = np.abs(terms(np.array(list(permutations(first.tolist())))) @ terms(second))
    return float(np.mean(numerators >= numerators[0]))


def _perfect_p(codes: Integers) -> float:
    """Only swaps within ties stay perfect, and the reverse order if the ties are symmetric."""
    ties = Grouping.of(codes).counts
    directions = 2 if np.array_equal(ties, ties[::-1]) else 1
    return directions * math.exp(gammaln(ties + 1).sum() - gammaln(len(codes) + 1))


def _tau_p(pairs: Integers, tau: float) -> float:
    """From the score, concordant less discordant pairs, with Kendall's variance for ties."""
    n, ties = len(pairs), [Grouping.of(column).counts.astype(float) for column in pairs.T]
    twos, threes = n * (n - 1.0), n * (n - 1.0) * (n - 2)
    tied_twos = np.array([t @ (t - 1) for t in ties])
    tied_threes = np.array([t @ ((t - 1) * (t - 2)) for t in ties])
    score = abs(tau) * math.sqrt(np.prod(twos - tied_twos)) / 2
    minority = round((twos / 2 - score) / 2)
    if not tied_twos.any() and (n <= _MOST_EXACT_TAU or minority <= 1):
        return min(2 * _chance_of_inversions(n, minority), 1.0)
    variance = np.prod(twos - tied_twos) / (2 * twos) + np.prod(threes - tied_threes) / (9 * threes)
    return float(2 * ndtr(-score / math.sqrt(variance)))


def _chance_of_inversions(n: int, most: int) -> float:
    """At most so many, in a random order. Subject j adds from 0 to j - 1, all equally likely."""
    chances = np.ones(1)
    for j in range(2, min(n, _VANISHING) + 1):
        chances = np.convolve(chances, np.full(j, 1 / j))[: most + 1]
    return float(chances.sum())
