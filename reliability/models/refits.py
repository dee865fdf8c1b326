"""A model fitted again without some subjects or clusters."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.data.design.structure import describe
from reliability.errors import RatingsError
from reliability.intervals.components import Refit
from reliability.models.fitted import Fitted
from reliability.models.gaps import fit_together, varies, without_gaps
from reliability.models.specification import Models, Specification


@dataclass(frozen=True, eq=False)
class Refitter:
    models: Models
    model: Specification
    scores: Floats
    whole: Fitted

    def __call__(self, outcomes: Integers, units: Sequence[tuple[int, ...]]) -> list[Refit]:
        """Each of `outcomes` without its `units`, wherever enough is left."""
        scores = self.scores[outcomes]
        term = self.whole.fit.design.terms[self.whole.unit]
        dropped = np.zeros((len(outcomes), term.size), dtype=bool)
        for row, levels in enumerate(units):
            dropped[row, levels] = True
        scores[dropped[:, term.codes]] = np.nan
        refits = []

        def keep(rows: Integers, fitted: Fitted) -> Integers:
            """A refit gives no profile limits, so it serves even if its design is irregular."""
            converged = fitted.fit.converged
            if fitted.merged == self.whole.merged:
                theirs = np.where(converged, outcomes[rows], -1)
                refits.append(Refit(theirs, [units[row] for row in rows], fitted.components))
            return rows[converged]

        def together(rows: Integers) -> Iterator[Integers]:
            yield keep(rows, self.models.fit(self.model, scores[rows]))

        for rows in fit_together(self.models.ratings, scores, together):
            varying = rows[varies(scores[rows])]
            if len(varying) and (fitted := self._alone(scores[varying])):
                keep(varying, fitted)
        return refits

    def _alone(self, scores: Floats) -> Fitted | None:
        ratings, scores = without_gaps(self.models.ratings, scores)
        with suppress(RatingsError):
            structure = describe(ratings)
            if structure.facets == self.models.structure.facets:
                return Models(ratings, structure).fit(self.model, scores)
        return None
