"""What each coefficient means, and how a manuscript describes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nextafter

import numpy as np

from reliability.agreement import references as works
from reliability.agreement.sampling import Sample, sampled_role
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import Categories
from reliability.document import Reference
from reliability.document.intervals import Format, span
from reliability.document.numbers import coefficient, level_text, percent
from reliability.intervals.estimate import Estimate
from reliability.messages import Message, Text
from reliability.models.verdict import Scale

_KAPPA_GRADES = Scale(
    "Landis and Koch",
    (nextafter(0, -1), 0.2, 0.4, 0.6, 0.8),
    ("poor", "slight", "fair", "moderate", "substantial", "almost perfect"),
)
_BEYOND_CHANCE = "Agreement beyond chance: 0 is chance, 1 is perfect."
PERCENT = "Percent agreement was the share of a subject's pairs of ratings that agreed, on average."
_BRENNAN = "Brennan and Prediger's coefficient"
# Without weights and with them. Fleiss, Conger, and Brennan and Prediger published the first only.
_NAMES: dict[str, tuple[tuple[str, Reference | None], ...]] = {
    "percent": (("Percent agreement", None), ("Weighted percent agreement", None)),
    "Cohen": (("Cohen's kappa", works.COHEN_1960), ("Cohen's weighted kappa", works.COHEN_1968)),
    "Conger": (("Conger's kappa", works.CONGER), ("Conger's weighted kappa", works.GWET_2014)),
    "Fleiss": (("Fleiss's kappa", works.FLEISS), ("Fleiss's weighted kappa", works.GWET_2014)),
    "Gwet": (("Gwet's AC1", works.GWET_2008), ("Gwet's AC2", works.GWET_2014)),
    "Brennan-Prediger": ((_BRENNAN, works.BRENNAN_PREDIGER), (_BRENNAN, works.GWET_2014)),
    "Krippendorff": (("Krippendorff's alpha", works.HAYES_KRIPPENDORFF),) * 2,
}
_ORDER_ONLY = "Only the order counts: scores that are always higher can still match perfectly."
_RANKINGS = {
    "spearman": Message(
        "The rankings were compared by the rho of {source}, with mid-ranks for ties.",
        source=works.SPEARMAN,
    ),
    "kendall": Message(
        "The rankings were compared by the tau-b of {source}, which allows for ties.",
        source=works.KENDALL,
    ),
}


@dataclass(frozen=True)
class Wording:
    """All that the document needs to know about one coefficient."""

    title: str  # follows "Inter-rater" or "Test-retest" if raters are compared
    meaning: str
    methods: tuple[Text, ...]
    test: str = "two-sided test against chance agreement"
    grades: tuple[Scale, Reference] | None = None
    weighted: bool = False  # near misses count towards the share of agreement
    subject: str = "subject"
    rater: str = "rater"
    shown: Format = coefficient

    @property
    def compares_raters(self) -> bool:
        return self.rater == "rater"


def named(key: str, weighted: bool, n_raters: int) -> tuple[str, Reference | None]:
    """A coefficient's name and source."""
    plain, with_weights = _NAMES["Conger" if key == "Cohen" and n_raters != 2 else key]
    return with_weights if weighted else plain


def cited(name: str, source: Reference) -> Message:
    return Message("{name}, as in {source}", name=name, source=source)


def categorical(
    key: str, weights: str | None, ratings: Ratings, n_raters: int, scale: Categories
) -> Wording:
    name, source = named(key, bool(weights), n_raters)
    method: Text = PERCENT
    if source:
        method = Message("Agreement beyond chance was measured by {it}.", it=cited(name, source))
    both = "Only subjects with both ratings were used." * ratings.listwise
    return Wording(
        "agreement",
        _BEYOND_CHANCE if source else "No allowance is made for chance.",
        (method, both, *conventions(weights, ratings, scale, key in ("Gwet", "Brennan-Prediger"))),
        grades=(_KAPPA_GRADES, works.LANDIS_KOCH) if key in ("Cohen", "Fleiss") else None,
        weighted=bool(weights),
        shown=coefficient if source else percent,
    )


def conventions(
    weights: str | None, ratings: Ratings, scale: Categories, size_matters: bool
) -> Iterator[Text]:
    """How the scale, near misses and gaps were treated."""
    if size_matters:
        yield f"The scale was taken to have {len(scale):,} categories."
    if weights:
        spacing = "in equal steps" if scale.order == "list" else "at their numerical values"
        yield f"Near misses had part credit by {weights} weights, with the categories {spacing}."
    if np.ptp(ratings.factors["subject"].counts):
        yield Message("Unequal numbers of ratings were treated as by {work}.", work=works.GWET_2014)


