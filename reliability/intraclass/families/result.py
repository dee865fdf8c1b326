"""The ICCs of scores that are only known to lie in an interval, such as below a limit."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.components.latent_blocks import effect_tables
from reliability.data.ratings import Ratings
from reliability.data.scores.censoring import WORDS
from reliability.document import Block, Quantity
from reliability.intervals.estimate import Estimate
from reliability.intraclass.families import notes, tables
from reliability.intraclass.result import CoefficientsResult
from reliability.messages import Message
from reliability.models.latent_fit import LatentFitted, WithoutReml, refuse, require_own_interval
from reliability.models.latent_study import LatentStudy
from reliability.models.oddities import suspected_codes
from reliability.models.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class LatentResult(WithoutReml, CoefficientsResult):
    """As it stands, the result for censored scores, whose ICCs and errors keep their meaning."""

    study: LatentStudy
    ratings: Ratings
    arguments: Mapping[str, Any]

    @classmethod
    def of(cls, ratings: Ratings, settings: Settings, arguments: Mapping[str, Any]) -> Self:
        study = LatentStudy(ratings, ratings.scores[None], settings)
        result = cls(study, ratings, {**arguments, **asdict(settings)})
        result._require_settings()
        study.components(study.headline).value(study.headline.ratio)
        return result

    def _require_settings(self) -> None:
        require_own_interval(self.study.settings.interval)

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        slow = self.fixed_by_default and self.fitted.fit.is_slow
        return (*notes.latent_notes(self, self.study), *[notes.THESE_RATERS_ONLY] * slow)

    @property
    def shows_other_raters(self) -> bool:
        """That takes a second fit, which would double a long wait."""
        return self.fixed_by_default and not self.fitted.fit.is_slow and super().shows_other_raters

    @property
    def for_other_raters(self) -> Estimate | None:
        """At perfect agreement the raters do not differ, and other raters would add nothing."""
        return None if self.headline.value > 1 - 1e-12 else super().for_other_raters

    @property
    def fitted(self) -> LatentFitted:
        return self.study.behind(self.study.headline)

    @property
    def variances(self) -> dict[str, float]:
        return dict(self.fitted.variances)

    @property
    def components(self) -> pd.DataFrame:
        return self.fitted.components_table(self.study.settings.tail)

    @property
    def fixed_effects(self) -> pd.DataFrame:
        """Estimate, SE, z, p and interval for each covariate, and for any intercept."""
        return self.study.fullest.fixed_effects(self.study.settings.tail)

    @cached_property
    def suspected_codes(self) -> list[float]:
        """Among exact scores. The others were checked as they were read."""
        if (sides := self.ratings.sides) is None:
            return []
        return suspected_codes(self.ratings.scores[None, sides == 0], self.transform).get(0, [])

    @property
    def rater_study(self) -> LatentStudy:
        return self.study

    @cached_property
    def biases(self) -> tuple[dict[str, Floats], str]:
        return self.study.biases()

    @property
    def raters(self) -> pd.DataFrame:
        """Each rater's (or visit's) count and bias, which for categories is leniency."""
        if (role := self.structure.primary) is None:
            columns = ["n", "bias", "bias_low", "bias_high"]
            return pd.DataFrame(columns=columns, index=pd.Index([], name="rater"))
        factor, (bias, kind) = self.ratings.factors[role], self.biases
        counts = {"n": factor.counts}
        if self.ratings.sides is not None:
            counts["censored"] = factor.sums(np.abs(self.ratings.sides)).astype(np.intp)
        index = pd.Index(factor.labels, name=role)
        return pd.DataFrame(counts | bias | {"bias_kind": kind}, index=index, copy=True)

    def facts(self) -> dict[str, Any]:
        if (sides := self.ratings.sides) is None:
            return super().facts()
        counts = {word: int((sides == side).sum()) for side, word in WORDS.items()}
        return super().facts() | {"censored": counts}

    def _more_tables(self, quantity: Quantity) -> Iterator[Block]:
        if self.structure.primary:
            yield tables.raters(self, lambda: self.raters, quantity)
        fitted = self.study.fullest if self.study.adjusted else self.fitted
        yield from effect_tables(fitted, self.headline.level)

    @property
    def checks(self) -> NoReturn:
        refuse("Checks of residuals are", self.ratings)

    @property
    def discrepant(self) -> NoReturn:
        refuse("The table of discrepant ratings is", self.ratings)
