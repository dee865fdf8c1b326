"""The order in which visits took place, from their labels or else from the order of the rows."""

import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.data.labels import Factor
from reliability.data.ratings import Ratings

_NUMBERED = re.compile(r"(\D*?)((?:(?<!\S)-)?\d+(?:\.\d+)?)(\D*)")  # V-1 is 1, and Day -1 is -1
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LEAST_IN_ORDER = 0.9  # a few rows may have been added out of place


def by_labels(visits: Factor) -> Integers | None:
    """Levels in order, for numbers, dates, ordered categories and labels such as "12 months"."""
    texts = [str(value) for value in visits.values]
    if visits.ordered or not any(isinstance(value, str) for value in visits.values):
        return np.arange(visits.size)
    if all(map(_ISO_DATE.match, texts)):
        return np.argsort(texts)
    parts = [match.groups() for match in map(_NUMBERED.fullmatch, texts) if match]
    # "1 month" goes with "6 months", but not with "1 year".
    words = {(before.casefold(), after.casefold().removesuffix("s")) for before, _, after in parts}
    if len(parts) < len(texts) or len(words) > 1:
        return None
    return np.argsort([float(number) for _, number, _ in parts])


def by_rows(ratings: Ratings) -> Integers | None:
    """Levels in the one order that subjects' rows follow. Shuffled rows follow none."""
    series, visits = ratings.cells("subject", "rater"), ratings.factors["occasion"]
    rows = pd.DataFrame({"series": series.codes, "visit": visits.codes}).drop_duplicates()
    rows["before"] = rows.groupby("series")["visit"].shift(fill_value=-1)
    steps = Counter(rows[rows["before"] >= 0].value_counts(["before", "visit"]).to_dict())
    usual = {(a, b): count for (a, b), count in steps.items() if count > steps[b, a]}
    sorter: TopologicalSorter[int] = TopologicalSorter({level: [] for level in range(visits.size)})
    for before, after in usual:
        sorter.add(after, before)
    try:
        order = list(sorter.static_order())
    except CycleError:
        return None
    settled = all(step in usual for step in pairwise(order))
    followed = sum(usual.values()) >= _LEAST_IN_ORDER * steps.total()
    return np.array(order) if settled and followed else None