def krippendorff(measurement: str) -> Wording:
    method = Message(
        "Agreement beyond chance was measured by Krippendorff's alpha for {measurement} data, as "
        "described by {source}, using all subjects rated at least twice.",
        measurement=measurement,
        source=works.HAYES_KRIPPENDORFF,
    )
    return Wording("agreement", _BEYOND_CHANCE, (method,))


def concordance(n_rankings: int, friedman: bool) -> Wording:
    method = Message(
        "Concordance was measured by the W of {source}, corrected for ties, on subjects with "
        "every rating.",
        source=works.KENDALL_SMITH,
    )
    return Wording(
        "concordance",
        f"Identical rankings give 1, and chance gives about {coefficient(1 / n_rankings)}. "
        + _ORDER_ONLY,
        (method,),
        f"{'Friedman' if friedman else 'two-sided'} test against unrelated rankings",
    )


def rank_correlation(method: str) -> Wording:
    test = "two-sided test against unrelated rankings"
    return Wording("rank correlation", _ORDER_ONLY, (_RANKINGS[method],), test)


def cronbach(n_items: int, standardised: bool, level: float) -> Wording:
    method = Message(
        "The internal consistency of the sum of {n_items:,} items was measured by the alpha of "
        "{source}, on subjects with every item. Its {level} confidence interval is that of "
        "{interval}, from the F distribution.",
        n_items=n_items,
        source=works.CRONBACH,
        level=level_text(level),
        interval=works.FELDT,
    )
    scaled = (
        "Standardised alpha and its interval were found in the same way after scaling every item "
        "to the same standard deviation."
    )
    return Wording(
        "internal consistency",
        "The reliability of the sum of the items; the same as ICC(C,k) by ANOVA.",
        (method, scaled if standardised else ""),
        "one-sided test against zero",
        rater="item",
    )


def fisher(with_pearson: bool, level: float) -> Wording:
    method = Message(
        "Likeness within pairs was measured by the intraclass correlation of {source}, which "
        "pools the mean and variance of both members. Its {level} confidence interval is the F "
        "interval of the one-way model, extended if need be to include the estimate.",
        source=works.FISHER,
        level=level_text(level),
    )
    return Wording(
        "within-pair correlation",
        "Likeness within unordered pairs: both members share one mean and one variance.",
        (method, "The interval of Pearson's r uses Fisher's z transformation." * with_pearson),
        "one-sided test against zero",
        subject="pair",
        rater="member",
    )


def interval(sample: Sample, ratings: Ratings, level: float, with_se: bool) -> Iterator[Text]:
    """How the intervals and standard errors were found."""
    role, opening = sampled_role(ratings), f"{level_text(level)} confidence intervals"
    if sample.method == "wald":
        quantile = "the normal distribution" if sample.normal else "Student's t"
        yield (
            f"The {opening} are Wald intervals, from the standard error and {quantile}, and treat "
            f"the {role}s as a random sample."
        )
    else:
        yield (
            f"The {opening} are the software's own construction, which extends Wilson's score "
            f"interval and treats the {role}s as a random sample."
        )
    if sample.method == "score" and sample.units:
        yield Message(
            "They allow for the design effect, from a jackknife over {role}s, with the degrees of "
            "freedom of {work}.",
            role=role,
            work=works.BELL_MCCAFFREY,
        )
    if with_se:
        yield Message(
            "Standard errors (SE) follow {work}{summed}.",
            work=works.FLEISS_COHEN_EVERITT if sample.normal else works.GWET_2014,
            summed=f", with the subjects' terms summed within {role}s" if sample.units else "",
        )


def interval_in_brief(sample: Sample, ratings: Ratings, noun: str = "interval") -> str:
    """'Score interval, taken over 20 centres.'"""
    over = f", taken over {sample.units.size:,} {sampled_role(ratings)}s" if sample.units else ""
    return f"{sample.method.capitalize()} {noun}{over}."


def elsewhere(
    what: str, ours: Estimate, theirs: Sequence[float], shown: Format, option: str = "classical"
) -> Text:
    """For someone who checks `ours` against another program's limits, if they would differ."""
    printed = span(theirs[0], theirs[1], shown)
    if printed == span(ours.low, ours.high, shown):
        return ""
    return Message(
        "Other programs often print {what}, which is {printed} ({interval=option}).",
        what=what,
        printed=printed,
        option=option,
    )
