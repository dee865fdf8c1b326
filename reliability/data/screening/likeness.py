"""Sort columns into sets that could each be several ratings of one thing.

A poor rater is on the others' scale and fails to follow them. A biased rater is off their scale and
follows them. Another measure does neither. See "How columns are compared" in docs/columns.md.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, NamedTuple

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.data.screening.profiles import Profile

# Raters' "scores" share a scale, "ranks" need not, and the "items" of a score may form subscales.
Likeness = Literal["scores", "ranks", "items"]

FEWEST_ROWS = 5
_OTHER_UNIT = 5.0  # the ratio of SDs that no difference between raters explains
_FAR_OFF = 4.0  # in SDs
_STRANGENESS = 0.8  # the most distance times unrelatedness squared that a rater may have
_AGREEING = 0.5  # the correlation of columns that vouch for each other


@dataclass(frozen=True)
class Measure:
    """Columns that go together, with their mean rank correlation and shift in SDs."""

    columns: list[Profile]
    correlation: float = math.nan
    shift: float = 0.0

    @property
    def agrees(self) -> bool:
        """Not so height and weight, which correlate but lie far apart."""
        return self.correlation >= (_AGREEING if self.shift < 2 else 0.85)

    @property
    def standing(self) -> tuple[bool, int]:
        """The set with the highest is the likeliest to be the raters."""
        return self.agrees, len(self.columns)


class _Comparison(NamedTuple):
    """Means over pairs of columns, weighted by the subjects that both have. NaN without any."""

    shared: float  # how many subjects
    correlation: float
    shift: float  # of the means, in SDs
    log_ratio: float  # of the SDs
    distance: float  # the shift, whatever its sign


class _Pairs:
    """Each column (rows) against each other one, on the subjects that both have."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        columns = [_without_extremes(profile) for profile in profiles]
        values = np.array(columns).T
        present = ~np.isnan(values)
        means, variances, _ = _moments(values - np.median(values[present]), present)
        _, rank_variances, products = _moments(np.array(list(map(_ranks, columns))).T, present)
        # Grades that hardly vary have a spread of about a third of a step all the same.
        steps = np.array([_smallest_step(profile) for profile in profiles])
        variances = variances + np.minimum.outer(steps, steps) ** 2 / 8 + 1e-200
        with np.errstate(all="ignore"):
            # A reversed scale still follows the others.
            correlation = np.abs(products / np.sqrt(rank_variances * rank_variances.T))
        correlation = np.where(np.isnan(correlation), 0, np.minimum(correlation, 1))
        shift = (means - means.T) / np.sqrt((variances + variances.T) / 2)
        log_ratio = (np.log(variances) - np.log(variances.T)) / 2
        shared = present.T @ (1.0 * present)
        shared *= (shared >= FEWEST_ROWS) * (1 - np.eye(len(profiles)))
        self.profiles, self._shared = profiles, shared
        self._weighted = shared * np.array([shared, correlation, shift, log_ratio, np.abs(shift)])
        # Lin's concordance, kept above 0 so that columns with nothing in common go by scale.
        self.closeness = (correlation + 0.05) / (np.cosh(log_ratio) + shift**2 / 2)
        self.closeness *= shared / (shared + FEWEST_ROWS)

    def compare(self, first: list[int], second: list[int]) -> _Comparison:
        total = float(self._shared.take(first, 0).take(second, 1).sum()) or math.nan
        sums = self._weighted.take(first, 1).take(second, 2).sum(axis=(1, 2))
        return _Comparison(*(sums / total).tolist())

    def within(self, members: list[int]) -> float:
        """Their mean correlation, and 0 for a column alone."""
        correlation = self.compare(members, members).correlation if members[1:] else 0.0
        return 0.0 if math.isnan(correlation) else correlation


def numeric_measures(profiles: Sequence[Profile], likeness: Likeness) -> list[Measure]:
    """Join the most alike first, so that raters vouch for each other when a stranger is judged."""
    if len(profiles) < 2:
        return [Measure([profile]) for profile in profiles]
    pairs = _Pairs(profiles)
    sets = {index: [index] for index in range(len(profiles))}
    closeness, waiting = pairs.closeness, ~np.tri(len(profiles), dtype=bool)
    while waiting.any():
        first, second = divmod(int(np.where(waiting, closeness, -1).argmax()), len(profiles))
        waiting[first, second] = False
        if _plainly_differ(pairs, sets[first], sets[second], likeness):
            continue
        sizes = [len(sets[first]), len(sets[second])]
        closeness[first] = closeness[:, first] = sizes @ closeness[[first, second]] / sum(sizes)
        sets[first] += sets.pop(second)
        waiting[second] = waiting[:, second] = False
        for other in sets.keys() - {first}:
            waiting[min(first, other), max(first, other)] = True
    measures = []
    for members in sets.values():
        within = pairs.compare(members, members)
        columns = [profiles[index] for index in sorted(members)]
        measures.append(Measure(columns, within.correlation, within.distance))
    return measures


