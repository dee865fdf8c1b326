"""The order of grades: words are put in order with arrows, and numbers may be mere codes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from reliability.app.form import Changes, Form, key_of, written
from reliability.arrays import Floats, Integers
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import Categories, code_categories
from reliability.data.table import Table
from reliability.messages import Message
from reliability.options import CATEGORIES, WEIGHTS
from reliability.words import listed

_MOST_SORTED = 12
_BY_CHANCE = 0.01  # how often codes that are confused at random may pass for grades


class Grade(NamedTuple):
    name: str
    key: str
    lower: Changes | None
    higher: Changes | None


def ask_order(form: Form, table: Table, ratings: Ratings, given: list[str] | None) -> list[Grade]:
    """`ratings` say which of the table's scores belong to one subject."""
    if given:
        return _arrows(form, given, is_settled=True)
    # The file is no longer where it was read from, and the analysis reads it afresh.
    codes, categories = code_categories(replace(table, reread=None), None)
    if not categories.order:
        return _arrows(form, categories.labels, is_settled=False)
    is_proposed = form.answers.keys().isdisjoint(["kind", WEIGHTS.name]) and len(categories) > 2
    subjects = ratings.factors["subject"].codes
    if is_proposed and not _are_near_misses(codes[ratings.positions], subjects):
        _ask_if_ordered(form, categories)
    return []


def _are_near_misses(codes: Floats, subjects: Integers) -> bool:
    """Whether raters who differ choose neighbouring grades plainly more often than by chance."""
    rated = np.flatnonzero(~np.isnan(codes))
    rated = rated[np.argsort(subjects[rated], kind="stable")]
    grades, subjects = codes[rated].astype(np.intp), subjects[rated]
    steps = np.abs(np.diff(grades))
    differing = np.flatnonzero((steps > 0) & (np.diff(subjects) == 0))
    # One disagreement from each subject, so that they are independent.
    steps = steps[differing[np.unique(subjects[differing], return_index=True)[1]]]
    if not len(steps):
        return False
    shares = np.bincount(grades) / len(grades)
    far_by_chance = 1 - float(2 * shares[1:] @ shares[:-1] / (1 - shares @ shares))
    far = steps > 1
    return far.mean() < far_by_chance / 2 and bdtr(far.sum(), len(far), far_by_chance) < _BY_CHANCE


def _ask_if_ordered(form: Form, categories: Categories) -> None:
    question = Message(
        "The ratings are {labels}. Are these grades in order, or only codes?",
        kind="question",
        labels=listed(categories.labels),
        offers={"Grades in order": {"kind": "ordinal"}, "Codes with no order": {"kind": "nominal"}},
    )
    form.refuse(question, "kind")


def _arrows(form: Form, found: list[str], *, is_settled: bool) -> list[Grade]:
    """Words have no order of their own, so the user puts them in one."""
    if not 1 < len(found) <= _MOST_SORTED:
        return []

    def moved(at: int, to: int) -> Changes | None:
        if not 0 <= to < len(found):
            return None
        order = list(found)
        order.insert(to, order.pop(at))
        return {CATEGORIES.name: written(order)}

    if not is_settled:
        question = "Words have no order of their own. Put these in order with the arrows."
        offers = {"They are already in order": {CATEGORIES.name: written(found)}}
        form.refuse(Message(question, kind="question", offers=offers), "order")
    return [
        Grade(name, key_of(name), moved(at, at - 1), moved(at, at + 1))
        for at, name in enumerate(found)
    ]
