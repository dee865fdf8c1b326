"""`d_study`: G and Phi coefficients for any model of variance components."""

from collections.abc import Mapping, Sequence

import pandas as pd

from reliability.components.projection import project
from reliability.components.result import VariancesResult
from reliability.errors import RatingsError
from reliability.intervals.components import ROBUST
from reliability.intervals.estimate import tail_of
from reliability.intervals.quantities import Ratio
from reliability.messages import Message, require_choice
from reliability.models.forms import NO_LATENT_MEAN, averaged
from reliability.reml.design import RESIDUAL

_REPLICATES = "replicates"


def d_study(
    result: VariancesResult,
    *,
    subject: str,
    sizes: Mapping[str, float | Sequence[float]] | None = None,
) -> pd.DataFrame:
    """G (relative), Phi (absolute) and SEM, with intervals, for a mean over `sizes` of each facet.

    `result` comes from `variance_components`, and `subject` is the term being measured. A facet
    that `sizes` leaves out keeps its size in the study. A nested facet's size is per level of the
    facet that holds it. "replicates" counts the scores that share every column.
    """
    if not isinstance(result, VariancesResult):
        raise RatingsError(
            Message(
                "{d_study()} takes a result of {variance_components()}. "
                "A result of {icc()} has .project()."
            )
        )
    if result.ratings.grades:
        raise RatingsError(NO_LATENT_MEAN)
    ratings, factors = result.ratings, result.ratings.factors
    require_choice("subject", subject, result.term_columns)
    holders = {
        inner: {outer for outer in factors if factors[inner].within(factors[outer])}
        for inner in factors
    }
    roles = {
        term: frozenset().union(*(holders[column] for column in columns))
        for term, columns in result.term_columns.items()
    }
    roles[RESIDUAL] = frozenset([*factors, _REPLICATES])
    subject_roles, subject_columns = roles[subject], result.term_columns[subject]

    observed = {}
    for facet in (column for column in factors if column not in subject_roles):
        around = holders[facet] - {facet}
        # A facet that is only ever named with another, as in "task:rater", is nested in it.
        around |= frozenset.intersection(*(r for r in roles.values() if facet in r)) - {facet}
        groups = ratings.cells(*subject_columns, *(around - {_REPLICATES}))
        observed[facet] = groups.cross(factors[facet]).size / groups.size
    if (per_cell := len(ratings) / ratings.cells(*factors).size) > 1:
        observed[_REPLICATES] = per_cell
    if not isinstance(sizes, Mapping | None):
        fault = "{sizes=} takes each facet with its number, such as {sizes=example}."
        raise RatingsError(Message(fault, example=dict.fromkeys(observed, 3)))
    for facet in sizes or {}:
        require_choice("sizes", facet, observed)

    signal = {term: 1.0 for term, involved in roles.items() if involved <= subject_roles}

    def ratio(definition: str, counts: Mapping[str, float]) -> Ratio:
        error = [
            term
            for term, involved in roles.items()
            if term not in signal and (definition == "agreement" or involved & subject_roles)
        ]
        return Ratio(signal, averaged(roles, error, counts))

    tail = tail_of(result.confidence_level)
    return project(result.estimates, ratio, {**observed, **(sizes or {})}, ROBUST, tail)
