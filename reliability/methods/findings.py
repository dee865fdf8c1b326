"""What a Bland-Altman analysis found: all that its document and figure are made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reliability.agreement.findings import estimates_table
from reliability.arrays import Floats
from reliability.intervals.estimate import Estimate
from reliability.methods import acceptance
from reliability.methods.by_size import SizeLines
from reliability.methods.limits import Figures
from reliability.methods.pairing import Paired
from reliability.models.tables import named_rows


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Paired):
    """With transform="log", the bias and limits are ratios; the SD and slope stay in logs.

    With limits="regression", the bias, limits and SD are those at the mean of the averages.
    """

    design: Literal["single", "replicates", "visits"]
    direction: str  # which way round the comparison is, such as "wright minus mini"
    bias: Estimate
    lower: Estimate
    upper: Estimate
    classical_upper: Estimate  # with Bland and Altman's interval, for one pair a subject
    sd: Estimate
    share_within: float  # of normal differences, between the true limits
    proportional_bias: Estimate  # the slope of a subject's difference on its average
    scatter_trend: Estimate  # the same for the size of the residuals from that line
    within: Mapping[str, Figures]  # the SD within subjects, for each method with replicates
    acceptable: tuple[float, float] | None = None
    lines: SizeLines | None = None  # with limits="regression"

    @property
    def comparison(self) -> str:
        """The `direction`, with the names for print."""
        return (" divided by " if self.is_ratio else " minus ").join(self.names)

    @property
    def is_ratio(self) -> bool:
        return self.ratings.scale.gives_ratios

    @property
    def is_percent(self) -> bool:
        return bool(self.arguments.get("percent"))

    @property
    def noun(self) -> str:
        return "ratio" if self.is_ratio else "percent " * self.is_percent + "difference"

    def units(self, measured_in: str) -> str:
        """The units of the bias and limits."""
        return "" if self.is_ratio else "%" if self.is_percent else measured_in

    @property
    def by_size(self) -> pd.DataFrame:
        """The bias, limits and SD at the smallest average, the quartiles and the largest."""
        sizes = np.unique(np.quantile(self.coordinates[0], np.linspace(0, 1, 5)))
        if self.lines:
            return self.lines.at(sizes)
        estimates = {"bias": self.bias, "lower": self.lower, "upper": self.upper, "sd": self.sd}
        row: dict[str, float] = {}
        for key, estimate in estimates.items():
            row |= {key: estimate.value, f"{key}_low": estimate.low, f"{key}_high": estimate.high}
        return pd.DataFrame(row, index=pd.Index(sizes, name="average"))

    @property
    def verdict(self) -> str:
        """Given acceptable=, it is "acceptable", "not acceptable" or "inconclusive"."""
        return acceptance.verdict(self.by_size, *self.acceptable) if self.acceptable else ""

    @property
    def table(self) -> pd.DataFrame:
        return estimates_table([self.bias, self.lower, self.upper, self.sd, self.proportional_bias])

    @property
    def repeatability(self) -> pd.DataFrame:
        """For each method with replicates, the SD within subjects."""
        return named_rows(self.within, "method", ["sd", "low", "high"])

    @property
    def coordinates(self) -> tuple[Floats, Floats]:
        """The `points` without their labels."""
        average, difference = self.pairs.mean(axis=1), self.pairs @ [1, -1]
        if self.is_ratio:
            with np.errstate(over="ignore"):
                return np.exp(average), np.exp(difference)
        return average, 100 * difference / average if self.is_percent else difference

    @property
    def points(self) -> pd.DataFrame:
        """The average and the difference (or geometric mean and ratio) that the plot shows."""
        labels = np.array(self.ratings.factors["subject"].labels, dtype=object)
        name = "ratio" if self.is_ratio else "percent" if self.is_percent else "difference"
        index = pd.Index(labels[self.subjects.codes], name="subject")
        return pd.DataFrame(np.column_stack(self.coordinates), index, ["average", name])
