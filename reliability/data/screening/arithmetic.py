"""Columns that follow from arithmetic and not from a rater: serial numbers, totals and counts."""

from collections.abc import Iterator, Sequence

import numpy as np

from reliability.arrays import Floats
from reliability.data.screening.profiles import Profile

_ROWS_CHECKED = 200
_LARGEST_COUNT = 1e6
_NEAR_THE_EDGE = 4  # in a wide table, summaries are sought over runs that start and end this near


def is_serial(column: Profile, others: Sequence[Profile]) -> bool:
    """Whether the column numbers the subjects, and is neither ranks nor sorted scores."""
    if not _runs_in_order(column) or (len(column.present) < 5 and 1 < column.levels[0] < 100):
        return False
    ranks = [other for other in others if np.array_equal(other.levels, column.levels)]
    if ranks and _has_each_once(column):
        in_row_order = len(column.present) >= 8 and (np.diff(column.present) > 0).all()
        if not in_row_order or len(ranks) == 1:
            return False
        return all(
            np.nanstd(column.numbers - o.numbers) > 1.1 * column.present.std() for o in ranks
        )
    rated = [other for other in others if not _runs_in_order(other)]
    return not any(_follows(column, other) for other in rated or others)


def summaries(columns: Sequence[Profile]) -> dict[Profile, tuple[str, Sequence[Profile]]]:
    """The columns that are calculated from others, each with what it is and its sources."""
    calculated: dict[Profile, tuple[str, Sequence[Profile]]] = {}
    if len(columns) < 3:
        return calculated
    values = np.column_stack([column.numbers[:_ROWS_CHECKED] for column in columns])
    blank = np.isnan(values)
    for start, stop in _runs(len(columns)):
        rows = np.flatnonzero(~blank[:, start:stop].any(axis=1))
        if len(rows) < 4:
            continue
        others = np.array([*range(start), *range(stop, len(columns))])
        cells, sources = (rows, others[:, None]), values[rows, start:stop]
        names, figures = zip(*_figures(sources), strict=True)
        targets = values[cells]
        steps = np.array([[columns[other].step] for other in others])
        tolerance = 0.51 * steps + 1e-9 * np.abs(targets)
        equal = np.abs(targets - np.array(figures)[:, None]) <= tolerance
        enough = np.maximum(0.95 * (len(rows) - blank[cells].sum(axis=1)), 4)
        for figure, other in zip(*np.nonzero(equal.sum(axis=2) >= enough), strict=True):
            name, chosen, column = names[figure], equal[figure, other], columns[others[other]]
            finer = column.step < min(source.step for source in columns[start:stop])
            if _beyond_chance(name, targets[other, chosen], sources[chosen], column.step, finer):
                calculated.setdefault(column, (name, columns[start:stop]))
    return calculated


def row_totals_of_counts(values: Floats) -> tuple[int, int] | None:
    """The least and greatest row total, if each row shares out about the same number of things."""
    counts = np.nan_to_num(values[~np.isnan(values).all(axis=1)])
    n_rows, n_columns = counts.shape
    if n_rows < 5 or (counts < 0).any() or (counts % 1).any() or (counts == 0).mean() < 0.02:
        return None
    if counts.max() > _LARGEST_COUNT:
        return None
    totals, variances = counts.sum(axis=1), counts.var(axis=0)
    # Two raters who always differ on yes and no also have equal totals, as do those who take turns.
    if np.count_nonzero(variances) < 2 or (n_columns == 2 and totals.max() < 3):
        return None
    if np.ptp(totals) and (n_rows < 10 or np.median(totals) < 3 or np.isnan(values).any()):
        return None
    # Raters who agree at all make the total vary more than its parts do. Counts make it vary less.
    if totals.var() > (0.25 if n_columns > 2 and n_rows >= 20 else 0.1) * variances.sum():
        return None
    return int(totals.min()), int(totals.max())


