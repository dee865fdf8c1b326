"""A coefficient's standard error, limits and test, over subjects or the units that hold them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from reliability.agreement.interval import Disagreement
from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.data.ratings import Ratings
from reliability.errors import RatingsError
from reliability.intervals.estimate import Estimate, Test, tail_of
from reliability.messages import Argument, Message, Text, require_choice
from reliability.options import AS_ELSEWHERE, KAPPA_INTERVAL

_FEW = 20


def interval_method(interval: str) -> str:
    require_choice("interval", interval, KAPPA_INTERVAL.choices)
    return "wald" if interval in AS_ELSEWHERE else "score"


def sampled_role(ratings: Ratings) -> str:
    """What was sampled independently: the outermost thing that holds the subjects."""
    return next(role for role in ("centre", "cluster", "subject") if role in ratings.factors)


def holders(ratings: Ratings) -> Grouping | None:
    """Each subject's centre or cluster, if there are such."""
    role, subject = sampled_role(ratings), ratings.factors["subject"]
    if role == "subject":
        return None
    units = subject.parents(ratings.factors[role])
    if np.count_nonzero(units.sums(1.0 * (subject.counts > 1))) < 2:
        raise RatingsError(
            Message(
                "Every subject with two ratings or more is in one {role} of {column!r}, and an "
                "interval over {role}s needs at least two. For an interval that describes this "
                "{role} alone, leave out {argument}.",
                role=role,
                column=ratings.factors[role].column,
                argument=Argument(role),
            )
        )
    return units


@dataclass(frozen=True, eq=False)
class Sample:
    """`classical` asks for the standard error and normal quantile of SPSS's kappa, not Gwet's."""

    parts: Disagreement
    units: Grouping | None = None
    method: str = "score"
    classical: bool = False

    @property
    def value(self) -> float:
        return self.parts.coefficient

    @cached_property
    def standard_error(self) -> float:
        sums = self._by_unit(self._published)
        unbiased = 1 if self.normal else len(sums) / (len(sums) - 1)
        return math.sqrt(unbiased * (sums @ sums)) / len(self.parts.observed)

    @property
    def pulls(self) -> Floats:
        """Each unit's part in the error, scaled so that two estimates' products sum to their r."""
        sums = self._by_unit(self.parts.influence if self.method == "score" else self._published)
        size = np.linalg.norm(sums)
        return sums / size if size > 1e-10 else 0 * sums

    def estimate(self, name: str, level: float, test: Test | None, about: str = "") -> Estimate:
        low, high = self.limits(tail_of(level))
        return Estimate(name, self.value, low, high, level, self.method, test, about)

    def limits(self, tail: float) -> tuple[float, float]:
        if self.method == "score":
            return self.parts.limits(max(-stdtrit(df, tail) * by for by, df in self._scales))
        (below, above), lowest = self.margins(tail), min(self.parts.floor, self.value)
        return max(self.value - below, lowest), min(self.value + above, 1.0)

    def margins(self, tail: float) -> tuple[float, float]:
        """Below and above the estimate. Wald's are not cut short at the ends of the scale."""
        if self.method == "score":
            low, high = self.limits(tail)
            return self.value - low, high - self.value
        quantile = ndtri(tail) if self.normal else stdtrit(self._wald_df, tail)
        return (float(-quantile * self.standard_error),) * 2

    def test(self, null: float) -> Test:
        """Two-sided, and significant just when the interval leaves out `null`."""
        if self.method == "score":
            score = self.parts.score(null)
            tests = [t_test(score / by, df, null) for by, df in self._scales]
            return max(tests, key=lambda test: test.p)
        with np.errstate(divide="ignore"):
            t = self.value - null and np.divide(self.value - null, self.standard_error)
        return t_test(float(t), self._wald_df, null)

    @property
    def normal(self) -> bool:
        return self.classical and self.units is None

    @property
    def _published(self) -> Floats:
        return self.parts.influence if self.parts.published is None else self.parts.published

    def _by_unit(self, values: Floats) -> Floats:
        return values if self.units is None else self.units.sums(values)

    @property
    def _wald_df(self) -> int:
        return (len(self.parts.observed) if self.units is None else self.units.size) - 1

    @cached_property
    def _scales(self) -> list[tuple[float, float]]:
        """The score over a factor is t on some df: for subjects, and for the units that hold them.

        The interval is the wider of the two. For units the factor is the root of the design effect,
        by the jackknife, and the df are Bell and McCaffrey's (2002), which allow for unequal sizes.
        """
        influence, weights = self.parts.influence, self.parts.weights
        weights = np.ones(len(influence)) if weights is None else weights
        of_subjects = (1.0, np.count_nonzero(weights) - 1.0)
        if self.units is None:
            return [of_subjects]
        shares = weights / weights.sum()
        leverage = self.units.sums(shares)
        apart = np.sum((influence / (1 - shares)) ** 2)
        together = np.sum((self.units.sums(influence) / (1 - leverage)) ** 2)
        effect = together / apart if apart > 1e-20 else 1.0
        terms = leverage**2 / (1 - leverage)
        df = 1 / (leverage @ leverage + terms.sum() ** 2 - terms @ terms)
        return [of_subjects, (math.sqrt(max(effect, 1e-12)), float(df))]


def sample_cautions(ratings: Ratings, sample: Sample) -> Iterator[Text]:
    if sample.method == "wald" and sample.standard_error < 1e-12:
        yield Message(
            "The standard error is 0, so the Wald interval has no width and overstates the "
            "certainty. Leave out {interval=} for the score interval."
        )
    role = sampled_role(ratings)
    n_units, n_paired = ratings.factors[role].size, np.sum(ratings.factors["subject"].counts > 1)
    if role != "subject" and n_units < _FEW:
        alone = Message(" To describe these centres alone, leave out {centre=}.")
        yield Message(
            "With only {n} {role}s, little is known of how {role}s differ, so an interval over "
            "them can be wide and is only a guide.{alone}",
            kind="few clusters",
            n=n_units,
            role=role,
            alone=alone if role == "centre" else "",
        )
    elif n_paired < _FEW:
        yield Message(
            "With fewer than {fewest} subjects{twice} the interval is only a guide.",
            kind="few subjects",
            fewest=_FEW,
            twice=" rated more than once" * bool(n_paired < n_units),
        )


def t_test(t: float, df: float, null: float = 0.0) -> Test:
    return Test(t, float(2 * stdtr(df, -abs(t))), df, null=null, name="t")
