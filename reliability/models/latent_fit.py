"""A fit to categories or censored scores, with its variances and effects as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.data.predictors.fixed import FixedEffects
from reliability.data.ratings import Grades, Ratings
from reliability.errors import RatingsError, UsedUpError
from reliability.intervals.components import LATENT
from reliability.intervals.estimate import Estimate, tail_of
from reliability.intervals.quantities import Ratio
from reliability.latent import responses
from reliability.latent.fit import Estimates, FixedFactor, LatentFit, fit
from reliability.latent.variances import LatentVariances
from reliability.messages import Message, require_choice
from reliability.models.protocol import Estimator
from reliability.models.specification import used_up
from reliability.models.tables import components_table
from reliability.reml.design import RESIDUAL

_LIKELIHOODS = {"reml": "restricted maximum likelihood", "ml": "maximum likelihood"}


def estimator(ratings: Ratings, method: str = "reml") -> Estimator:
    grades = ratings.grades
    normal = "Normal model" if ratings.exact else "Censored normal model"
    name = f"{grades.kind.capitalize()} {grades.link} model" if grades else normal
    return Estimator(name, f"by {_LIKELIHOODS[method]}", by_likelihood=True, in_spss=False)


class Observed(NamedTuple):
    kappa: Estimate
    agreement: Estimate


def observed_key(name: str, grades: Grades | None) -> str:
    """For results whose only items are the fields of `Observed`."""
    key = str(name).strip().lower()
    require_choice("name", key, Observed._fields)
    if grades is None:
        fault = "Only categories have a model's {key}. If these are, {pass} {family=}."
        raise RatingsError(Message(fault, key=key))
    return key


@dataclass(frozen=True, eq=False)
class LatentFitted:
    fit: LatentFit
    ratings: Ratings
    covariates: FixedEffects

    @classmethod
    def of(
        cls,
        ratings: Ratings,
        terms: Mapping[str, Grouping],
        covariates: FixedEffects,
        merged: Mapping[str, str],
        *,
        factor: FixedFactor | None = None,
        subject: str | None = None,
        method: str = "reml",
    ) -> "LatentFitted":
        if ratings.grades:
            response = responses.categories(ratings.scores.astype(np.intp), ratings.grades.link)
        else:
            sides = np.zeros(len(ratings), np.intp) if ratings.sides is None else ratings.sides
            response = responses.censored(ratings.scores, sides)
        try:
            fitted = fit(
                response,
                terms,
                covariates.matrix,
                names=covariates.terms,
                factor=factor,
                subject=subject,
                merged=merged,
                method=method,
            )
        except UsedUpError as error:
            raise used_up(error.term, terms[error.term], covariates) from error
        return cls(fitted, ratings, covariates)

    @property
    def components(self) -> LatentVariances:
        return self.fit.components

    @property
    def merged(self) -> Mapping[str, str]:
        return self.fit.merged

    @property
    def standardised(self) -> bool:
        """Categories take their scale from the residual or, if there is none, from the total."""
        return self.ratings.grades is not None and self.fit.at_limit

    @cached_property
    def variances(self) -> dict[str, float]:
        components = self.components
        sizes = components.variances[0]
        if self.standardised:  # what the search left of the finer variances is only rounding
            limit = components.region.estimate
            sizes = (limit / limit.sum()).round(12)
        return dict(zip(components.names, sizes.tolist(), strict=True))

    def components_table(self, tail: float) -> pd.DataFrame:
        table = components_table(self.components, "", tail)
        if self.standardised:
            table["variance"] = table["share"] = pd.Series(self.variances)
            table[["se", "low", "high"]] = np.nan
        elif self.ratings.grades:  # it is set, and not estimated
            table.loc[RESIDUAL, ["low", "high"]] = np.nan
        return table

    def observed(self, ratio: Ratio, level: float, of: str = "") -> Observed:
        """For two single ratings whose latent correlation is `ratio`. `of` may say which."""
        both = self.fit.agreement(ratio, tail_of(level))
        named = partial(Estimate, level=level, method=LATENT, steps=(LATENT,))
        beyond, chance = "the model's agreement beyond chance", "the chance that ratings agree"
        return Observed(
            named("kappa", *both.kappa.first(), description=beyond + of),
            named("agreement", *both.probability.first(), description=chance + of),
        )

    def levels(self, name: str, tail: float) -> dict[str, Floats]:
        """Each level's effect. For categories it is in latent SDs, which stay well estimated."""
        return _wald(self.fit.levels(name, in_sds=True), 1, tail)

    def _columns(self, estimates: Estimates, tail: float) -> dict[str, Floats]:
        """On the scale of `variances`."""
        unit = self.components.variances.sum() ** 0.5 if self.standardised else 1
        return _wald(estimates, unit, tail)

    def fixed_effects(self, tail: float) -> pd.DataFrame:
        """With more than two categories, the thresholds take the place of an intercept."""
        parts, names = [self.fit.slopes], list(self.covariates.names)
        if len(self.fit.thresholds.values) == 1:
            parts, names = [self.fit.intercept, *parts], ["Intercept", *names]
        table = pd.concat(pd.DataFrame(self._columns(part, tail)) for part in parts)
        return table.set_axis(pd.Index(names, name="effect"))

    def thresholds(self, tail: float) -> pd.DataFrame:
        """Between the categories that were used; none for censored scores."""
        table = pd.DataFrame(self._columns(self.fit.thresholds, tail)).drop(columns=["z", "p"])
        grades, used = self.ratings.grades, np.unique(self.ratings.scores).astype(np.intp)
        names = [" | ".join(p) for p in pairwise(grades.labels[c] for c in used)] if grades else []
        return table.iloc[: len(names)].set_axis(pd.Index(names, name="between"))

    def shares(self, by: Grouping) -> tuple[Floats, Floats]:
        """Observed and fitted, as (level of `by`, category)."""
        assert self.ratings.grades is not None
        size, fitted = len(self.ratings.grades.labels), self.fit.shares(by)
        cells = by.codes * size + self.ratings.scores.astype(np.intp)
        counts = np.bincount(cells, minlength=by.size * size).reshape(by.size, size)
        return counts / by.counts[:, None], np.pad(fitted, [(0, 0), (0, size - fitted.shape[1])])


