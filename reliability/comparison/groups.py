"""A table split into groups, and which subjects and raters the groups have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Integers
from reliability.codes import Grouping
from reliability.comparison.difference import Side
from reliability.data.arguments import as_list, find_column
from reliability.data.design.structure import sampled_unit
from reliability.data.labels import Factor, code_column
from reliability.data.ratings import Ratings
from reliability.data.table import Table
from reliability.errors import RatingsError, TooLargeError
from reliability.messages import Argument, Message, as_message, require_choice
from reliability.models.forms import Form
from reliability.models.study import Study
from reliability.words import counted, listed

S = TypeVar("S")
T = TypeVar("T")

MAX_GROUPS = 30


def group_column(table: Table, by: Any) -> Factor:
    """Each row's group, or -1. Text keeps its order of appearance: "before", then "after"."""
    name = find_column(table.frame, by, "by")
    roles = [factor.column for role, factor in table.factors.items() if table.arguments.get(role)]
    if str(name) in (*roles, *map(str, table.score_columns)):
        raise RatingsError(
            Message(
                "Column {name!r} is given two roles. {by=} already analyses each of its groups "
                "apart, so leave out its other role.",
                name=name,
            )
        )
    column = table.frame[name]
    ordered = isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind != "O"
    groups = code_column(table.frame, name, sort=ordered)
    if groups.size < 2:
        raise RatingsError(
            Message(
                "{by=name} has {groups}, and a comparison needs two. For one group, use {icc()}.",
                name=name,
                groups=counted(groups.size, "group"),
            )
        )
    if groups.size > MAX_GROUPS:
        raise TooLargeError(
            Message(
                "{by=name} has {size:,} groups; the limit is {limit}. For an ICC in each group, "
                "use {icc_many()}.",
                name=name,
                size=groups.size,
                limit=MAX_GROUPS,
            )
        )
    return groups


def rows_by_group(column: Factor) -> dict[Any, Booleans]:
    return {label: column.codes == code for code, label in enumerate(column.labels)}


def each_group(column: Factor, parts: Mapping[Any, S], analyse: Callable[[S], T]) -> dict[Any, T]:
    """A refusal names its group."""
    groups = {}
    for label, part in parts.items():
        try:
            groups[label] = analyse(part)
        except RatingsError as error:
            raise RatingsError(
                Message(
                    "Where {column} is {label!r}: {fault}",
                    column=column.column,
                    label=label,
                    fault=as_message(error),
                )
            ) from error
    return groups


@dataclass(frozen=True, eq=False)
class Labels:
    """Numbers for the labels of a whole table, so that they can be matched across its groups."""

    table: Table
    _numbers: dict[tuple[str, ...], Integers] = field(default_factory=dict, repr=False)

    @property
    def unit(self) -> str:
        """What is sampled independently, and so what is paired."""
        return sampled_unit(self.table.factors)

    def of(self, ratings: Ratings, *roles: str) -> Integers:
        """A number a rating, for its combination of `roles`."""
        factors = self.table.factors
        if roles not in self._numbers:
            nested = {*roles} & {*as_list(self.table.arguments.get("nested"))}
            holders = ["centre", *["cluster"] * ("subject" in nested)] if nested else []
            cells = Grouping.whole(len(factors["subject"].codes))
            for role in (role for role in (*roles, *holders) if role in factors):
                cells = cells.cross(Grouping(factors[role].codes + 1, factors[role].size + 1))
            self._numbers[roles] = cells.codes
        return self._numbers[roles][ratings.positions]

    def recurring(self, groups: list[Ratings], role: str) -> tuple[Integers, int]:
        """The numbers of the labels that are in more than one group, and how many labels exist."""
        counts = np.bincount(np.concatenate([np.unique(self.of(group, role)) for group in groups]))
        return np.flatnonzero(counts > 1), int(np.count_nonzero(counts))

    def side(self, study: Study, form: Form) -> Side:
        fitted = study.fitted(form.model, form.adjusted)
        units = fitted.fit.design.terms[fitted.unit]
        keys = self.of(study.ratings, self.unit)[units.representatives]
        return Side.of_icc(study.components(form), form.ratio, study.settings.method, keys)


def settle_pairing(labels: Labels, groups: list[Ratings], paired: bool | None) -> tuple[bool, str]:
    """Whether the groups are paired, and a note if their labels might suggest otherwise."""
    require_choice("paired", paired, [None, True, False])
    unit = labels.unit
    shared, total = labels.recurring(groups, unit)
    count = f"{len(shared):,} of {counted(total, unit + ' label')}"
    if not len(shared):
        if paired:
            raise RatingsError(
                Message(
                    "{paired=True} needs the same {unit}s in each group, but no {unit} label "
                    "occurs in more than one. Check {role}, or leave out {paired=}.",
                    unit=unit,
                    role=Argument(unit),
                )
            )
        return False, ""
    if paired is None:
        holder = next(group for group in groups if shared[0] in labels.of(group, unit))
        factor, row = holder.factors[unit], np.argmax(labels.of(holder, unit) == shared[0])
        raise RatingsError(
            Message(
                "{count} in {column!r} occur in more than one group, such as {example!r}.\n"
                "If they are the same {unit}s, {pass} {paired=True}. If the labels restart in each "
                "group, {pass} {paired=False}.",
                kind="pairing unknown",
                count=count,
                column=factor.column,
                example=factor.label_of_row(int(row)),
                unit=unit,
            )
        )
    if not paired:
        return False, f"{count} recur across groups, and were taken to mean different {unit}s."
    sizes = [group.factors[unit].size for group in groups]
    if min(sizes) == total:
        return True, ""
    return True, (
        f"Not every {unit} is in every group: {count} occur in more than one, and the groups have "
        f"{listed(f'{size:,}' for size in sizes)}. All were used."
    )
