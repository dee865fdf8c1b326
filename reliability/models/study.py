"""The REML fits of one rating design, each run only when a coefficient needs it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.data.design.structure import Structure, describe
from reliability.data.ratings import Ratings
from reliability.errors import NotEstimableError, RatingsError
from reliability.intervals.components import Components
from reliability.intervals.quantities import Interval
from reliability.messages import as_message
from reliability.models.fitted import Fitted
from reliability.models.forms import FIXED, ONE_WAY, RANDOM, Form, find_form, forms
from reliability.models.protocol import Estimator, Variances
from reliability.models.refits import Refitter
from reliability.models.settings import Settings
from reliability.models.specification import Models, Specification
from reliability.reml.design import Design
from reliability.reml.surface import is_irregular

# So few raters say almost nothing about other raters, so the headline is about these.
FEW_RATERS = 3


@dataclass(frozen=True, eq=False)
class BaseStudy(ABC):
    """A design's coefficients, and which of them leads, whatever engine fits it."""

    ratings: Ratings
    scores: Floats
    settings: Settings

    @abstractmethod
    def components(self, form: Form) -> Variances: ...

    @cached_property
    def structure(self) -> Structure:
        return describe(self.ratings)

    @cached_property
    def models(self) -> Models:
        return Models(self.ratings, self.structure)

    @property
    def adjusted(self) -> bool:
        return bool(self.ratings.fixed.names)

    @property
    def prefers_fixed(self) -> bool:
        """Whether the first facet is visits, or raters too few to stand for others."""
        role = self.structure.primary
        return role == "occasion" or (role is not None and self.structure.sizes[role] <= FEW_RATERS)

    @cached_property
    def forms(self) -> list[Form]:
        default = FIXED if self.prefers_fixed and not self.models.incomparable else RANDOM
        settings = self.settings
        return forms(self.structure, default, settings.form, settings.k, adjusted=self.adjusted)

    @property
    def fullest_model(self) -> str:
        """The headline's model, with the raters put back if the headline leaves them out."""
        pooled = self.headline.model == ONE_WAY and self.structure.facets
        return RANDOM if pooled else self.headline.model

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
                    self.components(form).value(form.ratio)
                    return form
            except NotEstimableError as error:
                failures.append(error)
        raise failures[0]

    def _require_comparable(self, form: Form) -> None:
        if (form.model, form.definition) == (FIXED, "agreement") and self.models.incomparable:
            raise NotEstimableError(self.models.incomparable)


@dataclass(frozen=True, eq=False)
class Study(BaseStudy):
    """`scores` has a row an outcome, and a column for each of `ratings`.

    Outcomes that `gaps.fit_together` chose may have gaps of their own, as NaN.
    """

    # Each fit, or the reason that there is none.
    _fits: dict[Specification, Fitted | RatingsError] = field(default_factory=dict, repr=False)

    estimator: ClassVar[Estimator] = Estimator(
        "REML", "by restricted maximum likelihood (REML)", by_likelihood=True
    )

    @property
    def effects(self) -> "Study":
        return self

    @property
    def main(self) -> Fitted:
        """The adjusted fit in which every term is random."""
        return self._fitted(Specification(not self.structure.facets, (), self.adjusted))

    @property
    def fullest(self) -> Fitted:
        return self.fitted(self.fullest_model)

    def interval(self, form: Form, method: str | None = None) -> Interval:
        method = method or self.settings.method
        return self.components(form).coefficient(form.ratio, method, self.settings.tail)

    def components(self, form: Form) -> Components:
        self._require_comparable(form)
        fitted = self.fitted(form.model, form.adjusted)
        components = self._components.setdefault(fitted, fitted.components)
        if form.model == ONE_WAY and self.structure.facets:
            return replace(components, two_way=partial(self._two_way, form.adjusted))
        return components

    @cached_property
    def _components(self) -> dict[Fitted, Components]:
        return {}

    def fitted(self, kind: str, adjusted: bool = True) -> Fitted:
        """A fit that the default headline can do without fails as not estimable."""
        try:
            return self._fitted(self.models.of(kind, adjusted))
        except RatingsError as error:
            if kind == RANDOM or not self.structure.facets:
                raise
            raise NotEstimableError(as_message(error)) from error

    def structures(self) -> Iterator[tuple[Booleans, Structure]]:
        """Outcomes with the same numbers of subjects and clusters, and a structure with those."""
        present, whole = ~np.isnan(self.scores), self.structure
        if present.all():
            yield present[:, 0], whole
            return
        roles = [role for role in ("subject", "cluster") if role in whole.sizes]
        rated = [self.ratings.factors[role].sums(present) > 0 for role in roles]
        counts = [np.count_nonzero(levels, axis=1) for levels in rated]
        full = present.sum(axis=1) * whole.sizes["subject"] == whole.n_ratings * counts[0]
        kinds = np.column_stack([full & whole.complete, *counts])
        for complete, *sizes in np.unique(kinds, axis=0).tolist():
            theirs = {**whole.sizes, **dict(zip(roles, sizes, strict=True))}
            rows = (kinds == [complete, *sizes]).all(axis=1)
            yield rows, replace(whole, sizes=theirs, complete=bool(complete))

    @property
    def misfits(self) -> Booleans:
        """Outcomes whose own gaps did not suit the fits made so far, and that must go alone."""
        fits = [fitted.fit for fitted in self._fits.values() if isinstance(fitted, Fitted)]
        return np.any([~fit.converged | is_irregular(fit) for fit in fits], axis=0)

    @cached_property
    def numbers_per_outcome(self) -> int:
        """Roughly the memory that each outcome of a batch needs."""
        design = Design(len(self.ratings), self.models.identified.terms, self.ratings.fixed.matrix)
        return design.numbers_per_outcome

    def _fitted(self, model: Specification) -> Fitted:
        if model not in self._fits:
            try:
                fitted = self.models.fit(model, self.scores)
                refit = Refitter(self.models, model, self.scores, fitted)
                self._fits[model] = replace(fitted, refit=refit)
            except RatingsError as error:
                self._fits[model] = error
        result = self._fits[model]
        if isinstance(result, RatingsError):
            raise result
        return result

    def _two_way(self, adjusted: bool) -> tuple[Components, Sequence[str]] | None:
        """What a one-way model ignores: the fit that knows the raters, and the terms it pools."""
        visits = self.structure.primary == "occasion" and not self.models.incomparable
        try:
            components = self.fitted(FIXED if visits else RANDOM, adjusted).components
        except RatingsError:
            return None
        kept = self.structure.one_way().term_roles
        return components, [term for term in self.structure.term_roles if term not in kept]
