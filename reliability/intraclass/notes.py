"""The notes on an ICC: their order, what sits on a boundary, and what looks doubtful."""

from collections.abc import Iterator

import numpy as np

from reliability.data.ratings import Ratings
from reliability.document.numbers import coefficient, f_test, measure
from reliability.intervals.components import OUTLIERS
from reliability.intraclass import lag_words, two_values
from reliability.intraclass.assumptions import assumption_notes
from reliability.intraclass.beside_spss import beside_spss
from reliability.intraclass.coefficients import Coefficients
from reliability.intraclass.design_notes import design_notes, rater_notes
from reliability.intraclass.lags import FEWEST_VISITS
from reliability.intraclass.raters import bias_test
from reliability.messages import Message, as_message, note
from reliability.models.forms import ONE_WAY, form_name
from reliability.models.study import Study
from reliability.models.sway import LARGE
from reliability.reml.design import RESIDUAL
from reliability.wording.names import Nouns, printed_name
from reliability.wording.oddities import code_text, units_text
from reliability.words import listed

# The kinds that make no sense where several results are shown together.
OF_ONE_RESULT = frozenset({"spss interval", "spss estimate", "table pointer"})
_SPSS_ROUNDING = 0.0005  # it prints three decimals
_CLUSTER_SIZE = 10  # few studies rate a subject this often without naming the raters


def reml_notes(result: Coefficients, study: Study) -> Iterator[Message]:
    nouns = Nouns(study.ratings)
    yield from codes(result)
    yield from two_values.note(study.ratings)
    yield from _sway(result, study.ratings)
    yield from map(as_message, study.ratings.notes)
    yield from design_notes(study, nouns)
    yield from boundaries(result, nouns)
    yield from _spss_estimate(result, nouns)
    if text := beside_spss(result):
        yield note("spss interval", text, routine=True)  # the methods say it too
    if study.structure.primary:
        yield from rater_notes(study, nouns)
        yield from _bias(result, study, nouns)
    yield from lag_words.notes(result.lags)
    yield from _unordered_visits(result)
    yield from _people_in_clusters(result)
    yield from assumption_notes(result)


def anova_notes(result: Coefficients, group_size: float) -> Iterator[Message]:
    yield from codes(result)
    yield from two_values.note(result.ratings)
    yield from map(as_message, result.ratings.notes if result.ratings else ())
    if not result.structure.complete:
        yield note(
            "unequal groups",
            "Subjects have unequal numbers of ratings. All were used, with an average group size "
            f"of {group_size:.2f}; the interval is then approximate.",
        )
    if negative := [term for term, variance in result.variances.items() if variance < 0]:
        yield Message(
            "Estimated below zero: the variance for {terms}. The ANOVA keeps negative values, as "
            "SPSS does; {icc()} holds them at zero.",
            kind="negative variance",
            terms=listed(map(Nouns(result.ratings).term_in_prose, negative)),
        )
    if text := beside_spss(result):
        yield note("spss interval", text, routine=True)
    if result.headline.note:
        yield note("headline", result.headline.note)


def codes(result: Coefficients) -> Iterator[Message]:
    if not result.suspected_codes or (ratings := result.ratings) is None:
        return
    scores = ratings.as_typed
    coded = np.isin(np.round(scores, 6), result.suspected_codes)
    subject = ratings.factors["subject"]
    holders = [subject.label(level) for level in np.unique(subject.codes[coded])]
    values = [int(code) if code % 1 == 0 else code for code in result.suspected_codes]
    yield Message(
        "A score of {scores}, given to {holders}, looks like a code for a missing value: the other "
        "scores run from {lowest} to {highest}. It was analysed as a score, so no verdict is "
        "given. If it is a code, {pass} {missing=codes}.",
        kind="suspected code",
        scores=listed(map(code_text, values), last="or"),
        holders=units_text("subject", holders, Nouns(ratings))
        + ratings.origin.pointer(ratings.positions[coded]),
        lowest=measure(scores[~coded].min()),
        highest=measure(scores[~coded].max()),
        codes=values[0] if len(values) == 1 else values,
    )


