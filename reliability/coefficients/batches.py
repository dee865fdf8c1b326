"""The headline of each of many outcomes. Those that share a pattern of gaps are fitted together."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reliability.arrays import Booleans, Floats, Integers
from reliability.coefficients.settings import Settings
from reliability.coefficients.study import Study
from reliability.errors import RatingsError
from reliability.ratings.ratings import Ratings
from reliability.ratings.table import Table

FIGURES = ("value", "low", "high", "sem", "F", "df1", "df2", "p", "subjects", "ratings")
OK = "ok"
_NUMBERS_A_BATCH = 2_000_000
_PATTERNS_A_CHUNK = 50


@dataclass(frozen=True)
class Headlines:
    """A row an outcome; `figures` has a column for each of FIGURES."""

    figures: Floats
    forms: np.ndarray
    statuses: np.ndarray

    @classmethod
    def blank(cls, size: int) -> "Headlines":
        texts = np.full(size, "", dtype=object), np.full(size, OK, dtype=object)
        return cls(np.full((size, len(FIGURES)), np.nan), *texts)

    def put(self, rows: Integers, other: "Headlines") -> None:
        self.figures[rows], self.forms[rows] = other.figures, other.forms
        self.statuses[rows] = other.statuses


@dataclass(frozen=True)
class Chunk:
    """Work that stands alone, so that it can be sent to another process or machine."""

    table: Table
    among: Booleans | None
    scores: Floats
    settings: Settings


def chunk_rows(scores: Floats) -> Iterator[Integers]:
    """Split outcomes into chunks of bounded size, keeping those with the same gaps together."""
    most = max(1, _NUMBERS_A_BATCH // 8 // scores.shape[1])
    waiting: list[Integers] = []
    for rows in _by_pattern(scores):
        for start in range(0, len(rows), most):
            waiting.append(rows[start : start + most])
            if len(waiting) == _PATTERNS_A_CHUNK or sum(map(len, waiting)) >= most:
                yield np.concatenate(waiting)
                waiting = []
    if waiting:
        yield np.concatenate(waiting)


def analyse(chunk: Chunk) -> Headlines:
    found = Headlines.blank(len(chunk.scores))
    for rows in _by_pattern(chunk.scores):
        if np.isnan(chunk.scores[rows[0]]).all():
            found.statuses[rows] = "empty"
            continue
        try:
            ratings = chunk.table.ratings(chunk.scores[rows[0]], chunk.among)
            found.put(
                rows, _pattern(ratings, chunk.scores[rows][:, ratings.positions], chunk.settings)
            )
        except RatingsError as error:
            found.statuses[rows] = " ".join(str(error).split())
    return found


def _by_pattern(scores: Floats) -> list[Integers]:
    rows: dict[bytes, list[int]] = {}
    for row, gaps in enumerate(np.packbits(np.isnan(scores), axis=1)):
        rows.setdefault(gaps.tobytes(), []).append(row)
    return [np.array(own) for own in rows.values()]


def _pattern(ratings: Ratings, scores: Floats, settings: Settings) -> Headlines:
    found = Headlines.blank(len(scores))
    varies = np.ptp(scores, axis=1) > 0
    found.statuses[~varies] = "constant"
    waiting = np.flatnonzero(varies)
    if len(waiting):
        study = Study(ratings, scores[waiting], settings)
        for rows, part in study.in_batches(_NUMBERS_A_BATCH):
            found.put(waiting[rows], _headlines(part))
    return found


def _headlines(study: Study) -> Headlines:
    form, settings = study.headline, study.settings
    method, components = settings.method(form), study.components(form)
    interval = study.interval(form)
    found = Headlines.blank(len(study.scores))
    found.figures.T[:-2] = (
        interval.value,
        interval.low,
        interval.high,
        np.sqrt(components.total(form.ratio.error)),
        *components.test(form.ratio, settings.test_value, method),
    )
    found.statuses[np.isnan(interval.value)] = "undefined"
    found.statuses[~study.fitted(form.model, form.adjusted).fit.converged] = "did not converge"
    found.figures[found.statuses != OK] = np.nan
    found.figures[:, -2:] = study.structure.sizes["subject"], len(study.ratings)
    found.forms[:] = form.name
    return found
