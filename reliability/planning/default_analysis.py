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
# Within this share of a trial's size, what it predicts errs less than a further trial would.
_NEAR = 0.05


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
    most = MOST_RATINGS // goal.k
    first = trial = _trial(goal, size := goal.size)
    # Each trial says where to look next, between a size that is short and one that is enough.
    short, enough = (size - 1, size) if first.enough else (size, most + 1)
    while enough - short > 1:
        likeliest = min(max(math.ceil(trial.likeliest), short + 1), enough)
        if abs(likeliest - size) <= _NEAR * size:
            enough = likeliest
            break
        trial = _trial(goal, size := min(likeliest, enough - 1))
        short, enough = (short, size) if trial.enough else (size, enough)
    return DefaultAnalysis(first.form, first.achieved, enough if enough <= most else None)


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
