"""`simulate_design`: interval width and power for a design that no formula covers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.origin import Paths
from reliability.document import Document, Quantity, Result
from reliability.intraclass.result import CoefficientsResult
from reliability.messages import Text
from reliability.models.forms import Form
from reliability.models.settings import Settings
from reliability.planning import simulate_document as words
from reliability.planning.limits import fraction, generator, whole
from reliability.planning.performance import performance
from reliability.planning.pilot import PilotVariances, pilot_variances
from reliability.planning.plan import Plan, sizes_to_try
from reliability.planning.simulation import Simulation


def simulate_design(
    pilot: CoefficientsResult | None = None,
    *,
    subjects: int | Sequence[int],
    raters: int | None = None,
    raters_per_subject: int | None = None,
    variances: Mapping[str, float] | None = None,
    centres: int | None = None,
    local_raters: bool = False,
    replicates: int = 1,
    gaps: float = 0,
    form: str | None = None,
    minimum: float = 0,
    width: float | None = None,
    confidence_level: float = 0.95,
    alpha: float = 0.05,
    interval: str = "auto",
    simulations: int = 1000,
    rng: int | np.random.Generator | None = 0,
) -> "SimulatedDesign":
    """Simulate normal ratings for a planned design, and analyse each study as `icc` would.

    Args:
        pilot: A result of `icc` or `icc_anova`, for its variances and any form chosen for it.
        subjects: The number of subjects, or several numbers to compare.
        raters: The number of raters in all. Without it the design is one-way.
        raters_per_subject: By default, every rater available. See `allocate_raters`.
        variances: By term: "subject", "rater", "residual", "centre", "centre:rater" and
            "subject:rater". They add to a pilot's, or replace them.
        centres, local_raters: As for `allocate_raters`.
        replicates: Ratings of a subject by each of its raters.
        gaps: The chance that any one rating is lost.
        form, confidence_level, interval: As for `icc`, and with the same defaults.
        minimum, alpha: Power is that of the one-sided test against `minimum` at level `alpha`;
            assurance is the chance that the interval's lower limit exceeds `minimum`.
        width: Also give the chance that the interval is no wider than this.
        simulations: The number of studies at each size.
        rng: A seed or Generator. The same call gives the same figures; None gives fresh ones.
    """
    minimum, alpha = fraction("minimum", minimum, 0.6, least=0), fraction("alpha", alpha, 0.05)
    width = None if width is None else fraction("width", width, 0.2)
    gaps, count = fraction("gaps", gaps, 0.1, least=0), whole("simulations", simulations, 10, 10**6)
    plan = Plan.checked(raters, raters_per_subject, centres, local_raters, replicates)
    known = pilot_variances(pilot, centres=plan.centres > 1, raters=raters is not None)
    assumed = plan.variances(known.variances, variances)
    sizes, random = sizes_to_try(subjects), generator(rng)
    settings = Settings(form or known.form, None, confidence_level, minimum, interval)
    if len(sizes) > 1:  # too few subjects for the raters must not come to light only at the end
        plan.ratings(sizes[0], generator(0))
    rows = {}
    for size in reversed(sizes):  # the largest first, so that a refusal comes at once
        simulation = Simulation(plan.ratings(size, random), assumed, settings, gaps)
        simulation.require_feasible(count, size / sum(sizes))
        figures = performance(simulation.run(count, random), minimum, alpha, width)
        rows[size] = {"ratings": len(simulation.planned)} | figures
    arguments = {"subjects": sizes, **vars(plan), "variances": assumed, "gaps": gaps}
    arguments |= {"form": simulation.form.name, "minimum": minimum, "width": width, "alpha": alpha}
    arguments |= {"confidence_level": confidence_level, "interval": interval, "simulations": count}
    arguments["rng"] = int(rng) if isinstance(rng, int | np.integer) else None
    return SimulatedDesign(arguments, simulation.form, rows, known)


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedDesign(Result):
    arguments: Mapping[str, Any]
    form: Form
    _rows: Mapping[int, Mapping[str, float]]
    _pilot: PilotVariances
    ratings = None

    @property
    def source(self) -> Paths:
        return self._pilot.source

    @property
    def table(self) -> pd.DataFrame:
        """A row for each number of subjects. Each `_se` is a Monte Carlo standard error."""
        table = pd.DataFrame.from_dict(dict(self._rows), orient="index")
        return table.sort_index().rename_axis("subjects")

    @property
    def width(self) -> Any:
        """The interval's mean width: a float, or for several sizes a Series."""
        return self._column("width")

    @property
    def power(self) -> Any:
        return self._column("power")

    @property
    def assurance(self) -> Any:
        return self._column("assurance")

    @property
    def coverage(self) -> Any:
        return self._column("coverage")

    def _column(self, name: str) -> Any:
        column = self.table[name]
        return column if len(column) > 1 else float(column.iloc[0])

    @property
    def messages(self) -> list[Text]:
        return [*words.notes(self.arguments, self.form, self.table), *self._pilot.notes]

    def _document(self, quantity: Quantity) -> Document:
        return words.document(self.arguments, self.form, self.table, quantity)
