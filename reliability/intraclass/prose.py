"""The finding, methods and results of an ICC, after Koo and Li (2016) and the GRRAS guideline."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reliability.data.design.structure import sampled_unit
from reliability.document import Quantity, Reference, span, with_interval
from reliability.document.numbers import coefficient, test_text
from reliability.intervals.components import OUTLIERS, F
from reliability.intraclass import error_words, lag_words, two_values
from reliability.intraclass.beside_spss import beside_spss
from reliability.intraclass.coefficients import Coefficients
from reliability.messages import Message, Text
from reliability.models.forms import FIXED, Form
from reliability.wording import intervals, latent, methods, model, sentences
from reliability.wording.design import kind_of_study
from reliability.wording.names import Nouns, printed_name, purpose
from reliability.words import counted, listed

_PUTKA = Reference(
    "Putka et al. (2008)",
    "Putka DJ, Le H, McCloy RA, Diaz T. Ill-structured measurement designs in organizational "
    "research: implications for estimating interrater reliability. J Appl Psychol 2008;93:959-981.",
)
_VERDICTS = {"koo-li": "This indicates {} reliability.", "shrout": "This grades reliability as {}."}
_UNADJUSTED = "This ICC comes from the same ratings as the adjusted one, without the covariates."


def title(result: Coefficients, quantity: Quantity) -> str:
    return quantity.of(kind_of_study(result.structure, result.study.headline))


def finding(result: Coefficients, quantity: Quantity) -> Iterator[str]:
    """The result as one sentence, with the interval for other raters if these were few."""
    form, estimate = result.study.headline, result.headline
    if not result.verdict or form.family == "share":
        yield _statement(result, form, leads=True)
    else:
        name = printed_name(form, adjusted=result.study.adjusted)
        yield (
            f"{title(result, quantity)} was {result.verdict}: the {name} was "
            f"{with_interval(estimate)}, for {_purpose(result, form)}."
        )
    yield other_raters(result, "was")
    yield two_values.beside(result.latent_icc, "was")
    yield lag_words.scope(result.lags) if result.lags and result.lags.decay else ""


def other_raters(result: Coefficients, verb: str) -> str:
    if not result.shows_other_raters or (other := result.for_other_raters) is None:
        return ""
    noun = Nouns(result.ratings).many(result.structure.facets[0])
    return f"For other {noun} like these, the interval {verb} {span(other.low, other.high)}."


def design(result: Coefficients, quantity: Quantity) -> Iterator[str]:
    structure, ratings, study = result.structure, result.ratings, result.study
    name = title(result, quantity)
    yield from methods.design(name, structure, ratings, by_likelihood=study.estimator.by_likelihood)
    if ratings is not None:
        yield sentences.adjustment(ratings) if study.headline.adjusted else _UNADJUSTED


def analysis(result: Coefficients) -> Iterator[Text]:
    study, nouns = result.study, Nouns(result.ratings)
    reported = _reported(result)
    if result.ratings is not None:
        yield from latent.model(result.ratings)
    yield from model.model(study, nouns)
    if result.shows_other_raters:
        noun = nouns.many(result.structure.facets[0])
        yield f"The interval for other {noun} like these came from a model with {noun} random."
    if study.settings.k is None and (uneven := [f.k for f in reported if round(f.k, 9) % 1]):
        yield (
            f"As the numbers of ratings differed between {nouns.many('subject')}, the ICC of a "
            f"mean used their harmonic mean, k = {uneven[0]:.3g}."
        )
    if any(form.family == "ranking" for form in reported):
        yield Message("The ICC for ranking allows for who rated whom, after {work}.", work=_PUTKA)
    if error_words.kinds(result):
        yield from model.errors(study.settings.tail, logs=result.on_logs)


def inference(result: Coefficients) -> Iterator[Text]:
    study, structure, nouns = result.study, result.structure, Nouns(result.ratings)
    settings, fixed_names = study.settings, study.components(study.headline).fixed_names
    steps = {f"the {printed_name(form)}": result.estimate(form).steps for form in _reported(result)}
    if error_words.kinds(result):
        steps["the SEM"] = result.error_measures["SEM"].steps_of()
    fixed = [nouns.many(role) for role in structure.facets if role in fixed_names]
    yield from intervals.methods(
        steps,
        settings.confidence_level,
        units=nouns.many(sampled_unit(structure.sizes)),
        fixed=f"the fixed {listed(fixed) or 'raters or visits'}",
    )
    yield beside_spss(result)
    yield two_values.method(result.latent_icc)
    yield from lag_words.methods(result.lags)
    yield from error_words.raters_method(result)
    if settings.test_value:
        test = "F test" if settings.method == F else "test, which inverts the interval,"
        yield f"A one-sided {test} assessed whether the ICC exceeded {settings.test_value:g}."
    if study.headline.family != "share" and result.verdict:
        yield model.grading(settings.scale)
    yield sentences.SOFTWARE


def results(result: Coefficients, quantity: Quantity, beside: Iterable[str] = ()) -> Iterator[str]:
    """`beside` are sentences that belong with the headline."""
    estimate, form, nouns = result.headline, result.study.headline, Nouns(result.ratings)
    yield _statement(result, form, leads=True)
    if form.family != "share" and result.verdict:
        yield _VERDICTS[result.study.settings.scale].format(result.verdict)
    yield other_raters(result, "was")
    yield from beside
    yield two_values.beside(result.latent_icc, "was")
    if result.study.settings.test_value and estimate.test and not math.isnan(estimate.value):
        yield f"The test of an ICC above {estimate.test.null:g} gave {test_text(estimate)}."
    if OUTLIERS in estimate.steps and (sway := result.sway) and not math.isnan(sway.without):
        unit = f"outlying {nouns.one(sway.unit)}", f"outlying {nouns.many(sway.unit)}"
        without = coefficient(sway.without)
        yield f"Without {counted(len(sway.units), *unit)}, the {printed_name(form)} was {without}."
    yield from lag_words.results(result.lags)
    for other in _reported(result)[1:]:
        yield _statement(result, other)
    yield from error_words.prose(result, quantity)
    yield error_words.raters(result, quantity)
    adjusted = result.study.adjusted and form.adjusted
    variance = "latent variance" if form.latent else "variance"
    total = f"the {variance} left after adjustment" if adjusted else f"the total {variance}"
    yield sentences.shares(result.components, nouns.term_in_prose, total)


def _reported(result: Coefficients) -> list[Form]:
    companions = [form for form in result.companions if not math.isnan(result.estimate(form).value)]
    return [result.study.headline, *companions]


def _purpose(result: Coefficients, form: Form) -> str:
    structure, nouns = result.structure, Nouns(result.ratings)
    words = purpose(form, structure, nouns)
    if form.model != FIXED:
        return words
    role = structure.facets[0]
    return f"{words}, with these {nouns.counted(structure.sizes[role], role)} only"


def _statement(result: Coefficients, form: Form, *, leads: bool = False) -> str:
    estimate, nouns = result.estimate(form), Nouns(result.ratings)
    name, figures = printed_name(form, adjusted=result.study.adjusted), with_interval(estimate)
    if math.isnan(estimate.value):
        return f"The {name} could not be estimated."
    if form.family == "share":
        return f"The share of the variance that lay between {nouns.many('centre')} was {figures}."
    if not form.adjusted and not leads:
        return f"Without adjustment, the {replace(form, name=form.stem).title} was {figures}."
    words = _purpose(result, form) if leads else purpose(form, result.structure, nouns)
    return f"For {words}, the {name} was {figures}."
