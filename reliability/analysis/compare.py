"""`compare`: the difference between groups' intraclass correlations."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.special import ndtr

from reliability.analysis import compare_notes
from reliability.analysis.compare_groups import Labels, group_column, settle_pairing
from reliability.analysis.icc import IccResult
from reliability.analysis.result import Result
from reliability.coefficients.forms import Form
from reliability.coefficients.settings import Settings
from reliability.errors import RatingsError
from reliability.inference.difference import Difference, holm
from reliability.inference.estimate import Estimate, Test
from reliability.ratings.arguments import Data, DataArguments
from reliability.ratings.labels import Factor
from reliability.ratings.table import Table
from reliability.reporting import compare_summary
from reliability.reporting.plots.plot import Plot
from reliability.reporting.report import Report
from reliability.words import listed, require_choice

Pair = tuple[Any, Any]


def compare(
    data: Data,
    *,
    by: str,
    paired: bool | None = None,
    form: str | None = None,
    k: float | None = None,
    confidence_level: float = 0.95,
    interval: str = "auto",
    scale: str = "koo-li",
    **arguments: Unpack[DataArguments],
) -> "ComparisonResult":
    """The difference between groups' ICCs, each later group less each earlier one.

    Args:
        by: The column of groups. Text keeps the order of the data; numbers and categories theirs.
        paired: Whether a subject's label means the same subject in every group. It must be given
            if labels recur across groups.

    The other arguments are `icc`'s, and apply to each group.
    """
    settings = Settings(
        form=form, k=k, confidence_level=confidence_level, interval=interval, scale=scale
    )
    table = Table.load(data, arguments, reserved=[by])
    column, scores = group_column(table, by), table.numbers()
    groups = {}
    for code, label in enumerate(column.labels):
        try:
            ratings = table.ratings(scores, among=column.codes == code)
            groups[label] = IccResult.of(ratings, settings, arguments)
        except RatingsError as error:
            raise RatingsError(f"Where {column.column} is {label!r}: {error}") from error
    _require_one_form(groups)
    labels = Labels(table)
    paired, note = settle_pairing(labels, [own.ratings for own in groups.values()], paired)
    given = {**arguments, "by": by, "paired": paired, **asdict(settings)}
    del given["test_value"]
    return ComparisonResult(groups, column, paired, labels, note, given)


def _require_one_form(groups: Mapping[Any, IccResult]) -> None:
    leaders = {own.headline.name: label for label, own in groups.items()}
    if len(leaders) > 1:
        found = listed(f"{label!r} has {name}" for name, label in leaders.items())
        raise RatingsError(
            f"The groups' designs call for different coefficients: {found}. "
            "Name one that all have with form=."
        )


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(Result):
    _groups: Mapping[Any, IccResult]
    by: Factor
    paired: bool
    labels: Labels
    pairing_note: str
    arguments: Mapping[str, Any]
    ratings: None = None  # each group has its own

    @property
    def groups(self) -> dict[Any, IccResult]:
        """Each group's own result, by label."""
        return dict(self._groups)

    def __getitem__(self, label: Any) -> IccResult:
        require_choice("group", label, self._groups)
        return self._groups[label]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._groups)

    @property
    def first(self) -> IccResult:
        return next(iter(self._groups.values()))

    @property
    def form(self) -> Form:
        return self.first.study.headline

    @property
    def difference(self) -> Estimate:
        """The second group's coefficient less the first's, with a two-sided test."""
        if len(self._groups) > 2:
            raise RatingsError(
                f"There are {len(self._groups)} groups, so there is no single difference. Every "
                "pair is in .table, with adjusted p-values, and in .differences."
            )
        return next(iter(self.differences.values()))

    @property
    def differences(self) -> dict[Pair, Estimate]:
        """By (group, the group subtracted). Intervals and tests are not adjusted."""
        return dict(self._estimates)

    @cached_property
    def _pairs(self) -> dict[Pair, Difference]:
        sides = {
            label: self.labels.side(own.study, own.study.headline)
            for label, own in self._groups.items()
        }
        return {
            (later, earlier): Difference(sides[later], sides[earlier], self.paired)
            for earlier, later in combinations(sides, 2)
        }

    @cached_property
    def _estimates(self) -> dict[Pair, Estimate]:
        settings, estimates = self.first.study.settings, {}
        for (later, earlier), difference in self._pairs.items():
            z = difference.z()
            estimates[later, earlier] = Estimate(
                f"{self.form.name} difference",
                *difference.interval(settings.tail).first(),
                settings.confidence_level,
                "mover",
                Test(z, float(2 * ndtr(-abs(z))), name="z"),
                f"{later} minus {earlier}",
            )
        return estimates

    @property
    def sampled_roles(self) -> list[str]:
        """What the coefficient treats as a random draw apart from subjects, such as "rater"."""
        terms = (term for pair in self._pairs.values() for term in pair.sampled_terms)
        return list(dict.fromkeys(role for term in terms for role in term.split(":")))

    @cached_property
    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for (later, earlier), found in self._estimates.items():
            assert found.test is not None
            cautious = self._pairs[later, earlier].cautious_interval(self.first.study.settings.tail)
            rows.append(
                {"group": later, "minus": earlier, "difference": found.value}
                | {"low": found.low, "high": found.high, "z": found.test.statistic}
                | {"p": found.test.p, "cautious_low": cautious.low[0]}
                | {"cautious_high": cautious.high[0]}
            )
        return rows

    @property
    def table(self) -> pd.DataFrame:
        """A row a pair. `p_adjusted` is Holm's."""
        table = pd.DataFrame(self._rows).set_index(["group", "minus"])
        table.insert(5, "p_adjusted", holm(table["p"].to_numpy()))
        return table

    @property
    def group_table(self) -> pd.DataFrame:
        """A row a group: its coefficient, and the SEM, which does not depend on its case mix."""
        rows = [
            {"form": own.headline.name, "value": own.headline.value}
            | {"low": own.headline.low, "high": own.headline.high}
            | {"subjects": own.structure.sizes["subject"], "ratings": len(own.ratings)}
            | {"subject_sd": compare_notes.signal_sd(own).value[0]}
            | {"sem": compare_notes.error_sd(own).value[0]}
            for own in self._groups.values()
        ]
        return pd.DataFrame(rows, index=pd.Index(list(self._groups), name="group"))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(compare_notes.notes(self))

    @property
    def excluded(self) -> pd.DataFrame:
        ungrouped = self.labels.table.frame.index[np.flatnonzero(self.by.codes < 0)]
        column = self.by.column
        lost = pd.DataFrame({"row": list(ungrouped), "column": column, "reason": f"no {column}"})
        tables = [own.excluded for own in self._groups.values()]
        return pd.concat([t for t in (lost, *tables) if len(t)] or [lost], ignore_index=True)

    @property
    def source(self) -> str | None:
        return self.first.source

    def summary(self) -> str:
        return compare_summary.summary(self)

    def report(self) -> Report:
        from reliability.reporting.compare_report import report

        return report(self)

    def plots(self) -> dict[str, Plot]:
        from reliability.reporting.plots.compare import plots

        return plots(self)

    def facts(self) -> dict[str, Any]:
        return {"form": self.form.name, "paired": self.paired}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"differences": self.table, "groups": self.group_table}
