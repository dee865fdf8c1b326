"""The numbers of an ICC result, whatever fitted it: a family of coefficients to look up."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.data.design.structure import Structure
from reliability.data.ratings import Ratings
from reliability.data.scores.transforms import TRANSFORMS, Transform
from reliability.errors import NotEstimableError, RatingsError
from reliability.intervals.estimate import Estimate
from reliability.intervals.quantities import Interval, Weights
from reliability.intraclass import raters as rater_statistics
from reliability.intraclass.as_in_spss import AsInSpss
from reliability.intraclass.lags import Lags
from reliability.intraclass.means import Sizes, projected
from reliability.intraclass.measurement_error import error_of_consistency, from_sem, kinds_of_error
from reliability.intraclass.relevance import caution, companions
from reliability.intraclass.two_values import two_values
from reliability.models.checks import Checks
from reliability.models.estimates import not_estimable, tested, untested
from reliability.models.forms import FIXED, RANDOM, Form, form_name
from reliability.models.oddities import codes_in
from reliability.models.protocol import Model
from reliability.models.study import BaseStudy
from reliability.models.sway import Sway
from reliability.models.tables import components_table, named_rows, test_columns
from reliability.models.verdict import SCALES


class NoSuchForm(RatingsError, KeyError):
    __str__ = RatingsError.__str__  # a KeyError would show the message's repr


class Coefficients:
    """Documents ask only this, and the `Model` protocol, so they serve any engine."""

    study: Model
    ratings: Ratings | None

    @property
    def as_in_spss(self) -> AsInSpss | None:
        """The headline by SPSS's method, if this result used another and SPSS has one."""
        return None

    @property
    def closed_form(self) -> Estimate | None:
        """The estimate of `as_in_spss`, if the table is complete."""
        theirs = self.as_in_spss if self.structure.complete else None
        return theirs.estimate if theirs else None

    @property
    def closed_form_agrees(self) -> bool:
        theirs = self.closed_form
        return theirs is not None and abs(theirs.value - self.headline.value) < 1e-6

    @property
    def latent_icc(self) -> Estimate | None:
        """The latent ICC of yes/no scores that were analysed as numbers."""
        return None

    @property
    def sway(self) -> Sway | None:
        return None

    @property
    def error_sds(self) -> dict[str, Floats]:
        """Each rater's own error SD with its limits, if this engine and design give them."""
        return {}

    @property
    def has_error_sds(self) -> bool:
        return bool(np.isfinite(self.error_sds.get("error_sd", [])).any())

    @property
    def reports_error_sds(self) -> bool:
        """They are always there to look up, and are shown unasked where raters are unequal."""
        return False

    @property
    def lags(self) -> Lags | None:
        return None

    @property
    def structure(self) -> Structure:
        """Numbers of subjects, raters and ratings, k, q, and what is crossed with what."""
        return self.study.structure

    @property
    def headline(self) -> Estimate:
        return self.estimate(self.study.headline)

    @property
    def for_other_raters(self) -> Estimate | None:
        """The headline with raters taken as random, where it leads with them fixed by default."""
        if not self.fixed_by_default:
            return None
        other = self[form_name(RANDOM, self.study.headline.definition)]
        return None if pd.isna(other.value) else other

    @property
    def shows_other_raters(self) -> bool:
        """Whether documents give the interval of `for_other_raters`."""
        return self.for_other_raters is not None

    @property
    def fixed_by_default(self) -> bool:
        """Whether the headline is for these raters only, though the user did not ask for that."""
        form, by_default = self.study.headline, self.study.settings.form is None
        return by_default and form.model == FIXED and self.structure.primary != "occasion"

    @cached_property
    def companions(self) -> list[Form]:
        return companions(self.study)

    @property
    def verdict(self) -> str:
        """The words that the headline's interval spans, such as "moderate to excellent"."""
        return self.verdict_of(self.headline)

    def verdict_of(self, estimate: Estimate) -> str:
        """None is given while a score looks like a code for a missing value."""
        if pd.isna(estimate.value) or self.suspected_codes:
            return ""
        return SCALES[self.study.settings.scale].verdict(estimate.low, estimate.high)

    @cached_property
    def suspected_codes(self) -> list[float]:
        return [] if self.ratings is None else codes_in(self.ratings)

    def __getitem__(self, name: str) -> Estimate:
        try:
            form = self.study.form(name)
        except RatingsError as error:
            raise NoSuchForm(*error.args) from None
        return self.estimate(form)

    def __contains__(self, name: str) -> bool:
        try:
            return bool(self.study.form(name))
        except RatingsError:
            return False

    def __iter__(self) -> Iterator[str]:
        return (form.name for form in self.study.forms)

    def estimate(self, form: Form, method: str | None = None) -> Estimate:
        settings, computed = self.study.settings, self.untested(form, method)
        method = method or settings.method
        if computed.method and computed.test is None:
            test = tested(self.study.components(form), form, settings, method)
            computed = self._estimates[form.name, method] = replace(computed, test=test)
        return computed

    def untested(self, form: Form, method: str | None = None) -> Estimate:
        """The `estimate`, but without the work of its test."""
        settings = self.study.settings
        key = (form.name, method or settings.method)
        if key not in self._estimates:
            try:
                computed = self._compute(form, key[1])
                if not computed.note and (note := self._caution(form, computed)):
                    computed = replace(computed, note=note)
            except RatingsError as error:
                if form is self.study.headline and not isinstance(error, NotEstimableError):
                    raise
                computed = not_estimable(form, settings, str(error))
            self._estimates[key] = computed
        return self._estimates[key]

    def _compute(self, form: Form, method: str) -> Estimate:
        return untested(self.study.components(form), form, self.study.settings, method)

    @cached_property
    def _estimates(self) -> dict[tuple[str, str], Estimate]:
        return {}

    def _caution(self, form: Form, computed: Estimate) -> str:
        return caution(self.structure, form, computed)

    @property
    def table(self) -> pd.DataFrame:
        """Every coefficient of the design, by name."""
        rows = []
        for form in self.study.forms:
            computed = self.estimate(form)
            rows.append(
                {"value": computed.value, "low": computed.low, "high": computed.high}
                | {"model": form.model, "definition": form.definition}
                | {"k": float(form.k), "scope": form.scope}
                | test_columns(computed)
                | {
                    "method": computed.method,
                    "description": form.description,
                    "note": computed.note,
                }
            )
        columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        return pd.DataFrame(columns, index=pd.Index(list(self), name="name"), copy=False)

    @property
    def variances(self) -> dict[str, float]:
        """Those that the headline's model estimates, by term."""
        components = self.study.components(self.study.headline)
        return dict(zip(components.names, components.variances[0].tolist(), strict=True))

    @property
    def components(self) -> pd.DataFrame:
        """The variances behind the headline."""
        form, settings = self.study.headline, self.study.settings
        components = self.study.components(form)
        return components_table(components, settings.method, settings.tail)

    @cached_property
    def error_measures(self) -> dict[str, Interval]:
        """Those that summaries and paragraphs report."""
        return self._measures(kinds_of_error(self.structure, self.study.headline))

    def _measures(self, kinds: Mapping[str, Weights]) -> dict[str, Interval]:
        settings, ratings = self.study.settings, self.ratings
        components, mean = self.study.components(self.study.headline), None
        if ratings and ratings.exact and not ratings.transform and ratings.scores.min() > 0:
            mean = float(ratings.scores.mean())
        measures: dict[str, Interval] = {}
        for suffix, weights in kinds.items():
            try:
                sem = components.sd(weights, settings.method, settings.tail)
            except NotEstimableError:
                continue
            derived = from_sem(sem, settings.tail, mean=mean, logs=self.on_logs)
            if two_values(ratings):  # no change between yes and no is too small to detect
                derived = {name: derived[name] for name in ("SEM", "SEM ratio") if name in derived}
            measures |= {name + suffix: measure for name, measure in derived.items()}
        return measures

    @property
    def transform(self) -> Transform:
        return TRANSFORMS[None] if self.ratings is None else self.ratings.scale

    @property
    def on_logs(self) -> bool:
        return self.transform.gives_ratios

    @cached_property
    def error_grows(self) -> bool:
        """Whether the error is known to rise with the score."""
        try:
            return self.checks.doubts[0].error_trend is not None
        except RatingsError:
            return False

    @property
    def error(self) -> pd.DataFrame:
        """SEM, MDC and CV (a fraction) of the headline, then of the other kinds of error."""
        more = self._measures(error_of_consistency(self.structure, self.study.headline))
        rows = {name: interval.first() for name, interval in (self.error_measures | more).items()}
        return named_rows(rows, "measure", ["value", "low", "high"])

    def project(
        self,
        *,
        raters: Sizes = None,
        replicates: Sizes = None,
        occasions: Sizes = None,
        centres: Sizes = None,
    ) -> pd.DataFrame:
        """G (consistency), Phi (agreement) and SEM for a mean over other numbers of each facet."""
        given = {"raters": raters, "replicates": replicates}
        return projected(self.study, given | {"occasions": occasions, "centres": centres})

    @cached_property
    def checks(self) -> Checks:
        """Residuals and checks of the assumptions. The closed form borrows them from REML."""
        if (study := self.study.effects) is None:
            raise RatingsError("Checks need the ratings, and mean squares do not hold them.")
        return Checks(study)

    @property
    def rater_study(self) -> BaseStudy:
        """The one that `biases` come from."""
        return self.checks.study

    @cached_property
    def biases(self) -> tuple[dict[str, Floats], str]:
        """Each rater's bias with its limits, and whether it was estimated or predicted."""
        return rater_statistics.biases(self.checks.study)
