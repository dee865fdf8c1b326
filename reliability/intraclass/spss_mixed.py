"""The MIXED model behind the headline of a REML result."""

from dataclasses import replace

import numpy as np

from reliability.data.labels import Factor
from reliability.data.predictors.fixed import MAX_FIXED_COLUMNS, FixedEffects
from reliability.errors import TooLargeError
from reliability.messages import Message
from reliability.models.fitted import Fitted
from reliability.models.forms import Form
from reliability.models.specification import fit_terms
from reliability.models.study import Study
from reliability.reml.design import RESIDUAL
from reliability.spss.layout import shortened, three
from reliability.spss.mixed import Mixed, crossed
from reliability.spss.mixed_tables import formula_text
from reliability.wording.names import Nouns

_MOST_DUMMY_CELLS = 20_000_000


def headline_model(study: Study) -> Mixed:
    form, ratings = study.headline, study.ratings
    fitted = study.fitted(form.model, form.adjusted)
    terms = fitted.fit.design.terms
    fixed = ratings.fixed if form.adjusted else FixedEffects(np.empty((len(ratings), 0)))
    notes = [*map(str, ratings.notes), _derivation(study, form, fitted)]
    if roles := study.models.of(form.model, form.adjusted).fixed:
        # The study's own fit keeps these effects apart from the coefficients.
        fixed = _with_factor(fixed, crossed([ratings.factors[role] for role in roles]), roles[0])
        fitted = Fitted(fit_terms(ratings.scores[None], terms, fixed), fitted.merged, fitted.unit)
    random = {term: [ratings.factors[role] for role in term.split(":")] for term in terms}
    return Mixed(fitted, ratings, fixed, random, study.settings.confidence_level, notes)


def _with_factor(fixed: FixedEffects, factor: Factor, role: str) -> FixedEffects:
    most = min(MAX_FIXED_COLUMNS, _MOST_DUMMY_CELLS // len(factor.codes))
    if factor.size > most:
        fault = (
            "For this many ratings the MIXED tables can list {most:,} fixed {role}s, not {size:,}. "
            "Take them as random, with {form='ICC(A,1)'}."
        )
        raise TooLargeError(Message(fault, most=most, role=role, size=factor.size))
    others, term = fixed.independent(factor), f"fixed {role}"
    dummies = factor.codes[:, None] == np.arange(1, factor.size)
    dummy_names = (term,) * (factor.size - 1)
    return replace(
        others,
        matrix=np.column_stack([dummies, others.matrix]),
        names=dummy_names + others.names,
        terms=dummy_names + others.terms,
        factors={**(others.factors or {}), term: factor},
    )


def _derivation(study: Study, form: Form, fitted: Fitted) -> str:
    """How to get the headline from the table of covariance parameters."""
    components, factors = fitted.components, study.ratings.factors
    names = {RESIDUAL: "Residual"} | {
        term: " * ".join(shortened(factors[role].column) for role in term.split(":"))
        for term in fitted.fit.design.terms
    }
    names |= {term: f"[{name}]" for term, name in names.items() if ":" in term}
    spread = ""
    for term, variance in zip(components.strata.noise, components.variances[0], strict=False):
        if term in form.ratio.error or term in form.ratio.signal:
            names[term] = f"spread of {Nouns(study.ratings).term(term)}"
            spread += f" The {names[term]} is {variance:.6g}."
    if spread:
        spread += (
            " A spread is the variance of fixed effects, weighted by their numbers of ratings, "
            "less what their standard errors account for."
        )
    signal, error = (
        {names[term]: weight for term, weight in weights.items() if term in names}
        for weights in (form.ratio.signal, form.ratio.error)
    )
    return (
        f"MIXED prints no ICC. From its variances, {form.title} = {formula_text(signal, error)} = "
        f"{three(float(components.value(form.ratio)[0]))}.{spread}"
    )
