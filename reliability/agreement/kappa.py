"""Chance-corrected agreement. The coefficients differ only in their term for chance.

Ratings are category codes. With gaps the definitions are Gwet's (2014): every subject counts alike
in the shares of the categories, and every subject with two ratings or more counts alike in the
observed agreement. See docs/other-methods.md.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reliability.agreement.distances import Distances
from reliability.agreement.interval import Disagreement
from reliability.agreement.ranks import mid_shares, through_ranks
from reliability.arrays import Floats, Integers
from reliability.codes import Grouping

# How far beyond the worst disagreement in the sample an unseen one may lie; the second is for
# quadratic weights on a fixed scale.
_FURTHER, _FURTHER_SQUARED = 2.0, 3.0


@dataclass(frozen=True, eq=False)
class Tally:
    """What the coefficients share. Some subjects have two ratings or more."""

    subjects: Grouping
    codes: Integers
    distances: Distances
    raters: Grouping | None = None

    @classmethod
    def of_pairs(cls, pairs: Integers, distances: Distances) -> "Tally":
        rows, columns = np.indices(pairs.shape).reshape(2, -1)
        return cls(Grouping(rows, len(pairs)), pairs.ravel(), distances, Grouping(columns, 2))

    @cached_property
    def apart(self) -> Floats:
        """The mean distance between two ratings of each subject, or 0 if it has only one."""
        m, sums = self.subjects.counts, self.distances.to_group(self.subjects, self.codes)
        return self.subjects.sums(sums) / np.maximum(m * (m - 1), 1)

    @cached_property
    def weights(self) -> Floats:
        paired = self.subjects.counts > 1
        return paired / paired.mean()

    @cached_property
    def shares(self) -> Floats:
        return self.mean_shares(self.subjects)

    def mean_shares(self, groups: Grouping) -> Floats:
        """The categories' shares within each group, averaged over the groups."""
        size, each = len(self.distances.positions), 1 / groups.counts[groups.codes]
        return np.bincount(self.codes, each, size) / groups.size


def percent(tally: Tally) -> Disagreement:
    """No agreement is put down to chance."""
    return replace(_constant(tally, tally.distances.widest), floor=0.0)


def brennan_prediger(tally: Tally) -> Disagreement:
    """Chance picks every category alike."""
    return _constant(tally, _between_any_two(tally.distances))


def fleiss(tally: Tally) -> Disagreement:
    """Chance picks the categories as often as all the raters did together."""
    return _by_category(tally, tally.distances.from_chance(tally.shares))


def gwet(tally: Tally) -> Disagreement:
    """Chance picks every category alike, and acts the less the more one category dominates."""
    size, widest = len(tally.shares), tally.distances.widest
    by_guessing = widest - _between_any_two(tally.distances)
    by_chance = widest - by_guessing * (1 - tally.shares) * size / (size - 1)
    return _on_fixed_scale(_by_category(tally, by_chance), tally.distances)


def cohen(tally: Tally) -> Disagreement:
    """Chance pairs each rater's own shares of the categories: Conger's kappa, for more than two."""
    raters, codes, distances = tally.raters, tally.codes, tally.distances
    assert raters is not None
    shares, each = tally.mean_shares(raters), raters.counts[raters.codes]
    by_chance, k = distances.from_chance(shares), raters.size
    from_others = (k * by_chance[codes] - distances.to_group(raters, codes) / each) / (k - 1)
    moved = tally.subjects.sums(raters.centred(from_others) / each) * tally.subjects.size / k
    return _corrected(tally, raters.means(from_others).mean(), moved, shares, by_chance)


def krippendorff(tally: Tally) -> Disagreement:
    """Every subject has two ratings or more, and every rating counts alike."""
    subjects, codes, m = tally.subjects, tally.codes, tally.subjects.counts
    shares, weights = tally.mean_shares(Grouping.whole(len(codes))), m / m.mean()
    by_chance = tally.distances.from_chance(shares)
    expected = shares @ by_chance
    chance = weights * expected + 2 * subjects.sums(by_chance[codes] - expected) / m.mean()
    parts = Disagreement(weights * tally.apart, chance, np.empty(0), weights=weights)
    return replace(
        parts,
        chance=chance * len(codes) / (len(codes) - 1),  # pairs are drawn without replacement
        unseen=_unseen(parts, tally, shares, by_chance, 1.0),
        published=parts.influence - parts.ratio * (weights - 1) / len(codes),
    )


