"""What an analysis of agreement found: all that its document and figures are made from."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reliability.agreement.sampling import Sample
from reliability.agreement.wording import Wording
from reliability.arrays import Floats
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import Categories
from reliability.intervals.estimate import Estimate, Test
from reliability.messages import Text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Findings(Estimate):
    """`role` is what takes the rater's part, if anything."""

    wording: Wording
    ratings: Ratings
    role: str | None
    arguments: Mapping[str, Any]
    categories: Categories | None = None  # unless the scores count as measurements or ranks
    se: float = math.nan  # large-sample, for comparison with other programs
    sample: Sample | None = None  # behind a score or Wald interval
    companions: tuple[Estimate, ...] = ()
    agreement: Mapping[str, float] = field(default_factory=dict)  # "observed" and "chance"
    cautions: tuple[Text, ...] = ()
    # Each of these that is given adds its table and figure to the document.
    crossed: pd.DataFrame | None = None  # subjects by two raters' categories
    each_category: Callable[[], pd.DataFrame | None] | None = None  # gives `by_category`
    by_item: pd.DataFrame | None = None
    pairs: Floats | None = None  # of scores, or of ranks if `ranked`
    ranked: bool = False

    @cached_property
    def by_category(self) -> pd.DataFrame | None:
        """Worked out when wanted, as each row takes as long as the coefficient itself."""
        return self.each_category() if self.each_category else None

    @property
    def table(self) -> pd.DataFrame:
        """The coefficient, then any that stand beside it."""
        table = estimates_table([self, *self.companions])
        if not math.isnan(self.se):
            table.insert(3, "se", self.se)
        return table


def estimates_table(estimates: Iterable[Estimate]) -> pd.DataFrame:
    rows = []
    for estimate in estimates:
        test = estimate.test or Test(np.nan, np.nan, name="")
        figures = {name: getattr(estimate, name) for name in ("name", "value", "low", "high")}
        tested = {name: getattr(test, name) for name in ("statistic", "df1", "df2", "p")}
        rows.append(figures | {"test": test.name} | tested | {"method": estimate.method})
    return pd.DataFrame(rows).set_index("name")


def design_counts(ratings: Ratings) -> dict[str, int]:
    counts = {f"{role}s": factor.size for role, factor in ratings.factors.items()}
    return counts | {"ratings": len(ratings)}
