"""Which forms belong beside the headline, and which need a caution in this design."""

from reliability.data.design.structure import Structure
from reliability.intervals.components import SHARED_RATERS
from reliability.intervals.estimate import Estimate
from reliability.models.forms import (
    FACET_NOUNS,
    FIXED,
    ONE_WAY,
    Form,
)
from reliability.models.protocol import Model


def companions(study: Model) -> list[Form]:
    """The other coefficients that belong beside the headline."""
    headline, forms = study.headline, study.forms
    chosen = [
        form
        for form in forms
        if form.classic
        and form.model == headline.model
        and (form.definition == headline.definition) != (form.average == headline.average)
        and not (form.average and form.k == 1)
    ]
    if study.adjusted and headline.adjusted:
        chosen.insert(0, study.form(f"{headline.name} unadjusted"))
    if headline.model == ONE_WAY and study.structure.facets:
        chosen.append(forms[0])
    # With replicates, the observed means hold more ratings than ICC(Q,k) allows for.
    hidden = ("basic", "ranking") if study.structure.replicated else ("basic",)
    chosen += [form for form in forms if form.adjusted and form.family not in hidden]
    return [form for form in chosen if form.name != headline.name]


def caution(structure: Structure, form: Form, computed: Estimate) -> str:
    cautions = []
    noun = FACET_NOUNS.get(structure.primary or "")
    if computed.high <= 0 and computed.high - computed.low < 1e-9:
        limit = f"{computed.high:z.2g}"
        cautions.append(
            f"The interval for {form.title} is {limit} to {limit} because "
            "the subjects differ even less than chance alone would make them. That is not "
            "precision: the study may be too small, or one set of ratings may fall as another "
            "rises, as when a scale is reversed."
        )
    shared = noun and structure.sizes[structure.facets[0]] < structure.n_ratings
    if form.model == ONE_WAY and shared:
        cautions.append(
            f"The {form.title} ignores that these subjects share {noun}, so "
            + (
                "its estimate may be biased, though its interval allows for them"
                if SHARED_RATERS in computed.steps
                else "its interval can cover the truth far less often than stated"
            )
            + ". Prefer ICC(A,1) or ICC(A,k)."
        )
    if form.model == FIXED and form.average and not structure.replicated:
        cautions.append(f"The {form.title} assumes no interaction of subjects with {noun}.")
    return " ".join(cautions)