def _wald(estimates: Estimates, unit: float, tail: float) -> dict[str, Floats]:
    """Effects that a variance of zero has shrunk to nothing get no limits."""
    values = estimates.values / unit
    errors = np.where(estimates.errors > 0, estimates.errors / unit, np.nan)
    z, margin = values / errors, -ndtri(tail) * errors
    tests = {"z": z, "p": 2 * ndtr(-np.abs(z))}
    limits = {"low": values - margin, "high": values + margin}
    return {"estimate": values, "se": errors} | tests | limits


def refuse(what_is: str, ratings: Ratings) -> NoReturn:
    """`what_is` opens the sentence, as in "The tables of SPSS MIXED are"."""
    if ratings.exact:
        raise RatingsError(Message("{what} only for REML. Leave out {method=}.", what=what_is))
    kind = "categories" if ratings.grades else "censored scores"
    raise RatingsError(f"{what_is} only for exact measurements, and these data have {kind}.")


class WithoutReml:
    """What a REML result offers, and a latent one must refuse."""

    ratings: Ratings

    @property
    def reml_criterion(self) -> NoReturn:
        refuse("The REML criterion is", self.ratings)

    def cross_check(self) -> NoReturn:
        refuse("The check against statsmodels is", self.ratings)

    def spss(self) -> NoReturn:
        refuse("The tables of SPSS MIXED are", self.ratings)

    def export_spss(self, path: object, *, mixed: bool = False) -> NoReturn:
        refuse("The export to SPSS MIXED is", self.ratings)


def require_own_interval(interval: str) -> None:
    if interval != "auto":
        raise RatingsError(
            Message(
                "{interval=chosen} is only for exact measurements fitted by REML. This model has "
                "one interval, from the profile likelihood, so leave it out.",
                chosen=interval,
            )
        )
