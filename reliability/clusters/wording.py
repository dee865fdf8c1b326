"""An intracluster correlation in words. It gets no verdict: small values matter in big clusters."""

from collections.abc import Iterator

import numpy as np

from reliability.clusters import latent
from reliability.clusters.binary import LIKELIHOOD_SHARE
from reliability.clusters.findings import Findings
from reliability.clusters.sample import CLUSTER, Sample
from reliability.data.labels import plain
from reliability.document import Quantity, Reference, with_interval
from reliability.document.columns import whole
from reliability.document.intervals import Format
from reliability.document.numbers import coefficient, measure, percent
from reliability.intervals.estimate import Estimate
from reliability.messages import Message, Text
from reliability.models.oddities import codes_in
from reliability.reml.design import RESIDUAL
from reliability.wording import intervals, sentences
from reliability.wording import latent as latent_words
from reliability.wording.oddities import code_text
from reliability.words import counted, listed

_ELDRIDGE = Reference(
    "Eldridge et al. (2006)",
    "Eldridge SM, Ashby D, Kerry S. Sample size for cluster randomized trials: effect of "
    "coefficient of variation of cluster size and analysis method. Int J Epidemiol "
    "2006;35:1292-1300.",
)
_FEW_CLUSTERS = 10


def significant(icc: float) -> str:
    """0.0071, 0.052, 0.31."""
    if not 0 < icc < 0.0995:
        return coefficient(icc) if icc else "0"
    return f"{icc:.{1 - int(np.floor(np.log10(float(f'{icc:.2g}'))))}f}"


def format_of(result: Findings, estimate: Estimate) -> Format:
    if estimate in (result.headline, *result.companions):
        return significant
    return whole if estimate == result.effective_sample_size else measure


def _people(count: float) -> str:
    return counted(count, "person", "people")


def _sample(result: Findings) -> str:
    return f"{_people(len(result.ratings))} in {result.sample.clusters.size:,} clusters"


def _sizes(result: Findings) -> str:
    sizes = result.sample.clusters.counts
    if not np.ptp(sizes):
        return f"Each cluster had {_people(int(sizes[0]))}."
    return (
        f"Clusters had {sizes.min():,} to {sizes.max():,} people (mean {measure(sizes.mean())}, "
        f"coefficient of variation {result.sample.size_cv:.2f})."
    )


def _prevalence(result: Findings) -> str:
    scores = result.ratings.scores
    if not result.sample.is_binary:
        return ""
    return (
        f"The outcome was binary, and was {result.sample.event} for {_people(int(scores.sum()))} "
        f"({percent(scores.mean())})."
    )


def _plan(result: Findings) -> str:
    size, cv = result.arguments["cluster_size"], result.arguments["size_cv"]
    if not cv:
        return f"equal clusters of {_people(size)}"
    return f"clusters of {_people(size)} on average, with a coefficient of variation of {cv:g}"


def subtitle(result: Findings) -> list[str]:
    terms = list(result.ratings.fixed.term_columns())
    adjusted = f" Adjusted for {listed(terms)}." * bool(terms)
    opening = f"{_sample(result)}, defined by {result.sample.columns}"
    taken = [] if result.sample.is_binary else latent_words.taken(result.sample.for_latent)
    return [opening, f"{_sizes(result)} {_prevalence(result)}".strip() + adjusted, *taken]


def details(result: Findings) -> list[str]:
    scale = "On the observed scale, which is the one for sample sizes."
    how = "REML" if result.ratings.exact else "Censored normal model"
    between = f"The correlation between two people in the same cluster. {how}."
    return [between, scale * (result.sample.grades is not None)]


def _sds(result: Findings, quantity: Quantity) -> str:
    if result.sample.grades:
        return ""
    scale, variances = result.ratings.scale, result.variances
    amount = str if scale.name else quantity.amount
    between, within = (amount(measure(variances[term] ** 0.5)) for term in (CLUSTER, RESIDUAL))
    name = "adjusted SD" if result.sample.is_adjusted else "SD"
    return f"The {name}{scale.on_scale} was {between} between clusters and {within} within them."


def screen(result: Findings, quantity: Quantity) -> Iterator[str]:
    yield _sds(result, quantity)
    if result.is_planned:
        yield f"The planned design effect is for {_plan(result)}."
    yield latent.MEANS * result.has_latent
    yield "Multiply a sample size for independent people by the design effect."


def _icc_sentence(result: Findings, quantity: Quantity) -> str:
    name = "adjusted " * result.sample.is_adjusted + "intracluster correlation coefficient (ICC)"
    scale = " on the observed scale" if result.sample.grades else result.ratings.scale.on_scale
    return f"The {quantity.of(name)} was {with_interval(result.headline, significant)}{scale}."


def finding(result: Findings, quantity: Quantity) -> Iterator[str]:
    yield _icc_sentence(result, quantity)
    clusters, verb = (_plan(result), "would be") if result.is_planned else ("these clusters", "was")
    effect = with_interval(result.design_effect, measure)
    yield f"For {clusters}, the design effect {verb} {effect}."


