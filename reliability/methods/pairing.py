"""From the data arguments to the measurements that two methods made of the same subjects."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import fdtrc

from reliability.agreement import loading
from reliability.agreement.ranks import mid_ranks
from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.data.arguments import Data
from reliability.data.design.structure import describe
from reliability.data.ratings import Ratings
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Message
from reliability.options import AS_ELSEWHERE
from reliability.wording.design import used_text
from reliability.words import counted

_MOST_COLUMNS_SEARCHED, _FEWEST_LABELS, _ALIKE_P = 20, 3, 0.005


@dataclass(frozen=True, eq=False, repr=False)
class Paired:
    """What every comparison of two methods has. `role` is what takes the methods' part."""

    ratings: Ratings
    role: str
    arguments: Mapping[str, Any]
    pairs: Floats  # each method's mean, for a subject or one of its visits
    subjects: Grouping  # of the pairs

    @property
    def methods(self) -> list[str]:
        return [str(label) for label in self.ratings.factors[self.role].labels]

    @property
    def names(self) -> list[str]:
        """For print. A method coded 1 is "method 1", so as not to be read as a measurement."""
        noun = "visit" if self.role == "occasion" else "method"
        return [f"{noun} {name}" if name.isdecimal() else name for name in self.methods]

    @property
    def at_visits(self) -> bool:
        return len(self.pairs) > self.subjects.size

    @property
    def is_classical(self) -> bool:
        return self.arguments["interval"] in AS_ELSEWHERE

    @property
    def counts(self) -> str:
        """'20 subjects, 60 paired visits; 120 of 124 ratings used'."""
        extra = f", {len(self.pairs):,} paired visits" * self.at_visits
        extra += " with replicates" * (len(self.ratings) > self.pairs.size)
        return f"{counted(self.subjects.size, 'subject')}{extra}; {used_text(self.ratings)}"


def load(
    call: str, data: Data, arguments: Mapping[str, Any], if_repeated: Message, fewest: int
) -> Paired:
    table = Table.load(data, arguments).for_call(call)
    loaded = table.ratings(if_repeated=if_repeated)
    at_visits = len(describe(loaded).facets) > 1
    role = "rater" if at_visits else loading.required_role(call, loaded, "icc")
    ratings = loading.two_raters(call, loaded, role, arguments["pair"], "icc")
    paired = paired_up(call, ratings, role, arguments, fewest)
    if arguments["subject"] is not None or len(table.score_columns) == 1:
        return paired
    ratings = paired.ratings
    rows = ratings.positions[_sittings(ratings, role).representatives] % len(table.frame)
    others = table.frame.drop(columns=table.score_columns).iloc[rows, :_MOST_COLUMNS_SEARCHED]
    notes = (*ratings.notes, *_unnamed_repeats(others, paired.pairs))
    return replace(paired, ratings=replace(ratings, notes=notes))


def paired_up(
    call: str, ratings: Ratings, role: str, arguments: Mapping[str, Any], fewest: int
) -> Paired:
    ratings = _measured_by_both(ratings, role)
    loading.require_subjects(call, ratings, fewest)
    pairs = np.array([cells.means(scores) for scores, cells in by_method(ratings, role)]).T
    subjects = _sittings(ratings, role).parents(ratings.factors["subject"])
    return Paired(ratings, role, arguments, pairs, subjects)


def needs_one_pair(interval: str) -> RatingsError:
    return RatingsError(
        Message("{interval=given} needs one pair a subject. Leave it out.", given=interval)
    )


def by_method(ratings: Ratings, role: str) -> list[tuple[Floats, Grouping]]:
    """Each method's scores, and the pairs that they belong to."""
    sittings, codes = _sittings(ratings, role), ratings.factors[role].codes
    return [
        (ratings.scores[rows], Grouping(sittings.codes[rows], sittings.size))
        for rows in (codes == 0, codes == 1)
    ]


def _sittings(ratings: Ratings, role: str) -> Grouping:
    """What the two methods must share to be compared: the subject, and any visit."""
    return ratings.cells("subject", *["occasion"] * (role == "rater"))


def _measured_by_both(ratings: Ratings, role: str) -> Ratings:
    sittings = _sittings(ratings, role)
    share_second = sittings.means(ratings.factors[role].codes)[sittings.codes]
    both = (share_second > 0) & (share_second < 1)
    return loading.keep(ratings, both, "no partner", "without a partner to be compared with")


def _unnamed_repeats(others: pd.DataFrame, pairs: Floats) -> list[Message]:
    """With no subject named, a column whose labels recur on like rows may be the subject."""
    if others.empty:
        return []
    sizes_and_gaps = (pairs @ sides for sides in ([1, 1], [1, -1]))
    places = np.column_stack([np.unique(v, return_inverse=True)[1] for v in sizes_and_gaps])
    candidates = []
    for name, column in others.items():
        if column.dtype.kind == "f" and (column.dropna() % 1).any():
            continue
        codes, labels = pd.factorize(
            column if is_numeric_dtype(column) else column.astype(str).where(column.notna()),
            sort=True,
        )
        known = codes >= 0
        if _FEWEST_LABELS <= len(labels) < known.sum():
            groups = Grouping(codes[known], len(labels))
            if any(_are_alike(ranks, groups) for ranks in mid_ranks(places[known]).T):
                candidates.append((groups.size, str(name)))
    if not candidates:
        return []
    size, name = max(candidates)
    return [
        Message(
            "Each of the {rows:,} rows was taken as a different subject, but {name!r} has only "
            "{size:,} values, and rows that share one are alike. If it identifies the subjects, "
            "these intervals do not hold: {pass} {subject=name}, and name the column that numbers "
            "a subject's pairs with {occasion=}.",
            kind="unnamed repeats",
            rows=len(pairs),
            name=name,
            size=size,
        )
    ]


def _are_alike(ranks: Floats, groups: Grouping) -> bool:
    """By the F test on ranks.

    A steady trend, such as age or height would give, counts only if each label's rows are adjacent.
    """
    order = groups.codes - groups.codes.mean()
    within = np.sum(groups.centred(ranks) ** 2)
    is_scattered = int(np.count_nonzero(np.diff(groups.codes)) >= groups.size)
    trend = is_scattered * (ranks @ order) ** 2 / (order @ order)
    between = max(ranks.var() * len(ranks) - within - trend, 0)
    df = groups.size - 1 - is_scattered, len(ranks) - groups.size
    with np.errstate(divide="ignore", invalid="ignore"):
        return bool(fdtrc(*df, between / df[0] / (within / df[1])) < _ALIKE_P)
