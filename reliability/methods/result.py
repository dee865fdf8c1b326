"""The result of comparing two methods."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reliability.agreement.findings import design_counts
from reliability.agreement.loading import constant_raters
from reliability.arrays import Floats
from reliability.document import Document, Quantity, Result
from reliability.messages import Message, Text, joined
from reliability.methods import outlier
from reliability.methods.document import document
from reliability.methods.findings import Findings
from reliability.words import listed

_IF_PROPORTIONAL = Message(" If errors are proportional, try {percent=True} or {transform='log'}.")


@dataclass(frozen=True, eq=False, repr=False)
class BlandAltman(Result, Findings):
    """The bias and limits of agreement, with the outputs of any result."""

    @property
    def messages(self) -> tuple[Text, ...]:
        return (*self.ratings.notes, *outlier.cautions(self, self._gaps), *self._cautions())

    @property
    def _gaps(self) -> Floats:
        """The differences, on the scale on which they are taken to scatter evenly."""
        gaps = self.coordinates[1] if self.is_percent else self.pairs @ [1, -1]
        if not self.lines:
            return gaps
        bias, sd = self.lines.at(self.pairs.mean(axis=1))[["bias", "sd"]].to_numpy().T
        return (gaps - bias) / np.where(sd > 0, sd, np.inf)

    def _document(self, quantity: Quantity) -> Document:
        return document(self, quantity)

    def facts(self) -> dict[str, Any]:
        facts = {"design": design_counts(self.ratings), "direction": self.direction}
        return facts | ({"verdict": self.verdict} if self.acceptable else {})

    def _cautions(self) -> Iterator[Text]:
        if self.sd.value and (constant := constant_raters(self.ratings, self.role)):
            yield f"Every measurement by {listed(constant)} is the same. Check those values."
        if self.lines:
            if self.lines.proportional:
                yield (
                    "A free line for the SD fell below zero at the smallest measurements, so the "
                    "SD was taken as proportional to the average. The limits may be too narrow "
                    "there."
                )
            return
        if not self.sd.value:
            yield (
                f"Every {self.noun} is the same, rounding error "
                "apart, so the SD is 0 and the limits equal the bias. Check that one method's "
                "values were not copied or calculated from the other's."
            )
            return
        slope = self.proportional_bias
        if slope.note:
            yield slope.note
            return
        lines = Message(" {limits='regression'} lets the limits follow the size.")
        advice = joined(
            [
                "" if self.is_ratio or self.is_percent else _IF_PROPORTIONAL,
                lines if self.design == "single" and not self.is_ratio else "",
            ],
            "",
        )
        if not slope.low <= 0 <= slope.high:
            yield Message(
                "The {noun} changes with the size of the measurement, so one pair of limits "
                "may not suit the whole range. Unequal precision of the methods can also cause "
                "such a slope.{advice}",
                kind="proportional bias",
                noun=self.noun,
                advice=advice,
            )
            advice = joined([])
        low, high = self.scatter_trend.low, self.scatter_trend.high
        if not low <= 0 <= high:
            yield Message(
                "The scatter {changes} as the measurement grows, so the "
                "limits are too wide at one end and too narrow at the other.{advice}",
                kind="uneven scatter",
                changes="grows" if low > 0 else "shrinks",
                advice=advice if low > 0 or self.is_percent else "",
            )
