"""The mean and spread of the difference between single measurements by two methods."""

from dataclasses import dataclass, replace

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.data.predictors.fixed import FixedEffects
from reliability.models.fitted import Fitted
from reliability.models.fixed_effects import coefficient_columns
from reliability.models.specification import fit_terms
from reliability.reml.design import RESIDUAL


@dataclass(frozen=True, eq=False)
class Differences:
    """The variance of one difference is the sum of `parts`, independent and each with its df."""

    bias: float
    bias_variance: float
    bias_df: float
    parts: Floats
    df: Floats

    @property
    def sd(self) -> float:
        return float(np.sqrt(self.parts.sum()))

    def plus(self, part: float, df: float) -> "Differences":
        return replace(self, parts=np.append(self.parts, part), df=np.append(self.df, df))


def between(first: Floats, second: Floats, *, logs: bool) -> Floats:
    """First less second. Differences that vary by rounding error alone are made equal."""
    # A log carries its score's relative error, however near zero the log is.
    noise = 1e-14 * max(np.abs(first).max(), np.abs(second).max(), logs)
    differences = first - second
    if np.ptp(differences) > noise:
        return differences
    return np.full_like(differences, differences.mean() if abs(differences[0]) > noise else 0)


def of_subjects(differences: Floats) -> Differences:
    """The mean and variance of the differences, where each subject has one."""
    n = len(differences)
    variance = float(differences.var(ddof=1)) if np.ptp(differences) else 0.0
    mean = float(differences.mean())
    return Differences(mean, variance / n, n - 1, np.array([variance]), np.array([n - 1.0]))


def of_visits(differences: Floats, subjects: Grouping) -> Differences:
    """From several a subject, between which the true value may change: one-way REML."""
    if subjects.size == len(differences) or not np.ptp(differences):
        return of_subjects(differences[subjects.representatives])
    fitted = _one_way(differences, subjects)
    components, total = fitted.components, {"subject": 1.0, RESIDUAL: 1.0}
    parts = components.strata.parts(total)[0]
    mean = coefficient_columns(fitted, tail=0.5)
    return Differences(
        float(mean["estimate"][0]),
        float(mean["se"][0] ** 2),
        # With the subject variance at zero, Satterthwaite's df would count visits as subjects.
        min(float(mean["df"][0]), subjects.size - 1),
        parts * components.total(total)[0] / parts.sum(),
        components.strata.df[0],
    )


def repeatability(scores: Floats, subjects: Grouping) -> tuple[float, float]:
    """One method's variance within subjects by REML, and its df. Some subject has repeats."""
    if not np.ptp(scores):
        return 0.0, len(scores) - subjects.size
    components = _one_way(scores, subjects).components
    df = components.strata.df[0, components.names.index(RESIDUAL)]
    return float(components.total({RESIDUAL: 1})[0]), float(df)


def averaged_away(subjects: Grouping) -> float:
    """The share of a method's repeatability variance that its subject means no longer have."""
    return float(1 - np.mean(1 / subjects.counts))


def _one_way(scores: Floats, subjects: Grouping) -> Fitted:
    no_covariates = FixedEffects(np.empty((len(scores), 0)))
    return Fitted(fit_terms(scores[None], {"subject": subjects}, no_covariates), {}, "subject")
