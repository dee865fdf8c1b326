"""Sentences for limits that follow the size of the measurement, and for acceptable differences."""

from collections.abc import Iterator

from reliability.document import Quantity
from reliability.document.intervals import with_units
from reliability.document.numbers import level_text, measure
from reliability.messages import Message, Text
from reliability.methods.acceptance import ACCEPTABLE, INCONCLUSIVE, UNACCEPTABLE
from reliability.methods.findings import Findings
from reliability.methods.references import BLAND_ALTMAN_1999
from reliability.methods.rounding import equation

_JUDGEMENTS = {
    ACCEPTABLE: "Agreement was acceptable: the {level} confidence intervals of both limits lay "
    "within {bounds}{everywhere}.",
    UNACCEPTABLE: "Agreement was not acceptable: the whole {level} confidence interval of at least "
    "one limit lay outside {bounds}{somewhere}.",
    INCONCLUSIVE: "Acceptable agreement was neither shown nor ruled out: the {level} confidence "
    "interval of at least one limit crossed a bound of the acceptable range, {bounds}{somewhere}.",
}


def judgement(result: Findings, quantity: Quantity) -> str:
    if not result.acceptable:
        return ""
    return _JUDGEMENTS[result.verdict].format(
        level=level_text(result.bias.level),
        bounds=_bounds(result, quantity),
        everywhere=", over the whole range measured" if result.lines else "",
        somewhere=", in some or all of the range measured" if result.lines else "",
    )


def acceptance_method(result: Findings, quantity: Quantity) -> str:
    if not result.acceptable:
        return ""
    return (
        "Agreement was judged acceptable if the confidence intervals of both limits lay within "
        f"{_bounds(result, quantity)}."
    )


def equations(result: Findings, quantity: Quantity) -> str:
    if not result.lines:
        return ""
    bias, lower, upper, _ = (
        equation(measure(row.intercept), measure(row.slope), "average")
        for row in result.lines.equations.itertuples()
    )
    units = result.units(quantity.units)
    return (
        f"The mean {result.noun} ({result.comparison}{units and f', in {units}'}) was {bias}, "
        f"where “average” is the two methods' average {quantity.label or 'measurement'}. The "
        f"lower limit of agreement was {lower}, and the upper was {upper}."
    )


def regression_methods(result: Findings) -> Iterator[Text]:
    assert result.lines is not None
    yield Message(
        "The bias and the standard deviation were straight lines in the average of the two "
        "methods, from regressions of the differences and of their absolute residuals, as "
        "described by {source}.",
        source=BLAND_ALTMAN_1999,
    )
    if result.lines.proportional:
        yield "The standard deviation's line was put through zero, to keep it positive."
    yield (
        f"The {level_text(result.bias.level)} confidence intervals hold for one size at a time, "
        "assume normal differences, and are the software's own construction."
    )


def _bounds(result: Findings, quantity: Quantity) -> str:
    assert result.acceptable is not None
    low, high = (f"{bound:,.6g}" for bound in result.acceptable)
    return f"{low}{'%' * result.is_percent} to {with_units(high, result.units(quantity.units))}"
