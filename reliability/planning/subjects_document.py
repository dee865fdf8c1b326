"""The number of subjects needed, in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from reliability.document import (
    PAPER,
    Block,
    Document,
    Figure,
    Methods,
    Number,
    Paragraph,
    Quantity,
    Reference,
    Results,
    Stub,
    Table,
    ToAdd,
)
from reliability.document.columns import whole
from reliability.document.figures.plot import Plot
from reliability.document.numbers import level_text, measure, percent
from reliability.messages import Message, Text
from reliability.planning.count import draw_curve
from reliability.planning.default_analysis import STUDIES, DefaultAnalysis
from reliability.planning.sample_size import Goal, MeanWidth, with_dropout
from reliability.planning.simulate_document import interval_methods
from reliability.wording.sentences import SOFTWARE
from reliability.words import counted

_FEW = 15
_SOURCES = {
    "width": Reference(
        "Bonett (2002)",
        "Bonett DG. Sample size requirements for estimating intraclass correlations with desired "
        "precision. Stat Med 2002;21:1331-1335.",
    ),
    "power": Reference(
        "Walter et al. (1998)",
        "Walter SD, Eliasziw M, Donner A. Sample size and optimal designs for reliability "
        "studies. Stat Med 1998;17:101-110.",
    ),
    "assurance": Reference(
        "Zou (2012)",
        "Zou GY. Sample size formulas for estimating intraclass correlation coefficients with "
        "precision and assurance. Stat Med 2012;31:3972-3981.",
    ),
}
_GOALS = {
    "width": "a two-sided {level} confidence interval with an expected width of {width:g}",
    "assured width": "{assurance} assurance that the two-sided {level} confidence interval is no "
    "wider than {width:g}",
    "power": "{power} power to show that the ICC exceeds {minimum:g}, in a one-sided test at the "
    "{tail} level",
    "assurance": "{assurance} assurance that the lower limit of the two-sided {level} confidence "
    "interval (a one-sided {one_sided} limit) exceeds {minimum:g}",
}
_RATERS_DIFFER = Message(
    "This plan assumes that raters do not differ systematically. If they do, the interval of "
    "absolute agreement can be far wider and the power far lower. If a few raters must stand for "
    "others, more subjects will not mend that. Check such a design with {simulate_design()}."
)
_NEGATIVE_LIMITS = Message(
    "Widths have limits below 0 taken as 0, as {icc()} reports them. {icc_anova()} keeps "
    "negative limits, so with a low ICC or few subjects its interval is wider.",
    routine=True,
)


@dataclass(frozen=True)
class SubjectsDocument:
    goal: Goal
    given: Mapping[str, Any]
    default: DefaultAnalysis | None

    def document(self, facts: Mapping[str, Any], quantity: Quantity) -> Document:
        goal = self.goal
        aim = (
            f"The goal is {self._aim}. {quantity.of('The expected ICC')} is {goal.icc:g}, and each "
            f"subject is rated {'twice' if goal.k == 2 else f'{goal.k:,} times'}."
        )
        to_add = ["The source of the expected ICC.", "Why raters should not differ systematically."]
        to_add.append("Which of the two analyses will be used, and so which number applies.")
        if self.given["minimum"] is not None:
            to_add.append(f"Why {self.given['minimum']:g} is the lowest acceptable ICC.")
        blocks: list[Block] = [
            Paragraph(aim),
            Paragraph(
                [*self._classical(), Message("The calculation is by {how}.", how=self._method)]
            ),
            Paragraph(self._by_default()),
            Paragraph(f"The goal is {self._aim}.", PAPER),
            Methods(self._methods(aim)),
            Results(self._classical()),
            Results(self._by_default()),
            ToAdd(to_add),
            *self._tables(facts),
            Figure("subjects", self._plot, PAPER),
        ]
        return Document(_title(facts["subjects"], facts["for_default"]), [], blocks)

    def notes(self) -> list[Text]:
        goal, formula = self.goal, self.goal.formula_size()
        texts: list[Text] = []
        if goal.kind in _SOURCES and goal.size > formula:
            texts.append(
                f"The formula alone gives {counted(formula, 'subject')}, whose exact "
                f"{self._measure} is {self._shown(goal.achieved(formula))}. The number was raised "
                f"to {goal.size:,}, which reaches the goal."
            )
        texts += [_RATERS_DIFFER, *[_NEGATIVE_LIMITS] * isinstance(goal, MeanWidth)]
        if goal.size < _FEW:
            texts.append(
                f"With only {counted(goal.size, 'subject')} the result leans heavily on normal "
                "scores and on the expected ICC. Try a lower ICC too."
            )
        return texts

    def _classical(self) -> list[Text]:
        goal = self.goal
        return [
            "The classical analysis (one-way ICC, with limits and test from the F distribution) "
            f"needs {goal.size:,} subjects, for an exact {self._measure} of "
            f"{self._shown(goal.achieved(goal.size))}.",
            "Any one study's interval may be wider." * (goal.kind == "width"),
            self._enrolment(goal.size),
        ]

    def _by_default(self) -> list[Text]:
        default = self.default
        look_further = Message("Find the number that it needs with {simulate_design()}.")
        if default is None:
            return [
                "This package's default analysis has a wider interval, so it may need more "
                "subjects. A study this large is not simulated automatically.",
                look_further,
            ]
        simulated = (
            f"If the same {self.goal.k} raters see every subject, this package's default analysis "
            f"is {default.form.name} with a robust interval. With {self.goal.size:,} subjects its "
            f"simulated {self._measure} is {self._shown(default.achieved)}"
        )
        if default.analysed is None:
            return [f"{simulated}, which misses the goal.", look_further]
        if default.analysed == self.goal.size:
            return [f"{simulated}, so it needs no more."]
        needed = f"{simulated}; it needs about {default.analysed:,} to reach the goal."
        return [needed, self._enrolment(default.analysed)]

    def _enrolment(self, analysed: int) -> str:
        if not (dropout := self.given["dropout"]):
            return ""
        enrolled = with_dropout(analysed, dropout)
        return f"With a dropout of {level_text(dropout)}, {enrolled:,} must be enrolled."

    def _methods(self, aim: str) -> list[Text]:
        formula = Message(
            "The sample size was calculated for the intraclass correlation (ICC) of a single "
            "rating under the one-way random-effects model, by {how}.",
            how=self._method,
        )
        if self.default is None:
            return [formula, aim, SOFTWARE]
        form = self.default.form
        simulation = (
            f"The size was checked for {form.name} ({form.description}) by simulating "
            f"{STUDIES:,} studies of each size tried, with normal scores and no systematic "
            "differences between raters. These were analysed by the software's default method."
        )
        intervals = interval_methods(form, "auto", 1 - 2 * self.goal.tail)
        test = "The test rejects when the lower limit exceeds the minimum."
        return [formula, aim, simulation, *intervals, test * (self.goal.kind == "power"), SOFTWARE]

    def _tables(self, facts: Mapping[str, Any]) -> list[Table]:
        achieved = self._measure.capitalize()
        plan = [
            Number("subjects", "To enrol", whole),
            Number("analysed", "To analyse", whole),
            Number("formula", "Formula alone", whole),
            Number("achieved", achieved, self._shown),
            Number("for_default", "To enrol for the default analysis", whole),
        ]
        others = [
            Stub("Subjects analysed", whole),
            Number(self.goal.measure, achieved, self._shown),
        ]
        return [
            Table("The plan", lambda: pd.DataFrame([facts]), plan, name="plan"),
            Table(self._caption, self.goal.table, others, name="other_sizes"),
        ]

    def _plot(self) -> Plot:
        goal, label = self.goal, self._measure.capitalize()
        draw = partial(draw_curve, goal.table()[goal.measure], label, goal.target, goal.size)
        return Plot(f"{self._caption}. Dashed lines mark the goal and the number needed.", draw)

    @property
    def _caption(self) -> str:
        return f"{self._measure.capitalize()} by number of subjects, in the classical analysis"

    @property
    def _aim(self) -> str:
        tail = self.goal.tail
        shares = {"level": 1 - 2 * tail, "one_sided": 1 - tail, "tail": tail}
        shares |= dict.fromkeys(["power", "assurance"], self.goal.target)
        texts = {name: level_text(share) for name, share in shares.items()}
        return _GOALS[self.goal.kind].format_map({**self.given, **texts})

    @property
    def _method(self) -> Text:
        goal = self.goal
        if goal.kind not in _SOURCES:
            return "the exact F distribution"
        template = "the formula of {source}"
        if isinstance(goal, MeanWidth) and goal.addition:
            template += ", with its correction for two raters (5 times the ICC is added)"
        if goal.size > goal.formula_size():
            template += ", raised until the exact F distribution confirmed the goal"
        return Message(template, source=_SOURCES[goal.kind])

    @property
    def _measure(self) -> str:
        return "mean width" if self.goal.measure == "width" else self.goal.measure

    def _shown(self, achieved: float) -> str:
        return (measure if self.goal.measure == "width" else percent)(achieved)


def _title(classical: int, for_default: int | None) -> str:
    title = f"{counted(classical, 'subject')} needed"
    if for_default == classical:
        return title
    other = f", about {for_default:,} for this package's default" if for_default else ""
    return f"{title} for the classical analysis{other}"
