"""How far a single subject (or cluster) moves a coefficient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reliability.arrays import Floats
from reliability.data.ratings import Ratings
from reliability.intervals.components import Refit
from reliability.models.forms import Form
from reliability.models.study import Study

LARGE = 0.1
# The first-order shift leaves the raters' variance as it is, so near misses are fitted again.
_WORTH_A_REFIT, _MOST_REFITS = 0.05, 3


@dataclass(frozen=True)
class Sway:
    """`units` are levels of the subject or cluster: one, or a few outliers together."""

    unit: str
    units: tuple[int, ...]
    without: float  # the coefficient without them

    def labels(self, ratings: Ratings) -> list[object]:
        return [ratings.factors[self.unit].label(level) for level in self.units]


def greatest_sways(study: Study, form: Form) -> dict[int, Sway]:
    """By outcome, from refits: that of its outliers, or else any that is large."""
    fitted = study.fitted(form.model, form.adjusted)
    sways = _largest(study, form, fitted.without_outliers)
    shifts = np.abs(_first_order_shifts(study, form))
    shifts[list(sways)] = 0
    outcomes = np.flatnonzero(shifts.max(axis=1) > _WORTH_A_REFIT)
    if not len(outcomes) or fitted.refit is None:
        return sways
    shifts = shifts[outcomes]
    likeliest = np.argsort(-shifts, axis=1)[:, :_MOST_REFITS]
    rows, ranks = np.nonzero(np.take_along_axis(shifts, likeliest, axis=1) > _WORTH_A_REFIT)
    units = [(unit,) for unit in likeliest[rows, ranks].tolist()]
    return sways | _large(study, form, _largest(study, form, fitted.refit(outcomes[rows], units)))


def large_sways(study: Study, form: Form) -> dict[int, Sway]:
    return _large(study, form, greatest_sways(study, form))


def _large(study: Study, form: Form, sways: dict[int, Sway]) -> dict[int, Sway]:
    values = study.components(form).value(form.ratio)
    return {row: sway for row, sway in sways.items() if abs(sway.without - values[row]) > LARGE}


def _largest(study: Study, form: Form, refits: Sequence[Refit]) -> dict[int, Sway]:
    unit = study.fitted(form.model, form.adjusted).unit
    values = study.components(form).value(form.ratio)
    sways = [
        (outcome, Sway(unit, theirs, without))
        for outcomes, units, components in refits
        for outcome, theirs, without in zip(
            outcomes.tolist(), units, components.value(form.ratio).tolist(), strict=True
        )
        if outcome >= 0
    ]
    return dict(sorted(sways, key=lambda pair: abs(pair[1].without - values[pair[0]])))


def _first_order_shifts(study: Study, form: Form) -> Floats:
    """(outcome, unit). Variances that span subjects, such as the raters', are held."""
    fitted = study.fitted(form.model, form.adjusted)
    components, influence = fitted.components, fitted.influence
    strata, inner = components.strata, influence.inner
    whole = strata.loadings[:, inner] @ strata.observed[..., None]
    variances = np.maximum(np.concatenate([whole, influence.variances_without_each()], axis=2), 0)
    sums = []
    for weights in map(strata.vector, (form.ratio.signal, form.ratio.error)):
        outer = np.delete(components.variances * weights, inner, axis=1).sum(axis=1)
        sums.append(weights[inner] @ variances + outer[:, None])
    values = sums[0] / np.maximum(sums[0] + sums[1], 1e-300)
    shifts = values[:, 1:] - values[:, :1]
    return np.where(np.isnan(shifts), 0, shifts)
