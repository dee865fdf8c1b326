"""Each rater's bias and own repeatability."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from reliability.arrays import Floats
from reliability.errors import NotEstimableError, RatingsError
from reliability.intervals.estimate import Test
from reliability.intervals.quantities import Ratio, with_merged
from reliability.models.biases import (
    ESTIMATED,
    PREDICTED,
    Biases,
    biases_of,
    no_biases,
    zero_biases,
)
from reliability.models.fixed_effects import t_columns
from reliability.models.forms import FIXED, RANDOM, Form
from reliability.models.study import Study
from reliability.reml.design import RESIDUAL

_OWN = ("intra_rater", "repeatability")


def biases(study: Study) -> Biases:
    """Each rater's difference from the average rating's rater, allowing for whom each one rated.

    Where raters cannot all be compared directly, these are predictions shrunk towards zero.
    """
    role, tail = study.structure.facets[0], study.settings.tail
    try:
        if not study.models.incomparable:
            fitted = study.fitted(FIXED)
            deviations, noise = fitted.fixed_terms.deviations
            variances = np.maximum(noise.value[0], 0)
            df = fitted.satterthwaite_df(variances, noise.gradient[0])
            return biases_of(t_columns(deviations[0], variances, df, tail), ESTIMATED)
    except NotEstimableError:
        pass
    fitted = study.fitted(RANDOM)
    if role not in study.models.identified.terms or role in study.models.identified.merged.values():
        return no_biases(study.structure.sizes[role])
    if not fitted.variances[role]:
        return zero_biases(study.structure.sizes[role])
    bias = fitted.effects.of_term(role)[0]
    margin = ndtri(1 - tail) * np.sqrt(fitted.effects.prediction_variances(role))
    return biases_of({"estimate": bias, "low": bias - margin, "high": bias + margin}, PREDICTED)


def bias_test(study: Study) -> Test | None:
    """Whether the raters differ at all: the ANOVA's F, on a complete table."""
    role = study.structure.facets[0]
    model = FIXED if study.headline.model == FIXED and not study.models.incomparable else RANDOM
    components = study.fitted(model).components
    if role not in components.names or role in components.merged.values():
        return None
    weights, strata = {role: 1.0}, components.strata
    if role in strata.noise:  # test against the noise, and not against a fixed interaction
        held = np.linalg.inv(strata.loadings[0])[strata.names.index(role)]
        weights = {name: float(held[strata.names.index(name)]) for name in strata.noise}
    ratio = Ratio(weights, with_merged(RESIDUAL, components.merged))
    f, df1, df2, p = components.test(ratio, 0, "f")
    return Test(float(f[0]), float(p[0]), float(df1[0]), float(df2[0]))


def each_alone(study: Study) -> Iterator[Study]:
    """Each rater's ratings by themselves, with the default form."""
    ratings, factor = study.ratings, study.ratings.factors[study.structure.facets[0]]
    settings = replace(study.settings, form=None, k=None)
    for rows in np.split(np.argsort(factor.codes, kind="stable"), np.cumsum(factor.counts)[:-1]):
        yield Study(replace(ratings, excluded={}).take(rows), study.scores[:, rows], settings)


def repeats_form(alone: Study) -> Form:
    return alone.form("intra-rater") if alone.structure.replicated else alone.headline


def own_repeatability(study: Study) -> dict[str, Floats]:
    """Each rater's ICC and SEM, from the repeats among that rater's ratings alone."""
    role, ratings = study.structure.facets[0], study.ratings
    if not study.structure.replicated and len(study.structure.facets) == 1:
        return {}
    factor = ratings.factors[role]
    settings = study.settings
    figures = np.full((factor.size, len(_OWN), 3), np.nan)
    for level, alone in enumerate(each_alone(study)):
        try:
            form = repeats_form(alone)
            sem = alone.components(form).sd(form.ratio.error, settings.method, settings.tail)
            figures[level] = alone.interval(form).first(), sem.first()
        except RatingsError:
            continue  # too few repeats by this rater
    return {
        f"{name}{suffix}": figures[:, index, part]
        for index, name in enumerate(_OWN)
        for part, suffix in enumerate(("", "_low", "_high"))
    }
