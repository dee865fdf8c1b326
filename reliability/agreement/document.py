"""The document of a coefficient of agreement. What is particular to one is in its `Wording`."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reliability.agreement import plots, wording
from reliability.agreement.findings import Findings
from reliability.agreement.sampling import sampled_role
from reliability.agreement.tables import detail_tables
from reliability.data.scores.categories import Categories
from reliability.document import (
    FULL,
    PAPER,
    Block,
    Document,
    Estimated,
    Headline,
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
from reliability.document.blocks import Where
from reliability.document.columns import p_value
from reliability.document.numbers import df_text, f_test, measure, p_text, percent
from reliability.intervals.estimate import Test, tail_of
from reliability.messages import Message, Text
from reliability.wording.design import (
    names_sentence,
    ratings_each,
    singular,
    taken_sentences,
    used_text,
)
from reliability.wording.names import capitalised
from reliability.wording.sentences import RETEST_INTERVAL, SOFTWARE, exclusions, transformation
from reliability.words import counted


def document(result: Findings, quantity: Quantity) -> Document:
    title = title_of(result, quantity)
    details = [result.wording.meaning, verdict(result), _agreement(result), _test(result)]
    details += [_interval(result), wald_elsewhere(result)]
    tables = list(detail_tables(result, quantity))
    in_paper = any(table.where & PAPER for table in tables)
    blocks: list[Block] = [
        Headline(
            described(result),
            result,
            details=[*details, *_companions(result)],
            shown=result.wording.shown,
        ),
        Paragraph([_finding(result, title), _agreement(result)], PAPER),
        Methods(_methods(result)),
        Results(_results(result)),
        ToAdd(to_add(result)),
        _coefficients_table(result, title, FULL if in_paper else PAPER),
        *tables,
        *plots.figures(result, quantity),
    ]
    return Document(title, subtitle(result), blocks)


def subtitle(result: Findings) -> list[str]:
    return [f"{counts_text(result)}; {used_text(result.ratings)}", " ".join(_taken(result))]


def outcome(test: Test) -> str:
    """'z = 3.10, p = 0.002'."""
    if test.name == "F":
        return f_test(test)
    if test.name == "exact":
        return f"exact {p_text(test.p)}"
    if test.name == "tau":
        return p_text(test.p)
    df = "" if test.name == "z" else f"({df_text(test.df1)})"
    size = f"{test.statistic:z.2f}" if math.isfinite(test.statistic) else measure(test.statistic)
    return f"{test.name}{df} = {size}, {p_text(test.p)}"


def title_of(result: Findings, quantity: Quantity) -> str:
    title = result.wording.title
    if result.wording.compares_raters and result.role:
        title = f"{'test-retest' if result.role == 'occasion' else 'inter-rater'} {title}"
    return quantity.of(capitalised(title)) + result.ratings.scale.in_title


def described(result: Findings) -> str:
    return result.name + (f" ({result.description})" if result.description else "")


def counts_text(result: Findings) -> str:
    words, subject = result.wording, result.ratings.factors["subject"]
    parts = [counted(subject.size, words.subject)]
    for role in ("cluster", "centre"):
        if role in result.ratings.factors:
            parts[0] += f" in {counted(result.ratings.factors[role].size, role)}"
    if result.role and words.subject == "subject":
        noun = singular(result.role) if words.compares_raters else words.rater
        parts.append(counted(result.ratings.factors[result.role].size, noun))
    if np.ptp(subject.counts):
        parts.append(f"{ratings_each(result.ratings)} a subject")
    return ", ".join(parts)


def _taken(result: Findings) -> Iterator[str]:
    yield from taken_sentences(result.ratings, result.role, result.wording.rater)
    for role in ("cluster", "centre"):
        if role in result.ratings.factors:
            yield f"{role.capitalize()}s are defined by '{result.ratings.factors[role].column}'."
    if result.categories:
        yield categories_sentence(result.categories)


def categories_sentence(categories: Categories) -> str:
    title = "Categories, lowest first" if categories.order == "list" else "Categories"
    return names_sentence(title, categories.label, len(categories))


def _finding(result: Findings, title: str) -> str:
    return f"{title}, by {described(result)}, was {with_interval(result, result.wording.shown)}."


def _companions(result: Findings) -> list[str]:
    defined = (estimate for estimate in result.companions if not math.isnan(estimate.value))
    return [f"{estimate.name} was {with_interval(estimate)}." for estimate in defined]


def verdict(result: Findings, which: str = "") -> Text:
    if result.wording.grades is None:
        return ""
    scale, source = result.wording.grades
    return Message(
        "On the scale of {source}, the interval{which} indicates {words} agreement.",
        which=which,
        source=source,
        words=scale.verdict(result.low, result.high),
    )


def _agreement(result: Findings) -> str:
    if not result.agreement:
        return ""
    observed, chance = (percent(result.agreement[kind]) for kind in ("observed", "chance"))
    kind = "Weighted" if result.wording.weighted else "Observed"
    return f"{kind} agreement was {observed}, against {chance} expected by chance."


def standard_error(result: Findings) -> str:
    return percent(result.se) if result.wording.shown is percent else f"{result.se:.3f}"


def _interval(result: Findings) -> str:
    if result.sample is None or (math.isnan(result.se) and result.sample.units is None):
        return ""
    se = "" if math.isnan(result.se) else f"Standard error {standard_error(result)}. "
    return se + wording.interval_in_brief(result.sample, result.ratings)


def wald_elsewhere(result: Findings) -> Text:
    if result.sample is None or result.sample.units or math.isnan(result.se):
        return ""
    wald = replace(result.sample, method="wald").limits(tail_of(result.level))
    return wording.elsewhere("the Wald interval", result, wald, result.wording.shown, "wald")


def _test(result: Findings) -> str:
    return f"The {result.wording.test} gave {outcome(result.test)}." if result.test else ""


def _methods(result: Findings) -> Iterator[Text]:
    if result.wording.compares_raters:
        yield design_sentence(result)
    yield transformation(result.ratings)
    yield from result.wording.methods
    if result.sample:
        has_se = not math.isnan(result.se)
        yield from wording.interval(result.sample, result.ratings, result.level, has_se)
    yield SOFTWARE


def design_sentence(result: Findings) -> str:
    ratings = result.ratings
    subject = ratings.factors["subject"]
    each = f"Each of {counted(subject.size, 'subject')}"
    if (role := sampled_role(ratings)) != "subject":
        each += f", pooled from {counted(ratings.factors[role].size, role)},"
    if result.role is None:
        return f"{each} had {ratings_each(ratings)}, which were not tied to particular raters."
    size = ratings.factors[result.role].size
    sources, at_visits = counted(size, singular(result.role)), result.role == "occasion"
    if subject.counts.min() < size:
        return f"{each} had {ratings_each(ratings)}, from {sources} in all."
    return f"{each} was rated {'at' if at_visits else 'by the same'} {sources}."


def _results(result: Findings) -> Iterator[Text]:
    yield f"The analysis included {counted(len(result.ratings), 'rating')} ({counts_text(result)})."
    yield exclusions(result.ratings)
    se = "" if math.isnan(result.se) else f", with an SE of {standard_error(result)}"
    yield f"{described(result)} was {with_interval(result, result.wording.shown)}{se}."
    yield from (verdict(result), _agreement(result), _test(result), *_companions(result))


def to_add(result: Findings) -> Iterator[str]:
    yield f"How the {result.wording.subject}s were sampled."
    if result.role == "occasion":
        yield RETEST_INTERVAL
        yield "Who gave the scores, and whether they saw the earlier ones."
    elif result.wording.compares_raters:
        yield "Who the raters were, their training, and whether they were blinded to each other."


def _coefficients_table(result: Findings, caption: str, where: Where) -> Table:
    columns = [
        Stub("Coefficient", lambda name: described(result) if name == result.name else name),
        Estimated("value", "Estimate", result.level, result.wording.shown),
        Number("p", "p", p_value),
    ]
    return Table(caption, lambda: result.table, columns, where, name="coefficients")
