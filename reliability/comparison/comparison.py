"""A comparison of ICCs: each group's own figures, and what makes groups hard to compare."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliability.comparison.base import Differences
from reliability.comparison.difference import Side
from reliability.intervals.quantities import Interval, Weights
from reliability.intraclass.by_reml import IccResult
from reliability.messages import Message, Text
from reliability.models.forms import Form
from reliability.wording.names import Nouns
from reliability.wording.sentences import group_name


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Differences[IccResult]):
    @property
    def form(self) -> Form:
        return self.first.study.headline

    @property
    def name(self) -> str:
        return self.form.name

    def _side(self, group: IccResult) -> Side:
        return self.labels.side(group.study, group.study.headline)

    @property
    def group_table(self) -> pd.DataFrame:
        """A row a group: its coefficient, and the SEM, which does not depend on its case mix."""
        rows = [
            {"form": group.headline.name, "value": group.headline.value}
            | {"low": group.headline.low, "high": group.headline.high}
            | {"subjects": group.structure.sizes["subject"], "ratings": len(group.ratings)}
            | {"subject_sd": _signal_sd(group).value[0]}
            | {"sem": _error_sd(group).value[0]}
            for group in self._groups.values()
        ]
        return pd.DataFrame(rows, index=pd.Index(list(self._groups), name="group"))

    def _comparability(self) -> Iterator[Text]:
        groups, column = self.groups, self.by.column
        sizes = [group.study.headline.k for group in groups.values()]
        if np.ptp(sizes) > 0.005:
            yield Message(
                "The groups average different numbers of ratings ({fewest:.3g} to {most:.3g}), "
                "which alone makes their coefficients differ. Set {k=} to compare means of the "
                "same number.",
                kind="unequal means",
                fewest=min(sizes),
                most=max(sizes),
            )
        spreads = {label: _signal_sd(group).first() for label, group in groups.items()}
        narrow = min(spreads, key=lambda label: spreads[label][2])
        wide = max(spreads, key=lambda label: spreads[label][1])
        if spreads[narrow][2] < spreads[wide][1]:
            varying = Nouns(self.first.ratings).many(
                "centre" if self.form.family == "share" else "subject"
            )
            yield (
                f"The {varying} vary more in {group_name(column, wide)} than in "
                f"{group_name(column, narrow)}, which raises the ICC even where the measurement is "
                "no more precise. Compare the SEMs too."
            )

    def facts(self) -> dict[str, Any]:
        return {"form": self.form.name, "paired": self.paired, "overall": asdict(self.overall)}


def _signal_sd(group: IccResult) -> Interval:
    return _sd(group, group.study.headline.ratio.signal)


def _error_sd(group: IccResult) -> Interval:
    return _sd(group, group.study.headline.ratio.error)


def _sd(group: IccResult, weights: Weights) -> Interval:
    study = group.study
    return study.components(study.headline).sd(weights, study.settings.method, study.settings.tail)
