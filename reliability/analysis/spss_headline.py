"""The MIXED model behind the headline of a REML result."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reliability.analysis.spss_mixed import Mixed
from reliability.coefficients.forms import FIXED, Form
from reliability.coefficients.study import fit_terms
from reliability.errors import TooLargeError
from reliability.inference.fitted import Fitted
from reliability.ratings.fixed import MAX_FIXED_COLUMNS, FixedEffects
from reliability.ratings.labels import Factor
from reliability.reml.design import RESIDUAL
from reliability.reporting.spss.layout import shortened, three
from reliability.reporting.spss.mixed_tables import formula_text

if TYPE_CHECKING:
    from reliability.analysis.icc import IccResult

_MOST_DUMMY_CELLS = 20_000_000


def headline_model(result: "IccResult") -> Mixed:
    form, ratings = result.study.headline, result.ratings
    fitted = result.study.fitted(form.model, form.adjusted)
    terms = fitted.fit.design.terms
    fixed = ratings.fixed if form.adjusted else FixedEffects(np.empty((len(ratings), 0)))
    notes = [*ratings.notes, _derivation(result, form, fitted)]
    if form.model == FIXED:
        # The study's own fit keeps the raters' effects apart from the coefficients.
        role = result.structure.facets[0]
        fixed = _with_factor(fixed, ratings.factors[role], role)
        fitted = Fitted(fit_terms(ratings.scores[None], terms, fixed), fitted.merged, None)
    random = {term: [ratings.factors[role] for role in term.split(":")] for term in terms}
    return Mixed(fitted, ratings, fixed, random, result.study.settings.confidence_level, notes)


def _with_factor(fixed: FixedEffects, factor: Factor, role: str) -> FixedEffects:
    most = min(MAX_FIXED_COLUMNS, _MOST_DUMMY_CELLS // len(factor.codes))
    if factor.size > most:
        raise TooLargeError(
            f"For this many ratings the MIXED tables can list {most:,} fixed {role}s, not "
            f"{factor.size:,}. Take them as random, with form='ICC(A,1)'."
        )
    others, term = fixed.independent(factor), f"fixed {role}"
    dummies = factor.codes[:, None] == np.arange(1, factor.size)
    own = (term,) * (factor.size - 1)
    return replace(
        others,
        matrix=np.column_stack([dummies, others.matrix]),
        names=own + others.names,
        terms=own + others.terms,
        factors={**(others.factors or {}), term: factor},
    )


def _derivation(result: "IccResult", form: Form, fitted: Fitted) -> str:
    """How to get the headline from the table of covariance parameters."""
    components, factors = fitted.components, result.ratings.factors
    names = {RESIDUAL: "Residual"} | {
        term: " * ".join(shortened(factors[role].column) for role in term.split(":"))
        for term in fitted.fit.design.terms
    }
    spread, role = "", components.fixed_term
    if role is not None and role in form.ratio.error:
        names[role] = "spread"
        spread = (
            f" The spread, {components.variances[0, 0]:.6g}, is the variance of the fixed {role} "
            "effects less what their standard errors account for."
        )
    signal, error = (
        {names[term]: weight for term, weight in weights.items() if term in names}
        for weights in (form.ratio.signal, form.ratio.error)
    )
    return (
        f"MIXED prints no ICC. From its variances, {form.name} = {formula_text(signal, error)} = "
        f"{three(result.headline.value)}.{spread}"
    )
