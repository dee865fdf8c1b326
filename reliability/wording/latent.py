"""Categories and censored scores in words: what was found, and the model behind them."""

from collections.abc import Iterator

import numpy as np

from reliability.data.ratings import Ratings
from reliability.data.scores.censoring import WORDS
from reliability.document import Reference
from reliability.document.numbers import percent
from reliability.messages import Message, Text
from reliability.models.forms import Form
from reliability.models.outline import Outline
from reliability.wording.names import Nouns
from reliability.words import listed

HEDEKER = Reference(
    "Hedeker and Gibbons (1994)",
    "Hedeker D, Gibbons RD. A random-effects ordinal regression model for multilevel analysis. "
    "Biometrics 1994;50:933-944.",
)
HUGHES = Reference(
    "Hughes (1999)",
    "Hughes JP. Mixed effects models with censored data with application to HIV RNA levels. "
    "Biometrics 1999;55:625-629.",
)
BOTH_SCALES = (
    "The latent ICC is for the continuous score taken to lie behind the categories. Kappa and "
    "agreement are the model's, for the categories themselves."
)
_MOST_LIMITS = 3
_MOSTLY_CENSORED = 0.5  # the most that was simulated


def taken(ratings: Ratings) -> list[str]:
    """For the first screen."""
    if ratings.grades:
        return [f"Categories, lowest first: {_categories(ratings)}."]
    return [] if ratings.sides is None else [f"Censored: {_censored(ratings)}."]


def scores(ratings: Ratings) -> str:
    """For the methods."""
    if ratings.grades:
        return f"The categories, in rising order, were {_categories(ratings)}."
    if ratings.sides is None:
        return ""
    return f"Scores beyond a limit were analysed as censored: {_censored(ratings)}."


def model(ratings: Ratings, noun: str = "rating") -> Iterator[Text]:
    if grades := ratings.grades:
        yield Message(
            "Each {noun} was taken to come from a continuous latent score, cut at {cuts}, in a "
            "mixed {link} model like that of {work}.",
            noun=noun,
            cuts="a threshold" if grades.kind == "binary" else "thresholds",
            link=grades.link if grades.kind == "binary" else f"cumulative {grades.link}",
            work=HEDEKER,
        )
    elif ratings.sides is not None:
        yield Message(
            "In a normal mixed model like that of {work}, a censored score contributed the "
            "probability of lying beyond its limit, and no value was put in its place. The results "
            "describe the scores as they would be without limits.",
            work=HUGHES,
        )
    if not ratings.exact:
        yield (
            "Random effects were integrated out by numerical quadrature, or by Laplace's "
            f"approximation for any term with many {noun}s at each level."
        )


def chance_among(outline: Outline, form: Form, nouns: Nouns) -> str:
    """Whom the two subjects are drawn from, whose ratings say how much agreement is chance."""
    counted = {*form.ratio.signal, *form.ratio.error}
    roles = [role for role in ("centre", "cluster") if role in outline.structure.sizes]
    shared = [nouns.one(role) for role in roles if role not in counted]
    shared += ["covariates"] * (outline.adjusted and form.adjusted)
    return f" among {nouns.many('subject')} with the same {listed(shared)}" if shared else ""


def observed_scale(pair: str, among: str) -> str:
    """For the methods. `pair` is as in "two readers"."""
    return (
        "A latent ICC describes the latent scores, so it was not graded and no error of "
        f"measurement was derived. The same model gave the chance that {pair} agree exactly, and "
        f"kappa, which compares that with chance agreement{among}. Their intervals, the "
        "software's own, also allow for error in the thresholds."
    )


def scale(ratings: Ratings, standardised: bool) -> str:
    """What the units of variances and effects are, if they are not the scores' own."""
    if ratings.grades is None:
        return ""
    if standardised:
        return "As there is no residual variance, the latent scale has a total variance of 1."
    residual = "1" if ratings.grades.link == "probit" else "3.29, that of the logistic distribution"
    return f"On the latent scale, the residual variance is set to {residual}."


def notes(ratings: Ratings) -> Iterator[Message]:
    if ratings.sides is not None:
        yield from _assumed(ratings)
    if ratings.grades is None:
        return
    used = set(np.unique(ratings.scores).tolist())
    if unused := [
        repr(name) for code, name in enumerate(ratings.grades.labels) if code not in used
    ]:
        yield Message(
            "No rating was {labels}, so the model is for the other categories.",
            kind="unused category",
            labels=listed(unused, last="or", most=8),
        )


def _assumed(ratings: Ratings) -> Iterator[Message]:
    assert ratings.sides is not None
    share = float(np.mean(ratings.sides != 0))
    advice = not ratings.transform and (ratings.sides < 0).any() and ratings.scores.min() > 0
    yield Message(
        "The results are for scores without limits, taken to be normal{scale} beyond "
        "the limits too, which the data cannot check."
        + " With {share} of the scores censored, the result rests heavily on that."
        * (share > _MOSTLY_CENSORED)
        + " Concentrations usually need {transform='log'}." * bool(advice),
        kind="censored",
        routine=share <= _MOSTLY_CENSORED and not advice,
        scale=ratings.scale.on_scale,
        share=percent(share),
    )


def _categories(ratings: Ratings) -> str:
    assert ratings.grades is not None
    labels = ratings.grades.labels
    shares = np.bincount(ratings.scores.astype(np.intp), minlength=len(labels)) / len(ratings)
    # A value label comes with its code in brackets.
    shown = "{}: {}" if any(name.endswith(")") for name in labels) else "{} ({})"
    return listed(map(shown.format, labels, map(percent, shares)))


def _censored(ratings: Ratings) -> str:
    """'31 (12.9%) at or below 1 and 4 (1.7%) at or above 500'."""
    parts = []
    for side, word in WORDS.items():
        limits = ratings.as_typed[ratings.sides == side]
        if len(limits):
            shown = list(dict.fromkeys(f"{limit:z,.10g}" for limit in np.unique(limits)))
            where = listed(shown, last="or")
            if len(shown) > _MOST_LIMITS:
                where = f"limits from {shown[0]} to {shown[-1]}"
            share = percent(len(limits) / len(ratings))
            parts.append(f"{len(limits):,} ({share}) at or {word} {where}")
    return ", and ".join(parts)
