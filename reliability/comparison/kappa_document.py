"""The document of a comparison of kappas."""

from collections.abc import Iterator

import pandas as pd

from reliability.agreement import document as single
from reliability.agreement import wording
from reliability.agreement.result import Coefficient
from reliability.agreement.sampling import sampled_role
from reliability.comparison.base import Differences
from reliability.comparison.document import blocks
from reliability.comparison.prose import DifferenceProse
from reliability.document import (
    PAPER,
    SCREEN,
    Document,
    Estimated,
    Number,
    Paragraph,
    Quantity,
    Reference,
    Stub,
    Table,
)
from reliability.document.columns import whole
from reliability.document.numbers import percent
from reliability.messages import Message, Text
from reliability.wording.design import taken_by_group

GWET_2016 = Reference(
    "Gwet (2016)",
    "Gwet KL. Testing the difference of correlated agreement coefficients for statistical "
    "significance. Educ Psychol Meas 2016;76:609-637.",
)


def document(
    result: Differences[Coefficient], quantity: Quantity, groups: pd.DataFrame
) -> Document:
    prose, first = _Prose(result, quantity), result.first
    assert first.categories
    subtitle = [
        f"{len(result.groups)} groups, {prose.pairing()}",
        *taken_by_group({key: group.ratings for key, group in result.groups.items()}),
        single.categories_sentence(first.categories),
        f"Compared by {prose.name}{f', with {first.description}' * bool(first.description)}.",
    ]
    return Document(
        f"{single.title_of(first, quantity)}, compared by {result.by.column}",
        subtitle,
        blocks(prose, _groups_table(prose, groups), Paragraph(prose.scope()), prose.methods),
    )


class _Prose(DifferenceProse):
    result: Differences[Coefficient]

    def __init__(self, result: Differences[Coefficient], quantity: Quantity) -> None:
        eponymous = result.first.wording.shown is not percent
        super().__init__(result, quantity, result.name if eponymous else result.name.lower())
        self.article = "" if eponymous else "The "

    @property
    def short_name(self) -> str:
        return self.article + self.name

    @property
    def _sampled(self) -> str:
        return self.nouns.many(sampled_role(self.result.first.ratings))

    def pairing(self) -> str:
        if self.result.correlated and not self.result.paired:
            return f"of different {self.nouns.many('subject')} from the same {self._sampled}"
        return super().pairing()

    def scope(self) -> str:
        role = self.result.first.role
        raters = f", with these {self.nouns.many(role)} only" if role else ""
        return f"The comparison generalises to other {self._sampled} like these{raters}."

    def correlation(self) -> Text:
        return Message(
            "The correlation of two estimates came from their linear approximations, as in {work}, "
            "over the {units} that they shared.",
            work=GWET_2016,
            units=self._sampled,
        )

    def methods(self) -> Iterator[Text]:
        first, groups = self.result.first, self.result.groups.values()
        assert first.sample
        yield f"Each {self.result.by.column} was analysed separately."
        yield from dict.fromkeys(text for group in groups for text in group.wording.methods)
        yield from wording.interval(first.sample, first.ratings, self.level, with_se=True)


def _groups_table(prose: _Prose, groups: pd.DataFrame) -> Table:
    by, first, corrected = prose.result.by.column, prose.result.first, "chance" in groups
    counted = dict.fromkeys([sampled_role(first.ratings), "subject"])
    columns = [
        Stub(str(by)),
        *(Number(f"{role}s", prose.nouns.many(role).capitalize(), whole) for role in counted),
        Estimated("value", "Estimate", prose.level),
        Number("se", "SE", "{:.3f}".format),
        *(Number(key, key.capitalize(), percent) for key in ("observed", "chance") if corrected),
    ]
    shares = "Observed and Chance are shares of agreement."
    assert first.sample
    method = wording.interval_in_brief(first.sample, first.ratings, "intervals")
    return Table(
        f"{prose.article}{prose.quantity.of(prose.name)}, by {by}",
        groups,
        columns,
        SCREEN | PAPER,
        name="groups",
        footnotes=[
            f"SE, standard error. {shares if corrected else 'Estimates are proportions.'} {method}"
        ],
    )