def methods(result: Findings, quantity: Quantity) -> Iterator[Text]:
    ratings, icc = result.ratings, result.headline
    yield (
        f"The {quantity.of('intracluster correlation coefficient (ICC)')} was estimated from "
        f"{_sample(result)}, defined by {result.sample.columns}, in a linear mixed model with a "
        "random intercept for each cluster, by restricted maximum likelihood (REML)."
    )
    yield "The outcome was scored 0 or 1." * result.sample.is_binary
    if result.sample.grades and not result.sample.is_binary:
        yield f"{latent_words.scores(result.sample.for_latent)} They were scored 0, 1, 2 and so on."
    yield from (sentences.transformation(ratings), *latent_words.model(ratings))
    yield sentences.adjustment(ratings)
    yield from (sentences.exclusions(ratings), "No sampling weights were used.")
    if result.sample.is_binary:
        yield (
            f"The {100 * icc.level:g}% confidence interval (CI) holds the ICCs that a test of the "
            "dispersion between clusters did not reject, with the test's variance taken from the "
            "beta-binomial distribution. Its upper limit was held to the beta-binomial "
            f"likelihood's own at {LIKELIHOOD_SHARE:.0%} of the tail probability, a share chosen "
            "by simulation. This is a construction of the software's own."
        )
    elif ratings.exact:
        yield from intervals.methods({"the ICC": icc.steps}, icc.level, units="clusters")
    else:
        yield f"The {100 * icc.level:g}% confidence interval (CI) came from the profile likelihood."
    yield Message(
        "The design effect was 1 + ((1 + CV²) × m − 1) × ICC, where m is the mean cluster size and "
        "CV the coefficient of variation of the sizes, after {work}. The effective sample size was "
        "the number of people divided by the design effect. The limits of both follow from those "
        "of the ICC.",
        work=_ELDRIDGE,
    )
    yield from latent.methods(result.sample) if result.has_latent else ()
    yield sentences.SOFTWARE


def results(result: Findings, quantity: Quantity) -> Iterator[str]:
    yield from (_sizes(result), _prevalence(result), _icc_sentence(result, quantity))
    for other in result.companions:
        name = "latent ICC" if other is result.latent else other.name
        yield f"The {name} was {with_interval(other, significant)}."
    yield _sds(result, quantity)
    yield (
        f"For these clusters, the design effect was "
        f"{with_interval(result.observed_design_effect, measure)}, and the effective sample size "
        f"was {with_interval(result.effective_sample_size, whole)}."
    )
    if result.is_planned:
        planned = with_interval(result.design_effect, measure)
        yield f"For {_plan(result)}, the design effect would be {planned}."


def notes(result: Findings) -> Iterator[Text]:
    icc, sample = result.headline, result.sample
    yield from _codes(result)
    yield from result.ratings.notes
    if sample.grades or not result.ratings.exact:
        yield from latent_words.notes(sample.for_latent)
    if result.latent and not result.has_latent:
        yield f"There is no latent ICC. {result.latent.note}"
    if not icc.high:
        yield (
            "The clusters differ even less than chance alone would make them, so the interval is 0 "
            "to 0. That is not precision: do not plan a study on it."
        )
    elif not icc.value:
        yield (
            "The clusters differ no more than chance would make them, so the ICC is estimated at "
            "zero. Do not plan a study on zero: the upper limit is what these data allow."
        )
    yield from _too_few(sample)
    if result.is_planned and result.arguments["size_cv"] is None and sample.size_cv > 0.23:
        yield Message(
            "The plan assumes equal clusters, but these vary in size, which raises the design "
            "effect. For the same variation, {pass} {size_cv=cv}.",
            kind="unequal sizes",
            cv=round(sample.size_cv, 2),
        )
    if not sample.is_adjusted:
        yield Message(
            "In a trial, name the arm with {factors=}, or its effect counts as a difference "
            "between clusters.",
            kind="arm",
            routine=True,
        )


def _too_few(sample: Sample) -> Iterator[Text]:
    clusters, shared = sample.clusters, int(np.count_nonzero(sample.clusters.counts > 1))
    if clusters.size < _FEW_CLUSTERS:
        yield Message(
            "With only {count} clusters, the ICC is very uncertain. If labels restart in each "
            "stratum or arm, name both columns in {cluster=}.",
            kind="few clusters",
            count=clusters.size,
        )
    elif shared < _FEW_CLUSTERS:
        yield (
            f"Only {counted(shared, 'cluster')} had more than one person. The others say nothing "
            "about how alike the people in a cluster are, so the ICC is very uncertain."
        )


def _codes(result: Findings) -> Iterator[Message]:
    ratings = result.ratings
    if result.sample.grades:
        return
    if codes := codes_in(ratings):
        yield Message(
            "A score of {scores} looks like a code for a missing value, but was analysed as a "
            "score. If it is a code, {pass} {missing=codes}.",
            kind="suspected code",
            scores=listed(map(code_text, codes), last="or"),
            codes=list(map(plain, codes)),
        )
    elif (
        len(np.unique(ratings.scores[:1000])) <= 3
        and len(values := np.unique(ratings.as_typed)) == 3
    ):
        yield Message(
            "The outcome has just three values, {values}, and was analysed as a measurement. If it "
            "is binary and one of them marks a gap, name that one with {missing=}.",
            kind="three values",
            values=listed(f"{value:g}" for value in values),
        )
