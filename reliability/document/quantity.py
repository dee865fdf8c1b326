"""What was measured, as it is named in print."""

from dataclasses import dataclass

from reliability.data.scores.transforms import Transform
from reliability.document.intervals import with_units


@dataclass(frozen=True)
class Quantity:
    """Either may be empty, and every phrase then does without it."""

    label: str = ""
    units: str = ""

    def on(self, scale: Transform) -> "Quantity":
        """As it was analysed: a transform takes the place of the units."""
        return Quantity(self.label, scale.units or self.units)

    def of(self, phrase: str) -> str:
        """'Inter-rater reliability of lesion diameter'."""
        return f"{phrase} of {self.label}" if self.label else phrase

    def amount(self, number: str) -> str:
        """'1.81 mm'."""
        return with_units(number, self.units)

    def heading(self, name: str) -> str:
        """'SEM (mm)', for a column, a row or an axis."""
        return f"{name} ({self.units})" if self.units else name

    def axis(self, unnamed: str = "Rating") -> str:
        """'Lesion diameter (mm)'. A label with capitals of its own, such as eGFR, keeps them."""
        label = self.label or unnamed
        return self.heading(label.capitalize() if label.islower() else label)
