"""What every result can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from reliability.errors import RatingsError
from reliability.ratings.ratings import Ratings
from reliability.reporting import records
from reliability.reporting.plots.plot import Plot
from reliability.reporting.report import Report
from reliability.words import require_choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(ABC):
    """Subclasses are frozen dataclasses. Their tables are built afresh, so edits never stick."""

    arguments: Mapping[str, Any]  # as the user gave them, with the defaults that matter
    ratings: Ratings | None

    @abstractmethod
    def summary(self) -> str:
        """The first screen."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, the main one first."""

    @property
    @abstractmethod
    def notes(self) -> tuple[str, ...]:
        """Everything that was left out, merged or found doubtful, as whole sentences."""

    @property
    def excluded(self) -> pd.DataFrame:
        """The rows that were left out, and why."""
        if self.ratings is None:
            return pd.DataFrame(columns=["row", "column", "reason"])
        return self.ratings.excluded_table()

    def report(self) -> Report:
        """Methods and results paragraphs for a manuscript."""
        raise NotImplementedError

    def plots(self) -> dict[str, Plot]:
        """The figures that this result has, by kind, the main one first."""
        return {}

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw one figure, by default the main one, and return its axes."""
        from reliability.reporting.plots.canvas import render

        plots = self.plots()
        if not plots:
            raise RatingsError("This kind of result has no figure.")
        kind = next(iter(plots)) if kind is None else kind
        require_choice("kind", kind, plots)
        return render(plots[kind], ax)

    def facts(self) -> dict[str, Any]:
        """Counts and headline figures that stand outside the tables."""
        return {}

    def to_dict(self) -> dict[str, Any]:
        """The version, settings, tables and notes as plain values, with None for NaN."""
        return records.as_dict(self)

    def __repr__(self) -> str:
        return self.summary()
