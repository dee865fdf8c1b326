"""Checked, integer-coded ratings: what every analysis starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.data.labels import Factor
from reliability.data.origin import Origin
from reliability.data.predictors.fixed import FixedEffects
from reliability.data.scores.transforms import TRANSFORMS, Transform
from reliability.messages import Text


@dataclass(frozen=True)
class Grades:
    """Ordered categories, from the lowest, and the link of their model."""

    labels: tuple[str, ...]
    link: str

    @property
    def kind(self) -> str:
        return "binary" if len(self.labels) == 2 else "ordinal"


@dataclass(frozen=True, eq=False)
class Ratings:
    """An entry a rating. `factors` is keyed by role, or by column for a general model."""

    scores: Floats  # on the scale that `transform` names
    factors: Mapping[str, Factor]
    fixed: FixedEffects
    score_name: str
    transform: str | None
    replicates: bool
    origin: Origin
    positions: Integers
    excluded: Mapping[str, Integers]  # positions by reason
    notes: tuple[Text, ...]
    unit: str | None = None  # as written beside the scores or in their label, such as "mm"
    label: str | None = None  # the scores' variable label in an SPSS, Stata or SAS file
    listwise: bool = False  # whether incomplete subjects were left out
    unranked: Floats | None = None  # the scores as typed, if `scores` are their ranks
    sides: Integers | None = None  # if any is censored: -1 at or below its score, 1 at or above
    grades: Grades | None = None  # if `scores` are codes of categories, for a latent model
    time: Factor | None = None  # when each was made: the values are numbers, in order
    time_units: str = ""

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def n_offered(self) -> int:
        """The number of entries in the data, whether used or left out."""
        return len(self) + sum(map(len, self.excluded.values()))

    @property
    def scale(self) -> Transform:
        return TRANSFORMS[self.transform]

    @property
    def exact(self) -> bool:
        """Whether every score is a measurement, and none only a bound on a latent one."""
        return self.sides is None and self.grades is None

    @property
    def as_typed(self) -> Floats:
        return self.scale.inverse(self.scores) if self.unranked is None else self.unranked

    def in_units(self, values: Floats) -> Floats:
        """From the scale of the analysis back to that of the data."""
        if self.unranked is None:
            return self.scale.inverse(values)
        return np.interp(values, np.sort(self.scores), np.sort(self.unranked))

    def cells(self, *roles: str) -> Grouping:
        """The combinations of those `roles` that these ratings have."""
        present = [self.factors[role] for role in roles if role in self.factors]
        cells: Grouping = present[0] if present else Grouping.whole(len(self))
        for factor in present[1:]:
            cells = cells.cross(factor)
        return cells

    def take(self, rows: Integers, *, left_out: str | None = None) -> "Ratings":
        """A subset. With `left_out`, the other ratings are listed as excluded for that reason."""
        excluded, scores = dict(self.excluded), self.scores[rows]
        if left_out and len(rows) < len(self):
            excluded[left_out] = np.delete(self.positions, rows)
            scores = self.scale.among(scores)
        return replace(
            self,
            scores=scores,
            unranked=None if self.unranked is None else self.unranked[rows],
            sides=None if self.sides is None else self.sides[rows],
            factors={role: factor.take(rows) for role, factor in self.factors.items()},
            fixed=self.fixed.take(rows),
            time=self.time and self.time.take(rows),
            positions=self.positions[rows],
            excluded=excluded,
        )

    def excluded_table(self) -> pd.DataFrame:
        positions = np.concatenate([np.empty(0, dtype=np.intp), *self.excluded.values()])
        counts = [len(lost) for lost in self.excluded.values()]
        reasons = np.repeat(np.array(list(self.excluded), dtype=object), counts)
        order = np.argsort(positions % len(self.origin.row_labels), kind="stable")
        return self.origin.table(positions[order]).assign(reason=reasons[order])
