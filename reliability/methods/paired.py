"""`bland_altman`: how far two methods of measurement differ."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from reliability.arrays import Floats
from reliability.data.arguments import Data, Names
from reliability.data.ratings import Ratings
from reliability.errors import RatingsError
from reliability.intervals.estimate import tail_of
from reliability.messages import Message, require_choice
from reliability.methods import acceptance, differences, pairing
from reliability.methods.by_size import SizeLines
from reliability.methods.limits import Estimator, sd_figures, share_within
from reliability.methods.pairing import Paired
from reliability.methods.result import BlandAltman
from reliability.options import AS_ELSEWHERE, LIMITS, LIMITS_INTERVAL, READING, TABLE
from reliability.words import counted

_FEWEST_FOR_LINES = 10
_IF_REPEATED = Message(
    "If they are repeat measurements of an unchanging subject, {pass} {replicates=True}; if "
    "they are visits, name their column with {occasion=}."
)


def bland_altman(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    replicates: bool = False,
    pair: Names | None = None,
    transform: Literal["log"] | None = None,
    percent: bool = False,
    limits: Literal["constant", "regression"] = "constant",
    acceptable: float | Sequence[float] | None = None,
    multiplier: float = 1.96,
    interval: Literal["auto", "exact", "approximate", "mover", "classical", "wald"] = "auto",
    confidence_level: float = 0.95,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> BlandAltman:
    """Bias and limits of agreement between single measurements by two methods.

    The methods take the rater's part. A difference is the first less the second: in the order of
    `pair`, else of the columns in ratings=[...], else of the sorted labels.

    Args:
        pair: The two methods, in order.
        multiplier: The limits lie this many SDs from the bias; 1.96 holds 95% of differences.
        interval: For the limits. "auto" is "exact", or "mover" with repeats. "approximate" is
            Bland and Altman's own, which other programs print; so are "classical" and "wald".
        replicates: True if each method measured an unchanging subject repeatedly, in any numbers.
        occasion: With rater=, pairs the methods visit by visit, for a quantity that changes.
        transform: "log" gives the bias and limits as ratios.
        percent: True gives each difference as a percentage of the two methods' average.
        limits: "regression" lets the bias and the SD follow straight lines in the average.
        acceptable: The largest acceptable difference, or [lowest, highest], set before the study.
            It is a percentage with `percent`, and a ratio with `transform`.

    The other arguments are as for `icc`.
    """
    tail_of(confidence_level)
    require_choice("interval", interval, LIMITS_INTERVAL.choices)
    require_choice("limits", limits, LIMITS.choices)
    require_choice("percent", percent, [False, True])
    if transform == "log" and (percent or limits == "regression"):
        other = Message("{percent=True}" if percent else "{limits='regression'}")
        raise RatingsError(
            Message(
                "{transform='log'} and {other} are two ways to let the limits follow the size of "
                "the measurement. Choose one.",
                other=other,
            )
        )
    bounds = acceptance.bounds(acceptable, ratios=transform == "log")
    if not isinstance(multiplier, Real) or not 0 < multiplier < 100:
        raise RatingsError(
            Message("{multiplier=given} must be a number of SDs, such as 1.96.", given=multiplier)
        )
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    arguments |= {"replicates": replicates, "transform": transform}
    arguments |= {"pair": pair, "multiplier": multiplier, "confidence_level": confidence_level}
    arguments |= {"percent": percent, "limits": limits, "acceptable": bounds and list(bounds)}
    paired = pairing.load("bland_altman", data, arguments, _IF_REPEATED, fewest=3)
    result = replace(_compare(paired, interval), acceptable=bounds)
    return _following_size(result, interval) if limits == "regression" else result


def compare_two(ratings: Ratings, role: str, level: float) -> BlandAltman:
    """The two raters or visits of a study, each paired at the same level of the other."""
    if role == "occasion" and "rater" in ratings.factors:
        swapped = {"rater": ratings.factors[role], role: ratings.factors["rater"]}
        ratings, role = replace(ratings, factors={**ratings.factors, **swapped}), "rater"
    arguments = {"multiplier": 1.96, "confidence_level": level, "percent": False}
    return _compare(pairing.paired_up("bland_altman", ratings, role, arguments, fewest=3), "auto")


def _compare(paired: Paired, interval: str) -> BlandAltman:
    design, arguments, subjects = _design(paired, interval), paired.arguments, paired.subjects
    if interval == "auto":
        interval = "exact" if design == "single" else "mover"
    interval = "approximate" if interval in AS_ELSEWHERE else interval
    level, logs = arguments["confidence_level"], paired.ratings.scale.gives_ratios
    scale = _percent_per_unit(paired) if arguments["percent"] else np.ones(len(paired.pairs))
    each = differences.between(*paired.pairs.T * scale, logs=logs)
    apart, within = differences.of_visits(each, subjects), {}
    by_method = pairing.by_method(paired.ratings, paired.role)
    for label, (scores, grouping) in zip(paired.methods, by_method, strict=True):
        if len(scores) > grouping.size:
            variance, df = differences.repeatability(scores * scale[grouping.codes], grouping)
            apart = apart.plus(variance * differences.averaged_away(grouping), df)
            within[label] = sd_figures(np.array([variance]), np.array([df]), tail_of(level))
    direction = (" divided by " if logs else " minus ").join(paired.methods)
    estimator = Estimator(level, direction, logs)
    lower, upper = estimator.limits(apart, arguments["multiplier"], interval)
    first, second = subjects.means(paired.pairs.T)
    percents = subjects.means(each) if arguments["percent"] else None
    proportional_bias, scatter_trend = estimator.trends(first, second, percents)
    return BlandAltman(
        **vars(replace(paired, arguments={**arguments, "interval": interval})),
        design=design,
        direction=direction,
        bias=estimator.bias(apart),
        lower=lower,
        upper=upper,
        classical_upper=estimator.limits(apart, arguments["multiplier"], "approximate")[1],
        sd=estimator.sd(apart),
        share_within=share_within(arguments["multiplier"]),
        proportional_bias=proportional_bias,
        scatter_trend=scatter_trend,
        within=within,
    )


def _design(paired: Paired, interval: str) -> Literal["single", "replicates", "visits"]:
    visits, replicates = paired.at_visits, len(paired.ratings) > paired.pairs.size
    if visits and replicates:
        raise RatingsError(
            Message(
                "{bland_altman()} takes replicates or several visits, not both. Keep the rows of "
                "one visit, or one replicate from each."
            )
        )
    if (visits or replicates) and interval not in ("auto", "mover"):
        raise pairing.needs_one_pair(interval)
    return "visits" if visits else "replicates" if replicates else "single"


def _percent_per_unit(paired: Paired) -> Floats:
    unusable = (paired.pairs.min(axis=1) < 0) | (paired.pairs.max(axis=1) == 0)
    if unusable.any():
        raise RatingsError(
            Message(
                "{percent=True} needs measurements of 0 or more, with an average above 0. That "
                "fails in {count}, first for subject {first!r}. Leave it out, or try "
                "{limits='regression'}.",
                count=counted(int(unusable.sum()), "pair"),
                first=paired.ratings.factors["subject"].label(
                    int(paired.subjects.codes[unusable.argmax()])
                ),
            )
        )
    return 100 / paired.pairs.mean(axis=1)


def _following_size(result: BlandAltman, interval: str) -> BlandAltman:
    averages, apart = result.coordinates
    if result.design != "single":
        raise RatingsError(
            Message(
                "{limits='regression'} needs one pair a subject. With repeats, {percent=True} or "
                "{transform='log'} gives limits that grow with the measurement."
            )
        )
    if len(averages) < _FEWEST_FOR_LINES or not np.ptp(averages):
        raise RatingsError(
            Message(
                "{limits='regression'} needs at least {fewest} subjects, who differ in size. These "
                "data have {n:,}, with {sizes}. Leave it out.",
                fewest=_FEWEST_FOR_LINES,
                n=len(averages),
                sizes=counted(len(np.unique(averages)), "distinct average"),
            )
        )
    if interval != "auto":
        raise RatingsError(
            Message("{interval=given} is for constant limits. Leave it out.", given=interval)
        )
    level = result.bias.level
    lines = SizeLines.fit(averages, apart, result.arguments["multiplier"], tail_of(level))
    row = lines.at(lines.centre).iloc[0]
    at_centre: dict[str, Any] = Estimator(level, result.direction, False).at_size(row, lines.centre)
    arguments = {**result.arguments, "interval": interval}
    return replace(result, lines=lines, arguments=arguments, **at_centre)
