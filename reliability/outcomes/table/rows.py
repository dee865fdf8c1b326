"""The analysed rows, each a measure in a group, and the frames that users get of them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reliability.data.labels import Factor
from reliability.data.outcomes import Outcomes
from reliability.data.ratings import Ratings
from reliability.messages import Text
from reliability.models.checks import Doubts
from reliability.models.outline import Outline
from reliability.outcomes.headlines import Flags, Headlines
from reliability.outcomes.table.reading import KINDS, Details, Entry
from reliability.words import on_one_line


@dataclass(frozen=True)
class Row:
    """One that could not be analysed has only its `status`."""

    measure: Any
    group: Any  # None without groups
    status: Text
    ratings: float
    outline: Outline | None
    flags: Flags | None
    details: Details | None
    factors: Mapping[str, Factor]

    @property
    def key(self) -> tuple[Any, ...]:
        return (self.measure,) if self.group is None else (self.measure, self.group)

    @property
    def entries(self) -> Mapping[str, Entry]:
        return self.details.entries if self.details else {}

    @property
    def by_rater(self) -> dict[Any, Entry]:
        by_level = self.details.by_rater if self.details else {}
        return {self.factors["rater"].label(level): entry for level, entry in by_level.items()}

    @property
    def doubts(self) -> Doubts | None:
        return self.details.doubts if self.details else None

    @property
    def inexact(self) -> Ratings | None:
        return self.details.inexact if self.details else None

    @property
    def is_graded(self) -> bool:
        """No verdict is given while a score looks like a code for a missing value, or if latent."""
        if self.details and self.inexact:
            coded = any(note.kind == "suspected code" for note in self.details.notes)
            return not (coded or self.inexact.grades)
        return not (self.flags and self.flags.codes)


def rows_of(outcomes: Outcomes, headlines: Headlines) -> list[Row]:
    groups = [None] if outcomes.groups is None else outcomes.groups.labels
    keys = [(measure, group) for measure in outcomes.names for group in groups]
    columns = headlines.statuses, headlines.figures[:, -1], headlines.designs, headlines.flags
    return [
        Row(measure, group, status, ratings, outline, flags, details, factors or {})
        for (measure, group), status, ratings, outline, flags, details, factors in zip(
            keys, *columns, headlines.details, headlines.factors, strict=True
        )
    ]


def kinds_of(rows: Iterable[Row]) -> list[str]:
    present = {kind for row in rows for kind in row.entries}
    return [kind for kind in KINDS if kind in present]


def wide_frame(rows: Sequence[Row], levels: list[Any]) -> pd.DataFrame:
    kinds = kinds_of(rows)
    has_companions = any(
        entry is not row.details.headline
        for row in rows
        if row.details
        for entry in row.entries.values()
    )
    records = [dict(_wide_record(row, kinds, has_companions)) for row in rows]
    order = dict.fromkeys(name for r in sorted(records, key=len, reverse=True) for name in r)
    frame = pd.DataFrame(records, _index([row.key for row in rows], levels), list(order))
    frame["ratings"] = [row.ratings for row in rows]
    frame["form"] = [row.outline.form.name if row.outline else "" for row in rows]
    frame["status"] = [on_one_line(row.status) for row in rows]
    return frame.astype({"n": "Int64", "ratings": "Int64"})


def _wide_record(row: Row, kinds: list[str], has_companions: bool) -> Iterator[tuple[str, float]]:
    if row.details is None:
        return
    headline = row.details.headline
    yield from described(headline).items()
    entries = {kind: row.entries[kind] for kind in kinds if kind in row.entries}
    for kind, entry in entries.items():
        yield from with_limits(kind, entry.figures["icc"]).items()
    for kind, entry in {"": headline, **(entries if has_companions else {})}.items():
        for name in list(entry.figures)[1:]:
            yield from with_limits(f"{kind}_{name}".lstrip("_"), entry.figures[name]).items()


def raters_frame(rows: Sequence[Row], levels: list[Any]) -> pd.DataFrame:
    entries = {(*row.key, rater): entry for row in rows for rater, entry in row.by_rater.items()}
    records = [described(entry) | figures_of(entry, "intra_rater") for entry in entries.values()]
    return pd.DataFrame(records, _index(list(entries), [*levels, "rater"]))


def described(entry: Entry) -> dict[str, float]:
    if entry.summary:
        return {"n": entry.n, "mean": math.nan, "sd": math.nan}
    return {"n": entry.n, "mean": entry.mean, "sd": entry.sd}


def figures_of(entry: Entry, icc: str = "icc") -> dict[str, float]:
    """`icc` is the name that the coefficient's columns get."""
    named = {icc if name == "icc" else name: figures for name, figures in entry.figures.items()}
    return {k: v for name, figures in named.items() for k, v in with_limits(name, figures).items()}


def with_limits(name: str, figures: Iterable[float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def _index(keys: list[tuple[Any, ...]], names: list[Any]) -> pd.Index:
    if len(names) == 1:
        return pd.Index([key[0] for key in keys], name=names[0], tupleize_cols=False)
    return pd.MultiIndex.from_tuples(keys, names=names)
