"""Fit a latent model, and read its results. docs/latent-methods.md derives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.errors import ConvergenceError, NotEstimableError, UsedUpError
from reliability.intervals.quantities import Ratio
from reliability.latent import strata
from reliability.latent.agreement import Agreement, Pairs
from reliability.latent.design import MOST_EFFECTS, MOST_RATINGS, Design, require_at_most
from reliability.latent.laplace import Mode
from reliability.latent.nesting import arrange, require_enough_ratings
from reliability.latent.observed import probabilities
from reliability.latent.profiles import Profiles
from reliability.latent.region import Region
from reliability.latent.responses import Response
from reliability.latent.search import Point, Search
from reliability.latent.separation import refuse_separation
from reliability.latent.variances import LatentVariances
from reliability.messages import require_choice
from reliability.reml.design import RESIDUAL

METHODS = ("reml", "ml")


@dataclass(frozen=True, eq=False)
class FixedFactor:
    """Fixed raters, visits or both. `cells` groups the ratings, and the rest group its levels.

    Each of `terms` gets a spread among the variances. Levels are compared within `groups`.
    """

    cells: Grouping
    terms: Mapping[str, Grouping]
    groups: Grouping

    @classmethod
    def of(cls, name: str, cells: Grouping) -> "FixedFactor":
        return cls(cells, {name: cells.parents(cells)}, Grouping.whole(cells.size))


@dataclass(frozen=True, eq=False)
class Estimates:
    values: Floats
    covariance: Floats

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))


@dataclass(frozen=True, eq=False)
class LatentFit:
    """Effects are on the scale of `components`. A higher effect means higher ratings."""

    profiles: Profiles
    covariates: Floats
    factor: FixedFactor | None = None
    merged: Mapping[str, str] = field(default_factory=dict)

    @property
    def design(self) -> Design:
        return self.profiles.search.design

    @property
    def _mode(self) -> Mode:
        return self.profiles.summit.point.mode

    @cached_property
    def components(self) -> LatentVariances:
        factor = self.factor
        fixed = [strata.spreads(self.profiles, factor.terms, factor.groups)] if factor else []
        parts = [*fixed, *([strata.sampled(self.profiles)] if self.design.outer else [])]
        region = Region(self.profiles, [part for part in parts if part.names])
        return LatentVariances(region, self.merged, fixed[0].names if fixed else [])

    @property
    def log_likelihood(self) -> float:
        """With "reml", up to a constant that depends on the fixed effects."""
        response = self.design.response
        return self._mode.value - response.n_exact * float(np.log(response.sd))

    @property
    def at_limit(self) -> bool:
        """Whether the residual variance is estimated as nothing, as with perfect agreement.

        Ratios are then exact, but for categories the scale of variances and effects is arbitrary.
        """
        return bool(self.profiles.at_limit.any())

    @property
    def is_slow(self) -> bool:
        """Whether this fit and its intervals take more than a few seconds."""
        return self._mode.quadratic.expansion.work > self.profiles.search.most_work / 12

    @cached_property
    def thresholds(self) -> Estimates:
        """Between the categories that occur, at covariates of 0 and the average rater."""
        design, contrasts = self.design, self.design.average_thresholds()
        contrasts[:, design.slopes] = self.covariates.mean(axis=0) / self.covariates.std(axis=0)
        return self._estimates(contrasts)

    @property
    def intercept(self) -> Estimates:
        """Of censored scores, or of binary ones: minus their one threshold."""
        return replace(self.thresholds, values=self.design.response.mean - self.thresholds.values)

    @cached_property
    def slopes(self) -> Estimates:
        """For each column of the covariates."""
        contrasts = np.eye(self.design.n_effects)[self.design.slopes]
        return self._estimates(contrasts / self.covariates.std(axis=0)[:, None])

    def levels(self, name: str, *, in_sds: bool = False) -> Estimates:
        """Each level's effect, such as a rater's leniency.

        Those of a random term are shrunken. Those of a fixed one are its levels' weighted means
        less their group's. Terms that are integrated by quadrature have none. With `in_sds`,
        those of categories keep the fit's own scale, whose unit is known far better.
        """
        design, unit = self.design, np.eye(self.design.n_effects)
        if name in design.outer:
            return self._estimates(unit[design.outer[name]], in_sds)
        if self.factor is None or name not in self.factor.terms:
            raise NotEstimableError(f"This fit has no effect for each level of {name}.")
        centred = self.factor.groups.centred(unit[:, design.fixed_levels], design.level_weights)
        means = self.factor.terms[name].means(centred, design.level_weights)
        return self._estimates(means.T, in_sds)

    def agreement(self, ratio: Ratio, tail: float) -> Agreement:
        """For two single ratings whose latent correlation is `ratio`."""
        self._require_categories()
        if ratio.error.get(RESIDUAL) != 1:
            raise NotEstimableError("Kappa is for single ratings, and not for their mean.")
        terms, groups = (self.factor.terms, self.factor.groups) if self.factor else ({}, None)
        return Pairs(self._mode, self.components, terms, groups, ratio).agreement(tail)

    def shares(self, by: Grouping | None = None) -> Floats:
        """Fitted shares, (level of `by`, category code), for new subjects rated as these were."""
        self._require_categories()
        design, effects, used = self.design, self._mode.effects, self.design.response.used
        assert used is not None
        inner = self.profiles.search.variances(self.profiles.summit.point.coordinates)
        means, rows = np.unique(design.means(effects), return_inverse=True)
        cuts = effects[design.thresholds] - means[:, None]
        each = probabilities(cuts, inner[:-1].sum(), inner[-1], design.response.link)[rows]
        by = by or Grouping.whole(len(rows))
        shares = np.zeros((by.size, used[-1] + 1))
        shares[:, used] = by.means(each.T).T
        return shares

    def _require_categories(self) -> None:
        if not self.design.response.categorical:
            raise NotEstimableError("Censored scores have no categories.")

    def _estimates(self, contrasts: Floats, in_sds: bool = False) -> Estimates:
        """Their errors include that of the inner variances, which set the scale of categories."""
        point, search = self.profiles.summit.point, self.profiles.search
        near = point.coordinates + 1e-6 * np.eye(len(point.coordinates) + 1)[:, 1:]
        inner = search.variances(near)
        scales = np.sqrt(self.components.scaled(inner)[:, -1] / inner[:, -1])
        if in_sds and self.design.response.categorical:
            scales = np.ones(len(scales))
        values = contrasts @ self._mode.effects
        drift = (
            scales[0] * contrasts @ point.drift + np.outer(values, scales[1:] - scales[0]) / 1e-6
        )
        drift *= (point.coordinates > search.bounds[0]) & ~self.profiles.at_limit
        covariance = scales[0] ** 2 * contrasts @ self._mode.covariance @ contrasts.T
        return Estimates(
            scales[0] * values, covariance + drift @ self.profiles.covariance @ drift.T
        )


def fit(
    response: Response,
    terms: Mapping[str, Grouping],
    covariates: Floats | None = None,
    *,
    names: Sequence[str] = (),
    factor: FixedFactor | None = None,
    subject: str | None = None,
    merged: Mapping[str, str] | None = None,
    method: str = "reml",
) -> LatentFit:
    """`response` comes from `responses.categories` or `responses.censored`.

    `terms` are the random terms: at least one, no two alike, and none with a level a rating, as
    `models.terms.identify` leaves them with its `merged`. The one called `subject` is always
    integrated by quadrature. `covariates` has no intercept, and no column that the others or
    `factor` determine; `names` gives each column's covariate, for the refusal of separation.
    """
    require_choice("method", method, METHODS)
    require_at_most(len(response.kinds), MOST_RATINGS, "ratings")
    columns = np.empty((len(response.kinds), 0)) if covariates is None else covariates
    standard = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    cells = factor.cells if factor else None
    if factor:
        require_enough_ratings(" and ".join(list(factor.terms)[:2]), factor.cells)
    design = Design(response, arrange(terms, subject), standard, cells, method == "reml")
    require_at_most(design.n_effects, MOST_EFFECTS, "raters, centres, thresholds and covariates")
    search = Search(design)
    start = _checked_start(search, names or [f"column {i + 1}" for i in range(columns.shape[1])])
    return LatentFit(Profiles(search, search.summit(start)), columns, factor, merged or {})


def _checked_start(search: Search, names: Sequence[str]) -> Point:
    design = search.design
    for name, term in (design.nesting.inner | design.nesting.outer).items():
        if _used_up(design, term):
            raise UsedUpError(name)
    try:
        start = search.start()
        if names:
            start = search.moved(start, start.coordinates, 1e-6)
    except ConvergenceError:
        refuse_separation(design, names)
        raise
    # A separating covariate has run far enough by now to have almost no information.
    if (start.mode.covariance.diagonal()[design.slopes] > 10).any():
        refuse_separation(design, names)
    return start


def _used_up(design: Design, term: Grouping) -> bool:
    """Whether the fixed effects can take any value for each of the term's levels."""
    if term.size > design.n_fixed:
        return False
    beside = design.factor or Grouping.whole(len(term.codes))
    # One arbitrary set of the term's effects stands for them all.
    target = beside.centred(np.random.default_rng(0).standard_normal(term.size)[term.codes])
    columns = beside.centred(design.covariates.T).T
    if columns.size:
        target -= columns @ np.linalg.lstsq(columns, target, rcond=None)[0]
    return bool(np.abs(target).max() < 1e-8)
