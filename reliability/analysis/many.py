"""`icc_many`: an ICC for each of many outcomes or groups."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from reliability.analysis.result import Result
from reliability.arrays import Booleans
from reliability.coefficients.batches import FIGURES, OK, Chunk, Headlines, analyse, chunk_rows
from reliability.coefficients.settings import Settings
from reliability.coefficients.study import Study
from reliability.errors import RatingsError
from reliability.ratings.arguments import Data, DataArguments, Names
from reliability.ratings.outcomes import Outcomes
from reliability.reporting import many_summary
from reliability.reporting.plots import many as many_plots
from reliability.reporting.plots.plot import Plot
from reliability.reporting.report import Report
from reliability.words import counted, require_choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Workers = int | Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]
ADJUSTMENTS = ("fdr_bh", "fdr_by", "holm", "bonferroni")


def icc_many(
    data: Data,
    *,
    scores: Names | None = None,
    by: str | None = None,
    form: str | None = None,
    k: float | None = None,
    confidence_level: float = 0.95,
    test_value: float = 0,
    interval: str = "auto",
    scale: str = "koo-li",
    adjust: str = "fdr_bh",
    workers: Workers = 1,
    **arguments: Unpack[DataArguments],
) -> pd.DataFrame:
    """The headline of `icc` for each outcome and group, as a DataFrame with a `status` column.

    Args:
        data: As for `icc`; or an array of outcomes by subjects by raters.
        scores: The columns to analyse, or "all" that have no other role.
        by: A column whose groups are analysed separately.
        adjust: How `p_adjusted` allows for many tests: "fdr_bh", "fdr_by", "holm" or "bonferroni".
        workers: A number of processes (-1 for all cores), or a callable like `map`.

    The other arguments are `icc`'s. The notes are in the result's `attrs["notes"]`.
    """
    settings = Settings(form, k, confidence_level, test_value, interval, scale)
    require_choice("adjust", adjust, ADJUSTMENTS)
    if not callable(workers) and (not isinstance(workers, int) or workers < -1 or not workers):
        raise RatingsError(f"workers={workers!r} must be a number of processes, -1, or like map.")
    outcomes = Outcomes.load(data, scores, by, arguments)
    masks = _group_masks(outcomes)
    notes = _check_design(outcomes, masks, settings)
    found = _run(outcomes, masks, settings, workers)
    table = _tabulate(outcomes, found, adjust)
    given = {**arguments, "by": by, **asdict(settings), "adjust": adjust}
    table.attrs = {
        "notes": (*notes, *many_summary.status_notes(table)),
        "settings": {name: value for name, value in given.items() if value is not None},
        "source": outcomes.table.frame.attrs.get("source"),
    }
    return table


def plot_many(table: pd.DataFrame, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw rows of `icc_many` as a "forest" or a "distribution"; by default, whichever fits."""
    return ManyResult(table).plot(kind, ax)


def _group_masks(outcomes: Outcomes) -> list[Booleans | None]:
    groups = outcomes.groups
    return [None] if groups is None else [groups.codes == level for level in range(groups.size)]


def _check_design(
    outcomes: Outcomes, masks: list[Booleans | None], settings: Settings
) -> list[str]:
    """Faults that every outcome shares are errors, not statuses. Returns the shared notes."""
    rated = np.where(np.isnan(outcomes.scores).all(axis=0), np.nan, 0.0)
    notes: dict[str, None] = {}
    if outcomes.groups is not None and (lost := int(np.sum(outcomes.groups.codes < 0))):
        notes[f"Left out: {counted(lost, 'row')} with no {outcomes.groups.column}."] = None
    errors = []
    for level, among in enumerate(masks):
        if np.isnan(rated if among is None else rated.reshape(-1, len(among))[:, among]).all():
            continue
        ratings = outcomes.table.ratings(rated, among)
        shared = outcomes.table.frame.attrs.get("notes", ())
        group = "" if outcomes.groups is None else f"Group {outcomes.groups.label(level)}. "
        notes |= {note if note in shared else group + note: None for note in ratings.notes}
        try:
            study = Study(ratings, ratings.scores[None], settings)
            study.form(settings.form or study.forms[0].name)
        except RatingsError as error:
            errors.append(error)
    if errors and len(errors) == len(masks):
        raise errors[0]
    return list(notes)


def _run(
    outcomes: Outcomes, masks: list[Booleans | None], settings: Settings, workers: Workers
) -> Headlines:
    from tqdm import tqdm

    table, scores = outcomes.portable_table(), outcomes.scores
    parts = [(level, rows) for rows in chunk_rows(scores) for level in range(len(masks))]
    chunks = (Chunk(table, masks[level], scores[rows], settings) for level, rows in parts)
    found = Headlines.blank(len(scores) * len(masks))
    # disable=None shows the bar only in a terminal.
    with tqdm(total=len(found.forms), unit=" ICCs", delay=1, leave=False, disable=None) as bar:
        for (level, rows), part in zip(parts, _map(chunks, workers), strict=True):
            found.put(rows * len(masks) + level, part)
            bar.update(len(rows))
    for row, fault in outcomes.faults.items():
        found.statuses[row * len(masks) : (row + 1) * len(masks)] = fault
    return found


def _map(chunks: Iterator[Chunk], workers: Workers) -> Iterator[Headlines]:
    if callable(workers):
        for part in workers(analyse, list(chunks)):
            yield part if isinstance(part, Headlines) else part.result()  # Dask gives futures
    elif workers == 1:
        yield from map(analyse, chunks)
    else:
        with ProcessPoolExecutor(os.cpu_count() if workers == -1 else workers) as pool:
            yield from pool.map(analyse, chunks)


def _tabulate(outcomes: Outcomes, found: Headlines, adjust: str) -> pd.DataFrame:
    from statsmodels.stats.multitest import multipletests

    index = pd.Index(outcomes.names, name="outcome", tupleize_cols=False)
    if (groups := outcomes.groups) is not None:
        index = pd.MultiIndex.from_product([index, groups.labels], names=["outcome", groups.column])
    table = pd.DataFrame(found.figures, index=index, columns=FIGURES)
    table.insert(3, "status", found.statuses)
    table.insert(4, "form", found.forms)
    p = table["p"].to_numpy()
    adjusted, tested = np.full(len(p), np.nan), ~np.isnan(p) & (found.statuses == OK)
    if tested.any():
        adjusted[tested] = multipletests(p[tested], method=adjust)[1]
    table.insert(list(table.columns).index("p") + 1, "p_adjusted", adjusted)
    return table.astype({"subjects": "Int64", "ratings": "Int64"})


@dataclass(frozen=True, eq=False, repr=False)
class ManyResult(Result):
    """A table from `icc_many`, so that it prints, plots and saves like any other result."""

    table: pd.DataFrame
    ratings: None = None

    @property
    def arguments(self) -> Mapping[str, Any]:  # type: ignore[override]
        return asdict(Settings()) | self.table.attrs.get("settings", {})

    @property
    def source(self) -> str | None:
        return self.table.attrs.get("source")

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.attrs.get("notes", ())

    def summary(self) -> str:
        return many_summary.summary(self)

    def report(self) -> Report:
        return many_summary.report(self)

    def plots(self) -> dict[str, Plot]:
        return many_plots.plots(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"outcomes": self.table.copy()}
