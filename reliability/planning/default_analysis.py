"""What a formula's plan delivers when `icc` analyses it by default, found by simulation.

The formulas are for the classical one-way analysis. The default interval is wider, and with four
raters or more it also allows for differences between raters, even where there are none.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from reliability.models.forms import Form
from reliability.models.settings import Settings
from reliability.planning.performance import Studies, performance
from reliability.planning.plan import Plan
from reliability.planning.sample_size import AboveMinimum, Goal, MeanWidth, first_enough
from reliability.planning.simulation import Simulation
from reliability.reml.design import RESIDUAL

STUDIES = 4000
# These keep the search to a few seconds.
MOST_RATINGS, MOST_RATERS = 2000, 30
_STEP = 0.02  # of the size: finer steps would be lost in the Monte Carlo error


@dataclass(frozen=True)
class DefaultAnalysis:
    """The same raters see every subject, and do not differ systematically."""

    form: Form
    achieved: float  # with the formula's number of subjects
    analysed: int | None  # the number that reaches the goal, unless it is too large to simulate


def default_analysis(goal: Goal) -> DefaultAnalysis | None:
    """The goal checked by simulating the default analysis, or None if the study is too large."""
    if goal.k > MOST_RATERS or goal.size * goal.k > MOST_RATINGS:
        return None
    minimum = goal.minimum if isinstance(goal, AboveMinimum) else 0
    width = goal.width if isinstance(goal, MeanWidth) else None
    settings = Settings(confidence_level=1 - 2 * goal.tail)
    variances = {"subject": goal.icc, RESIDUAL: 1 - goal.icc}
    plan = Plan(goal.k, None, centres=1, local_raters=False, replicates=1)
    # The default test rejects just when the lower limit with the same tail exceeds the minimum.
    column = {"width": "width", "assured width": "within_width"}.get(goal.kind, "assurance")

    @cache
    def simulated(n: int) -> tuple[Form, Studies]:
        rng = np.random.default_rng(0)
        simulation = Simulation(plan.ratings(n, rng), variances, settings, gaps=0, tested=False)
        return simulation.form, simulation.run(STUDIES, rng)

    def achieved(n: int) -> float:
        return performance(simulated(n)[1], minimum, goal.tail, width)[column]

    def enough(n: int) -> bool:
        return achieved(n) <= goal.target if goal.measure == "width" else achieved(n) >= goal.target

    form, studies = simulated(goal.size)
    if enough(goal.size):
        return DefaultAnalysis(form, achieved(goal.size), goal.size)
    sizes = range(goal.size, MOST_RATINGS // goal.k + 1, math.ceil(_STEP * goal.size))
    likeliest = goal.size * goal.too_wide(studies.low, studies.high) ** 2
    return DefaultAnalysis(form, achieved(goal.size), _search(sizes[1:], enough, likeliest))


def _search(sizes: range, enough: Callable[[int], bool], likeliest: float) -> int | None:
    """The size that is enough while the one before it is not, looking outward from a guess."""
    start = min(bisect_left(sizes, likeliest - sizes.step / 2), len(sizes) - 1)
    if not sizes or not enough(sizes[start]):
        return first_enough(sizes[start + 1 :], enough)
    short = first_enough(sizes[:start][::-1], lambda n: not enough(n))
    return sizes[0] if short is None else short + sizes.step
