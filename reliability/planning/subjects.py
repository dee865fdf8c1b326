"""`subjects_needed`: sample size for an interval's width, a test's power or a limit's assurance."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from reliability.document import Document, Quantity
from reliability.intervals.estimate import tail_of
from reliability.messages import Argument, Text
from reliability.planning.count import Count
from reliability.planning.default_analysis import DefaultAnalysis, default_analysis
from reliability.planning.limits import fraction, refusal, whole
from reliability.planning.sample_size import (
    AboveMinimum,
    AssuredMinimum,
    AssuredWidth,
    Goal,
    MeanWidth,
    with_dropout,
)
from reliability.planning.subjects_document import SubjectsDocument

_MOST_CHANCE = 0.999


def subjects_needed(
    icc: float,
    raters: int,
    *,
    width: float | None = None,
    minimum: float | None = None,
    power: float | None = None,
    assurance: float | None = None,
    dropout: float = 0,
    confidence_level: float | None = None,
    alpha: float | None = None,
) -> "SubjectsNeeded":
    """The number of subjects to enrol, if raters do not differ systematically. It is an int.

    The published formula's answer is raised where the exact F distribution shows it to fall short.
    It is for the classical one-way analysis; `.for_default` is the number for `icc`'s default.

    Args:
        icc: The expected ICC of one rating.
        raters: Ratings of each subject.
        width: The full width of the two-sided interval: on average (Bonett 2002), or with
            `assurance` at most.
        minimum: The lowest acceptable ICC, with `power` or `assurance`.
        power: The chance that a one-sided test shows the ICC to exceed `minimum` (Walter,
            Eliasziw and Donner 1998). 0.8 if `minimum` comes alone.
        assurance: The chance that the interval's lower limit exceeds `minimum` (Zou 2012).
        dropout: The share of enrolled subjects expected to be lost.
        confidence_level: Of the two-sided interval; 0.95 by default.
        alpha: One-sided: the level of the test (0.05 by default), or the lower limit's tail.
    """
    icc, raters = fraction("icc", icc, 0.8, least=0), whole("raters", raters, 2, 100_000)
    dropout = fraction("dropout", dropout, 0.1, least=0)
    _require_one_goal(width, minimum, power, assurance)
    tested = minimum is not None and assurance is None
    if tested:
        chance = _chance("power", 0.8 if power is None else power)
    else:
        chance = 0.5 if assurance is None else _chance("assurance", assurance)
    tail = _tail(confidence_level, alpha, tested=tested, two_sided=width is not None)
    goal: Goal
    if width is None:
        kind = AboveMinimum if tested else AssuredMinimum
        minimum = _minimum_below(icc, minimum)
        goal = kind(icc, raters, tail, minimum, chance)
    else:
        common = icc, raters, tail, fraction("width", width, 0.2)
        goal = MeanWidth(*common) if assurance is None else AssuredWidth(*common, chance)
    arguments = {"icc": icc, "raters": raters, "width": width, "minimum": minimum}
    if tested:
        arguments |= {"power": chance, "alpha": tail}
    else:
        arguments |= {"assurance": assurance, "confidence_level": round(1 - 2 * tail, 12)}
    return SubjectsNeeded(with_dropout(goal.size, dropout), arguments | {"dropout": dropout}, goal)


def _minimum_below(icc: float, given: Any) -> float:
    if (minimum := fraction("minimum", given, 0.6, least=0)) >= icc:
        raise refusal(
            "{minimum=minimum} is not below {icc=icc}, so no study could show the ICC to "
            "exceed it. Pass the ICC that you expect and the lowest that you would accept.",
            minimum=minimum,
            icc=icc,
        )
    return minimum


def _require_one_goal(width: Any, minimum: Any, power: Any, assurance: Any) -> None:
    if (width is None) == (minimum is None) or (
        power is not None and (width is not None or assurance is not None)
    ):
        raise refusal(
            "Give one goal: {width=} for the interval's width; {minimum=} with {power=} for a "
            "test; or {minimum=} with {assurance=} for the interval's lower limit."
        )


def _chance(argument: str, value: Any) -> float:
    chance = fraction(argument, value, 0.8, least=0.5)
    if chance > _MOST_CHANCE:
        raise refusal(
            "{given} must be at most {most}.", given=Argument(argument, chance), most=_MOST_CHANCE
        )
    return chance


def _tail(confidence_level: Any, alpha: Any, *, tested: bool, two_sided: bool) -> float:
    if tested and confidence_level is not None:
        raise refusal(
            "Power is that of a one-sided test: give its level as {alpha=}. To plan for an "
            "interval's lower limit at {confidence_level=}, {pass} {assurance=} in place of "
            "{power=}."
        )
    if alpha is not None and (two_sided or confidence_level is not None):
        raise refusal(
            "{alpha=} is one-sided, and this goal concerns a two-sided interval. {Pass} only "
            "{confidence_level=}, such as 0.95."
        )
    if not tested and alpha is None:
        tail = tail_of(0.95 if confidence_level is None else confidence_level)
    else:
        tail = fraction("alpha", 0.05 if alpha is None else alpha, 0.05)
    if not 1e-9 <= tail <= 0.25:
        name = "alpha" if confidence_level is None else "confidence_level"
        raise refusal(
            "{given} is not a usable level. Usual values are {alpha=0.05} and "
            "{confidence_level=0.95}.",
            given=Argument(name, confidence_level or alpha),
        )
    return tail


@dataclass(frozen=True, eq=False, repr=False)
class SubjectsNeeded(Count):
    """The number to enrol for the classical analysis."""

    arguments: Mapping[str, Any]
    goal: Goal

    @property
    def analysed(self) -> int:
        """The number that must be left after dropout."""
        return self.goal.size

    @property
    def formula(self) -> int:
        """The published formula's own answer, before any correction or dropout."""
        return self.goal.formula_size()

    @property
    def achieved(self) -> float:
        """The exact mean width, power or assurance with `analysed` subjects."""
        return self.goal.achieved(self.analysed)

    @property
    def for_default(self) -> int | None:
        """The number to enrol for `icc`'s default analysis; None if too large to simulate."""
        analysed = self._default.analysed if self._default else None
        return analysed and with_dropout(analysed, self.arguments["dropout"])

    @property
    def table(self) -> pd.DataFrame:
        """What other numbers of analysed subjects would achieve."""
        return self.goal.table()

    @property
    def messages(self) -> list[Text]:
        return self._words.notes()

    def facts(self) -> dict[str, Any]:
        sizes = {"subjects": self.count, "analysed": self.analysed, "formula": self.formula}
        exact = {"goal": self.goal.kind, "achieved": self.achieved}
        return sizes | exact | {"for_default": self.for_default}

    @cached_property
    def _default(self) -> DefaultAnalysis | None:
        return default_analysis(self.goal)

    @property
    def _words(self) -> SubjectsDocument:
        return SubjectsDocument(self.goal, self.arguments, self._default)

    def _document(self, quantity: Quantity) -> Document:
        return self._words.document(self.facts(), quantity)
