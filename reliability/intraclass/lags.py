"""The correlation of two ratings of a subject by the time between them, and whether it decays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping, renumbered
from reliability.data.design import visit_order
from reliability.models.study import Study

COLUMNS = ["shortest", "longest", "subjects", "pairs", "value", "low", "high"]
VISITS = "visits"
FEWEST_SUBJECTS, FEWEST_VISITS = 5, 3
_MOST_EXACT_GAPS, _MOST_BANDS, _PAIRS_A_BAND = 10, 6, 40
_MOST_PAIRS, _PAIRS_A_RATING = 1_000_000, 4
# A small fall needs stronger evidence than a large one, which would mislead more if it were missed.
SMALL_FALL, SMALL_FALL_P = 0.02, 0.01
LARGE_FALL, LARGE_FALL_P = 0.2, 0.05


@dataclass(frozen=True, eq=False)
class Band:
    """Pearson's r of the earlier with the later rating, in which each subject counts once."""

    gap: float  # the median
    shortest: float
    longest: float
    subjects: int
    pairs: int
    z: float  # Fisher's
    changes: Floats  # in z, without each sampled unit, and about their mean
    units: int

    @classmethod
    def of(cls, pairs: "_Pairs", chosen: Integers, gaps: Floats) -> "Band":
        """`gaps` are those of the `chosen` pairs, sorted."""
        subject = pairs.subject[chosen]
        x, y, counts = pairs.earlier[chosen], pairs.later[chosen], np.bincount(subject)
        weights, (unit, present) = 1 / counts[subject], renumbered(pairs.unit.codes[subject])
        wx, wy = weights * x, weights * y
        sums = np.array([np.bincount(unit, m) for m in (weights, wx, wy, wx * x, wy * y, wx * y)])
        if not gaps[-1]:  # simultaneous ratings have no order
            sums[1:3], sums[3:5] = sums[1:3].mean(axis=0), sums[3:5].mean(axis=0)
        totals = sums.sum(axis=1, keepdims=True)
        z, changes, units = np.nan, np.zeros(pairs.unit.size), len(present)
        if units >= FEWEST_SUBJECTS:
            z, without = _fisher_z(totals)[0], _fisher_z(totals - sums)
            changes[present] = (without - without.mean()) * np.sqrt(1 - 1 / units)
        sizes = int(np.count_nonzero(counts)), len(chosen)
        median = float(gaps[(len(gaps) - 1) // 2] + gaps[len(gaps) // 2]) / 2
        return cls(median, gaps[0], gaps[-1], *sizes, z, changes, units)

    def figures(self, tail: float) -> Floats:
        margin = stdtrit(self.units - 1, 1 - tail) * np.sqrt(self.changes @ self.changes)
        return np.tanh([self.z, self.z - margin, self.z + margin])


def _fisher_z(sums: Floats) -> Floats:
    x, y, xx, yy, xy = sums[1:] / sums[0]
    with np.errstate(all="ignore"):
        spread = (xx - x * x) * (yy - y * y)
        r = np.where(spread > 1e-12, (xy - x * y) / np.sqrt(spread), np.nan)
    return np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))


@dataclass(frozen=True, eq=False)
class _Pairs:
    earlier: Floats
    later: Floats
    gaps: Floats
    subject: Integers
    unit: Grouping  # of the subjects
    thinned: bool