def share_categories(first: Profile, second: Profile) -> bool:
    """Whether two raters could have chosen these values from one list."""
    common = first.shares.keys() & second.shares.keys()
    less, more = sorted(sum(p.shares[value] for value in common) for p in (first, second))
    return more >= 0.9 or less >= (0.25 if len(common) > 1 else 0.4)


def _plainly_differ(pairs: _Pairs, first: list[int], second: list[int], likeness: Likeness) -> bool:
    # `first` is the set that better vouches for itself.
    within, within_second = pairs.within(first), pairs.within(second)
    if within_second > within:
        first, second, within, within_second = second, first, within_second, within
    n, between, shift, log_ratio, _ = pairs.compare(second, first)
    if math.isnan(n):
        return False
    noise = 1 / math.sqrt(n - 3)
    ranked_alike = likeness == "ranks" and between > 0.3
    if abs(log_ratio) - noise > math.log(_OTHER_UNIT) and not ranked_alike:
        return True
    columns = [[pairs.profiles[index] for index in members] for members in (first, second)]
    shift = abs(shift)
    if likeness == "items" and _on_one_short_scale([*columns[0], *columns[1]]):
        shift = 0.0
    # A poor rater's errors widen the spread, so a wider one counts for less than a narrower.
    spread = max(log_ratio - math.log(2.5), -log_ratio - math.log(1.3)) - noise
    distance = max(shift - noise, 0) + 2 * max(spread, 0) + _grain(*columns)
    if likeness != "items" and within_second >= _AGREEING:
        # Both sets vouch for themselves. Headers that run in parallel make less evidence enough.
        lag, kept = _lag(within_second, between, noise), between / within_second
        apart = kept < 0.75 or (distance > 1 and 1 - between > 2.5 * (1 - within_second))
        if apart and lag > 2.5:
            return True
        if _parallel(*columns) and lag + min(distance, 2) > 2.5 and (kept < 0.85 or distance > 1):
            return True
    unrelated = 0.4 * (1 - between)
    if within >= _AGREEING:
        certainty = min(_lag(within, between, noise) / 3, 1)
        if shift > _FAR_OFF and certainty == 1 and between < 0.85 * within:
            return True  # related, as height is to weight, but too loosely for so far a scale
        # Chance alone gives an unrelated column some correlation.
        unrelated = max(unrelated, certainty * (1 - max(between - noise / 2, 0) / within))
    return distance * unrelated**2 > _STRANGENESS


def _lag(higher: float, lower: float, noise: float) -> float:
    """How far one correlation lies below another, in standard errors."""
    return max(math.atanh(min(higher, 0.99)) - math.atanh(min(lower, 0.99)), 0) / (1.2 * noise)


def _grain(first: Sequence[Profile], second: Sequence[Profile]) -> float:
    """Distance for being recorded in another way: whole numbers or decimals, two values or many."""
    whole = [{profile.step == 1 for profile in columns} for columns in (first, second)]
    distance = 1.0 * whole[0].isdisjoint(whole[1])
    for coarse, fine in ((first, second), (second, first)):
        if all(len(profile.levels) == 2 and len(profile.present) >= 10 for profile in coarse):
            values = np.mean([1 / sum(s**2 for s in profile.shares.values()) for profile in fine])
            distance += float(np.interp(values, [1.9, 3.3], [0, 6]))
    return distance


def _parallel(first: Sequence[Profile], second: Sequence[Profile]) -> bool:
    """Whether the headers differ alike within each set: size_A, size_B; mass_A, mass_B."""

    def varying_parts(columns: Sequence[Profile]) -> set[str]:
        names = [str(column.name) for column in columns]
        start, end = _shared_start(names), _shared_start([name[::-1] for name in names])
        return {name[start : len(name) - end] for name in names} if start + end > 1 else set()

    return bool(varying_parts(first)) and varying_parts(first) == varying_parts(second)


def _shared_start(names: Sequence[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))))


def _on_one_short_scale(columns: Sequence[Profile]) -> bool:
    levels = np.concatenate([profile.levels for profile in columns])
    return all(profile.step == 1 for profile in columns) and np.ptp(levels) <= 10


def _without_extremes(profile: Profile) -> Floats:
    """A typing slip or a code such as 999 must not make a rater look like another measure."""
    ordered = np.sort(profile.present)
    cut = (len(ordered) + 4) // 10
    if len(profile.levels) <= 2 or ordered[cut] == ordered[-1 - cut]:
        return profile.numbers
    low, high = ordered[cut], ordered[-1 - cut]
    return np.minimum(np.maximum(profile.numbers, 2 * low - high), 2 * high - low)


def _smallest_step(profile: Profile) -> float:
    steps = profile.levels[1:] - profile.levels[:-1]
    return float(steps.min()) if len(steps) else profile.step


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank. Gaps come last."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2


def _moments(values: Floats, present: Booleans) -> tuple[Floats, Floats, Floats]:
    """Each column's mean and variance, and its covariance, where each other column has a value."""
    filled, weights = np.where(present, values, 0), 1.0 * present
    shared = np.maximum(weights.T @ weights, 1)
    means = filled.T @ weights / shared
    variances = np.maximum((filled**2).T @ weights / shared - means**2, 0)
    return means, variances, filled.T @ filled / shared - means * means.T
