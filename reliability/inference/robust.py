"""How much more the strata vary from subject to subject than normal theory expects.

Deleting a subject and taking one scoring step changes a stratum by that subject's share of its
sum of squares, so the jackknife needs no refit and costs one pass over the ratings.
"""

from dataclasses import dataclass

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.reml.design import RESIDUAL
from reliability.reml.effects import Effects


@dataclass(frozen=True)
class Inflation:
    """Divisors of the df by stratum, at least 1: for coefficients, and for sums of variances."""

    of_ratios: dict[str, Floats]
    of_sums: dict[str, Floats]


def influence(effects: Effects, unit: str) -> dict[str, Floats]:
    """The change in the log of each stratum inside `unit` when each level of `unit` is deleted."""
    design = effects.fit.design
    rows = Grouping(np.arange(design.n_rows), design.n_rows)
    units = design.terms[unit]
    terms = {**design.terms, RESIDUAL: rows}
    inner = {name: term for name, term in terms.items() if term.within(units)}
    changes = {}
    for name, term in inner.items():
        totals = term.sums(effects.residuals)
        if name == unit:
            squares, expected = totals**2, 1 / mean_variances(effects, units)
        else:
            coarser = [t for other, t in inner.items() if other != name and term.within(t)]
            siblings = term.parents(max(coarser, key=lambda t: t.size))
            owner = term.parents(units)
            squares = owner.sums(siblings.centred(totals) ** 2)
            expected = owner.sums(1 - 1 / siblings.counts[siblings.codes])[None]
        changes[name] = _log_share_left(squares) - _log_share_left(expected)
    return changes


def mean_variances(effects: Effects, grouping: Grouping) -> Floats:
    """The variance of each level's mean score about the effects that it shares with others."""
    fit = effects.fit
    variances = fit.working_variances[:, -1:] / grouping.counts
    for index, term in enumerate(fit.design.terms.values()):
        if term.within(grouping):
            squared_counts = term.parents(grouping).sums(term.counts.astype(float) ** 2)
            variances += fit.working_variances[:, index, None] * squared_counts / grouping.counts**2
    return variances


def inflation(changes: dict[str, Floats], unit: str, df: dict[str, Floats]) -> Inflation:
    def excess(change: Floats, *strata: str) -> Floats:
        jackknife = (change.shape[1] - 1) * change.var(axis=1)
        return np.fmax(jackknife / sum(2 / df[name] for name in strata), 1)

    of_sums = {name: excess(change, name) for name, change in changes.items()}
    of_ratios = {
        name: excess(changes[unit] - change, unit, name)
        for name, change in changes.items()
        if name != unit
    }
    of_ratios[unit] = np.max(list(of_ratios.values()), axis=0)
    return Inflation(of_ratios, of_sums)


def _log_share_left(parts: Floats) -> Floats:
    total = parts.sum(axis=1, keepdims=True)
    share = np.divide(parts, total, out=np.zeros_like(parts), where=total > 0)
    return np.log(np.maximum(1 - share, 1e-3))
