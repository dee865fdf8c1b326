"""The document of a comparison of two methods."""

from collections.abc import Iterator

import pandas as pd

from reliability.agreement.document import outcome
from reliability.agreement.wording import elsewhere
from reliability.document import (
    FULL,
    PAPER,
    SCREEN,
    Block,
    Column,
    Document,
    Estimated,
    Figure,
    Lines,
    Methods,
    Number,
    Paragraph,
    Quantity,
    Results,
    Stub,
    Table,
    ToAdd,
    with_interval,
)
from reliability.document.columns import like
from reliability.document.numbers import level_text, measure
from reliability.messages import Message, Text
from reliability.methods import limits_wording as wording
from reliability.methods.findings import Findings
from reliability.methods.plots import differences_plot
from reliability.methods.references import BLAND_ALTMAN, BLAND_ALTMAN_1999, CARKEET, ZOU
from reliability.methods.rounding import limit_formats
from reliability.wording.design import taken_sentences
from reliability.wording.sentences import RETEST_INTERVAL, SOFTWARE, exclusions
from reliability.words import counted, listed

_DESIGNS = {
    "single": "",
    "replicates": "The limits are for single measurements: each method's variance between "
    "replicates was estimated by REML and restored to the variance of the differences between "
    "subject means.",
    "visits": "The methods were paired at each visit, and the variance of the differences between "
    "and within subjects was estimated by REML.",
}
_INTERVALS = {
    "exact": Message(
        "Those of the limits are exact, from the noncentral t distribution, as described by "
        "{source}.",
        source=CARKEET,
    ),
    "approximate": Message(
        "Those of the limits use the approximate standard error of {source}.",
        source=BLAND_ALTMAN_1999,
    ),
    "mover": Message(
        "Those of the limits use the method of variance estimates recovery (MOVER), adapted from "
        "{source}.",
        source=ZOU,
    ),
}


def document(result: Findings, quantity: Quantity) -> Document:
    level = result.bias.level
    blocks: list[Block] = [
        Paragraph(_finding(result, quantity), PAPER),
        *_tables(result, quantity),
        Lines(
            [
                _direction(result),
                wording.equations(result, quantity),
                _meaning(result),
                wording.judgement(result, quantity),
                _elsewhere(result),
                _slope(result),
                _repeatability(result, quantity),
            ]
        ),
        Methods(_methods(result, quantity)),
        Results(_results(result, quantity)),
        ToAdd(_to_add(result, quantity)),
        Figure("bland-altman", lambda: differences_plot(result, quantity), PAPER),
    ]
    if result.within:
        columns = [
            Stub("Method"),
            Estimated(
                "sd",
                "SD of logs"
                if result.is_ratio
                else _of_differences(result, quantity).heading("SD"),
                level,
                measure,
            ),
        ]
        blocks.append(
            Table(
                "SD between replicates", lambda: result.repeatability, columns, name="repeatability"
            )
        )
    taken = " ".join(taken_sentences(result.ratings, result.role, "method"))
    title = f"{quantity.of('Bland-Altman agreement')}: {result.comparison}"
    return Document(title, [result.counts, taken], blocks)


def _of_differences(result: Findings, quantity: Quantity) -> Quantity:
    return Quantity(quantity.label, result.units(quantity.units))


def _tables(result: Findings, quantity: Quantity) -> Iterator[Table]:
    caption, apart = (
        f"Bias and limits of agreement, {result.comparison}",
        _of_differences(result, quantity),
    )
    if lines := result.lines:
        shown, sizes = limit_formats(result.table)["bias"], like(result.pairs.mean(axis=1))
        names = {"bias": "Bias", "lower": "Lower limit", "upper": "Upper limit"}
        columns: list[Column] = [Stub(quantity.heading("Average"), sizes)]
        columns += [
            Estimated(key, name, result.bias.level, shown, joined=True)
            for key, name in names.items()
        ]
        title = f"{apart.heading(caption)}, at the extremes and quartiles of the average"
        yield Table(title, lambda: result.by_size, columns, SCREEN | PAPER, name="by_size")
        columns = [Stub(), Number("intercept", "Intercept"), Number("slope", "Slope")]
        yield Table("Lines in the average", lines.equations, columns, name="lines")
        caption += f", at the mean average of {quantity.amount(sizes(lines.centre))}"
    yield Table(
        caption,
        lambda: result.table,
        lambda rows: _columns(result, rows, apart),
        FULL if lines else SCREEN | PAPER,
        name="limits",
    )


def _columns(result: Findings, rows: pd.DataFrame, quantity: Quantity) -> list[Column]:
    in_units = quantity.heading
    names = [
        "Bias (geometric mean ratio)" if result.is_ratio else in_units("Bias, the mean difference"),
        in_units("Lower limit of agreement"),
        in_units("Upper limit of agreement"),
        in_units(f"SD of {'log ' * result.is_ratio}{result.noun}s"),
        "Slope on the average",
    ]
    formats = list(limit_formats(rows, ratios=result.is_ratio).values())
    return [
        Stub(words=dict(zip(rows.index, names, strict=True)).__getitem__),
        Estimated("value", "Estimate", result.bias.level, formats),
    ]