def _has_each_once(column: Profile) -> bool:
    return len(column.present) == len(column.levels) == np.ptp(column.levels) + 1


def _runs_in_order(column: Profile) -> bool:
    values, n_levels = column.present, len(column.levels)
    if n_levels < 3 or len(values) < 0.9 * len(column.numbers) or column.step != 1:
        return False
    # A subject may have several rows, and numbers may be skipped.
    return _has_each_once(column) or (len(values) >= 8 and bool((np.diff(values) >= 0).all()))


def _follows(column: Profile, other: Profile) -> bool:
    """Whether a column in order could be a rater beside `other`, with the table sorted by it."""
    gaps = (column.numbers - other.numbers)[~np.isnan(column.numbers + other.numbers)]
    if len(gaps) < 3:
        return False
    spread = column.present.std()
    scatter, shift = gaps.std() / spread, abs(gaps.mean()) / spread
    if _has_each_once(column):
        # Few raters give exactly 1, 2, 3 and so on down a long table.
        counting = len(column.present) >= 10 and (np.diff(column.present) == 1).all()
        return bool(scatter <= 0.6 and shift <= 1 if counting else scatter <= 0.8 and shift <= 5)
    same_scale = other.step == 1 and shift <= 2.5 and 1 / 3 < other.present.std() / spread < 4
    # Scores that are sorted, and have no tie in ten rows or more, must show some agreement too.
    if len(column.levels) == len(column.present) >= 10:
        same_scale = same_scale and scatter < 0.8 * np.hypot(1, other.present.std() / spread)
    return bool(same_scale or scatter <= 0.8)


def _runs(n_columns: int) -> Iterator[tuple[int, int]]:
    """Neighbouring columns, the longest runs first."""
    for length in range(n_columns - 1, 1, -1):
        if (
            n_columns - length <= 2 * _NEAR_THE_EDGE
            or n_columns <= 16
            or (length <= 3 and n_columns <= 40)
        ):
            for start in range(n_columns - length + 1):
                yield start, start + length


def _figures(sources: Floats) -> Iterator[tuple[str, Floats]]:
    ordered, count = np.sort(sources, axis=1), sources.shape[1]
    total = ordered.sum(axis=1)
    yield "mean", total / count
    yield "total", total
    yield "highest", ordered[:, -1]
    yield "lowest", ordered[:, 0]
    if count > 2:
        yield "median", (ordered[:, count // 2] + ordered[:, (count - 1) // 2]) / 2
    else:
        yield "difference", sources[:, 0] - sources[:, 1]
        yield "difference", sources[:, 1] - sources[:, 0]
        yield "difference", ordered[:, 1] - ordered[:, 0]


def _beyond_chance(name: str, target: Floats, sources: Floats, step: float, finer: bool) -> bool:
    """Where raters agree closely, a real one often equals the others' mean or median."""
    gaps = np.abs(sources - target[:, None])
    if name in ("total", "difference") and sources.shape[1] == 2:
        # If A + B = C then C - A = B. The odd one out is the summary.
        apart = np.abs(sources[:, 0] - sources[:, 1]).mean()
        if gaps.mean(axis=0).min() <= apart:
            return False
    if name in ("highest", "lowest", "median"):
        distinct = (np.diff(np.sort(sources, axis=1), axis=1) > 0).all(axis=1)
        taken_from = np.bincount(gaps[distinct].argmin(axis=1), minlength=2)
        return len(np.unique(target)) > 10 and distinct.sum() >= 10 and np.sort(taken_from)[-2] >= 3
    if name == "mean" and np.allclose(gaps, gaps[0], atol=0):
        return False  # raters who differ by fixed amounts
    new_values = np.count_nonzero(gaps.min(axis=1) > step / 2 + 1e-9 * np.abs(target))
    return int(new_values) >= (1 if finer else max(4, len(target) / 4 if name == "mean" else 0))
