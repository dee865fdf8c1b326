"""The headline of each of many outcomes. Those that share a design are fitted together."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.data.ratings import Ratings
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import as_message
from reliability.models.batches import NUMBERS_A_BATCH, in_batches, read_together
from reliability.models.gaps import alike, by_pattern, varies
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.outcomes.headlines import CONSTANT, EMPTY, Headlines, Reader
from reliability.outcomes.stacking import shape_of, stacked

_PIECES_A_CHUNK = 50
# So many outcomes with the same gaps, or groups with the same design, are quicker by themselves.
_COMMON_PATTERN, _COMMON_DESIGN = 50, 10


@dataclass(frozen=True)
class Piece:
    """Outcomes of one group, and the `rows` of the result that they fill."""

    table: Table
    scores: Floats
    rows: Integers

    def __getitem__(self, chosen: np.ndarray) -> "Piece":
        return Piece(self.table, self.scores[chosen], self.rows[chosen])

    def split(self) -> Iterator["Piece"]:
        """Into pieces of bounded size."""
        most = max(1, NUMBERS_A_BATCH // 8 // self.scores.shape[1])
        patterns = by_pattern(self.scores)
        sets = [rows for rows in patterns if len(rows) >= _COMMON_PATTERN]
        if rare := [rows for rows in patterns if len(rows) < _COMMON_PATTERN]:
            sets.append(np.concatenate(rare))
        for members in sets:
            for start in range(0, len(members), most):
                yield self[members[start : start + most]]


@dataclass(frozen=True)
class Chunk:
    """Work that stands alone, so that it can be sent to another process or machine."""

    pieces: list[Piece]
    settings: Settings
    read: Reader


@dataclass(frozen=True)
class Analysed:
    """A chunk's headlines. They carry their `rows`, so chunks may come back in any order."""

    rows: Integers
    headlines: Headlines


def chunked(pieces: Iterable[Piece], settings: Settings, read: Reader) -> Iterator[Chunk]:
    waiting, numbers = [], 0
    for piece in pieces:
        waiting.append(piece)
        numbers += piece.scores.size
        if len(waiting) == _PIECES_A_CHUNK or numbers >= NUMBERS_A_BATCH // 16:
            yield Chunk(waiting, settings, read)
            waiting, numbers = [], 0
    if waiting:
        yield Chunk(waiting, settings, read)


def analyse(chunk: Chunk) -> Analysed:
    rows = np.concatenate([piece.rows for piece in chunk.pieces])
    analysis = _Analysis(chunk.settings, chunk.read, Headlines.blank(len(rows)))
    groups, start = [], 0
    for piece in chunk.pieces:
        groups += analysis.groups(replace(piece, rows=start + np.arange(len(piece.rows))))
        start += len(piece.rows)
    left = [group for pool in _pools(groups) for group in analysis.fit_with_gaps(pool)]
    for same in _by_design(left):
        analysis.fit_without_gaps(same)
    return Analysed(rows, analysis.headlines)


@dataclass(frozen=True)
class _Group:
    """A piece, with the ratings that any of its outcomes has."""

    piece: Piece
    ratings: Ratings

    @cached_property
    def scores(self) -> Floats:
        return self.piece.scores.take(self.ratings.positions, axis=1)

    @cached_property
    def design(self) -> Hashable:
        """Equal for ratings that differ only in their scores and labels."""
        codes = (factor.codes.tobytes() for factor in self.ratings.factors.values())
        return (*codes, self.ratings.fixed.names, self.ratings.fixed.matrix.tobytes())


def _by_design(groups: list[_Group]) -> list[list[_Group]]:
    return [[groups[i] for i in same] for same in alike(group.design for group in groups)]


def _pools(groups: list[_Group]) -> Iterable[list[_Group]]:
    """Groups that can share a batch: those of one design, or of rare designs and one shape."""
    pools: dict[Hashable, list[_Group]] = {}
    for same in _by_design(groups):
        shape = len(same) < _COMMON_DESIGN and shape_of(same[0].ratings)
        pools.setdefault(shape or same[0].design, []).extend(same)
    return pools.values()


def _joined(groups: list[_Group]) -> tuple[Ratings, Floats, Integers]:
    """The ratings, scores and rows of a pool."""
    rows = np.concatenate([group.piece.rows for group in groups])
    scores = [group.scores for group in groups]
    if len({group.design for group in groups}) > 1:
        return *stacked([group.ratings for group in groups], scores), rows
    return groups[0].ratings, np.concatenate(scores) if scores[1:] else scores[0], rows


@dataclass(frozen=True)
class _Analysis:
    """The steps that fill a chunk's `headlines`. Its pieces' rows are places among those."""

    settings: Settings
    read: Reader
    headlines: Headlines

    def groups(self, piece: Piece) -> list[_Group]:
        """One group if the outcomes can share their ratings, or else one a pattern of gaps."""
        formula = piece.table.predictors.formula
        # A spline, say, is placed by each outcome's own rows.
        if formula is None or formula.row_by_row:
            with suppress(RatingsError):
                return [_Group(piece, piece.table.ratings(np.fmax.reduce(piece.scores)))]
        return list(self._by_pattern(piece))

    def fit_with_gaps(self, pool: list[_Group]) -> Iterator[_Group]:
        """Fit the outcomes whose gaps suit one batch. Yields the others, without their gaps."""
        ratings, scores, rows = _joined(pool)
        headlines = Headlines.blank(len(rows))
        left = read_together(
            Study(ratings, ratings.scale.among(scores), self.settings),
            lambda batch, theirs: self.read(batch, scores[theirs]),
            headlines,
        )
        self._put(pool, rows, headlines)
        waiting = np.zeros(len(self.headlines.statuses), dtype=bool)
        for same in left:
            waiting[rows[same]] = True
        for group in pool:
            theirs = waiting[group.piece.rows]
            if np.isnan(group.scores).any():
                yield from self._by_pattern(group.piece[theirs])
            elif theirs.any():
                yield group if theirs.all() else _Group(group.piece[theirs], group.ratings)

    def fit_without_gaps(self, same: list[_Group]) -> None:
        ratings, scores, rows = _joined(same)
        study = Study(ratings, ratings.scale.among(scores), self.settings)
        headlines, varying = Headlines.blank(len(rows)), varies(scores)
        headlines.statuses[~varying] = CONSTANT
        try:
            for theirs, batch in in_batches(study, np.flatnonzero(varying)):
                headlines[theirs] = self.read(batch, scores[theirs])
        except RatingsError as error:
            self.headlines.statuses[rows] = as_message(error)
            for group in same if same[1:] else ():  # a message may quote its group's labels
                self.fit_without_gaps([group])
        else:
            self._put(same, rows, headlines)

    def _by_pattern(self, piece: Piece) -> Iterator[_Group]:
        for same in map(piece.__getitem__, by_pattern(piece.scores)):
            if np.isnan(same.scores[0]).all():
                self.headlines.statuses[same.rows] = EMPTY
                continue
            try:
                yield _Group(same, same.table.ratings(same.scores[0]))
            except RatingsError as error:
                self.headlines.statuses[same.rows] = as_message(error)

    def _put(self, groups: list[_Group], rows: Integers, headlines: Headlines) -> None:
        self.headlines[rows] = headlines
        for group in groups:
            self.headlines.factors[group.piece.rows] = group.ratings.factors
