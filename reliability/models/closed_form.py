"""The same components and strata as REML gives, from ANOVA mean squares."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from reliability.arrays import Floats
from reliability.data.design.structure import Structure
from reliability.data.ratings import Ratings
from reliability.intervals.components import Components
from reliability.intervals.strata import Strata
from reliability.models.forms import FIXED, ONE_WAY, RANDOM, Form, find_form, forms
from reliability.models.mean_squares import MeanSquares, one_way, two_way
from reliability.models.protocol import Estimator
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.reml.design import RESIDUAL


def as_table(ratings: Ratings, role: str) -> Floats:
    """Subjects by the levels of `role`, with NaN for gaps. Each cell has at most one rating."""
    subject, other = ratings.factors["subject"], ratings.factors[role]
    table = np.full((subject.size, other.size), np.nan)
    table[subject.codes, other.codes] = ratings.scores
    return table


def mean_squares(ratings: Ratings, role: str | None) -> MeanSquares:
    if role is None:
        return one_way(ratings.scores, ratings.factors["subject"])
    return two_way(as_table(ratings, role))


def two_way_loadings(n: float, k: float) -> Floats:
    """From the mean squares of subjects, raters and error to their variances."""
    return np.array([[[1 / k, 0, -1 / k], [0, 1 / n, -1 / n], [0, 0, 1]]])


def anova_components(squares: MeanSquares, role: str | None) -> Components:
    """Two-way with `role` in the rater's part; one-way without."""
    n, k = squares.n, squares.k
    if role is None or squares.raters is None:
        names, sources = ["subject", RESIDUAL], [squares.subjects, squares.within]
        loadings = np.array([[[1 / k, -1 / k], [0, 1]]])
    else:
        names = ["subject", role, RESIDUAL]
        sources = [squares.subjects, squares.raters, squares.error]
        loadings = two_way_loadings(n, k)
    observed = np.array([[source.mean_square for source in sources]])
    df = np.array([[source.df for source in sources]], dtype=float)
    return Components(observed @ loadings[0].T, Strata(names, loadings, observed, df))


@dataclass(frozen=True, eq=False)
class ClosedForm:
    """Answers what a REML `Study` does. On a complete table one ANOVA serves every form."""

    squares: MeanSquares
    structure: Structure
    settings: Settings
    ratings: Ratings | None = None

    estimator: ClassVar[Estimator] = Estimator(
        "ANOVA closed form", "from analysis-of-variance (ANOVA) mean squares", by_likelihood=False
    )
    adjusted: ClassVar[bool] = False

    @cached_property
    def effects(self) -> Study | None:
        """Borrowed from REML."""
        ratings = self.ratings
        return None if ratings is None else Study(ratings, ratings.scores[None], self.settings)

    @cached_property
    def forms(self) -> list[Form]:
        default = FIXED if self.structure.primary == "occasion" else RANDOM
        return forms(self.structure, default, self.settings.form, self.settings.k)

    def form(self, name: str) -> Form:
        return find_form(self.forms, name)

    @cached_property
    def headline(self) -> Form:
        return self.forms[0] if self.settings.form is None else self.form(self.settings.form)

    def components(self, form: Form) -> Components:
        if form.model == FIXED:
            strata = self._two_way.strata
            fixed = strata.with_fixed(self.structure.facets[0], strata.observed[:, -1])
            return replace(self._two_way, strata=fixed)
        return self._one_way if form.model == ONE_WAY else self._two_way

    @cached_property
    def _one_way(self) -> Components:
        return anova_components(self.squares, None)

    @cached_property
    def _two_way(self) -> Components:
        return anova_components(self.squares, self.structure.primary)
