"""Methods and results for many ICCs. `rows` is the table with each row's name and verdict."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from reliability.data.scores.transforms import TRANSFORMS
from reliability.document import Quantity, with_interval
from reliability.document.numbers import coefficient
from reliability.document.references import SCALE_WORKS
from reliability.messages import Message, Text
from reliability.models.verdict import SCALES
from reliability.outcomes.wording import About, has_several_outcomes, rows_counted
from reliability.wording import intervals
from reliability.wording.model import NOTATION, grading
from reliability.wording.sentences import OWN_RANKING, SOFTWARE, each_adjusted
from reliability.words import counted, listed

ADJUSTMENTS = {
    "fdr_bh": "the Benjamini-Hochberg method",
    "fdr_by": "the Benjamini-Yekutieli method",
    "holm": "Holm's method",
    "bonferroni": "the Bonferroni method",
}
NO_VERDICT = "no verdict"
_MOST_SPELT_OUT = 4
Arguments = Mapping[str, Any]


def methods(table: pd.DataFrame, about: About, arguments: Arguments) -> Iterator[Text]:
    index, n_fitted = table.index, int(table["value"].count())
    each = ["outcome"] * (index.nlevels == 1 or has_several_outcomes(index)) + index.names[1:]
    forms = [f"{name} ({meaning})" for name, meaning in about.meanings.items()]
    which = listed(each) + f": {listed(forms, last='or')}" * bool(forms)
    yield f"An intraclass correlation coefficient (ICC) was estimated for each {which}."
    yield from about.models
    yield NOTATION if about.classic else ""
    yield each_adjusted(about.terms)
    yield (scale := TRANSFORMS[arguments.get("transform")]).sentence
    yield OWN_RANKING * scale.ranks
    steps: dict[str, list[str]] = {}
    for step, count in about.steps.items():
        steps.setdefault(f"{count:,} of {counted(n_fitted, 'ICC')}", []).append(step)
    level = arguments["confidence_level"]
    yield from intervals.methods(steps, level, units=about.sampled, fixed=about.fixed)
    if arguments["test_value"]:
        yield (
            f"One-sided p-values for an ICC above {arguments['test_value']:g} were adjusted for "
            f"{counted(n_fitted, 'test')} by {ADJUSTMENTS[arguments['adjust']]}."
        )
    yield grading(arguments["scale"])
    yield SOFTWARE


def finding(rows: pd.DataFrame, about: About, arguments: Arguments, quantity: Quantity) -> str:
    fitted, name = rows.dropna(subset="value"), quantity.of(about.name)
    if fitted.empty:
        return "No ICC could be estimated."
    if len(fitted) <= _MOST_SPELT_OUT:
        return f"The {name} was {listed(_estimates(fitted, arguments))}."
    first, median, third = map(coefficient, fitted["value"].quantile([0.25, 0.5, 0.75]))
    return (
        f"Over {rows_counted(fitted.index)}, the median {name} was {median} (quartiles {first} "
        f"and {third})."
    )


def overview(
    rows: pd.DataFrame, about: About, arguments: Arguments, quantity: Quantity
) -> list[Text]:
    """For the screen, whose table speaks for itself while it is short."""
    if rows["value"].count() <= _MOST_SPELT_OUT:
        return []
    return [finding(rows, about, arguments, quantity), _grades(rows, arguments["scale"])]


def results(
    rows: pd.DataFrame, about: About, arguments: Arguments, quantity: Quantity
) -> Iterator[Text]:
    yield finding(rows, about, arguments, quantity)
    fitted = rows.dropna(subset="value").sort_values("value")
    if len(fitted) > _MOST_SPELT_OUT:
        lowest, highest = _estimates(fitted.iloc[[0, -1]], arguments)
        yield f"The estimates ranged from {lowest} to {highest}."
        yield _grades(rows, arguments["scale"])
    elif len(graded := rows[rows["value"].notna() & (rows["verdict"] != NO_VERDICT)]):
        yield Message(
            "On the scale of {work}, reliability was {verdicts}.",
            work=SCALE_WORKS[arguments["scale"]],
            verdicts=listed(graded["verdict"] + " for " + graded["name"]),
        )


def _estimates(rows: pd.DataFrame, arguments: Arguments) -> list[str]:
    return [
        f"{with_interval(figures, level=arguments['confidence_level'])} for {name}"
        for name, *figures in rows[["name", "value", "low", "high"]].to_numpy()
    ]


def _grades(rows: pd.DataFrame, scale_name: str) -> Message:
    scale = SCALES[scale_name]
    counts = Counter(map(scale.word, rows["low"][rows["verdict"] != NO_VERDICT].dropna()))
    counts["not graded"] = len(rows) - counts.total()
    words = [word for word in (*scale.words, "not graded") if counts[word]]
    return Message(
        "Judged by the lower confidence limit on the scale of {work}, reliability was {grades} of "
        "{rows}.",
        work=SCALE_WORKS[scale_name],
        grades=listed(f"{word} for {counts[word]:,}" for word in words),
        rows=rows_counted(rows.index),
    )
