"""Whatever is read from a `Study`, for many outcomes and in batches of bounded memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.data.design.structure import Structure, describe
from reliability.models.forms import ONE_WAY
from reliability.models.gaps import alike, fit_together
from reliability.models.study import Study

NUMBERS_A_BATCH = 4_000_000
_WORTHWHILE_BATCH = 21


class ByOutcome(Protocol):
    """Like an array with a row an outcome."""

    def __getitem__(self, rows: Any, /) -> Any: ...

    def __setitem__(self, rows: Any, values: Any, /) -> None: ...


def read_together(
    study: Study, read: Callable[[Study, Integers], ByOutcome], results: ByOutcome
) -> list[Integers]:
    """Fill `results` for the outcomes whose own gaps suit a batch, and return the rest by pattern.

    `read` is given the study of some outcomes, and their rows.
    """

    def settle(suited: Integers) -> Iterator[Integers]:
        for template, members in _by_headline(study, suited):
            for rows, batch in in_batches(template, members):
                theirs, sound = read(batch, rows), ~batch.misfits
                results[rows[sound]] = theirs[sound]
                yield rows[sound]

    return fit_together(study.ratings, study.scores, settle)


def in_batches(study: Study, outcomes: Integers) -> Iterator[tuple[Integers, Study]]:
    """The same study, for a few of `outcomes` at a time."""
    room = 1 if len(outcomes) < 2 else NUMBERS_A_BATCH / study.numbers_per_outcome
    # Large designs may overdraw, since small batches spend most of their time in setting up.
    size = max(1, int(room), min(int(2 * room), _WORTHWHILE_BATCH))
    for start in range(0, len(outcomes), size):
        rows = outcomes[start : start + size]
        yield rows, replace(study, scores=study.scores[rows], _fits={})


@dataclass(frozen=True, eq=False)
class _OfOneMean(Study):
    """Outcomes whose gaps differ, but leave `k` ratings a subject in each."""

    k: float = 1

    @cached_property
    def structure(self) -> Structure:
        return replace(describe(self.ratings), k=self.k, ratings_per_subject=self.k)


def _by_headline(study: Study, outcomes: Integers) -> Iterator[tuple[Study, Integers]]:
    """Unless it is given, the number of ratings in a mean depends on the gaps."""
    settings, structure = study.settings, study.structure
    form = study.form(settings.form) if settings.form else study.forms[0]
    if form.family == "ranking":
        return  # and so does its weight for the raters
    if not form.average or settings.k is not None:
        yield study, outcomes
    elif form.model == ONE_WAY or not (structure.replicated or structure.facets[1:]):
        sizes = _ratings_per_subject(study, outcomes).round(12)
        for rows in alike(sizes.tolist()):
            if len(rows) > 1:
                k = float(sizes[rows[0]])
                yield _OfOneMean(study.ratings, study.scores, settings, k=k), outcomes[rows]


def _ratings_per_subject(study: Study, outcomes: Integers) -> Floats:
    """The harmonic mean, over the subjects who were rated."""
    counts = study.ratings.factors["subject"].sums(~np.isnan(study.scores[outcomes]))
    return np.count_nonzero(counts, axis=1) / (1 / np.maximum(counts, 1)).sum(1, where=counts > 0)
