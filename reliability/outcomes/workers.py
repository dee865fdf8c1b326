"""Analysing many outcomes in chunks: here, in other processes, or through the user's own `map`."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from numbers import Integral
from typing import Any

import numpy as np

from reliability.data.outcomes import Outcomes
from reliability.errors import RatingsError
from reliability.messages import Message
from reliability.models.settings import Settings
from reliability.outcomes.batches import Analysed, Chunk, Piece, analyse, chunked
from reliability.outcomes.headlines import Headlines, Reader
from reliability.words import counted

Workers = int | Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]
_MOST_ON_WINDOWS = 61


def require_workers(workers: Workers) -> None:
    if not callable(workers) and (not isinstance(workers, Integral) or workers < -1 or not workers):
        raise RatingsError(
            Message(
                "{workers=given} must be a number of processes, or -1 for every core.",
                given=workers,
            )
        )


def run(outcomes: Outcomes, settings: Settings, workers: Workers, read: Reader) -> Headlines:
    from tqdm import tqdm

    n_groups = 1 if outcomes.groups is None else outcomes.groups.size
    first_rows = np.arange(len(outcomes.names)) * n_groups
    pieces = (
        piece
        for level, table, scores in outcomes.by_group(portable=True)
        for piece in Piece(table, scores, first_rows + level).split()
    )
    headlines = Headlines.blank(len(first_rows) * n_groups)
    returned = np.zeros(len(headlines.statuses), dtype=bool)
    # disable=None shows the bar only in a terminal.
    with tqdm(total=len(returned), unit=" ICCs", delay=1, leave=False, disable=None) as bar:
        for part in _analyse_all(chunked(pieces, settings, read), workers):
            headlines[part.rows] = part.headlines
            bar.update(np.count_nonzero(~returned[part.rows]))
            returned[part.rows] = True
    if not returned.all():
        raise RatingsError(
            Message(
                "The function given as {workers=} lost {lost:,} of {all}. It must return a result "
                "for every item, as map does, in any order. Or pass a number of processes instead.",
                lost=np.count_nonzero(~returned),
                all=counted(len(returned), "analysis", "analyses"),
            )
        )
    for row, fault in outcomes.faults.items():
        headlines.statuses[row * n_groups : (row + 1) * n_groups] = fault
    for (row, level), fault in outcomes.group_faults.items():
        if level != -1:
            headlines.statuses[row * n_groups + level] = fault
    return headlines


def _analyse_all(chunks: Iterator[Chunk], workers: Workers) -> Iterator[Analysed]:
    """The chunks' results, in whatever order they come."""
    try:
        if callable(workers):
            yield from map(_received, workers(analyse, list(chunks)))
        elif workers == 1:
            yield from map(analyse, chunks)
        else:
            waiting = list(chunks)
            with ProcessPoolExecutor(_pool_size(int(workers), len(waiting))) as pool:
                yield from pool.map(analyse, waiting)
    except BrokenExecutor as error:
        raise RatingsError(
            Message(
                "A worker process stopped before it had finished, most often because memory ran "
                "out. Try again with {workers=1}.\nIn a Python script, workers also need the "
                'analysis to be under the line: if __name__ == "__main__":'
            )
        ) from error


def _pool_size(workers: int, n_chunks: int) -> int:
    """Processes beyond the cores or the chunks would only use memory."""
    size = min(n_chunks, os.cpu_count() or 1, n_chunks if workers == -1 else workers)
    return min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size


def _received(part: Any) -> Analysed:
    part = part.result() if hasattr(part, "result") else part  # Dask gives futures
    if not isinstance(part, Analysed):
        raise RatingsError(
            Message(
                "The function given as {workers=} returned a {returned} in place of a result. "
                "Like map, it must call its first argument on each item of its second.",
                returned=type(part).__name__,
            )
        )
    return part
