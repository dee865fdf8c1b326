"""What results and documents may ask of an engine. REML, ANOVA and latent fits answer it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from reliability.arrays import Floats
from reliability.data.design.structure import Structure
from reliability.intervals.quantities import Interval, Ratio, Weights
from reliability.models.forms import Form
from reliability.models.settings import Settings

if TYPE_CHECKING:
    from reliability.models.study import Study


@dataclass(frozen=True)
class Estimator:
    name: str  # on the screen
    how: str  # ends "Variance components were estimated ..."
    by_likelihood: bool  # and so takes gaps to be missing at random
    in_spss: bool = True  # whether SPSS has this model


class Variances(Protocol):
    """The variances of one fit. Arrays have a row an outcome, and a column for each of `names`."""

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def variances(self) -> Floats: ...

    @property
    def standard_errors(self) -> Floats: ...

    @property
    def merged(self) -> Mapping[str, str]:
        """Each term that cannot be told from another, with the one that includes it."""

    @property
    def fixed_names(self) -> Sequence[str]:
        """The terms that are spreads of fixed effects."""

    def total(self, weights: Weights) -> Floats: ...

    def value(self, ratio: Ratio) -> Floats: ...

    def coefficient(self, ratio: Ratio, method: str, tail: float) -> Interval: ...

    def variance(self, weights: Weights, method: str, tail: float) -> Interval: ...

    def sd(self, weights: Weights, method: str, tail: float) -> Interval: ...

    def test(self, ratio: Ratio, null: float, method: str) -> tuple[Floats, Floats, Floats, Floats]:
        """F, its two df and the one-sided p-value."""


class Model(Protocol):
    @property
    def estimator(self) -> Estimator: ...

    @property
    def structure(self) -> Structure: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def adjusted(self) -> bool:
        """Whether there are covariates."""

    @property
    def forms(self) -> Sequence[Form]: ...

    @property
    def headline(self) -> Form: ...

    @property
    def effects(self) -> "Study | None":
        """The fit that gives raters' effects and residuals; None without exact ratings."""

    def form(self, name: str) -> Form: ...

    def components(self, form: Form) -> Variances:
        """Raises NotEstimableError if the design holds no information on `form`."""
