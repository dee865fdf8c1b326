"""Signs that the categories were not recorded as the analysis takes them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np

from reliability.data.labels import Factor
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import Categories
from reliability.data.screening.arithmetic import row_totals_of_counts
from reliability.messages import Message, Text
from reliability.words import listed

_MOST_COMPARED = 60
_MOST_SHOWN = 3
_MOST_CROSSED = 6


def cautions(
    ratings: Ratings,
    role: str | None,
    categories: Categories,
    value: Callable[[Ratings], float],
    name: str = "the coefficient",
) -> Iterator[Text]:
    """`value` gives the coefficient, called `name`, of other ratings."""
    if categories.numeric:
        yield from _counts(ratings, categories)
    elif categories.order is None and len(categories) <= _MOST_COMPARED:
        yield from _second_spellings(ratings, role, categories, value, name)


def _counts(ratings: Ratings, categories: Categories) -> Iterator[Text]:
    n_columns, subject = len(ratings.origin.score_columns), ratings.factors["subject"]
    if n_columns < 2 or len(ratings) != n_columns * subject.size:
        return
    table = categories.keys[ratings.scores.astype(np.intp)].reshape(n_columns, -1).T
    whole = not (table % 1).any() and table.min() >= 0
    if whole and len(table) == n_columns <= _MOST_CROSSED and table.sum() > 4 * table.size:
        yield Message(
            "Each row was taken for a subject and each column for a rater. If this is a cross "
            "table of two raters, this result is wrong: {pass} {counts=True}."
        )
    elif row_totals_of_counts(table[:2_000]):
        yield Message(
            "Every row has about the same total, as in a table of counts with a column a "
            "category. Each column was taken for a rater, so if they are counts this result is "
            "wrong: {pass} {counts=True}."
        )


def _second_spellings(
    ratings: Ratings,
    role: str | None,
    categories: Categories,
    value: Callable[[Ratings], float],
    name: str,
) -> Iterator[str]:
    codes, labels = ratings.scores.astype(np.intp), categories.labels
    subjects, rater = ratings.factors["subject"].codes, ratings.factors.get(role or "rater")
    rows = {code: np.flatnonzero(codes == code) for code in np.unique(codes).tolist()}
    users = {code: set(rater.codes[at].tolist()) if rater else set() for code, at in rows.items()}
    merged, doubts = codes.copy(), []
    for first, second in combinations(rows, 2):
        one, other = labels[first], labels[second]
        short, long = sorted((one.casefold(), other.casefold()), key=len)
        fewer = min(len(rows[first]), len(rows[second]))
        if short.replace(" ", "") == long.replace(" ", ""):
            alike, doubt = True, f"{one!r} and {other!r} differ only by spaces."
        elif _numbers_differ(one, other):
            continue
        elif rater and users[first].isdisjoint(users[second]):
            together = len(np.intersect1d(subjects[rows[first]], subjects[rows[second]]))
            alike = _abbreviates(short, long) or _misspells(short, long)
            alike |= together >= max(3, fewer / 2)
            doubt = (
                f"{one!r} is used only by {_named(rater, users[first])}, and {other!r} only by "
                f"{_named(rater, users[second])}."
            )
        else:
            alike = len(short) >= 3 and long.isalpha() and long.startswith(short.rstrip("."))
            alike |= fewer <= 2 and _misspells(short, long)
            doubt = f"{one!r} and {other!r} are spelt nearly alike."
        if alike:
            doubts.append(doubt)
            merged[merged == merged[rows[second][0]]] = merged[rows[first][0]]
    if not doubts:
        return
    outcome = "every rating would be the same"
    if np.ptp(merged):
        outcome = f"{name} would be {value(replace(ratings, scores=1.0 * merged)):z.2f}"
    yield (
        f"Check the categories. {' '.join(doubts[:_MOST_SHOWN])} They were counted as different. "
        f"If {'they are' if len(doubts) == 1 else 'each such pair is'} one category, spell them "
        f"alike and run this again: {outcome}."
    )


def _named(rater: Factor, levels: set[int]) -> str:
    return listed((repr(rater.label(level)) for level in sorted(levels)), most=_MOST_SHOWN)


def _numbers_differ(one: str, other: str) -> bool:
    """Grades 4c and 5 are two grades, even if each rater used only one of them."""
    first, second = (re.findall(r"\d+", label) for label in (one, other))
    return bool(first and second) and first != second


def _abbreviates(short: str, long: str) -> bool:
    """As mod and mdr do moderate. Grade I does not abbreviate grade II, nor 1 the grade 1+."""
    letters = iter(long)
    short = short.rstrip(".")
    in_order = short[:1] == long[:1] and all(letter in letters for letter in short)
    return in_order and short.isalpha() and len(long) > len(short) + 1 and bool(long.strip("ivx"))


def _misspells(short: str, long: str) -> bool:
    """Single words a slip apart. A prefix, as in atypical, makes another word."""
    words = len(short) >= 4 and short.isalpha() and long.isalpha() and short[0] == long[0]
    return words and not long.endswith(short) and SequenceMatcher(None, short, long).ratio() >= 0.8
