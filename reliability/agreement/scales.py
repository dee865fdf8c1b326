"""From categories to distances, and what a reader should know about the scale."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reliability.agreement import kappa
from reliability.agreement.distances import Distances
from reliability.agreement.interval import Disagreement
from reliability.codes import Grouping, connected_groups
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import Categories
from reliability.document.numbers import percent
from reliability.errors import RatingsError, TooLargeError
from reliability.messages import Argument, Message, Text, require_choice
from reliability.options import WEIGHTS
from reliability.words import listed

MAX_CATEGORIES = 1_000
MAX_RATIO_VALUES = 20_000
_DOMINANT_SHARE = 0.85
_MANY_GRADES = 20


def for_kappa(scale: Categories, weights: Any) -> Distances:
    require_choice("weights", weights, (None, *WEIGHTS.choices))
    if len(scale) > MAX_CATEGORIES:
        raise TooLargeError(
            Message(
                "The scores have {count:,} different values, and kappa takes at most {most:,} "
                "categories. Use {icc()} for measurements, or {krippendorff_alpha()}.",
                count=len(scale),
                most=MAX_CATEGORIES,
            )
        )
    if weights:
        scale.require_order(Argument("weights", weights))
    return Distances(weights or "nominal", scale.positions)


def at_level(
    ratings: Ratings, role: str | None, scale: Categories, level: str
) -> tuple[Disagreement, list[Text]]:
    """The parts of Krippendorff's alpha, and the cautions for that level of measurement."""
    require_variation(ratings, scale)
    subjects, codes = ratings.factors["subject"], ratings.scores.astype(np.intp)
    if level == "nominal":
        notes = cautions(ratings, role, scale, spaced=False)
        if scale.order and len(scale) > 2:
            notes.append(
                Message(
                    "The order of the scores was ignored. To use it, {pass} {level='ordinal'}.",
                    kind="order ignored",
                )
            )
        return kappa.krippendorff(
            kappa.Tally(subjects, codes, Distances("nominal", scale.positions))
        ), notes
    scale.require_order(Argument("level", level))
    if level == "ordinal":
        return kappa.krippendorff_ordinal(subjects, codes), []
    values = scale.keys if scale.numeric else scale.positions
    if level == "ratio":
        _require_ratio_scale(scale)
    order = np.argsort(values)
    distances = Distances("ratio" if level == "ratio" else "quadratic", values[order])
    notes = [] if scale.numeric else [_equal_steps(scale)]
    return kappa.krippendorff(kappa.Tally(subjects, np.argsort(order)[codes], distances)), notes


def cautions(ratings: Ratings, role: str | None, scale: Categories, *, spaced: bool) -> list[Text]:
    """`spaced` says whether the distances between categories matter."""
    codes = ratings.scores.astype(np.intp)
    counts = np.bincount(codes, minlength=len(scale))
    notes = list(_spacing(scale)) if spaced else []
    if scale.order == "list" and not counts.all():
        unused = [repr(scale.label(int(code))) for code in np.flatnonzero(counts == 0)]
        notes.append(f"On the scale but in none of these ratings: {listed(unused, most=8)}.")
    if not spaced and scale.numeric and np.count_nonzero(counts) > _MANY_GRADES:
        notes.append(
            Message(
                "The {count:,} different numbers count as unordered categories, so a near miss is "
                "as bad as any. If they are measurements, use {icc()}.",
                kind="many categories",
                count=np.count_nonzero(counts),
            )
        )
    if counts.max() >= _DOMINANT_SHARE * len(codes):
        notes.append(
            Message(
                "{share} of the ratings are {label!r}. Chance agreement is then high, so "
                "kappa and alpha can be low although ratings seldom differ.",
                kind="dominant category",
                share=percent(counts.max() / len(codes)),
                label=scale.label(int(counts.argmax())),
            )
        )
    if role and connected_groups(ratings.factors[role], Grouping.of(codes)).size > 1:
        notes.append("Some raters have no category in common. Check that all use the same labels.")
    return notes


def weights_hint(scale: Categories) -> Iterator[Text]:
    """For a kappa without weights. Measurements have a note of their own."""
    if scale.order and 2 < len(scale) <= _MANY_GRADES:
        yield Message(
            "A near miss counted as much as any other disagreement. If the categories are ordered "
            "grades, give it part credit with {weights='linear'} or {weights='quadratic'}.",
            kind="order ignored",
            routine=True,
        )


def given(scale: Categories, categories: Any) -> list[str] | None:
    """`categories=` as it is recorded on a result."""
    return None if categories is None else scale.labels


def require_variation(ratings: Ratings, scale: Categories) -> None:
    if not np.ptp(ratings.scores):
        raise RatingsError(
            Message(
                "Every rating is {label!r}, so chance alone gives perfect agreement and the "
                "coefficient is undefined. Report the 100% agreement itself. For its interval and "
                "Gwet's AC1, give {categorical_agreement()} every possible category in "
                "{categories=[...]}.",
                label=scale.label(int(ratings.scores[0])),
            )
        )


def _require_ratio_scale(scale: Categories) -> None:
    if not scale.numeric or scale.keys.min() < 0:
        raise RatingsError(
            Message(
                "{level='ratio'} needs scores that are numbers of zero or more. Use "
                "{level='interval'} or {level='ordinal'}."
            )
        )
    if len(scale) > MAX_RATIO_VALUES:
        raise TooLargeError(
            Message(
                "The scores have {count:,} different values, and {level='ratio'} takes at most "
                "{most:,}. Round them to four significant digits.",
                count=len(scale),
                most=MAX_RATIO_VALUES,
            )
        )


def _spacing(scale: Categories) -> Iterator[Text]:
    if scale.order == "list":
        yield _equal_steps(scale)
    elif len(scale) > 2 and not np.allclose(np.diff(scale.keys), scale.keys[1] - scale.keys[0]):
        yield Message(
            "The scores {labels} are not evenly spaced. The weights follow their values, so a "
            "grade that nobody used still counts as a step. For equal steps, list the grades in "
            "{categories=[...]}.",
            kind="uneven scores",
            labels=listed(scale.labels, most=8),
        )


def _equal_steps(scale: Categories) -> str:
    return f"The categories are taken as equal steps: {listed(scale.labels, most=12)}."