@dataclass(frozen=True, eq=False)
class Lags:
    study: Study
    times: Floats  # of each rating
    units: str
    order: tuple[object, ...] = ()  # of the visits, if their labels did not give it

    @classmethod
    def of(cls, study: Study) -> "Lags | None":
        """By the ratings' times or, failing those, by the order of three or more visits."""
        ratings = study.ratings
        if (time := ratings.time) is not None:
            return cls(study, time.values[time.codes], ratings.time_units)
        visits = ratings.factors.get("occasion")
        if visits is None or visits.size < FEWEST_VISITS:
            return None
        labelled = visit_order.by_labels(visits)
        if (order := visit_order.by_rows(ratings) if labelled is None else labelled) is None:
            return None
        taken = tuple(map(visits.label, order)) if labelled is None else ()
        return cls(study, np.argsort(order)[visits.codes].astype(float), VISITS, taken)

    @property
    def thinned(self) -> bool:
        return self._pairs.thinned

    @cached_property
    def _pairs(self) -> _Pairs:
        """Where there are too many, those at some spacings in each subject's series."""
        factors, scores = self.study.ratings.factors, _own_scores(self.study)
        subject, times = factors["subject"], self.times
        steps = np.diff(subject.codes)
        in_order = ((steps > 0) | (steps == 0) & (np.diff(times) >= 0)).all()
        order: Any = slice(None) if in_order else np.lexsort([times, subject.codes])
        codes, times, scores = subject.codes[order], times[order], scores[order]
        following = np.cumsum(subject.counts)[codes] - np.arange(len(codes)) - 1
        spacings = np.arange(1, subject.counts.max())
        most = max(_MOST_PAIRS, _PAIRS_A_RATING * len(codes))
        if thinned := bool(following.sum() > most):
            spacings = np.unique(np.geomspace(1, spacings[-1], 2 * most // len(codes)).astype(int))
        starts = [np.flatnonzero(following >= spacings[0])]
        for spacing in spacings[1:]:
            starts.append(starts[-1][following[starts[-1]] >= spacing])
        first = np.concatenate(starts)
        second = first + np.repeat(spacings, list(map(len, starts)))
        # Rounded, so that 0.3 - 0.1 is the same gap as 0.2.
        scale = 10.0 ** np.ceil(np.log10(np.ptp(times) or 1))
        gaps = ((times[second] - times[first]) / scale).round(10) * scale
        unit = subject.parents(factors[self.study.fullest.unit])
        return _Pairs(scores[first], scores[second], gaps, codes[first], unit, thinned)

    @cached_property
    def bands(self) -> list[Band]:
        """A band for each gap, or else for equal shares of the pairs. A gap of 0 stands alone."""
        gaps = self._pairs.gaps
        ordered = np.sort(gaps)
        apart = ordered[np.searchsorted(ordered, 0, "right") :]
        edges = apart[np.flatnonzero(np.diff(apart, append=np.inf))]
        scattered = self.units != VISITS and len(apart) < 2 * FEWEST_SUBJECTS * len(edges)
        if len(edges) > _MOST_EXACT_GAPS or scattered:
            count = int(np.clip(len(apart) // _PAIRS_A_BAND, 2, _MOST_BANDS))
            edges = np.unique(apart[np.arange(1, count + 1) * len(apart) // count - 1])
        bounds = pairwise([-1, 0, *edges])
        members = (np.flatnonzero((gaps > start) & (gaps <= end)) for start, end in bounds)
        parts = np.split(ordered, np.searchsorted(ordered, [0, *edges], "right"))
        return [
            Band.of(self._pairs, chosen, part)
            for chosen, part in zip(members, parts, strict=False)
            if len(part)
        ]

    @property
    def table(self) -> pd.DataFrame:
        tail = self.study.settings.tail
        rows = [(b.shortest, b.longest, b.subjects, b.pairs, *b.figures(tail)) for b in self.bands]
        index = pd.Index([band.gap for band in self.bands], name="lag")
        return pd.DataFrame(rows, index=index, columns=COLUMNS)

    @cached_property
    def decay(self) -> tuple[Band, Band] | None:
        """The shortest and the longest gaps, if the correlation falls as the gap grows."""
        bands = [b for b in self.bands if b.gap and b.changes @ b.changes > 0]
        if len(bands) < 2 or (fall := np.tanh(bands[0].z) - np.tanh(bands[-1].z)) < SMALL_FALL:
            return None
        weights, places = np.array([band.units for band in bands]), np.arange(len(bands))
        contrast = weights * (places - np.average(places, weights=weights))
        changes = contrast @ np.array([band.changes for band in bands])
        # Satterthwaite's df, as a few subjects with many visits can carry the whole trend.
        squares = changes**2
        df = min(3 * squares.sum() ** 2 / (squares @ squares), weights.max() - 1)
        level = LARGE_FALL_P if fall >= LARGE_FALL else SMALL_FALL_P
        limit = stdtrit(df, level) * np.sqrt(squares.sum())
        return (bands[0], bands[-1]) if contrast @ [band.z for band in bands] < limit else None


def _own_scores(study: Study) -> Floats:
    """Less the covariates and all that several subjects share, in units of their SD."""
    fitted = study.fullest
    design, unit = fitted.fit.design, study.ratings.factors[fitted.unit]
    scores = fitted.effects.residuals[0].copy()
    for name, term in design.terms.items():
        if term.within(unit):
            scores += fitted.effects.of_term(name)[0][term.codes]
    return (scores - scores.mean()) / (scores.std() or 1)
