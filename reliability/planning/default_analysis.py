"""What a formula's plan delivers when `icc` analyses it by default, found by simulation.

The formulas are for the classical one-way analysis. The default interval is wider, and with four
raters or more it also allows for differences between raters, even where there are none.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reliability.models.forms import Form
from reliability.models.settings import Settings
from reliability.planning.plan import Plan
from reliability.planning.sample_size import Goal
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


class _Trial(NamedTuple):
    form: Form
    achieved: float
    enough: bool
    likeliest: float  # the size that would just reach the goal, as intervals shrink with its root


def default_analysis(goal: Goal) -> DefaultAnalysis | None:
    """The goal checked by simulating the default analysis, or None if the study is too large."""
    if goal.k > MOST_RATERS or goal.size * goal.k > MOST_RATINGS:
        return None
    sizes = range(goal.size, MOST_RATINGS // goal.k + 1, math.ceil(_STEP * goal.size))
    first = trial = _trial(goal, goal.size)
    # Places among the sizes. Each trial says where to look next, until these two are neighbours.
    short, enough = (-1, 0) if first.enough else (0, len(sizes))
    while enough - short > 1:
        place = min(max(round((trial.likeliest - goal.size) / sizes.step), short + 1), enough - 1)
        trial = _trial(goal, sizes[place])
        short, enough = (short, place) if trial.enough else (place, enough)
    return DefaultAnalysis(first.form, first.achieved, next(iter(sizes[enough:]), None))


def _trial(goal: Goal, subjects: int) -> _Trial:
    rng = np.random.default_rng(0)
    plan = Plan(goal.k, None, centres=1, local_raters=False, replicates=1)
    variances = {"subject": goal.icc, RESIDUAL: 1 - goal.icc}
    settings = Settings(confidence_level=1 - 2 * goal.tail)
    simulation = Simulation(plan.ratings(subjects, rng), variances, settings, gaps=0, tested=False)
    studies = simulation.run(STUDIES, rng)
    achieved, too_wide = goal.judge(studies.low, studies.high)
    enough = achieved <= goal.target if goal.measure == "width" else achieved >= goal.target
    return _Trial(simulation.form, achieved, enough, subjects * too_wide**2)
