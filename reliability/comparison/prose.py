"""Methods and results for a comparison of groups."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from reliability.comparison.base import Differences
from reliability.comparison.comparison import Comparison
from reliability.document import Quantity, Reference, with_interval
from reliability.document.numbers import p_text
from reliability.messages import Message, Text
from reliability.models.forms import FIXED, ONE_WAY, RANDOM, form_name
from reliability.models.outline import Outline
from reliability.wording import intervals, model, sentences
from reliability.wording.design import counts_range
from reliability.wording.names import Nouns, printed_name
from reliability.wording.sentences import SOFTWARE, transformation
from reliability.words import counted, listed

ZOU_DONNER = Reference(
    "Zou and Donner (2008)",
    "Zou GY, Donner A. Construction of confidence limits about effect measures: a general "
    "approach. Stat Med 2008;27:1693-1702.",
)
HOLM = Reference(
    "Holm (1979)",
    "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat 1979;6:65-70.",
)
_MOST_GROUPS_SPELT_OUT, _MOST_PAIRS_SPELT_OUT = 4, 3


class DifferenceProse(ABC):
    """What is said of any coefficient. `article` is "The " unless its name takes none."""

    article = "The "

    def __init__(self, result: Differences, quantity: Quantity, name: str) -> None:
        self.result, self.quantity, self.name = result, quantity, name
        self.nouns, self.level = Nouns(result.first.ratings), result.first.headline.level
        self.many_groups = len(result.groups) > 2

    @property
    @abstractmethod
    def short_name(self) -> str: ...

    @abstractmethod
    def scope(self) -> str:
        """What the interval and test generalise to."""

    @abstractmethod
    def correlation(self) -> Text:
        """How the correlation of two groups' estimates was found."""

    def group(self, label: Any) -> str:
        return sentences.group_name(self.result.by.column, label)

    def pairing(self) -> str:
        units = self.nouns.many(self.result.labels.unit)
        return f"paired on the same {units}" if self.result.paired else "independent"

    def conclusion(self) -> str:
        """Which of two groups is higher, if the interval shows that."""
        ((later, earlier), difference), *_ = self.result.differences.items()
        if difference.low <= 0 <= difference.high:
            return (
                "The data do not show a difference, but do not rule out one within this interval."
            )
        higher, lower = (later, earlier) if difference.value > 0 else (earlier, later)
        return f"{self.short_name} is higher for {self.group(higher)} than for {self.group(lower)}."

    def overall(self) -> str:
        return (
            f"The overall test of any difference between the {len(self.result.groups)} groups gave "
            f"{p_text(self.result.overall.p)}."
        )

    def finding(self) -> Iterator[str]:
        name = self.quantity.of(self.name)
        estimates = {
            f"{with_interval(group.headline)} for {self.group(label)}": group.headline.value
            for label, group in self.result.groups.items()
        }
        if len(estimates) <= _MOST_GROUPS_SPELT_OUT:
            yield f"{self.article}{name} was {listed(estimates)}."
        else:
            lowest, *_, highest = sorted(estimates, key=estimates.__getitem__)
            yield f"{self.article}{name} ranged from {lowest} to {highest}."
        if self.many_groups:
            yield self.overall()
        else:
            yield self._difference(*next(iter(self.result.table["p"].items())))

    def results(self) -> Iterator[str]:
        yield from self.finding()
        adjusted = self.result.table["p_adjusted"]
        if not self.many_groups:
            return
        if len(adjusted) > _MOST_PAIRS_SPELT_OUT:
            alpha, n_pairs = 1 - self.level, len(adjusted)
            adjusted = adjusted[adjusted < alpha].sort_values()
            clear = len(adjusted) or "none"
            yield f"Of the {n_pairs} pairs, {clear} had an adjusted p below {alpha:.3g}."
            if len(adjusted) > _MOST_PAIRS_SPELT_OUT:
                yield f"The {_MOST_PAIRS_SPELT_OUT} with the smallest p follow."
        for pair, p in adjusted.head(_MOST_PAIRS_SPELT_OUT).items():
            yield self._difference(pair, p)

    def _difference(self, pair: Any, p: float) -> str:
        return (
            f"The difference, {' minus '.join(map(self.group, pair))}, was "
            f"{with_interval(self.result.differences[pair])}, "
            f"{'adjusted ' * self.many_groups}{p_text(p)}."
        )

    def comparison_methods(self) -> Iterator[Text]:
        yield Message(
            "The groups were {pairing}. The interval for a difference was built from the two "
            "groups' limits by the method of variance estimates recovery (MOVER) of {work}, and "
            "the two-sided p-value by inverting that interval.",
            pairing=self.pairing(),
            work=ZOU_DONNER,
        )
        if self.result.correlated:
            yield self.correlation()
        if self.many_groups:
            yield Message(
                "The overall test, the software's own adaptation of the Tukey-Kramer test, "
                "referred the largest standardised difference to the studentised range. The "
                "p-values of the {pairs} were adjusted by the method of {work}; the intervals were "
                "not adjusted.",
                pairs=counted(len(self.result.differences), "pair"),
                work=HOLM,
            )
        yield self.scope()
        yield SOFTWARE


class Prose(DifferenceProse):
    result: Comparison
    short_name = "The ICC"

    def __init__(self, result: Comparison, quantity: Quantity) -> None:
        first = result.first
        super().__init__(result, quantity, printed_name(result.form, adjusted=first.study.adjusted))
        self.terms = list(first.ratings.fixed.term_columns()) if result.form.adjusted else []
        groups = result.groups.values()
        self.counts = counts_range([group.structure for group in groups], self.nouns)
        headlines = [group.study.headline for group in groups]
        self.meaning = model.meaning(headlines, first.structure, self.nouns)

    def scope(self) -> str:
        form, role = self.result.form, self.result.first.structure.primary
        opening = f"The comparison generalises to other {self.nouns.many('subject')}"
        if role is None or form.model == ONE_WAY:
            return f"{opening} like these."
        raters = self.nouns.many(role)
        if form.model == FIXED:
            return f"{opening} like these, with these {raters} only."
        shifts = f" Shifts between {raters} do not count as error."
        return f"{opening} and {raters} like these." + shifts * (form.definition == "consistency")

    def alternative(self) -> Text:
        form, role = self.result.form, self.result.first.structure.primary
        if role is None or role == "occasion" or not form.classic or form.model == ONE_WAY:
            return ""
        other, raters = FIXED if form.model == RANDOM else RANDOM, self.nouns.many(role)
        return Message(
            "To ask about {who}, {pass} {form=name}.",
            who=f"these {raters} only" if other == FIXED else f"other {raters}",
            name=form_name(other, form.definition, "k" if form.average else "1"),
        )

    def methods(self) -> Iterator[Text]:
        result, nouns = self.result, self.nouns
        groups = result.groups.values()
        yield (
            f"{self.quantity.of('The intraclass correlation coefficient (ICC)')} was estimated for "
            f"each {result.by.column}: {self.name} ({self.meaning})."
        )
        yield from model.several_models([Outline.of(group.study) for group in groups], nouns)
        yield model.NOTATION if result.form.classic else ""
        yield sentences.each_adjusted(self.terms)
        yield transformation(result.first.ratings)
        yield from intervals.methods(
            {self.group(label): group.headline.steps for label, group in result.groups.items()},
            self.level,
            units=nouns.many(result.labels.unit),
            fixed=model.fixed_words(result.first.structure, nouns),
        )

    def correlation(self) -> Text:
        return (
            "The correlation of paired estimates came from a jackknife over "
            f"{self.nouns.many(self.result.labels.unit)}, a construction of the software's own."
        )
