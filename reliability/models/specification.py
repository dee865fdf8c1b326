"""Which of a design's terms a model takes as random and which as fixed, and its REML fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.data.design.structure import Structure, linked_groups, sampled_unit
from reliability.data.predictors.fixed import FixedEffects, uses_up
from reliability.data.ratings import Ratings
from reliability.errors import NO_VARIATION, NotEstimableError, RatingsError, UsedUpError
from reliability.messages import Message, joined
from reliability.models.fitted import Fitted
from reliability.models.forms import FIXED, ONE_WAY
from reliability.models.gaps import varies
from reliability.models.spreads import MOST_CROSSED_CELLS
from reliability.models.terms import Identified, identify
from reliability.reml.design import RESIDUAL, Design
from reliability.reml.fit import Fit, fit
from reliability.words import counted, listed

T = TypeVar("T")

# Like so few raters, so few centres say almost nothing about others.
FEW_CENTRES = 3


@dataclass(frozen=True)
class Specification:
    one_way: bool
    fixed: tuple[str, ...]  # facets
    adjusted: bool


@dataclass(frozen=True, eq=False)
class Arrangement:
    """A specification as any engine takes it. `cells` are the fixed levels of each rating."""

    random: dict[str, Grouping]
    covariates: FixedEffects
    merged: dict[str, str]
    cells: Grouping | None = None
    # The terms that `cells` hold, and the groups within which they are compared.
    factor: tuple[dict[str, Grouping], Grouping] | None = None


def fit_terms(
    scores: Floats, terms: dict[str, Grouping], fixed: FixedEffects, factor: Grouping | None = None
) -> Fit:
    """Fit a batch of outcomes, and name the covariates if they use up a term."""
    if not varies(scores).all():
        raise RatingsError(NO_VARIATION)
    gaps = np.isnan(scores)
    present = 1.0 - gaps if gaps.any() else None
    try:
        design = Design(scores.shape[1], terms, fixed.matrix, factor, len(scores), present)
        result = fit(design, scores)
    except UsedUpError as error:
        if factor is not None and not fixed.names:
            raise
        raise used_up(error.term, terms[error.term], fixed) from error
    return result if len(scores) > 1 or present is not None else result.require_convergence()


def used_up(name: str, term: Grouping, fixed: FixedEffects) -> RatingsError:
    if not fixed.names:
        return RatingsError(
            f"These ratings are too few to estimate the {name} variance beside the others."
        )
    within = np.array(fixed.terms, dtype=object)[fixed.constant_within(term)]
    culprits = dict.fromkeys(within if len(within) else fixed.terms)
    fault = uses_up(culprits, name, term.size)
    instead = Message("For these raters only, {pass} {form='ICC(C,1) fixed'}.")
    return RatingsError(joined([fault, instead]) if name == "rater" else fault)


@dataclass(frozen=True, eq=False)
class Models:
    """Everything here follows from who rated whom, and not from the scores."""

    ratings: Ratings
    structure: Structure

    @cached_property
    def identified(self) -> Identified:
        return self._identify(self.structure)

    @cached_property
    def linked(self) -> Grouping:
        return linked_groups(self.ratings, self.structure.facets[0])

    @cached_property
    def comparison_groups(self) -> Grouping:
        """Raters are compared with the others at their centre, if each works at only one."""
        if self.structure.nested_in_centres and self.structure.local:
            return self.ratings.factors["centre"]
        return Grouping.whole(len(self.ratings))

    @cached_property
    def incomparable(self) -> str:
        """Why the first facet's levels, taken as fixed, cannot all be compared; if they cannot."""
        role = self.structure.facets[0]
        primary, groups = self.ratings.factors[role], self.comparison_groups
        if self.linked.size > groups.size:
            return (
                f"The {role}s fall into {counted(self.linked.size, 'group')} that share no "
                f"subject, so differences between these {role}s cannot all be measured."
            )
        if primary.size == groups.size:
            return f"Each centre has one {role}, so {role}s cannot be compared within centres."
        if lost := self._lost_covariates(primary, groups):
            return (
                f"With {role}s fixed, their differences cannot be separated from the effect of "
                f"{listed(sorted(lost), most=5)}."
            )
        return ""

    def of(self, kind: str, adjusted: bool = True) -> Specification:
        """Visits beside raters are fixed in both two-way models, wherever they can be compared."""
        fixed = self.structure.facets[:1] if kind == FIXED else ()
        if kind != ONE_WAY and self._can_fix_visits_beside(fixed):
            fixed += ("occasion",)
        return Specification(kind == ONE_WAY, fixed, adjusted and bool(self.ratings.fixed.names))

    def fit(self, model: Specification, scores: Floats) -> Fitted:
        return self.solved(model, partial(self._by_reml, model, scores))

    def solved(self, model: Specification, solve: Callable[[Arrangement], T]) -> T:
        identified = self._identify(self.structure.one_way()) if model.one_way else self.identified
        simpler = {name: term for name, term in identified.terms.items() if not _by_cluster(name)}
        if len(simpler) < len(identified.terms):
            try:
                return solve(self._arranged(model, identified.terms, identified.merged))
            except RatingsError:
                pass  # too few clusters share a rater to tell that term from the others
        return solve(self._arranged(model, simpler, identified.merged))

    def _can_fix_visits_beside(self, fixed: tuple[str, ...]) -> bool:
        if "occasion" not in self.structure.facets[1:]:
            return False
        terms, cells = self.identified.terms, self.ratings.cells(*fixed, "occasion")
        visits = terms.get("occasion")
        if visits is None or linked_groups(self.ratings, "occasion").size > 1:
            return False
        if fixed:
            primary = self.ratings.factors[fixed[0]]
            return cells.size <= MOST_CROSSED_CELLS and not self._lost_covariates(cells, primary)
        holds_random = any(visits.within(term) for term in terms.values() if term is not visits)
        return not holds_random and not self._lost_covariates(visits, None)

    def _lost_covariates(self, fixed: Grouping, anyway: Grouping | None) -> set[str]:
        covariates = self.ratings.fixed
        return {*covariates.independent(fixed).aliased} - {*covariates.independent(anyway).aliased}

    def _identify(self, structure: Structure) -> Identified:
        names = [name for name in structure.term_roles if name != RESIDUAL]
        candidates = {name: self.ratings.cells(*name.split(":")) for name in names}
        # One reader reads twice and the other once: three means leave nothing for an interaction.
        for facet in structure.facets[:-1]:
            cells, sizes = candidates.get(f"{facet}:occasion"), structure.sizes
            if cells is not None and cells.size < sizes[facet] + sizes["occasion"]:
                del candidates[f"{facet}:occasion"]
        identified = identify(candidates, absorb=True)
        for name in [name for name in identified.merged if _by_cluster(name)]:
            del identified.merged[name]  # it is fitted only where it can be told apart
        return identified

    def _arranged(
        self, model: Specification, terms: dict[str, Grouping], merged: dict[str, str]
    ) -> Arrangement:
        ratings = self.ratings
        covariates = ratings.fixed if model.adjusted else FixedEffects(np.empty((len(ratings), 0)))
        if not model.fixed:
            return Arrangement(terms, covariates, merged)

        role, cells = model.fixed[0], ratings.cells(*model.fixed)
        if cells.within(ratings.factors["subject"]):
            raise NotEstimableError(
                f"Each {role} saw only one subject, so fixed {role}s leave no subject variance."
            )
        first = role == self.structure.primary
        groups = self.comparison_groups if first else Grouping.whole(len(ratings))
        random = {name: term for name, term in terms.items() if not cells.within(term)}
        held: dict[str, Grouping] = {role: ratings.factors[role]}
        if len(model.fixed) > 1:
            held |= {n: t for n, t in terms.items() if n not in random and not groups.within(t)}
        kept = {n: host for n, host in merged.items() if host in (*random, *held, RESIDUAL)}
        # Other terms that the fixed effects absorb join their spread, unless it is by centre.
        absorbed = sorted({*terms, *merged} - {*random, *kept, *held})
        kept |= dict.fromkeys(absorbed, role if groups.size == 1 else f"fixed {role}")
        factor = {name: cells.parents(term) for name, term in held.items()}, cells.parents(groups)
        return Arrangement(random, covariates.independent(cells), kept, cells, factor)

    def _by_reml(self, model: Specification, scores: Floats, arranged: Arrangement) -> Fitted:
        random, role = arranged.random, self.structure.primary
        result = fit_terms(scores, random, arranged.covariates, arranged.cells)
        crossed = any(name.startswith("subject:") for name in random)
        if role in model.fixed and not result.residual_df.any() and not crossed:
            raise NotEstimableError(
                f"With {role}s fixed, no degrees of freedom are left for the residual variance."
            )
        unsampled = []
        if self.structure.nested_in_centres and self.structure.sizes["centre"] <= FEW_CENTRES:
            unsampled = [name for facet in model.fixed if (name := f"centre:{facet}") in random]
        return Fitted(result, arranged.merged, sampled_unit(random), arranged.factor, unsampled)


def _by_cluster(term: str) -> bool:
    return term.startswith("cluster:")
