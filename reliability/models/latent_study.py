"""The fits of one design to categories or censored scores, each run when it is first needed."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from reliability.errors import NotEstimableError, RatingsError
from reliability.latent.fit import FixedFactor
from reliability.latent.nesting import FEWEST_RATINGS
from reliability.latent.variances import LatentVariances
from reliability.messages import Argument, Message, as_message
from reliability.models.biases import (
    ESTIMATED,
    PREDICTED,
    Biases,
    biases_of,
    no_biases,
    zero_biases,
)
from reliability.models.forms import RANDOM, Form
from reliability.models.latent_fit import LatentFitted, estimator
from reliability.models.protocol import Estimator
from reliability.models.specification import Arrangement, Specification
from reliability.models.study import BaseStudy


@dataclass(frozen=True, eq=False)
class LatentStudy(BaseStudy):
    """Answers `protocol.Model`, for one outcome."""

    # Each fit, or the reason that there is none.
    _fits: dict[Specification, LatentFitted | RatingsError] = field(
        default_factory=dict, repr=False
    )

    @property
    def estimator(self) -> Estimator:
        return estimator(self.ratings)

    @property
    def effects(self) -> None:
        """A rating that is only known to lie in an interval has no residual."""

    @cached_property
    def forms(self) -> list[Form]:
        return [replace(form, latent=self.ratings.grades is not None) for form in super().forms]

    def components(self, form: Form) -> LatentVariances:
        return self.behind(form).components

    def behind(self, form: Form) -> LatentFitted:
        self._require_comparable(form)
        return self.fitted(form.model, form.adjusted)

    @property
    def fullest(self) -> LatentFitted:
        return self.fitted(self.fullest_model)

    def fitted(self, kind: str, adjusted: bool = True) -> LatentFitted:
        model = self.models.of(kind, adjusted)
        if model not in self._fits:
            try:
                self._fits[model] = self.models.solved(model, self._fit)
            except RatingsError as error:
                optional = kind != RANDOM and self.structure.facets
                self._fits[model] = NotEstimableError(as_message(error)) if optional else error
        if isinstance(result := self._fits[model], RatingsError):
            raise result
        return result

    def biases(self) -> Biases:
        """Each rater's effect with its limits, and whether it was estimated or predicted."""
        role = self.structure.facets[0]
        with suppress(NotEstimableError):
            fitted = self.fullest
            fixed = role in fitted.components.fixed_names
            if not (self.models.incomparable if fixed else role in fitted.merged.values()):
                if not fixed and fitted.variances.get(role) == 0:
                    return zero_biases(self.structure.sizes[role])
                effects = fitted.levels(role, self.settings.tail)
                return biases_of(effects, ESTIMATED if fixed else PREDICTED)
        return no_biases(self.structure.sizes[role])

    def _fit(self, model: Arrangement) -> LatentFitted:
        factor = FixedFactor(model.cells, *model.factor) if model.cells and model.factor else None
        try:
            return LatentFitted.of(
                self.ratings,
                model.random,
                model.covariates,
                model.merged,
                factor=factor,
                subject="subject",
            )
        except NotEstimableError as error:
            cause = as_message(error)
            if cause.kind != "cannot integrate":
                raise
            if len(cause.values["terms"]) < 2:
                raise NotEstimableError(_too_few(cause.values["terms"][0])) from error
            raise NotEstimableError(_too_crossed(cause.values["terms"])) from error


def _too_few(fixed: str) -> Message:
    """`fixed` is a role, or two joined by "and"."""
    return Message(
        "There are fewer than {fewest} ratings for each {level} on average, too few to estimate "
        "its own effect from categories or censored scores. Add subjects; or leave out {role}, "
        "and its differences count as error.",
        kind="cannot integrate",
        fewest=FEWEST_RATINGS,
        level=fixed.replace("occasion", "visit"),
        role=Argument(fixed.split()[-1]),
    )


def _too_crossed(terms: list[str]) -> Message:
    """The engine's own advice, to leave out a term, is for a model whose terms the user lists."""
    if all(term.startswith(("subject", "cluster")) for term in terms):
        text = (
            "With categories or censored scores, the ways in which a subject's ratings differ "
            "cannot all be estimated accurately in this design. It can have raters and visits "
            "if each subject has at most three of one of them, and no clusters besides. Analyse "
            "two visits, or one visit, at a time."
        )
    else:
        text = (
            "Some raters, centres or visits have too few ratings, fewer than 5 each on average, "
            "for their variance to be estimated accurately from categories or censored scores. "
            "Leave out that role. Without {rater=}, raters' differences count as error."
        )
    return Message(text, kind="cannot integrate", terms=terms)
