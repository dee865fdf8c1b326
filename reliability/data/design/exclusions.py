"""Ratings that are left out, and counted: for a gap, or by listwise deletion."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reliability.arrays import Booleans, Integers
from reliability.data.ratings import Ratings
from reliability.errors import RatingsError
from reliability.messages import Call, Message, joined
from reliability.words import counted


def without_gaps(
    usable: Booleans, gaps: Iterable[tuple[str, str, Booleans]]
) -> tuple[Integers, dict[str, Integers], list[str]]:
    """The positions that stay `usable`, the others by reason, and a note on each reason.

    Each of the `gaps` has the word for an entry, what it lacks, and where.
    """
    excluded: dict[str, Integers] = {}
    notes = []
    for entry, lacking, gap in gaps:
        if gap.any() and len(lost := np.flatnonzero(gap & usable)):
            usable[lost] = False
            reason = f"no {lacking}"  # shared by two gaps if a covariate is called "score"
            excluded[reason] = np.append(excluded.get(reason, lost[:0]), lost)
            notes.append(f"Left out: {counted(len(lost), entry)} with {reason}.")
    if not usable.any():
        raise RatingsError(" ".join(["No rating can be used.", *notes]))
    return np.flatnonzero(usable), excluded, notes


def complete_subjects(ratings: Ratings, role: str, alternative: str = "") -> Ratings:
    """The subjects with every level of `role`. `alternative` is a call that can take gaps."""
    subject, size = ratings.factors["subject"], ratings.factors[role].size
    complete = subject.counts == size
    advice = Message("{call} takes every rating.", call=Call(alternative)) if alternative else ""
    if complete.sum() < 2:
        fault = (
            f"{'Only one subject' if complete.any() else 'No subject'} is complete, with all "
            f"{size:,} ratings, and this analysis needs at least two."
        )
        raise RatingsError(joined([fault, advice]))
    if complete.all():
        return ratings
    kept = ratings.take(np.flatnonzero(complete[subject.codes]), left_out="incomplete subject")
    note = (
        f"Left out: {np.sum(~complete):,} of {counted(subject.size, 'subject')} with "
        f"{counted(len(ratings) - len(kept), 'rating')}, for lack of all {size:,} ratings "
        "(listwise deletion)."
    )
    return replace(kept, notes=(*kept.notes, joined([note, advice])), listwise=True)
