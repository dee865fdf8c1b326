"""What SPSS's method gives for the same ratings, and why our interval differs."""

import math
from dataclasses import replace

from reliability.document import span, with_interval
from reliability.document.references import MCGRAW_WONG
from reliability.intervals.components import FIXED_EFFECTS, MLS, SHARED_RATERS, F
from reliability.intervals.estimate import Estimate
from reliability.intraclass.coefficients import Coefficients
from reliability.messages import Message, Text
from reliability.models.forms import RANDOM
from reliability.wording.names import Nouns


def beside_spss(result: Coefficients) -> Text:
    """What SPSS's method gives and why ours differs; nothing if they print alike."""
    theirs, ours = result.as_in_spss, result.headline
    if theirs is None or math.isnan(theirs.estimate.value):
        return ""
    estimate = theirs.estimate
    if theirs.left_out:
        figures = with_interval((estimate.value, estimate.low, estimate.high))
        left_out = Nouns(result.ratings).counted(theirs.left_out, "subject")
        return (
            f"SPSS's method leaves out the {left_out} with gaps, and gives {figures}; here every "
            "rating was used."
        )
    if (limits := span(estimate.low, estimate.high)) == span(ours.low, ours.high):
        return ""
    return Message(
        "The F interval of {work}, which SPSS uses, is {limits}. {why}",
        work=MCGRAW_WONG,
        limits=limits,
        why=_why_different(result, ours, estimate),
    )


def _why_different(result: Coefficients, ours: Estimate, theirs: Estimate) -> str:
    form, nouns = result.study.headline, Nouns(result.ratings)
    noun, subjects = nouns.many(result.structure.primary or "rater"), nouns.many("subject")
    held = replace(theirs, low=max(theirs.low, 0), high=max(theirs.high, ours.value))
    if F in ours.steps or span(held.low, held.high) == span(ours.low, ours.high):
        return "It differs because it lets variances be negative."
    normal = result.untested(form, MLS)

    def distance(first: Estimate, second: Estimate) -> float:
        return abs(first.low - second.low) + abs(first.high - second.high)

    narrower = held.high - held.low < ours.high - ours.low
    if narrower and distance(ours, normal) > distance(normal, held):
        return "It assumes normal scores, and is too narrow where they are skewed or have outliers."
    if narrower and SHARED_RATERS in ours.steps:
        return f"It ignores that the {subjects} share {noun}, and so is often too narrow."
    if not narrower and FIXED_EFFECTS in ours.steps:
        return (
            f"It treats the shifts between these {noun} as a random sample even in a mixed model, "
            "and so is too wide where they are steady."
        )
    if narrower and form.model == RANDOM and form.definition == "agreement":
        return f"It is often too narrow, because it allows too little for sampling the {noun}."
    return "The two intervals rest on different approximations."
