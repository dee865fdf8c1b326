"""What a pilot study's result says about a future one."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from reliability.data.design.structure import Structure
from reliability.data.origin import Paths
from reliability.errors import RatingsError
from reliability.intervals.components import LATENT
from reliability.intervals.estimate import Estimate
from reliability.intraclass.result import CoefficientsResult
from reliability.messages import Message, Text
from reliability.models.forms import FACET_NOUNS, FIXED, NO_LATENT_MEAN, ONE_WAY, Form
from reliability.planning.limits import refusal
from reliability.wording.names import Nouns
from reliability.words import listed


def single_rating(pilot: CoefficientsResult) -> Form:
    """The headline's counterpart for one rating, and for any raters unless the user fixed them."""
    if pilot.study.headline.latent:
        raise RatingsError(NO_LATENT_MEAN)
    _require_one_facet(pilot, "In Python, its project method tries any numbers of each.")
    form = pilot.study.headline
    if pilot.for_other_raters is not None:
        return pilot.study.form(pilot.for_other_raters.name)
    return pilot.study.form(form.single) if form.average else form


def averaged_over(structure: Structure, form: Form) -> str:
    """Where what belongs to one rater counts as signal, only that rater's repeats are averaged."""
    facet, roles = structure.primary, structure.term_roles
    if not facet or form.model == ONE_WAY or any(facet in roles[t] for t in form.ratio.signal):
        return "rating"
    return Nouns().one(facet)


def fixed_raters(structure: Structure, form: Form) -> int | None:
    fixed = form.model == FIXED and "rater" in form.ratio.error
    return structure.sizes["rater"] if fixed else None


def require_reliability(given: Estimate) -> Estimate:
    """Refuse what the Spearman-Brown formula does not hold for. Gives the estimate alone."""
    estimate = Estimate(**{part.name: getattr(given, part.name) for part in fields(Estimate)})
    if not estimate.reliability_of and LATENT in estimate.steps:
        raise RatingsError(NO_LATENT_MEAN)
    if not estimate.reliability_of:
        raise RatingsError(
            f"{estimate.name} is not the reliability of a rating, so the Spearman-Brown formula "
            "does not apply to it. Pass a number, or an ICC such as result['ICC(A,1)']."
        )
    if math.isnan(estimate.value):
        raise RatingsError(repr(estimate))
    least = -math.inf if estimate.reliability_of == "mean" else -1
    if not least <= estimate.value <= 1 or estimate.high > 1 or not estimate.low <= estimate.high:
        raise RatingsError(
            f"{estimate!r} is not possible: the reliability of one rating lies from -1 to 1, and "
            "its limits are in order and at most 1. Check the figures."
        )
    return estimate


def require_single_rating(estimate: Estimate) -> Estimate:
    estimate = require_reliability(estimate)
    if estimate.reliability_of == "mean":
        raise RatingsError(
            f"{estimate.name} is already the reliability of a mean. Pass the coefficient of one "
            "rating, such as result['ICC(A,1)']."
        )
    return estimate


@dataclass(frozen=True)
class PilotVariances:
    variances: dict[str, float] = field(default_factory=dict)
    form: str | None = None
    notes: tuple[str, ...] = ()
    source: Paths = None


def pilot_variances(pilot: Any, *, centres: bool, raters: bool) -> PilotVariances:
    """The pilot's variances, as terms of a planned design with or without centres and raters."""
    if pilot is None:
        return PilotVariances()
    if not isinstance(pilot, CoefficientsResult):
        raise refusal(
            "The pilot must be a result of {icc()} or {icc_anova()}, not a {type}. Give numbers "
            "of your own in {variances=}.",
            type=type(pilot).__name__,
        )
    if pilot.ratings is not None and not pilot.ratings.exact:
        raise refusal(
            "The pilot has {scores}, and only exact measurements are simulated. They say more "
            "than such scores do, so the planned study would look more precise than it is.",
            scores="categories" if pilot.ratings.grades else "censored scores",
        )
    advice = Message("Give the variances of the planned study in {variances=} instead.")
    _require_one_facet(pilot, advice)
    structure = pilot.structure
    if "cluster" in structure.sizes:
        raise refusal("The pilot has clusters, which are not simulated. {advice}", advice=advice)
    notes = [
        "The pilot's variances are taken as known. They are estimates, so try less favourable "
        "ones too."
    ]
    facet = structure.primary or "rater"
    planned = {facet: "rater", f"subject:{facet}": "subject:rater"}
    planned[f"centre:{facet}"] = "centre:rater" if centres else "rater"
    variances: dict[str, float] = {}
    for term, value in pilot.components["variance"].dropna().items():
        name = planned.get(term, term)
        if value < 0:
            notes.append(
                f"The pilot's negative variance for {Nouns().term_in_prose(term)} is taken as 0."
            )
        variances[name] = variances.get(name, 0) + max(float(value), 0)
    if not centres and variances.pop("centre", None) is not None:
        notes.append("The pilot's centre variance is left out: the planned study has one centre.")
    if structure.primary not in (None, "rater"):
        notes.append(f"The pilot's {FACET_NOUNS[structure.facets[0]]} take the part of raters.")
    if pilot.ratings is not None and pilot.ratings.fixed.names:
        notes.append("The variances are adjusted for the pilot's covariates; none is simulated.")
    form = _form_to_keep(pilot) if raters else None
    return PilotVariances(variances, form, tuple(notes), pilot.source)


def _form_to_keep(pilot: CoefficientsResult) -> str | None:
    """A default that only followed from the pilot's number of raters is not carried over."""
    form = pilot.study.headline
    chosen = pilot.study.settings.form is not None or pilot.structure.primary == "occasion"
    return form.name if chosen and form.classic and form.model != ONE_WAY else None


def _require_one_facet(pilot: CoefficientsResult, advice: Text) -> None:
    if len(facets := pilot.structure.facets) > 1:
        raise refusal(
            "In this pilot a subject's ratings differ between {facets}, and more raters would "
            "average out only part of that error. {advice}",
            facets=listed(FACET_NOUNS[facet] for facet in facets),
            advice=advice,
        )
