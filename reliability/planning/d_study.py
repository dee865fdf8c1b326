"""Decision studies: reliability with other numbers of raters, occasions or tasks."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import pandas as pd

from reliability.coefficients.settings import require_count
from reliability.inference.components import Components, Ratio
from reliability.ratings.arguments import as_list


def project(
    components: Components,
    ratio: Callable[[str, Mapping[str, float]], Ratio],
    sizes: Mapping[str, Any],
    methods: Mapping[str, str],
    tail: float,
) -> pd.DataFrame:
    """A row for each combination of `sizes`: G (consistency), Phi (agreement) and Phi's SEM."""
    choices = {facet: as_list(numbers) for facet, numbers in sizes.items()}
    for facet, numbers in choices.items():
        for number in numbers or [None]:
            require_count(facet, number)
    rows = []
    for chosen in product(*choices.values()):
        counts = dict(zip(choices, chosen, strict=True))
        relative, absolute = ratio("consistency", counts), ratio("agreement", counts)
        intervals = {
            "G": components.coefficient(relative, methods["consistency"], tail),
            "Phi": components.coefficient(absolute, methods["agreement"], tail),
            "SEM": components.sd(absolute.error, methods["agreement"], tail),
        }
        figures = {
            name + suffix: figure
            for name, interval in intervals.items()
            for suffix, figure in zip(("", "_low", "_high"), interval.first(), strict=True)
        }
        rows.append(counts | figures)
    return pd.DataFrame(rows)
