"""The standard error of measurement, and what follows from it, in the score's own units."""

import numpy as np
from scipy.special import ndtri

from reliability.data.design.structure import Structure
from reliability.intervals.quantities import Interval, Weights
from reliability.models.forms import ONE_WAY, Form, reliability
from reliability.reml.design import RESIDUAL


def kinds_of_error(structure: Structure, form: Form) -> dict[str, Weights]:
    """That of `form`, then those of repeats, by the suffix of their measures' names."""
    kinds = {"": form.ratio.error}
    if form.model != ONE_WAY and structure.replicated:
        kinds[" repeatability"] = {RESIDUAL: 1}
        kinds[" reproducibility"] = reliability(structure, "agreement", {}).error
    return kinds


def error_of_consistency(structure: Structure, form: Form) -> dict[str, Weights]:
    error = reliability(structure, "consistency", {}).error
    return {} if form.model == ONE_WAY else {" consistency": error}


def change_in_sems(tail: float) -> float:
    """The minimal detectable change over the SEM."""
    return float(np.sqrt(2) * ndtri(1 - tail))


def from_sem(sem: Interval, tail: float, *, mean: float | None, logs: bool) -> dict[str, Interval]:
    """SEM, MDC and CV. A CV needs `logs`, or the `mean` of scores that are all positive."""
    factor = change_in_sems(tail)
    mdc = sem.map(lambda sd: factor * sd)
    measures = {"SEM": sem, "MDC": mdc}
    if logs:
        with np.errstate(over="ignore"):
            measures["CV"] = sem.map(lambda sd: np.sqrt(np.expm1(sd**2)))
            measures["SEM ratio"] = sem.map(np.exp)
            measures["MDC ratio"] = mdc.map(np.exp)
    elif mean is not None:
        measures["CV"] = sem.map(lambda sd: sd / mean)
    return measures


def is_cv(name: str) -> bool:
    """Whether one of `error_measures` is a coefficient of variation, which is a fraction."""
    return name.startswith("CV")


def has_units(name: str) -> bool:
    """Whether one of `error_measures` is in the score's units."""
    return not is_cv(name) and "ratio" not in name.split()
