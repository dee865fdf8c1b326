"""The intracluster correlation, and what follows from it for a sample's size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reliability.clusters import binary, latent
from reliability.clusters.sample import CLUSTER, Sample
from reliability.data.ratings import Ratings
from reliability.errors import RatingsError
from reliability.intervals.estimate import Estimate, tail_of
from reliability.intervals.quantities import Ratio
from reliability.messages import Message
from reliability.models.estimates import estimate, not_estimable
from reliability.models.families import is_quick
from reliability.models.forms import ONE_WAY, Form
from reliability.models.settings import Settings
from reliability.models.tables import fixed_effects_table, named_rows
from reliability.reml.design import RESIDUAL

_ASK = Message("It is slow for so many people with covariates; {pass} {family='binary'} to get it.")
SHARE = Form("ICC", ONE_WAY, "share", Ratio({CLUSTER: 1}, {RESIDUAL: 1}), "", family="share")


def observed_icc(sample: Sample, level: float) -> Estimate:
    if not sample.ratings.exact:
        return latent_icc(sample, level)
    components, settings = sample.fitted.components, Settings(confidence_level=level)
    if components.variances.sum() < 1e-12 * sample.ratings.scores.var():
        raise RatingsError("The covariates explain every score, so no variance is left to share.")
    if not sample.is_binary:
        return estimate(components, SHARE, settings, settings.method)
    # Rounded, as a single event puts the estimate at zero but for the error of arithmetic.
    value = round(float(components.value(SHARE.ratio)[0]), 12)
    dispersion = binary.Dispersion(sample)
    figures = value, *dispersion.limits(value, settings.tail)
    return Estimate("ICC", *figures, level, binary.METHOD, dispersion.test(0), "observed scale")


def latent_icc(sample: Sample, level: float) -> Estimate:
    return estimate(sample.latent.components, SHARE, Settings(confidence_level=level), "")


def design_effect(icc: Estimate, weighted_size: float, name: str) -> Estimate:
    value, low, high = (1 + (weighted_size - 1) * r for r in (icc.value, icc.low, icc.high))
    return Estimate(name, value, low, high, icc.level, icc.method, steps=icc.steps)


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """`headline` is on the observed scale, which is the one that design effects need."""

    headline: Estimate
    sample: Sample
    ratings: Ratings
    arguments: Mapping[str, Any]

    @property
    def companions(self) -> list[Estimate]:
        """The other ICCs of the same people, which every output shows below the headline."""
        others = [self.unadjusted] * self.sample.is_adjusted
        return [*others, self.latent] if self.has_latent and self.latent else others

    @property
    def has_latent(self) -> bool:
        return self.latent is not None and not math.isnan(self.latent.value)

    @cached_property
    def latent(self) -> Estimate | None:
        """For a binary or ordinal outcome. If that model fails, NaN, with the reason in `note`."""
        if self.sample.grades is None:
            return None
        try:
            if self.arguments["family"] is None and not is_quick(self.ratings):
                raise RatingsError(_ASK)
            icc = latent_icc(self.sample, self.headline.level)
        except RatingsError as error:
            icc = not_estimable(SHARE, Settings(confidence_level=self.headline.level), str(error))
        return latent.named(icc, self.sample)

    @cached_property
    def unadjusted(self) -> Estimate:
        if not self.sample.is_adjusted:
            return self.headline
        icc = observed_icc(self.sample.unadjusted(), self.headline.level)
        return replace(icc, name="ICC without adjustment")

    @property
    def is_planned(self) -> bool:
        return self.arguments["cluster_size"] is not None

    @property
    def design_effect(self) -> Estimate:
        """For the planned clusters if their size was given, and otherwise for those in the data."""
        if not self.is_planned:
            return self.observed_design_effect
        return design_effect(self.headline, self.planned_size, "Planned design effect")

    @property
    def planned_size(self) -> float:
        """The size of the average person's cluster in the planned study."""
        return self.arguments["cluster_size"] * (1 + (self.arguments["size_cv"] or 0) ** 2)

    @property
    def observed_design_effect(self) -> Estimate:
        return design_effect(self.headline, self.sample.weighted_size, "Design effect")

    @property
    def effective_sample_size(self) -> Estimate:
        """How many independent people would give as precise a mean as those in the data."""
        effect, n = self.observed_design_effect, len(self.ratings)
        figures = n / effect.value, n / effect.high, n / effect.low
        return Estimate("Effective sample size", *figures, effect.level, effect.method)

    @property
    def estimates(self) -> list[Estimate]:
        sizes = [self.observed_design_effect, self.effective_sample_size]
        return [self.headline, *sizes, *[self.design_effect] * self.is_planned, *self.companions]

    @property
    def table(self) -> pd.DataFrame:
        rows = {each.name: (each.value, each.low, each.high) for each in self.estimates}
        return named_rows(rows, "name", ["value", "low", "high"])

    @property
    def variances(self) -> dict[str, float]:
        """Between clusters, and within them."""
        if not self.ratings.exact:
            return dict(self.sample.latent.variances)
        return self.sample.fitted.variances

    @property
    def fixed_effects(self) -> pd.DataFrame:
        tail = tail_of(self.headline.level)
        if not self.ratings.exact:
            return self.sample.latent.fixed_effects(tail)
        return fixed_effects_table(self.sample.fitted, self.ratings.fixed, tail)

    @property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's size and mean, without adjustment. One with a censored score has none."""
        clusters, factors = self.sample.clusters, self.ratings.factors
        parts = [
            [f.label_of_row(row) for row in clusters.representatives] for f in factors.values()
        ]
        labels = ["/".join(map(str, row)) for row in zip(*parts, strict=True)]
        index = pd.Index(labels if parts[1:] else parts[0], name="cluster")
        means = clusters.means(self.ratings.scores)
        if (sides := self.ratings.sides) is not None:
            means[clusters.sums(np.abs(sides)) > 0] = np.nan
        return pd.DataFrame({"n": clusters.counts, "mean": means}, index=index)
