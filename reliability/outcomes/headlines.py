"""What is read from a batch's fit for each outcome: its headline, and what makes that doubtful."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reliability.arrays import Floats
from reliability.intervals.components import OUTLIERS
from reliability.intervals.quantities import Interval
from reliability.intraclass.measurement_error import change_in_sems
from reliability.models.forms import Form
from reliability.models.oddities import piles, suspected_codes, two_valued
from reliability.models.outline import Outline
from reliability.models.study import Study
from reliability.models.sway import Sway, large_sways

FIGURES = ("value", "low", "high", "sem", "mdc", "F", "df1", "df2", "p", "subjects", "ratings")
OK, EMPTY, CONSTANT = "ok", "empty", "constant"
UNDEFINED, UNCONVERGED = "undefined", "did not converge"


@dataclass(frozen=True)
class Flags:
    """What makes an outcome's ICC doubtful."""

    sway: Sway | None
    codes: Sequence[float]
    piles: tuple[float, float]
    widened: bool  # the interval, for outlying subjects


@dataclass(frozen=True)
class Headlines:
    """A row an outcome; `figures` has a column for each of FIGURES."""

    figures: Floats
    statuses: np.ndarray  # one of the words above, or an error's message
    designs: np.ndarray
    steps: np.ndarray  # of each interval's route
    flags: np.ndarray
    details: np.ndarray  # whatever more a `Reader` takes from the fit
    factors: np.ndarray  # of the ratings, which have the labels of the levels in those two

    @classmethod
    def blank(cls, size: int) -> "Headlines":
        statuses, *others = np.full((6, size), None, dtype=object)
        statuses[:] = OK
        return cls(np.full((size, len(FIGURES)), np.nan), statuses, *others)

    def __getitem__(self, rows: np.ndarray) -> "Headlines":
        return Headlines(*(column[rows] for column in vars(self).values()))

    def __setitem__(self, rows: np.ndarray, other: "Headlines") -> None:
        for name, column in vars(self).items():
            column[rows] = getattr(other, name)


Reader = Callable[[Study, Floats], Headlines]  # given the scores before any ranking too


def read_headlines(study: Study, unranked: Floats, watched: Form | None = None) -> Headlines:
    """`watched` is the coefficient whose sways are flagged, if that is not the headline."""
    form, settings = study.headline, study.settings
    components, interval = study.components(form), study.interval(form)
    headlines = Headlines.blank(len(study.scores))
    figures, statuses = headlines.figures, headlines.statuses
    sem = np.sqrt(components.total(form.ratio.error))
    figures.T[:-2] = (
        interval.value,
        interval.low,
        interval.high,
        sem,
        np.where(two_valued(study.scores), np.nan, sem * change_in_sems(settings.tail)),
        *components.test(form.ratio, settings.test_value, settings.method),
    )
    statuses[np.isnan(interval.value)] = UNDEFINED
    statuses[~study.fitted(form.model, form.adjusted).fit.converged] = UNCONVERGED
    figures[statuses != OK] = np.nan
    figures[:, -1] = np.count_nonzero(~np.isnan(study.scores), axis=1)
    outline = Outline.of(study)
    for rows, structure in study.structures():
        figures[rows, -2] = structure.sizes["subject"]
        headlines.designs[rows] = replace(outline, structure=structure)
    headlines.steps[:] = routes(interval)
    headlines.steps[statuses != OK] = None
    widened = set(np.flatnonzero(interval.steps.get(OUTLIERS, False)).tolist())
    for row, flags in _flags(study, watched or form, unranked, widened).items():
        headlines.flags[row] = flags if statuses[row] == OK else None
    return headlines


def routes(interval: Interval) -> np.ndarray:
    """Each outcome's steps, as a tuple. Few of them differ."""
    codes = np.zeros(len(interval.value), dtype=np.intp)
    for taken in interval.steps.values():
        codes = 2 * codes + taken
    _, examples, which = np.unique(codes, return_index=True, return_inverse=True)
    return np.fromiter(map(interval.steps_of, examples), dtype=object)[which]


def _flags(study: Study, form: Form, unranked: Floats, widened: set[int]) -> dict[int, Flags]:
    sways, heaps = large_sways(study, form), piles(study.scores)
    codes = suspected_codes(unranked, study.ratings.scale)
    return {
        row: Flags(sways.get(row), codes.get(row, ()), heaps.get(row, (0, 0)), row in widened)
        for row in {*sways, *codes, *heaps, *widened}
    }
