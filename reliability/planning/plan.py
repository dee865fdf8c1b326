"""The design of a study to be simulated, apart from its number of subjects."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import as_list
from reliability.data.ratings import Ratings
from reliability.data.table import Table
from reliability.messages import require_choice
from reliability.planning.allocation import MOST_CENTRES, MOST_RATERS, MOST_RATINGS, allocate
from reliability.planning.limits import refusal, variance, whole
from reliability.reml.design import RESIDUAL
from reliability.words import listed

_TERMS = ("subject", "rater", "centre", "centre:rater", "subject:rater", RESIDUAL)
_MOST_SIZES = 20


def sizes_to_try(subjects: Any) -> list[int]:
    sizes = as_list(subjects[: _MOST_SIZES + 1] if isinstance(subjects, range) else subjects)
    if isinstance(subjects, Mapping) or not 1 <= len(sizes) <= _MOST_SIZES:
        raise refusal("{subjects=} takes a number, or up to {most} to compare.", most=_MOST_SIZES)
    return sorted({whole("subjects", size, 3, MOST_RATINGS // 2) for size in sizes})


@dataclass(frozen=True)
class Plan:
    raters: int | None  # None for a one-way design
    raters_per_subject: int | None  # None for all that are available
    centres: int
    local_raters: bool
    replicates: int

    @classmethod
    def checked(
        cls, raters: Any, per_subject: Any, centres: Any, local_raters: bool, replicates: Any
    ) -> "Plan":
        replicates = whole("replicates", replicates, 1, 1000)
        if raters is None and (per_subject is None or local_raters or replicates > 1):
            raise refusal(
                "Give the number of raters in {raters=}. For a one-way design, in which subjects "
                "share no raters, give {raters_per_subject=} alone."
            )
        if per_subject is not None:
            per_subject = whole("raters_per_subject", per_subject, 2, MOST_RATERS)
        return cls(
            None if raters is None else whole("raters", raters, 2, MOST_RATERS),
            per_subject,
            1 if centres is None else whole("centres", centres, 1, MOST_CENTRES),
            bool(local_raters),
            replicates,
        )

    def variances(self, pilot: Mapping[str, float], given: Any) -> dict[str, float]:
        """The pilot's variances and those given, checked against this design."""
        if given is not None and not isinstance(given, Mapping | pd.Series):
            raise refusal(
                "{variances=} takes a mapping from term to variance, not {given!r}.", given=given
            )
        terms = {**pilot, **({} if given is None else dict(given))}
        for term in terms:
            require_choice("variances", term, _TERMS)
        needed = ["subject", *["rater"] * bool(self.raters), *["centre"] * (self.centres > 1)]
        if lacking := [term for term in [*needed, RESIDUAL] if term not in terms]:
            raise refusal(
                "This design needs the {terms} variance"
                + (", which the pilot lacks." if pilot else ".")
                + " Give it in {variances=}, as 0 if you expect none.",
                terms=listed(lacking),
            )
        checked = {term: variance(term, terms[term]) for term in _TERMS if term in terms}
        if self.centres == 1 and any(v for term, v in checked.items() if "centre" in term):
            raise refusal("A centre variance needs the number of centres. {Pass} {centres=}.")
        if not checked[RESIDUAL] > 1e-12 * sum(checked.values()):
            raise refusal("The residual variance must be above 0. Give one in {variances=}.")
        if self.raters is None:  # every rating has a rater of its own
            checked[RESIDUAL] += sum(checked.pop(term) for term in list(checked) if "rater" in term)
        if self.local_raters:  # each rater works at one centre, so the two terms are one
            checked["rater"] += checked.pop("centre:rater", 0)
        return checked

    def ratings(self, n_subjects: int, rng: np.random.Generator) -> Ratings:
        """The ratings of a study with no gaps, whose scores are still to be drawn."""
        pool = self.raters or self.raters_per_subject or 0
        centres = self.centres if self.centres > 1 else None
        table = allocate(n_subjects, pool, self.raters_per_subject, centres, self.local_raters, rng)
        whole("replicates", self.replicates, 1, MOST_RATINGS // len(table))
        if self.raters is None:
            table = table.drop(columns="rater")
        frame = table.loc[table.index.repeat(self.replicates)].reset_index(drop=True)
        roles = {role: role for role in frame.columns}
        arguments = roles | {"score": "score", "nested": [], "replicates": self.replicates > 1}
        return Table.load(frame.assign(score=0.0), arguments).ratings()
