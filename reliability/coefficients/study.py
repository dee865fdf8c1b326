"""The REML fits of one rating design, each run only when a coefficient needs it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.coefficients.forms import FIXED, ONE_WAY, RANDOM, Form, find_form, forms
from reliability.coefficients.settings import Settings
from reliability.coefficients.terms import Identified, identify
from reliability.errors import NotEstimableError, RatingsError, UsedUpError
from reliability.inference.components import Components, Interval
from reliability.inference.fitted import Fitted
from reliability.ratings.fixed import FixedEffects
from reliability.ratings.ratings import Ratings
from reliability.ratings.structure import Structure, describe, linked_groups
from reliability.reml.design import RESIDUAL, Design
from reliability.reml.fit import Fit, fit
from reliability.words import counted, listed


def fit_terms(
    scores: Floats, terms: dict[str, Grouping], fixed: FixedEffects, factor: Grouping | None = None
) -> Fit:
    """Fit a batch of outcomes, and name the covariates if they use up a term."""
    if not np.ptp(scores, axis=1).all():
        raise RatingsError("Every score is the same, so there is no variation to analyse.")
    try:
        result = fit(Design(scores.shape[1], terms, fixed.matrix, factor), scores)
    except UsedUpError as error:
        if factor is not None:
            raise
        raise _used_up(error.term, terms[error.term], fixed) from error
    return result if len(scores) > 1 else result.require_convergence()


def _used_up(name: str, term: Grouping, fixed: FixedEffects) -> RatingsError:
    if not fixed.names:
        return RatingsError(
            f"These ratings are too few to estimate the {name} variance beside the others."
        )
    own = np.array(fixed.terms, dtype=object)[fixed.constant_within(term)]
    culprits = dict.fromkeys(own if len(own) else fixed.terms)
    instead = " For these raters only, pass form='ICC(A,1) fixed'." if name == "rater" else ""
    return RatingsError(
        f"Adjusting for {listed(map(repr, culprits))} uses up every difference between the "
        f"{term.size:,} levels of {name}, so that variance cannot be estimated. Leave out that "
        f"adjustment.{instead}"
    )


@dataclass(frozen=True, eq=False)
class Study:
    """`scores` has a row an outcome, and a column for each of `ratings`."""

    ratings: Ratings
    scores: Floats
    settings: Settings
    # Each fit, or the reason that there is none.
    _fits: dict[tuple[str, bool], Fitted | str] = field(default_factory=dict, repr=False)

    @cached_property
    def structure(self) -> Structure:
        return describe(self.ratings)

    @property
    def adjusted(self) -> bool:
        return bool(self.ratings.fixed.names)

    @cached_property
    def forms(self) -> list[Form]:
        return forms(self.structure, self.settings.k, adjusted=self.adjusted)

    def form(self, name: str) -> Form:
        return find_form(self.forms, name, adjusted=self.adjusted)

    @cached_property
    def headline(self) -> Form:
        """The form asked for, or else the first that the design can estimate."""
        if self.settings.form is not None:
            return self.form(self.settings.form)
        failures = []
        for form in self.forms:
            try:
                if form.model != ONE_WAY or not self.structure.facets:
                    components = self.components(form)
                    components.total(form.ratio.signal), components.total(form.ratio.error)
                    return form
            except NotEstimableError as error:
                failures.append(error)
        raise failures[0]

    @property
    def main(self) -> Fitted:
        """The adjusted fit in which every term is random."""
        return self.fitted(RANDOM if self.structure.facets else ONE_WAY)

    @cached_property
    def identified(self) -> Identified:
        return self._identify(self.structure)

    def interval(self, form: Form, method: str | None = None) -> Interval:
        method = method or self.settings.method(form)
        return self.components(form).coefficient(form.ratio, method, self.settings.tail)

    def components(self, form: Form) -> Components:
        if (form.model, form.definition) == (FIXED, "agreement") and self.incomparable:
            raise NotEstimableError(self.incomparable)
        return self.fitted(form.model, form.adjusted).components

    def fitted(self, model: str, adjusted: bool = True) -> Fitted:
        key = (model, adjusted and self.adjusted)
        if key not in self._fits:
            try:
                self._fits[key] = self._fit(*key)
            except RatingsError as error:
                # Without the main fit there is no result; any other leaves its rows marked.
                if model != FIXED and (model == RANDOM or not self.structure.facets):
                    raise
                self._fits[key] = str(error)
        result = self._fits[key]
        if isinstance(result, str):
            raise NotEstimableError(result)
        return result

    @cached_property
    def numbers_per_outcome(self) -> int:
        """Roughly the memory that each outcome of a batch needs."""
        design = Design(len(self.ratings), self.identified.terms, self.ratings.fixed.matrix)
        return design.numbers_per_outcome

    def in_batches(self, most_numbers: int) -> Iterator[tuple[slice, "Study"]]:
        """The same study, a few outcomes at a time."""
        count = len(self.scores)
        size = 1 if count == 1 else max(1, most_numbers // self.numbers_per_outcome)
        for start in range(0, count, size):
            rows = slice(start, start + size)
            yield rows, Study(self.ratings, self.scores[rows], self.settings)

    @cached_property
    def linked(self) -> Grouping:
        return linked_groups(self.ratings, self.structure.facets[0])

    @cached_property
    def comparison_groups(self) -> Grouping:
        """Raters are compared with the others at their centre, if each works at only one."""
        primary = self.ratings.factors[self.structure.facets[0]]
        if self.structure.nested_in_centres and primary.within(self.ratings.factors["centre"]):
            return self.ratings.factors["centre"]
        return Grouping.whole(len(self.ratings))

    @cached_property
    def incomparable(self) -> str:
        """Why the first facet's levels, taken as fixed, cannot all be compared; if they cannot."""
        role, fixed = self.structure.facets[0], self.ratings.fixed
        primary, groups = self.ratings.factors[role], self.comparison_groups
        if self.linked.size > groups.size:
            return (
                f"The {role}s fall into {counted(self.linked.size, 'group')} that share no "
                f"subject, so differences between these {role}s cannot all be measured."
            )
        if primary.size == groups.size:
            return f"Each centre has one {role}, so {role}s cannot be compared within centres."
        lost = set(fixed.independent(primary).aliased) - set(fixed.independent(groups).aliased)
        if lost:
            return (
                f"With {role}s fixed, their differences cannot be separated from the effect of "
                f"{listed(sorted(lost), most=5)}."
            )
        return ""

    def _identify(self, structure: Structure) -> Identified:
        names = [name for name in structure.term_roles if name != RESIDUAL]
        return identify({name: self.ratings.cells(*name.split(":")) for name in names}, absorb=True)

    def _fit(self, model: str, adjusted: bool) -> Fitted:
        ratings, structure = self.ratings, self.structure
        found = self._identify(structure.one_way()) if model == ONE_WAY else self.identified
        fixed = ratings.fixed if adjusted else FixedEffects(np.empty((len(ratings), 0)))
        unit = "cluster" if "cluster" in found.terms else "subject"
        if model != FIXED:
            return Fitted(fit_terms(self.scores, found.terms, fixed), found.merged, unit)

        role = structure.facets[0]
        primary = ratings.factors[role]
        if primary.within(ratings.factors["subject"]):
            raise NotEstimableError(
                f"Each {role} saw only one subject, so fixed {role}s leave no subject variance."
            )
        terms = {name: term for name, term in found.terms.items() if not primary.within(term)}
        merged = {name: host for name, host in found.merged.items() if host in (*terms, RESIDUAL)}
        # Terms that the fixed effects absorb are part of their spread, unless that is by centre.
        host = role if self.comparison_groups.size == 1 else f"fixed {role}"
        absorbed = {*found.terms, *found.merged} - {*terms, *merged, role}
        merged |= dict.fromkeys(sorted(absorbed), host)
        result = fit_terms(self.scores, terms, fixed.independent(primary), primary)
        if not result.residual_df:
            raise NotEstimableError(
                f"With {role}s fixed, no degrees of freedom are left for the residual variance."
            )
        factor = (role, primary.parents(self.comparison_groups))
        return Fitted(result, merged, unit if unit in terms else "subject", factor)
