"""Notes on scores that depart from the model."""

from collections.abc import Iterator

import numpy as np

from reliability.data.ratings import Ratings
from reliability.document.numbers import percent
from reliability.intervals.components import ROBUST
from reliability.intraclass.coefficients import Coefficients
from reliability.intraclass.error_words import extreme_raters
from reliability.intraclass.two_values import two_values
from reliability.messages import Argument, Message, note
from reliability.models.checks import Doubts
from reliability.wording.names import Nouns

_MOST_GRADES = 11


def assumption_notes(result: Coefficients) -> Iterator[Message]:
    doubts, ratings = result.checks.doubts[0], result.checks.study.ratings
    if two_values(ratings):
        return  # they cannot be normal, and have a note of their own
    yield from _shapes(doubts, ROBUST in result.headline.steps, Nouns(ratings))
    yield from _piles(doubts, ratings)
    yield from _spread(doubts, ratings)
    yield from _unequal_raters(doubts, ratings, result)
    yield from _discrepant(doubts, ratings)


def _shapes(doubts: Doubts, robust: bool, nouns: Nouns) -> Iterator[Message]:
    shapes = {
        f"{nouns.one('subject')} effects": doubts.subject_shape,
        "residuals": doubts.residual_shape,
    }
    for what, shape in shapes.items():
        if shape:
            yield Message(
                "The {what} are {fault}. {remedy}",
                kind="not normal",
                what=what,
                fault=f"skewed (skewness {shape.skewness:.1f})"
                if shape.skewed
                else f"heavy-tailed (excess kurtosis {shape.excess_kurtosis:.1f})",
                remedy="The interval allows for that."
                if robust
                else "This interval assumes normal scores, and may be too narrow. Prefer the "
                "default, robust one.",
            )


def _piles(doubts: Doubts, ratings: Ratings) -> Iterator[Message]:
    ends = ("lowest", "censored_below", np.min), ("highest", "censored_above", np.max)
    for (limit, argument, end), share in zip(ends, doubts.piles, strict=True):
        if share:
            score = float(f"{end(ratings.as_typed):.12g}")
            censored = Argument(argument, int(score) if score % 1 == 0 else score)
            advice = "If that is a limit of the method, give {icc()} {censored}."
            if len(np.unique(ratings.scores)) <= _MOST_GRADES:
                advice += " If the scores are grades, give it {family='ordinal'}."
            yield Message(
                "Of the ratings, {share} are at the {limit} score. If the scale stops there, "
                "{subjects} beyond it cannot be told apart, and the SEM understates the error of "
                "the other scores. " + advice,
                censored=censored,
                kind="pile",
                share=percent(share),
                limit=limit,
                subjects=Nouns(ratings).many("subject"),
            )


def _spread(doubts: Doubts, ratings: Ratings) -> Iterator[Message]:
    if doubts.error_trend is not None:
        lowest = -1 if ratings.transform else ratings.scores.min()
        advice = " Consider {transform='log'}." if lowest else " Consider {transform='sqrt'}."
        yield Message(
            "The error grows with the score (r = {r:.2f}), so one SEM overstates it for low scores "
            "and understates it for high ones." + advice * bool(lowest >= 0),
            kind="error grows",
            r=doubts.error_trend,
        )


def _unequal_raters(doubts: Doubts, ratings: Ratings, result: Coefficients) -> Iterator[Message]:
    if doubts.unequal_raters is None:
        return
    label, (worst, best, ratio) = ratings.factors["rater"].label, doubts.unequal_raters
    worst, best = label(worst), label(best)
    rater = Nouns(ratings).one("rater")
    evidence = f"the errors of {rater} {worst} are about {ratio:.1f} times those of {rater} {best}"
    if result.has_error_sds:
        (worst, most), (best, least) = extreme_raters(result)
        evidence = (
            f"{rater} {worst} has the largest error SD{ratings.scale.on_scale}, {most}, and "
            f"{rater} {best} the smallest, {least}"
        )
    yield Message(
        "Rater variances are unequal: {evidence}. The ICC describes a rater of average precision.",
        kind="unequal raters",
        evidence=evidence,
        worst=worst,
        best=best,
    )
    if result.has_error_sds:
        text = "The \"bias\" figure draws each rater's error SD beside that rater's bias."
        yield note("table pointer", text, routine=True)


def _discrepant(doubts: Doubts, ratings: Ratings) -> Iterator[Message]:
    if not len(doubts.outliers):
        return
    nouns, factors, rows = Nouns(ratings), ratings.factors, doubts.outliers
    yield Message(
        "Unusually discrepant ratings were found for {subjects}, and kept. The furthest out is "
        "that of {worst}.",
        kind="discrepant",
        subjects=nouns.counted(len(set(factors["subject"].codes[rows])), "subject"),
        worst=", ".join(f"{nouns.one(r)} {f.label_of_row(rows[0])}" for r, f in factors.items())
        + ratings.origin.pointer(ratings.positions[rows[:1]]),
    )
    yield Message(
        "For a list of the discrepant ratings to re-read, save the result as an .xlsx file.",
        kind="table pointer",
        routine=True,
    )
