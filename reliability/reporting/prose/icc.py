"""Methods and results for an ICC, after Koo and Li (2016) and the GRRAS guideline."""

import math
from collections.abc import Callable, Iterator
from statistics import NormalDist
from typing import TYPE_CHECKING

from reliability.coefficients.forms import FACET_NOUNS, FIXED, Form
from reliability.coefficients.study import Study
from reliability.inference.components import Interval
from reliability.reporting.design_words import definition_words, term_noun, unit_words
from reliability.reporting.icc_summary import companion_forms, leading_forms
from reliability.reporting.numbers import (
    coefficient,
    f_test,
    interval_text,
    measure,
    percent,
)
from reliability.reporting.prose import sentences
from reliability.reporting.prose.design import design, to_add
from reliability.reporting.prose.model import INTERVALS, estimation, model
from reliability.reporting.report import Report

if TYPE_CHECKING:
    from reliability.analysis.coefficients import CoefficientsResult

_VERDICTS = {
    "koo-li": "This indicates {} reliability.",
    "shrout": "This grades reliability as {}.",
}
_UNADJUSTED = "This ICC comes from the same ratings as the adjusted one, without the covariates."
_PLAIN = "For {definition} of {unit}, {name} was {figures}."
_THESE_ONLY = "For {definition} of {unit}, for these {noun} only, {name} was {figures}."
# By the name of a form, or else by its scope.
_STATEMENTS = {
    "ICC(Q,k)": "For ranking subjects by their observed mean ratings, {name} was {figures}.",
    "ICC centre": "The share of the variance that lay between centres was {figures}.",
    "inter-rater": "For different raters at the same visit, {name} was {figures}.",
    "test-retest": "For the same rater at different visits, {name} was {figures}.",
    "intra-rater": "For {description}, {name} was {figures}.",
    "total": "With differences between centres counted as signal, {name} was {figures}.",
    "within centre": "For two ratings made at the same centre, {name} was {figures}.",
    "within cluster": "For telling apart the subjects of one cluster, {name} was {figures}.",
}


def report(result: "CoefficientsResult") -> Report:
    leading = leading_forms(result)
    results = [
        *_coefficients(result, leading),
        *_errors(result),
        sentences.shares(result.components, term_noun),
    ]
    return Report(
        sentences.paragraph(_methods(result, leading)),
        sentences.paragraph(results),
        list(to_add(result.structure, result.ratings)),
        result.notes,
    )


def _methods(result: "CoefficientsResult", leading: list[Form]) -> Iterator[str]:
    structure, ratings, reml = result.structure, result.ratings, isinstance(result.study, Study)
    yield from design(structure, ratings, reml=reml)
    if ratings is not None:
        yield sentences.transformation(ratings)
    yield from model(result, leading[0])
    for form in leading[1:]:
        role = structure.facets[0]
        yield (
            f"As there were only {structure.sizes[role]} {FACET_NOUNS[role]}, {form.name} from a "
            f"two-way mixed-effects model, which applies to these {FACET_NOUNS[role]} only, is "
            "reported as well."
        )
    reported = [*leading, *companion_forms(result)]
    if result.study.settings.k is None and any(form.k % 1 for form in reported):
        yield "The number of ratings in a mean is the harmonic mean over subjects."
    if ratings is not None:
        yield sentences.adjustment(ratings) if leading[0].adjusted else _UNADJUSTED
    yield from estimation(result, leading, reml=reml)
    yield from _error_methods(result)
    yield sentences.SOFTWARE


def _error_methods(result: "CoefficientsResult") -> Iterator[str]:
    factor = NormalDist().inv_cdf(1 - result.study.settings.tail)
    yield (
        "The standard error of measurement (SEM) is the square root of the error variance, and "
        f"the smallest detectable change is {factor:.2f} × √2 × SEM."
    )
    if "MDC ratio" in result.error_measures:
        yield (
            "The SEM was transformed back to a coefficient of variation (CV), and the smallest "
            "detectable change to a ratio."
        )


def _coefficients(result: "CoefficientsResult", leading: list[Form]) -> Iterator[str]:
    for form in leading:
        yield from _leading(result, form)
    for form in companion_forms(result):
        if form not in leading and not math.isnan(result.estimate(form).value):
            yield _statement(result, form)


def _leading(result: "CoefficientsResult", form: Form) -> Iterator[str]:
    found, study = result.estimate(form), result.study
    if math.isnan(found.value):
        yield f"{form.name} could not be estimated. {found.note}"
        return
    yield _statement(result, form, named=True)
    if form.definition != "share":
        yield _VERDICTS[study.settings.scale].format(result.verdict_of(found))
    if study.settings.test_value and found.test:
        yield f"The test of an ICC above {found.test.null:g} gave {f_test(found.test)}."
    doubtful = isinstance(study, Study) and (
        result.checks.subject_shape or result.checks.residual_shape
    )
    if doubtful and found.method != "robust":
        robust = result.estimate(form, "robust")
        yield (
            f"Because the data departed from normality, the interval was also obtained by "
            f"{INTERVALS['robust']}: {interval_text(robust)} ({result.verdict_of(robust)})."
        )


def _statement(result: "CoefficientsResult", form: Form, *, named: bool = False) -> str:
    """`named` is for a headline, which always carries its code and says if it is adjusted."""
    figures = _figures(result, form)
    if not form.adjusted and not named:
        return f"Without adjustment, the ICC from the same ratings was {figures}."
    plain = form.name.removesuffix(" unadjusted")
    key = form.scope if plain.endswith(form.scope) else plain
    template = _STATEMENTS.get(key, _THESE_ONLY if named and form.model == FIXED else _PLAIN)
    adjusted = form.adjusted and not all(other.adjusted for other in result.study.forms)
    name = form.name if form.name.startswith("ICC") else f"the {form.name} ICC"
    return template.format(
        name=f"the adjusted {name.removeprefix('the ')}" if named and adjusted else name,
        noun=FACET_NOUNS.get(result.structure.primary or ""),
        description=form.description,
        definition=definition_words(form),
        unit=unit_words(form),
        figures=figures,
    )


def _figures(result: "CoefficientsResult", form: Form) -> str:
    found = result.estimate(form)
    return sentences.with_interval((found.value, found.low, found.high), found.level, coefficient)


def _errors(result: "CoefficientsResult") -> Iterator[str]:
    measures, form = result.error_measures, result.study.headline
    openings = {
        "": f"For {unit_words(form)}",
        " repeatability": "For repeats under the same conditions",
    }

    def figures(interval: Interval, shown: Callable[[float], str]) -> str:
        return sentences.with_interval(interval.first(), result.headline.level, shown)

    for suffix, opening in openings.items():
        if f"SEM{suffix}" not in measures:
            continue
        sem = figures(measures[f"SEM{suffix}"], measure)
        if "MDC ratio" in measures:
            yield (
                f"{opening}, the SEM was {sem} on the log scale, the CV was "
                f"{figures(measures[f'CV{suffix}'], percent)} and the smallest detectable change "
                f"was a factor of {measure(measures[f'MDC ratio{suffix}'].value[0])}."
            )
        else:
            change = measure(measures[f"MDC{suffix}"].value[0])
            yield f"{opening}, the SEM was {sem} and the smallest detectable change was {change}."
