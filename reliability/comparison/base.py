"""What a comparison of any coefficient gives: the differences between groups, and their notes."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from scipy.special import ndtr

from reliability.agreement.result import Coefficient
from reliability.comparison.difference import Difference, Side, range_p
from reliability.comparison.groups import Labels
from reliability.data.cells.places import count_rows
from reliability.data.labels import Factor
from reliability.data.origin import Paths
from reliability.data.source import reading_notes
from reliability.document import Quantity, Result
from reliability.document.columns import label as shown
from reliability.document.result import quantity_of
from reliability.errors import RatingsError
from reliability.intervals.estimate import Estimate, Test, tail_of
from reliability.intervals.multiplicity import adjusted_p
from reliability.intraclass.by_reml import IccResult
from reliability.intraclass.notes import OF_ONE_RESULT
from reliability.messages import Message, Text, as_message, require_choice
from reliability.wording.sentences import about_groups, group_name
from reliability.words import counted, listed

Pair = tuple[Any, Any]
Group = TypeVar("Group", bound=IccResult | Coefficient)


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Result, Generic[Group]):
    _groups: Mapping[Any, Group]
    by: Factor
    paired: bool
    labels: Labels
    _choices: tuple[str, ...]  # notes on how the groups were matched
    arguments: Mapping[str, Any]
    ratings: None = None  # each group has its own

    @property
    def groups(self) -> dict[Any, Group]:
        """Each group's own result, by label."""
        return dict(self._groups)

    def __getitem__(self, label: Any) -> Group:
        require_choice("group", label, self._groups)
        return self._groups[label]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._groups)

    @property
    def first(self) -> Group:
        return next(iter(self._groups.values()))

    @property
    @abstractmethod
    def name(self) -> str:
        """The name of the coefficient that is compared."""

    @abstractmethod
    def _side(self, group: Group) -> Side: ...

    @property
    def correlated(self) -> bool:
        """Whether the groups' estimates share what was sampled."""
        return self.paired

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
    def _estimates(self) -> dict[Pair, Estimate]:
        level, estimates, sides = self.first.headline.level, {}, {}
        for label, group in self._groups.items():
            side = self._side(group)
            sides[label] = replace(side, margins=cache(side.margins))  # pairs ask for the same
        for earlier, later in combinations(sides, 2):
            difference = Difference(sides[later], sides[earlier], self.correlated)
            z = difference.z()
            estimates[later, earlier] = Estimate(
                f"{self.name} difference",
                *difference.interval(tail_of(level)).first(),
                level,
                "mover",
                Test(z, float(2 * ndtr(-abs(z))), name="z"),
                f"{shown(later)} minus {shown(earlier)}",
            )
        return estimates

    @property
    def overall(self) -> Test:
        """Whether any two groups differ: the largest z, against the studentised range."""
        largest = float(self.table["z"].abs().max())
        return Test(2**0.5 * largest, float(range_p(largest, len(self._groups))[0]), name="q")

    @property
    def table(self) -> pd.DataFrame:
        """A row a pair. `p_adjusted` is Holm's."""
        rows = [
            (*pair, gap.value, gap.low, gap.high, gap.test.statistic, gap.test.p)
            for pair, gap in self._estimates.items()
            if gap.test
        ]
        table = pd.DataFrame(
            rows, columns=["group", "minus", "difference", "low", "high", "z", "p"]
        )
        adjusted = adjusted_p(table["p"].to_numpy(), "holm")
        return table.set_index(["group", "minus"]).assign(p_adjusted=adjusted)

    @cached_property
    def messages(self) -> tuple[Text, ...]:
        notes = *self._choices, self._ungrouped(), *self._comparability(), *self._groups_notes()
        return tuple(filter(None, notes))

    def _ungrouped(self) -> str:
        lost = count_rows(self.labels.table.frame, self.by.column, self.by.codes < 0)
        return f"Left out: {counted(lost, 'row')} with no {self.by.column}." if lost else ""

    def _groups_notes(self) -> Iterator[Text]:
        holders: dict[Message, list[str]] = {}
        for label, group in self.groups.items():
            for note in map(as_message, group.messages):
                if note.kind not in OF_ONE_RESULT:
                    holders.setdefault(note, []).append(group_name(self.by.column, label))
        of_the_file = set(map(as_message, reading_notes(self.labels.table.frame)))
        for note, names in holders.items():
            which = "each group" if len(names) == len(self.groups) else listed(names)
            yield note if note in of_the_file else about_groups(which, note)

    @abstractmethod
    def _comparability(self) -> Iterator[Text]:
        """What makes these groups hard to compare."""

    @property
    def excluded(self) -> pd.DataFrame:
        ungrouped = self.labels.table.frame.index[np.flatnonzero(self.by.codes < 0)]
        column = self.by.column
        lost = pd.DataFrame({"row": list(ungrouped), "column": column})
        if places := self.labels.table.frame.attrs.get("places"):
            lost = places.table(column, ungrouped).drop_duplicates()
        lost = lost.assign(reason=f"no {column}")
        tables = [group.excluded for group in self._groups.values()]
        return pd.concat([t for t in (lost, *tables) if len(t)] or [lost], ignore_index=True)

    @property
    def source(self) -> Paths:
        return self.first.source

    @property
    def _quantity(self) -> Quantity:
        return quantity_of(self.first.ratings)
