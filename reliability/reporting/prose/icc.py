"""Methods and results for an ICC, after Koo and Li (2016) and the GRRAS guideline."""

import math
from collections.abc import Callable, Iterator
from statistics import NormalDist
from typing import TYPE_CHECKING

from reliability.coefficients.forms import FACET_NOUNS, Form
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

_UNADJUSTED = "This ICC comes from the same ratings as the adjusted one, without the covariates."
# By the name of a form, or else by its scope.
_COMPANIONS = {
    "ICC(Q,k)": "For ranking subjects by their observed mean ratings, {name} was {figures}.",
    "ICC centre": "The share of the variance that lay between centres was {figures}.",
    "inter-rater": "For different raters at the same visit, the ICC was {figures}.",
    "test-retest": "For the same rater at different visits, the ICC was {figures}.",
    "intra-rater": "For {description}, the ICC was {figures}.",
    "total": "With differences between centres counted as signal, the ICC was {figures}.",
    "within centre": "For two ratings made at the same centre, the ICC was {figures}.",
    "within cluster": "For telling apart the subjects of one cluster, the ICC was {figures}.",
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
    if ratings is not None:
        yield sentences.adjustment(ratings) if leading[0].adjusted else _UNADJUSTED
    yield from estimation(result, leading, reml=reml)
    yield (
        "The standard error of measurement (SEM) is the square root of the error variance, and "
        f"the smallest detectable change is {_change_factor(result)} × √2 × SEM."
    )
    if "MDC ratio" in result.error_measures:
        yield "They were transformed back to a coefficient of variation (CV) and a ratio."
    yield sentences.SOFTWARE


def _change_factor(result: "CoefficientsResult") -> str:
    return f"{NormalDist().inv_cdf(1 - result.study.settings.tail):.2f}"


def _coefficients(result: "CoefficientsResult", leading: list[Form]) -> Iterator[str]:
    for form in leading:
        yield from _leading(result, form)
    for form in companion_forms(result):
        if form not in leading and not math.isnan(result.estimate(form).value):
            yield _companion(result, form)


def _leading(result: "CoefficientsResult", form: Form) -> Iterator[str]:
    found, study = result.estimate(form), result.study
    if math.isnan(found.value):
        yield f"{form.name} could not be estimated. {found.note}"
        return
    adjusted = form.adjusted and not all(other.adjusted for other in study.forms)
    verdict = f", which indicates {result.verdict_of(found)} reliability"
    if result.verdict_of(found).startswith("virtually"):
        verdict = f", which grades reliability as {result.verdict_of(found)}"
    yield (
        f"{'After adjustment, ' if adjusted else ''}{form.name} ({form.description}) was "
        f"{_figures(result, form)}{'' if form.definition == 'share' else verdict}."
    )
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


def _companion(result: "CoefficientsResult", form: Form) -> str:
    figures = _figures(result, form)
    if not form.adjusted:
        return f"Without adjustment, the ICC from the same ratings was {figures}."
    template = _COMPANIONS.get(form.name) or (
        form.name.endswith(form.scope) and _COMPANIONS.get(form.scope)
    )
    if template:
        return template.format(name=form.name, description=form.description, figures=figures)
    return f"For {definition_words(form)} of {unit_words(form)}, {form.name} was {figures}."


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
