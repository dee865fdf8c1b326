"""The result for yes/no findings and grades: latent ICCs, and agreement on the categories."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import pandas as pd

from reliability.components.latent_blocks import shares_frame
from reliability.document import Document, Quantity
from reliability.document.numbers import percent
from reliability.errors import RatingsError
from reliability.intervals.estimate import Estimate
from reliability.intervals.quantities import Interval, Weights
from reliability.intraclass.families import observed
from reliability.intraclass.families.document import CategoricalWording
from reliability.intraclass.families.result import LatentResult
from reliability.messages import Message
from reliability.models.forms import NO_LATENT_MEAN, Form
from reliability.models.latent_fit import Observed
from reliability.models.settings import Settings
from reliability.models.tables import named_rows

_COLUMNS = [name + end for name in Observed._fields for end in ("", "_low", "_high")]


@dataclass(frozen=True, eq=False, repr=False)
class CategoricalResult(LatentResult):
    """Every ICC is latent. `["kappa"]` and `["agreement"]` are on the scale that raters use."""

    def _require_settings(self) -> None:
        super()._require_settings()
        if self.study.settings.scale != Settings.scale:
            raise RatingsError(
                Message("A latent ICC gets no verdict, as it overstates agreement. Omit {scale=}.")
            )

    def __getitem__(self, name: str) -> Estimate:
        if (key := str(name).strip().lower()) in Observed._fields:
            return getattr(self.observed_of(observed.observable(self.study)), key)
        return super().__getitem__(name)

    def __contains__(self, name: str) -> bool:
        return str(name).strip().lower() in Observed._fields or super().__contains__(name)

    def observed_of(self, form: Form) -> Observed:
        if form.name not in self._observed:
            self._observed[form.name] = observed.by_model(self.study, form)
        return self._observed[form.name]

    @cached_property
    def _observed(self) -> dict[str, Observed]:
        return {}

    @property
    def observed(self) -> pd.DataFrame:
        """Kappa and the chance of agreement, for each reported ICC that is about single ratings."""
        rows = {
            form.name: tuple(x for e in self.observed_of(form) for x in (e.value, e.low, e.high))
            for form in (observed.observable(self.study), *self.companions)
            if observed.is_observable(form) and not math.isnan(self.estimate(form).value)
        }
        return named_rows(rows, "name", _COLUMNS)

    @property
    def thresholds(self) -> pd.DataFrame:
        """Where the latent score is cut, for the average rater and covariates of zero."""
        return self.fitted.thresholds(self.study.settings.tail)

    @property
    def shares(self) -> pd.DataFrame:
        """The observed and fitted share of each category: in all, and for each rater."""
        return shares_frame(self.fitted, self.ratings.factors.get(self.structure.primary or ""))

    @cached_property
    def companions(self) -> list[Form]:
        return [form for form in super().companions if not form.average]

    def verdict_of(self, estimate: Estimate) -> str:
        """The usual bands were made for scores that can be seen, and would flatter a latent ICC."""
        return ""

    def _compute(self, form: Form, method: str) -> Estimate:
        computed = super()._compute(form, method)
        return replace(computed, description=f"latent scale, {computed.description}")

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        return (*super().messages, *self._misfit())

    def _misfit(self) -> Iterator[Message]:
        form, chance = observed.observable(self.study), self["agreement"]
        agreeing, pairs = observed.in_the_data(self.ratings, self.structure, form)
        if pairs and not chance.low - 1e-6 <= agreeing / pairs <= chance.high + 1e-6:
            yield Message(
                "The model fits poorly: {seen} of the pairs of ratings agreed, which is outside "
                "its interval for that. Check that every rater used the same codes and that the "
                "categories are in order, and see {categorical_agreement()}, which needs no model.",
                kind="misfit",
                seen=percent(agreeing / pairs),
            )

    def _caution(self, form: Form, computed: Estimate) -> str:
        mean = (
            "This ICC is for a mean of latent scores, which nobody sees. A mean or a majority of "
            "the categories is less reliable."
        )
        return f"{super()._caution(form, computed)} {mean * form.average}".strip()

    def _measures(self, kinds: Mapping[str, Weights]) -> dict[str, Interval]:
        """None: the latent scale has no units."""
        return {}

    def project(self, **sizes: Any) -> NoReturn:
        raise RatingsError(NO_LATENT_MEAN)

    def facts(self) -> dict[str, Any]:
        assert self.ratings.grades is not None
        both = {name: asdict(self[name]) for name in Observed._fields}
        return super().facts() | both | {"categories": list(self.ratings.grades.labels)}

    def _document(self, quantity: Quantity) -> Document:
        wording = CategoricalWording(self, self.observed_of, quantity)
        return wording.document(lambda: self.observed, self._more_tables(quantity))