def _sway(result: Coefficients, ratings: Ratings) -> Iterator[Message]:
    sway, headline = result.sway, result.headline
    if sway is None or np.isnan(sway.without):
        return
    who = units_text(sway.unit, sway.labels(ratings), Nouns(ratings))
    name = printed_name(result.study.headline)
    before, after = coefficient(headline.value), coefficient(sway.without)
    change = (
        f"would stay at {after}" if after == before else f"would be {after} instead of {before}"
    )
    if OUTLIERS in headline.steps:
        yield note(
            "sway",
            f"Without {who}, whose scores are unusually extreme or far apart, the {name} {change}. "
            "The interval was widened to allow for that. Check those scores against the source.",
        )
    elif abs(sway.without - headline.value) > LARGE:
        yield note(
            "sway",
            f"Without {who}, the {name} {change}. Check those scores against the source, but keep "
            "them unless they are wrong.",
        )


def _unordered_visits(result: Coefficients) -> Iterator[Message]:
    if result.lags is None and result.structure.sizes.get("occasion", 0) >= FEWEST_VISITS:
        yield note(
            "unordered visits",
            "Neither the labels nor the rows give the order of the visits, so it was not checked "
            "whether the correlation falls with time. Number the visits to have that checked.",
            routine=True,
        )


def _people_in_clusters(result: Coefficients) -> Iterator[Message]:
    structure = result.structure
    crowded = structure.n_ratings >= _CLUSTER_SIZE * structure.sizes["subject"]
    if crowded and not structure.facets and result.lags is None and result.headline.value < 0.3:
        yield Message(
            "If these rows are people within clinics or schools, and not repeated ratings, the "
            "verdict does not apply. Use {cluster_icc()}, which also gives the design effect.",
            kind="people in clusters",
        )


def boundaries(result: Coefficients, nouns: Nouns) -> Iterator[Message]:
    form, variances = result.study.headline, result.variances
    zero = [term for term, variance in variances.items() if not variance and term != RESIDUAL]
    if zero and variances[RESIDUAL]:
        yield note(
            "zero variance",
            f"Estimated at zero: the variance for {listed(map(nouns.term_in_prose, zero))}. Those "
            "differences are no larger than chance would produce.",
            routine="subject" not in zero,
        )
    if not variances[RESIDUAL]:
        yield note(
            "zero residual",
            "The residual variance is zero: the scores show no random error at all. Check that "
            "none were copied or calculated from others. An interval of no width is not certainty.",
        )
    signal = sum(variances.get(term, 0) for term in form.ratio.signal)
    if not form.latent and "subject" in form.ratio.signal and signal < 0.1 * variances[RESIDUAL]:
        yield note(
            "little signal",
            f"{nouns.many('subject').capitalize()} barely vary (SD {measure(signal**0.5)}) "
            f"compared with the random error (SD {measure(variances[RESIDUAL] ** 0.5)}). That "
            "makes the ICC low, even if the error is small enough for your purpose, so judge "
            "agreement by the SEM as well.",
        )
    if result.headline.note:
        yield note("headline", result.headline.note)


def _spss_estimate(result: Coefficients, nouns: Nouns) -> Iterator[Message]:
    anova, headline = result.closed_form, result.headline
    if anova is None or abs(anova.value - headline.value) < _SPSS_ROUNDING:
        return
    zero = [nouns.term_in_prose(term) for term, size in result.variances.items() if not size]
    value = "no defined value" if np.isnan(anova.value) else f"{anova.value:.4f}"
    why = (
        f"The ANOVA gives a negative variance for {listed(zero)}, which REML holds at zero."
        if zero
        else "They should agree on this table; please report the difference."
    )
    yield note(
        "spss estimate",
        f"For {printed_name(result.study.headline)}, REML gives {headline.value:.4f} and the "
        f"closed form (ANOVA, as in SPSS) gives {value}. {why}",
        routine=coefficient(anova.value) == coefficient(headline.value),
    )


def _bias(result: Coefficients, study: Study, nouns: Nouns) -> Iterator[Message]:
    role, model = study.structure.facets[0], study.headline.model
    if role not in study.models.identified.terms or model == ONE_WAY:
        return
    agreement, consistency = (
        result.untested(study.form(form_name(model, d))).value for d in ("agreement", "consistency")
    )
    if consistency - agreement > 0.05 and (test := bias_test(study)) and test.p < 0.05:
        within = "within-centre " * study.structure.nested_in_centres
        yield note(
            "bias",
            f"There is systematic bias between {nouns.many(role)} ({f_test(test)}). For one "
            f"rating, the {within}ICC is {coefficient(consistency)} if steady shifts are ignored "
            f"(consistency) and {coefficient(agreement)} if they count as error (agreement).",
        )