def krippendorff_ordinal(subjects: Grouping, codes: Integers) -> Disagreement:
    """The ordinal metric is the interval one on mid-ranks, which are themselves estimated."""
    positions = mid_shares(codes)
    parts = krippendorff(Tally(subjects, codes, Distances("quadratic", positions)))
    ranks, m, n = positions[codes], subjects.counts[subjects.codes], len(codes)
    within, overall = m / (m - 1) * subjects.centred(ranks), n / (n - 1) * (ranks - 0.5)
    gradient = 4 * (within - parts.ratio * overall) / n
    moved = subjects.sums(through_ranks(codes, gradient)) / subjects.counts.mean()
    return replace(parts, observed=parts.observed + moved, published=None)


def specific(tally: Tally, category: int) -> Disagreement:
    """Given one rating in `category`, the chance that another of that subject is in it too."""
    m, chosen = tally.subjects.counts, tally.subjects.sums(1.0 * (tally.codes == category))
    k = m[m > 1].mean()
    unseen = np.array([[0, (k - 1) * math.sqrt(2 * k)], [k * k / 4, k * (k - 1) / 2]])
    return Disagreement(chosen * (m - chosen), chosen * (m - 1), unseen, 0.0, tally.weights)


def _between_any_two(distances: Distances) -> float:
    even = np.full(len(distances.positions), 1 / len(distances.positions))
    return float(even @ distances.from_chance(even))


def _constant(tally: Tally, expected: float) -> Disagreement:
    by_chance = np.full(len(tally.shares), expected)
    return _on_fixed_scale(
        _corrected(tally, expected, 0.0, tally.shares, by_chance), tally.distances
    )


def _on_fixed_scale(parts: Disagreement, distances: Distances) -> Disagreement:
    """Where chance ignores how far the ratings spread, a gross error adds nothing to it."""
    unseen = parts.unseen.copy()
    unseen[2:, 1] = parts.chance[np.argmin(parts.influence)]
    if distances.metric == "quadratic":
        unseen[2:, 0] *= _FURTHER_SQUARED / _FURTHER
    return replace(parts, unseen=unseen)


def _by_category(tally: Tally, by_chance: Floats) -> Disagreement:
    """`by_chance` is the disagreement that a rating in each category would meet by chance."""
    expected = float(tally.shares @ by_chance)
    moved = tally.subjects.means(by_chance[tally.codes]) - expected
    return _corrected(tally, expected, moved, tally.shares, by_chance)


def _corrected(
    tally: Tally, expected: float, moved: Floats | float, shares: Floats, by_chance: Floats
) -> Disagreement:
    """`moved` is each subject's effect on one of the two ratings that chance pairs."""
    weights = tally.weights
    chance = weights * expected + 2 * moved
    parts = Disagreement(weights * tally.apart, chance, np.empty(0), weights=weights)
    return replace(
        parts,
        unseen=_unseen(parts, tally, shares, by_chance, weights.max()),
        # Gwet takes the number of subjects with two ratings as fixed, yet lets it vary in the sum.
        published=parts.influence + parts.coefficient * (weights - 1),
    )


def _unseen(
    parts: Disagreement, tally: Tally, shares: Floats, by_chance: Floats, weight: float
) -> Floats:
    """Subjects on whom raters agree, differ by a step, and differ more than on any so far."""
    distances, m = tally.distances, tally.subjects.counts
    used, expected = np.flatnonzero(shares), shares @ by_chance
    of_pair = 2 / m[m > 1].mean()  # many raters are less likely than two to agree all at once
    evenly = 1 / (2 - of_pair)  # the share of pairs that differ when raters split in halves
    common, neighbour, step = distances.likeliest_confusion(shares)
    base = (weight - 2) * expected
    unseen = [(weight * step * evenly, base + by_chance[common] + by_chance[neighbour])]
    if distances.metric == "nominal" or len(used) <= 2:
        return np.array([*unseen, (0, (base + 2 * by_chance[used].max()) * math.sqrt(of_pair))])
    # A typical category, since the far end of a scale would widen every interval.
    unseen.append((0, (base + 2 * shares @ by_chance**2 / expected) * of_pair))
    worst = np.argmin(parts.influence)
    if observed := parts.observed[worst]:
        further = min(_FURTHER, weight * evenly * distances.between(used[0], used[-1]) / observed)
        unseen.append((further * observed, further * parts.chance[worst]))
    return np.array(unseen)
