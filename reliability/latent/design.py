"""The effects that move a rating's bounds: thresholds, covariates, fixed levels, outer terms."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.errors import TooLargeError
from reliability.latent.nesting import Nesting
from reliability.latent.responses import ABOVE, BELOW, Response
from reliability.messages import Message

MOST_RATINGS, MOST_EFFECTS = 500_000, 500
# In latent SDs. The first keeps fixed levels finite, and hardly moves them. The second is for one
# whose ratings are all lowest or all highest, and does about what adding half a rating would.
FIXED_LEVEL_SD, EXTREME_LEVEL_SD = 5.0, 1.5
_VAGUE_SD = 1e3


def require_at_most(count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLargeError(
            Message(
                "These data have {count:,} {what}, and the limit for categories and censored "
                "scores is {most:,}. Analyse them in parts.",
                kind="too large",
                count=count,
                what=what,
                most=most,
            )
        )


@dataclass(frozen=True, eq=False)
class Design:
    """Effects are in the order: thresholds, covariates, levels of `factor`, each outer term."""

    response: Response
    nesting: Nesting
    covariates: Floats  # standardised
    factor: Grouping | None
    restricted: bool  # whether fixed effects are integrated out, as in REML

    @cached_property
    def _spans(self) -> list[slice]:
        sizes = [len(self.response.thresholds), self.covariates.shape[1]]
        sizes += [self.factor.size if self.factor else 0]
        sizes += [term.size for term in self.nesting.outer.values()]
        return [slice(int(a), int(b)) for a, b in pairwise(np.cumsum([0, *sizes]))]

    @property
    def thresholds(self) -> slice:
        return self._spans[0]

    @property
    def slopes(self) -> slice:
        return self._spans[1]

    @property
    def fixed_levels(self) -> slice:
        return self._spans[2]

    @property
    def outer(self) -> dict[str, slice]:
        return dict(zip(self.nesting.outer, self._spans[3:], strict=True))

    @property
    def n_fixed(self) -> int:
        return self.fixed_levels.stop

    @property
    def n_effects(self) -> int:
        return self._spans[-1].stop

    @cached_property
    def level_weights(self) -> Floats:
        """Each fixed level's share of the ratings."""
        return self.factor.counts / len(self.covariates) if self.factor else np.empty(0)

    def average_thresholds(self) -> Floats:
        """Contrasts of the effects that give the thresholds of the average fixed level."""
        contrasts = np.eye(self.n_effects)[self.thresholds]
        contrasts[:, self.fixed_levels] = -self.level_weights
        return contrasts

    @cached_property
    def membership(self) -> Floats:
        """(outer term, random effect)."""
        sizes = [term.size for term in self.nesting.outer.values()]
        return np.repeat(np.eye(len(sizes)), np.array(sizes, dtype=np.intp), axis=1)

    @cached_property
    def prior(self) -> Floats:
        """The precision matrix of the fixed effects."""
        sds = np.full(self.n_fixed, _VAGUE_SD)
        sds[self.fixed_levels] = FIXED_LEVEL_SD
        prior = np.diag(sds**-2)
        if self.factor is not None and (size := self.factor.size) > 1:
            ends = self.factor.means(np.equal.outer([BELOW, ABOVE], self.response.kinds) * 1.0)
            from_others = (size * np.eye(size) - 1)[(ends == 1).any(axis=0)] / (size - 1)
            span = self.fixed_levels
            prior[span, span] += from_others.T @ from_others / EXTREME_LEVEL_SD**2
        return prior

    @cached_property
    def columns(self) -> Integers:
        """For each rating: its threshold, and then its fixed level and its outer levels."""
        terms = [self.factor, *self.nesting.outer.values()]
        levels = [t.codes + span.start for t, span in zip(terms, self._spans[2:], strict=True) if t]
        return np.column_stack([self.response.cuts, *levels])

    @cached_property
    def cells(self) -> Grouping:
        """Ratings that have the same likelihood, given their inner effects. Sorted by kind."""
        cells = Grouping.of(self.response.kinds)
        for codes in self.columns.T:
            cells = cells.cross(Grouping.of(codes))
        for values in np.hstack([self.own_parts, self.unit_parts[self.units.codes]]).T:
            if np.ptp(values):
                cells = cells.cross(Grouping.of(np.unique(values, return_inverse=True)[1]))
        return cells

    @property
    def units(self) -> Grouping:
        """The coarsest inner term. Given the effects, its levels are independent."""
        return next(iter(self.nesting.inner.values()))

    @cached_property
    def steady(self) -> list[str]:
        """The inner terms within whose levels no two ratings are more than one category apart."""
        if not self.response.categorical:
            return []
        grades, steady = self.response.cuts + (self.response.kinds == ABOVE), []
        for name, term in self.nesting.inner.items():
            lowest = np.full(term.size, grades.max())
            np.minimum.at(lowest, term.codes, grades)
            steady += [name] * bool((grades <= lowest[term.codes] + 1).all())
        return steady

    @property
    def own_parts(self) -> Floats:
        """Times 1 and the slopes: what a rating's score and covariates add to its bound."""
        return np.column_stack([self.response.offsets, -self.covariates])

    @cached_property
    def unit_parts(self) -> Floats:
        """Their means. Rounding lets units that are alike share their cells."""
        return self.units.means(self.own_parts.T).T.round(6)

    def entries(self, rows: Integers) -> tuple[Integers, Floats]:
        """The effects in each rating's (upper) bound less its mean, and their coefficients."""
        slopes = np.tile(np.arange(self.slopes.start, self.slopes.stop), (len(rows), 1))
        columns = self.columns[rows]
        values = np.hstack([-np.ones(columns.shape), -self.covariates[rows]])
        values[:, 0] = 1
        return np.hstack([columns, slopes]), values

    def means(self, effects: Floats) -> Floats:
        """Each rating's latent mean, over its inner effects."""
        return effects[self.columns[:, 1:]].sum(axis=1) + self.covariates @ effects[self.slopes]
