"""When the same label means the same subject or rater, and when a repeat is a replicate."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reliability.codes import Grouping
from reliability.data.arguments import ROLES, as_list
from reliability.data.labels import Factor
from reliability.data.ratings import Ratings
from reliability.errors import RatingsError
from reliability.messages import Message, Text, joined, require_choice
from reliability.words import counted, listed

_NESTABLE = ("cluster", "subject", "rater", "occasion")

REPEATS = "repeated ratings"


def resolve_nesting(
    factors: Mapping[str, Factor], given: Any, central_raters: bool
) -> dict[str, Factor]:
    """Apply what was `given` as `nested`, or refuse labels that recur across centres without it."""
    resolved = dict(factors)
    role_of = {factor.column: role for role, factor in factors.items()}
    nested = [name if name in ROLES else role_of.get(name, name) for name in as_list(given)]
    for role in nested:
        require_choice("nested", role, [name for name in _NESTABLE if name in factors])
        if _container(role, factors) is None:
            raise RatingsError(
                Message(
                    "{nested=given} needs {centre=} or {cluster=}, to restart within.", given=given
                )
            )
    unclear = []
    for role in _NESTABLE:
        container = _container(role, factors)
        if role not in factors or container is None:
            continue
        if role in nested:
            resolved[role] = factors[role].restarted_in(resolved[container])
            continue
        may_recur = role == "occasion" or (role == "rater" and central_raters)
        undeclared = given is None and container == "centre" and not may_recur
        must_nest = undeclared or (role, container) == ("subject", "cluster")
        if must_nest and not factors[role].within(resolved[container]):
            unclear.append((role, container))
    if unclear:
        raise _recurring_labels_error(resolved, unclear)
    return resolved


def _container(role: str, factors: Mapping[str, Factor]) -> str | None:
    order = ("cluster", "centre") if role == "subject" else ("centre", "cluster")
    return next((name for name in order if name in factors and name != role), None)


def _recurring_labels_error(
    factors: Mapping[str, Factor], unclear: list[tuple[str, str]]
) -> RatingsError:
    lines: list[Text] = []
    for role, container in unclear:
        factor = factors[role]
        recurring = np.flatnonzero(factor.cross(factors[container]).parents(factor).counts > 1)
        lines.append(
            f"{len(recurring):,} of {counted(factor.size, role + ' label')} in {factor.column!r} "
            f"occur in more than one {container}, such as {factor.label(recurring[0])!r}."
        )
    roles = [role for role, _ in unclear]
    lines.append(
        Message(
            "If the labels restart in each {container}, {pass} {nested=roles}.",
            container=unclear[0][1],
            roles=roles,
        )
    )
    if ("subject", "cluster") in unclear:
        lines.append("Otherwise correct the labels: a subject belongs to one cluster.")
    else:
        lines.append(
            Message(
                "If a label means the same {roles} everywhere, {pass} {nested=[]}.{partly}",
                roles=listed(roles, last="or"),
                partly=" If only some restart, list those." if len(roles) > 1 else "",
            )
        )
    return RatingsError(joined(lines, "\n"))


def refuse_repeats(ratings: Ratings, frame: pd.DataFrame, advice: Message | None = None) -> None:
    """Refuse two ratings in one cell of the design, unless they were declared replicates."""
    factors = ratings.factors
    if ratings.replicates:
        return
    if not factors.keys() & {"rater", "occasion"} and (
        "centre" not in factors or factors["subject"].within(factors["centre"])
    ):
        return
    cells = ratings.cells("subject", "rater", "occasion", "centre")
    if cells.size == len(ratings):
        return
    repeated = np.flatnonzero(cells.counts > 1)
    rows = np.flatnonzero(cells.codes == repeated[0])
    where = "".join(
        f" {preposition} {factors[role].column} {factors[role].label_of_row(rows[0])!r}"
        for role, preposition in (("rater", "from"), ("occasion", "at"), ("centre", "at"))
        if role in factors
    )
    subject = factors["subject"]
    message = (
        f"In {subject.column!r}, {subject.label_of_row(rows[0])!r} has {len(rows)} ratings{where} "
        f"({ratings.origin.described(ratings.positions[rows])}). Such repeats "
        f"occur in {counted(len(repeated), 'case')} in all.\n"
    )
    if separating := _separating_columns(ratings, frame, cells):
        message += f"They are told apart by column {listed(map(repr, separating), last='or')}. "
    advice = advice or Message(
        "If they are repeat measurements, {pass} {replicates=True}; if they are visits, name their "
        "column with {occasion=}; if they are separate conditions, use {compare()} or "
        "{icc_many()} with {by=}."
    )
    sides: Message | str = ""
    if separating and subject.column in frame:
        sides = Message(
            " If each is a subject of its own, such as the left and right knee, {pass} "
            "{subject=both}.",
            both=[subject.column, separating[0]],
        )
    raise RatingsError(
        Message(
            "{evidence}{advice}{sides}",
            kind=REPEATS,
            evidence=message,
            advice=advice,
            sides=sides,
            separating=separating,
        )
    )


def _separating_columns(ratings: Ratings, frame: pd.DataFrame, cells: Grouping) -> list[Any]:
    """The columns with the fewest values that leave one rating in each cell."""
    rows, sizes = ratings.positions % len(frame), {}
    for index, name in enumerate(frame.columns[:200]):
        if str(name) in ratings.origin.score_columns:
            continue
        column = frame.iloc[rows, index]
        values = Grouping.of(
            pd.factorize(column.map(str) if column.dtype == object else column)[0] + 1
        )
        if values.size <= len(rows) / 2 and cells.cross(values).size == len(rows):
            sizes[name] = values.size
    return [name for name, size in sizes.items() if size == min(sizes.values())][:3]
