"""Ratings in categories, from which any of the chance-corrected coefficients can be taken."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reliability.agreement import chance_tests, kappa, loading, mix_ups, scales, wording
from reliability.agreement.distances import Distances
from reliability.agreement.interval import Disagreement
from reliability.agreement.result import Coefficient
from reliability.agreement.sampling import Sample, holders, interval_method
from reliability.codes import Grouping
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import Categories
from reliability.errors import RatingsError
from reliability.intervals.estimate import Test, tail_of
from reliability.messages import Message, Text
from reliability.models.closed_form import as_table
from reliability.models.tables import named_rows
from reliability.words import counted, listed

MEASURES = {
    "percent": kappa.percent,
    "Cohen": kappa.cohen,
    "Fleiss": kappa.fleiss,
    "Gwet": kappa.gwet,
    "Brennan-Prediger": kappa.brennan_prediger,
    "Krippendorff": kappa.krippendorff,
}
MOST_CATEGORY_INTERVALS = 30
_ALIASES = {key.casefold(): key for key in MEASURES} | {
    "kappa": "kappa",  # whichever suits the number of raters
    "conger": "Cohen",
    "pabak": "Brennan-Prediger",
    "ac1": "Gwet",
    "ac2": "Gwet",
    "cohen_kappa": "Cohen",
    "fleiss_kappa": "Fleiss",
    "krippendorff_alpha": "Krippendorff",
}
_NEED_VARIATION = ("Cohen", "Fleiss", "Krippendorff")


def measure_key(name: Any) -> Any:
    """The key in `MEASURES` that `name` means, or "kappa", or else `name`."""
    return _ALIASES.get(str(name).casefold(), name)


@dataclass(frozen=True, eq=False)
class Panel:
    """`role` is what takes the rater's part, if anything. For `classical`, see `Sample`."""

    ratings: Ratings
    role: str | None
    scale: Categories
    distances: Distances
    weights: str | None
    interval: str
    level: float
    classical: bool = False

    @classmethod
    def of(
        cls,
        call: str,
        ratings: Ratings,
        scale: Categories,
        weights: str | None,
        interval: str,
        level: float,
    ) -> "Panel":
        tail_of(level)
        role = loading.rater_role(call, ratings)
        loading.require_subjects(call, loading.rated_twice(ratings), 2)
        if len(scale) < 2:
            scales.require_variation(ratings, scale)
        distances = scales.for_kappa(scale, weights)
        return cls(ratings, role, scale, distances, weights, interval_method(interval), level)

    @cached_property
    def tally(self) -> kappa.Tally:
        factors, codes = self.ratings.factors, self.ratings.scores.astype(np.intp)
        raters = factors[self.role] if self.role else None
        return kappa.Tally(factors["subject"], codes, self.distances, raters)

    @cached_property
    def units(self) -> Grouping | None:
        return holders(self.ratings)

    @property
    def n_raters(self) -> int:
        return self.ratings.factors[self.role].size if self.role else 0

    @property
    def settings(self) -> dict[str, Any]:
        return {"weights": self.weights, "interval": self.interval, "confidence_level": self.level}

    def name(self, key: str) -> str:
        return wording.named(key, bool(self.weights), self.n_raters)[0]

    def sample(self, parts: Disagreement) -> Sample:
        return Sample(parts, self.units, self.interval, self.classical)

    def for_measure(self, key: str) -> "Panel":
        """Krippendorff's alpha has no use for a subject that was rated once."""
        kept = loading.rated_twice(self.ratings) if key == "Krippendorff" else self.ratings
        return self if kept is self.ratings else replace(self, ratings=kept)

    def defines(self, key: str) -> bool:
        return key not in _NEED_VARIATION or bool(np.ptp(self.for_measure(key).ratings.scores))

    def require_raters(self, what: str) -> None:
        if self.role is None:
            raise RatingsError(
                Message(
                    "{what} needs to know who gave each rating. Name that column with {rater=}; a "
                    "table of counts with a row a subject does not have it.",
                    what=what,
                )
            )

    def coefficient(self, key: str, arguments: Mapping[str, Any]) -> Coefficient:
        """The `bare` coefficient with its notes and tables added."""
        panel = self.for_measure(key)
        return replace(
            self.bare(key, arguments),
            cautions=tuple(panel.cautions(key)),
            crossed=panel.crossed if key == "Cohen" else None,
            each_category=panel.by_category if key == "Fleiss" else None,
        )

    def bare(self, key: str, arguments: Mapping[str, Any]) -> Coefficient:
        panel = self.for_measure(key)
        if key == "Cohen":
            self.require_raters("Cohen's kappa")
        if not panel.defines(key):
            scales.require_variation(panel.ratings, self.scale)
        parts = MEASURES[key](panel.tally)
        sample, about = panel.sample(parts), f"{self.weights} weights" if self.weights else ""
        means = {"observed": parts.observed.mean(), "chance": parts.chance.mean()}
        shares = {kind: float(1 - mean / self.distances.widest) for kind, mean in means.items()}
        return Coefficient.of(
            sample.estimate(self.name(key), self.level, panel._test(key, sample), about),
            wording=wording.categorical(
                key, self.weights, panel.ratings, self.n_raters, self.scale
            ),
            ratings=panel.ratings,
            role=self.role,
            arguments={**arguments, **self.settings},
            categories=self.scale,
            se=sample.standard_error,
            sample=sample,
            agreement={} if key == "percent" else shares,
        )

    @cached_property
    def crossed(self) -> pd.DataFrame | None:
        """The subjects by their two ratings, if there are two raters and no gaps."""
        if not self.role or self.n_raters != 2 or self.tally.subjects.counts.min() < 2:
            return None
        size, labels = len(self.scale), self.scale.labels
        cells = as_table(self.ratings, self.role).astype(np.intp) @ [size, 1]
        counts = np.bincount(cells, minlength=size**2).reshape(size, size)
        first, second = self.ratings.factors[self.role].labels
        crossed = pd.DataFrame(counts, index=labels, columns=labels)
        return crossed.rename_axis(f"{first} (rows) by {second} (columns)")

    def by_category(self) -> pd.DataFrame | None:
        """Fleiss's kappa for each category against all the others, if the categories are few."""
        tally, yes_or_no = self.tally, Distances("nominal", np.arange(2.0))
        if np.count_nonzero(tally.shares) > MOST_CATEGORY_INTERVALS:
            return None
        rows = {}
        for code, count in zip(*np.unique(tally.codes, return_counts=True), strict=True):
            chosen = (tally.codes == code).astype(np.intp)
            sample = self.sample(kappa.fleiss(kappa.Tally(tally.subjects, chosen, yes_or_no)))
            figures = (sample.value, *sample.limits(tail_of(self.level)))
            rows[self.scale.label(code)] = (count, count / len(chosen), *figures)
        return named_rows(rows, "category", ["n", "share", "kappa", "low", "high"])

    def cautions(self, key: str, name: str = "the coefficient") -> Iterator[Text]:
        ratings, role, scale = self.ratings, self.role, self.scale

        def value(other: Ratings) -> float:
            return MEASURES[key](replace(self, ratings=other).tally).coefficient

        yield from mix_ups.cautions(ratings, role, scale, value, name)
        yield from scales.cautions(ratings, role, scale, spaced=bool(self.weights))
        if key == "Cohen" and role and self.crossed is not None:
            yield from _constant(loading.constant_raters(ratings, role))
        if once := np.sum(self.tally.subjects.counts == 1):
            yield Message(
                "Rated only once: {subjects}. Such ratings count towards how common each category "
                "is, but cannot show agreement. They also inflate Gwet's standard error, and so a "
                "Wald interval, but not the score interval.",
                kind="rated once",
                subjects=counted(once, "subject"),
            )
        if not self.weights:
            yield from scales.weights_hint(scale)

    def _test(self, key: str, sample: Sample) -> Test | None:
        if key in ("percent", "Krippendorff"):
            return None
        if self.units is None and key == "Fleiss":
            return chance_tests.fleiss_test(sample.value, self.tally)
        if self.units is None and key == "Cohen" and self.crossed is not None:
            return chance_tests.cohen_test(sample.value, self.crossed.to_numpy(), self.distances)
        return sample.test(0.0)


def _constant(raters: list[str]) -> Iterator[str]:
    if raters:
        yield (
            f"Only one category was used by {listed(raters)}, so Cohen's kappa is 0 however often "
            "the two agree."
        )
