"""The document of a coefficient that was corrected for regression dilution."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reliability.data.design.structure import sampled_unit
from reliability.document import (
    PAPER,
    SCREEN,
    Block,
    Document,
    Estimated,
    Headline,
    Lines,
    Methods,
    Paragraph,
    Quantity,
    Reference,
    Results,
    Stub,
    Table,
    ToAdd,
    with_interval,
)
from reliability.document.numbers import coefficient, measure
from reliability.intervals.estimate import Estimate
from reliability.intraclass import lag_words, notes
from reliability.intraclass.coefficients import Coefficients
from reliability.messages import Message, Text
from reliability.models.forms import ONE_WAY, Form
from reliability.models.tables import named_rows
from reliability.wording import design, intervals, sentences
from reliability.wording.names import Nouns, printed_name
from reliability.words import counted, listed

_DONNER_ZOU = Reference(
    "Donner and Zou (2012)",
    "Donner A, Zou GY. Closed-form confidence intervals for functions of the normal mean and "
    "standard deviation. Stat Methods Med Res 2012;21:347-359.",
)
_TO_ADD = (
    "The outcome model, its covariates, and the units of the coefficient.",
    "How those who were measured again were chosen, and how long after the first measurement.",
)


@dataclass(frozen=True, eq=False)
class Wording:
    result: Coefficients
    form: Form
    k: float

    @property
    def _exposure(self) -> str:
        return "one measurement" if self.k == 1 else f"a mean of {counted(self.k, 'measurement')}"

    @property
    def _icc(self) -> str:
        name = printed_name(self.form, adjusted=self.result.study.adjusted)
        return name if self.form.model == ONE_WAY else f"{name}, which measures consistency"

    def document(
        self, corrected: Estimate, given: Estimate, reliability: Estimate, quantity: Quantity
    ) -> Document:
        result, ratings = self.result, self.result.ratings
        assert ratings is not None
        rows = {e.name: (e.value, e.low, e.high) for e in (corrected, given, reliability)}
        frame = named_rows(rows, "name", ["value", "low", "high"])
        figures = Estimated("value", "Estimate", corrected.level, [measure, measure, coefficient])
        subject = f"the coefficient{f' of {quantity.label}' * bool(quantity.label)}"
        after, before = with_interval(corrected, measure), with_interval(given, measure)
        finding = f"Corrected for measurement error, {subject} was {after}."
        divisor = f"reliability of {self._exposure} was {with_interval(reliability)}"
        details = [f"Uncorrected: {before}", f"The {divisor}, from the {self._icc}."]
        title = quantity.of("Coefficient") + ratings.scale.in_title
        title += ", corrected for measurement error"
        blocks: list[Block] = [
            Headline(corrected.name, corrected, details=details, shown=measure),
            Lines(_as_ratio(corrected, given), SCREEN),
            Paragraph(finding, PAPER),
            Methods(lambda: self._methods(reliability)),
            Results([f"The {divisor}.", f"Uncorrected, {subject} was {before}.", finding]),
            ToAdd(_TO_ADD),
            Table(title, frame, [Stub(), figures], PAPER, name="coefficients"),
        ]
        sample = f"Reliability from {design.counts_text(result.structure, Nouns(ratings))}"
        return Document(title, [f"{sample}; {design.used_text(ratings)}"], blocks)

    def _methods(self, reliability: Estimate) -> Iterator[Text]:
        result, ratings, nouns = self.result, self.result.ratings, Nouns(self.result.ratings)
        assert ratings is not None
        yield (
            "The coefficient was corrected for regression dilution by dividing it by the "
            f"reliability of {self._exposure}. That came from an intraclass correlation "
            f"coefficient (ICC), the {self._icc}, estimated {result.study.estimator.how} from "
            f"{counted(len(ratings), 'measurement')} of "
            f"{nouns.counted(result.structure.sizes['subject'], 'subject')}."
        )
        yield "The Spearman-Brown formula gave the reliability of the mean." * (self.k != 1)
        yield from (ratings.scale.sentence, sentences.adjustment(ratings))
        yield from (sentences.exclusions(ratings), *lag_words.results(result.lags))
        units = nouns.many(sampled_unit(result.structure.sizes))
        steps = {"the reliability": reliability.steps}
        yield from intervals.methods(steps, reliability.level, units=units)
        yield Message(
            "The limits of the reliability and the normal limits of the coefficient were then "
            "combined by the method of {work} for a ratio, taking the two as independent.",
            work=_DONNER_ZOU,
        )
        yield "Errors were assumed to be independent of each other and of the outcome."
        yield sentences.SOFTWARE

    def notes(self, corrected: Estimate) -> Iterator[Text]:
        result, ratings = self.result, self.result.ratings
        assert ratings is not None
        yield from notes.codes(result)
        yield from ratings.notes
        if math.isinf(corrected.high - corrected.low):
            yield "The reliability could be zero, so the corrected coefficient has no finite bound."
        yield from self._assumptions()
        if result.lags is not None and result.lags.decay:
            yield (
                "The correlation between measurements falls as the gap between them grows, so the "
                "correction is for the usual level over these gaps, and not for the level on one "
                "day. Use repeats whose gaps match the period that matters for the outcome."
            )

    def _assumptions(self) -> Iterator[Text]:
        structure, ratings = self.result.structure, self.result.ratings
        assert ratings is not None
        nouns = Nouns(ratings)
        terms = [
            *ratings.fixed.term_columns(),
            *[nouns.one("centre")] * structure.nested_in_centres,
        ]
        more = "others" if terms else "that the model has"
        yield Message(
            "The ICC must be adjusted for the same covariates as the outcome model. This one is "
            "{adjusted}.{advice}",
            kind="same covariates",
            adjusted=f"adjusted for {listed(terms)}" if terms else "not adjusted",
            advice=Message(" Name any {more} with {covariates=} or {factors=}.", more=more),
        )
        if shifted := [role for role in structure.facets if role != "occasion"]:
            yield (
                f"Steady differences between {listed(map(nouns.many, shifted))} are not counted as "
                "error. If they differed between subjects in the main study, the outcome model "
                "must adjust for them."
            )
        if not structure.facets:
            yield Message(
                "Any shift that everyone shares from one measurement to the next counts as error "
                "here, and makes the correction too large. To leave it out, number the "
                "measurements in {occasion=}.",
                kind="shared shift",
            )
        if self.k != 1 and structure.facets:
            each = listed(map(nouns.one, structure.facets))
            yield f"Each of the measurements in the mean is taken to have its own {each}."
        if ratings.transform:
            yield f"The outcome model must have taken the exposure{ratings.scale.on_scale} too."
        yield (
            "The errors are assumed to be independent of each other and of the outcome. For a log "
            "odds ratio or a log hazard ratio the correction is approximate, and too small when "
            "the effect is strong. The p-value does not change."
        )


def _as_ratio(corrected: Estimate, given: Estimate) -> str:
    if max(abs(corrected.low), abs(corrected.high)) > 5 or abs(given.value) < 0.001:
        return ""
    after = map(math.exp, (corrected.value, corrected.low, corrected.high))
    shown = ("{:.2f}" if abs(given.value) > 0.1 else "{:.4f}").format
    return (
        "If it is a log hazard ratio or a log odds ratio, the ratio goes from "
        f"{shown(math.exp(given.value))} to {with_interval(after, shown, level=given.level)}."
    )