def _finding(result: Findings, quantity: Quantity) -> Iterator[str]:
    shown = limit_formats(result.table, ratios=result.is_ratio)
    units = result.units(quantity.units)
    bias, lower, upper = (
        with_interval(estimate, shown[estimate.name], units=units)
        for estimate in (result.bias, result.lower, result.upper)
    )
    mean = "geometric mean ratio" if result.is_ratio else f"mean {result.noun}"
    of_measure = quantity.label and f" {'of' if result.is_ratio else 'in'} {quantity.label}"
    if result.lines:
        yield wording.equations(result, quantity)
    else:
        yield f"The {mean}{of_measure} ({result.comparison}) was {bias}."
        yield f"The {_share(result)} limits of agreement were {lower} and {upper}."
    yield wording.judgement(result, quantity)


def _methods(result: Findings, quantity: Quantity) -> Iterator[Text]:
    yield Message(
        "Agreement between measurements {preposition} {methods} was assessed by the method of "
        "{source}, with {noun}s taken as {direction}{of_average}.",
        preposition="at" if result.role == "occasion" else "by",
        methods=listed(result.names),
        source=BLAND_ALTMAN,
        noun="ratio" if result.is_ratio else "difference",
        direction=result.comparison,
        of_average=", as a percentage of their average" * result.is_percent,
    )
    if result.is_ratio:
        yield "Logarithms were analysed, and the results transformed back."
    yield (
        f"The {_share(result)} limits of agreement lie {result.arguments['multiplier']:g} standard "
        "deviations either side of the bias."
    )
    yield _DESIGNS[result.design]
    if result.lines:
        yield from wording.regression_methods(result)
    else:
        yield (
            f"The {level_text(result.bias.level)} confidence interval of the bias is from the t "
            "distribution."
        )
        yield _INTERVALS[result.arguments["interval"]]
        yield (
            "Proportional bias was checked by regressing each subject's difference on its average."
        )
    yield wording.acceptance_method(result, quantity)
    yield SOFTWARE


def _results(result: Findings, quantity: Quantity) -> Iterator[str]:
    yield (
        f"The analysis included {counted(len(result.ratings), 'measurement')} of "
        f"{counted(result.subjects.size, 'subject')}."
    )
    yield exclusions(result.ratings)
    yield from _finding(result, quantity)
    yield _slope(result)
    yield _repeatability(result, quantity)


def _to_add(result: Findings, quantity: Quantity) -> Iterator[str]:
    if not quantity.units:
        yield "The units."
    if result.acceptable:
        yield "Why the acceptable differences were chosen, and whether that was before the study."
    else:
        yield "The largest acceptable difference, as set before the study."
    if result.role == "occasion":
        yield RETEST_INTERVAL


def _meaning(result: Findings) -> str:
    return (
        f"About {_share(result)} of {result.noun}s between single measurements lie within the "
        f"limits ({result.arguments['multiplier']:g} SDs from the bias)."
    ) + " Whether that is close enough is a clinical judgement." * (not result.acceptable)


def _share(result: Findings) -> str:
    return f"{100 * result.share_within:.3g}%"


def _direction(result: Findings) -> str:
    first, second = result.names
    above = "ratio above 1" if result.is_ratio else "positive difference"
    percent = " Each is a percentage of the two methods' average." * result.is_percent
    return f"A {above} means that {first} is higher than {second}.{percent}"


def _elsewhere(result: Findings) -> Text:
    if result.design != "single" or result.lines:
        return ""
    shown = limit_formats(result.table, ratios=result.is_ratio)[result.upper.name]
    classical = result.classical_upper.low, result.classical_upper.high
    return elsewhere("an approximate interval for the upper limit", result.upper, classical, shown)


def _slope(result: Findings) -> str:
    slope = result.proportional_bias
    if slope.test is None or not result.sd.value or result.lines:
        return ""
    shown = limit_formats(result.table, ratios=result.is_ratio)[slope.name]
    noun = "log ratio" if result.is_ratio else result.noun
    return (
        f"As a check for proportional bias, the slope of the {noun}s against the averages was "
        f"{with_interval(slope, shown)}, {outcome(slope.test)}."
    )


def _repeatability(result: Findings, quantity: Quantity) -> str:
    level, units = result.bias.level, result.units(quantity.units)
    names = dict(zip(result.methods, result.names, strict=True))
    sds = [
        f"{with_interval(figures, measure, level=level, units=units)} for {names[name]}"
        for name, figures in result.within.items()
    ]
    scale = " of logs" * result.is_ratio
    return f"The SD{scale} between replicates was {listed(sds)}." if sds else ""
