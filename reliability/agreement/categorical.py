"""`categorical_agreement`, and its views `cohen_kappa`, `fleiss_kappa` and `krippendorff_alpha`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from reliability.agreement import loading, mix_ups, scales, wording
from reliability.agreement.overview import CategoricalAgreement
from reliability.agreement.panel import Panel
from reliability.agreement.result import Coefficient
from reliability.agreement.sampling import Sample, holders, interval_method
from reliability.data.arguments import Data, Names
from reliability.data.ratings import Ratings
from reliability.messages import require_choice
from reliability.options import GROUPED, LEVEL, READING, TABLE

Weights = Literal["linear", "quadratic"] | None
Method = Literal["auto", "score", "wald", "classical"]


def categorical_agreement(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    counts: bool = False,
    weights: Weights = None,
    categories: Iterable[Any] | None = None,
    confidence_level: float = 0.95,
    interval: Method = "auto",
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> CategoricalAgreement:
    """Percent agreement, five ways to correct it for chance, and agreement by category and pair.

    Args:
        centre, cluster: What holds the subjects. The intervals are then taken over the outermost.
        counts: The data are counts, with a column a category, and a row a subject or a row for
            each category of the other of two raters.
        weights: "linear" or "quadratic" gives part credit for near misses on an ordered scale.
        categories: Every category, from lowest to highest. Weights on text need it.
        interval: "wald" or "classical" gives the limits that other programs print, in place of the
            score interval.

    The other arguments are as for `icc`.
    """
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= GROUPED(centre, cluster, nested, counts)
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    call = "categorical_agreement"
    rated, scale = loading.categorised(
        call, data, arguments, categories, ordered=weights is not None
    )
    arguments |= {"categories": scales.given(scale, categories)}
    panel = Panel.of(call, rated, scale, weights, interval, confidence_level)
    return CategoricalAgreement.of(panel, arguments)


def cohen_kappa(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    counts: bool = False,
    pair: Names | None = None,
    weights: Weights = None,
    categories: Iterable[Any] | None = None,
    confidence_level: float = 0.95,
    interval: Method = "auto",
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> Coefficient:
    """Agreement beyond chance between two raters, on the subjects that both rated.

    `pair` picks two raters from more. The other arguments are as for `categorical_agreement`.
    """
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= GROUPED(centre, cluster, nested, counts)
    arguments |= READING(sheet, sep, decimal, encoding, missing) | {"pair": pair}
    rated, scale = loading.categorised(
        "cohen_kappa", data, arguments, categories, two_raters=True, ordered=weights is not None
    )
    rated, _ = loading.complete_pairs("cohen_kappa", rated, pair, "categorical_agreement")
    arguments |= {"categories": scales.given(scale, categories)}
    panel = Panel.of("cohen_kappa", rated, scale, weights, interval, confidence_level)
    return replace(panel, classical=True).coefficient("Cohen", arguments)


def fleiss_kappa(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    counts: bool = False,
    weights: Weights = None,
    categories: Iterable[Any] | None = None,
    confidence_level: float = 0.95,
    interval: Method = "auto",
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> Coefficient:
    """Agreement beyond chance among any number of raters, from every rating.

    Subjects may have different raters, and different numbers of them; `rater` is optional.
    The other arguments are as for `categorical_agreement`.
    """
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= GROUPED(centre, cluster, nested, counts)
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    call = "fleiss_kappa"
    rated, scale = loading.categorised(
        call, data, arguments, categories, ordered=weights is not None
    )
    arguments |= {"categories": scales.given(scale, categories)}
    panel = Panel.of(call, rated, scale, weights, interval, confidence_level)
    return panel.coefficient("Fleiss", arguments)


def krippendorff_alpha(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    counts: bool = False,
    level: Literal["nominal", "ordinal", "interval", "ratio"] = "nominal",
    categories: Iterable[Any] | None = None,
    confidence_level: float = 0.95,
    interval: Method = "auto",
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> Coefficient:
    """Agreement beyond chance at any `level` of measurement, with any pattern of gaps.

    Every rating counts if its subject has another. The result's `.level` is the confidence level,
    as on every estimate. The other arguments are as for `categorical_agreement`.
    """
    require_choice("level", level, LEVEL.choices)
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= GROUPED(centre, cluster, nested, counts)
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    rated, scale = loading.categorised(
        "krippendorff_alpha", data, arguments, categories, ordered=level != "nominal"
    )
    role = loading.rater_role("krippendorff_alpha", rated)
    rated = loading.rated_twice(rated)
    loading.require_subjects("krippendorff_alpha", rated, 2)
    parts, cautions = scales.at_level(rated, role, scale, level)
    sample = Sample(parts, holders(rated), interval_method(interval))
    arguments |= {"level": level, "categories": scales.given(scale, categories)}

    def value(other: Ratings) -> float:
        return scales.at_level(other, role, scale, level)[0].coefficient

    return Coefficient.of(
        sample.estimate("Krippendorff's alpha", confidence_level, None, f"{level} level"),
        wording=wording.krippendorff(level),
        ratings=rated,
        role=role,
        arguments=arguments | {"interval": interval},
        categories=None if scale.numeric and level in ("interval", "ratio") else scale,
        se=sample.standard_error,
        sample=sample,
        cautions=(*mix_ups.cautions(rated, role, scale, value), *cautions),
    )
