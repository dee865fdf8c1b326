"""How much more the strata vary from subject to subject than normal theory expects.

Deleting a subject and taking one scoring step changes a stratum by that subject's share of its
sum of squares, so the jackknife needs no refit and costs one pass over the ratings. The constants
were chosen by simulation; see "The route" in docs/methods.md.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import betainc

from reliability.arrays import Booleans, Floats
from reliability.codes import Grouping
from reliability.intervals.strata import Strata
from reliability.reml.design import RESIDUAL
from reliability.reml.effects import Effects

# A small sample seldom holds its population's tail. So the excess that it does show is
# multiplied, and its skewness counts as a sign of the rest. Both matter most near this size.
SMALL_SAMPLE, MULTIPLIER, SKEWNESS_WEIGHT = 30, 3.0, 0.5
# Over the root of the number of subjects: the excess that is put down to chance.
ALLOWANCE = 0.5
FEWEST_DF = 3.0
# A resample lacks all of three given subjects one time in twenty, and of four hardly ever.
_MOST_OUTLIERS = 3
_OUTLIER_P = 0.001


@dataclass(frozen=True, eq=False)
class Influence:
    """Of each unit (a subject, or a cluster) on the `inner` strata, which lie within units."""

    strata: Strata
    inner: list[int]  # the units' own stratum first
    shares: Floats  # of each sum of squares: (outcome, inner stratum, unit)
    expected: Floats  # the same, on average
    skewness: Floats  # of the units' means
    within_df: Floats  # (outcome, inner stratum, unit): how many squares make up a share

    @classmethod
    def of(cls, effects: Effects, unit: str, strata: Strata) -> "Influence":
        design = effects.fit.design
        units = design.terms[unit]
        terms = {**design.terms, RESIDUAL: Grouping(np.arange(design.n_rows), design.n_rows)}
        nested = {n: term for n, term in terms.items() if n != unit and term.within(units)}
        variances, rated = mean_variances(effects, units), design.counts(units) > 0
        totals = effects.totals(unit)
        squares, df = {unit: totals**2}, {unit: 1.0 * rated}
        depth = {name: sum(map(term.within, nested.values())) for name, term in nested.items()}
        for name in sorted(nested, key=lambda name: (depth[name], name)):
            term, sums = nested[name], effects.totals(name)
            coarser = [other for other in df if term.within(terms[other])]
            held = design.counts(term) > 0
            for other in coarser[1:] or coarser:
                parents = term.parents(terms[other])
                means = parents.sums(sums) / np.maximum(parents.sums(held), 1)
                sums = (sums - means.take(parents.codes, axis=1)) * held
            owner = term.parents(units)
            df[name] = np.maximum(owner.sums(held) - sum(df[other] for other in coarser), 0)
            squares[name] = owner.sums(sums**2) * (df[name] > 0)
        inner = [strata.names.index(name) for name in squares]
        shares = shares_of(np.stack(list(squares.values()), axis=1))
        expected = np.empty_like(shares)
        expected[:, 0] = shares_of(rated / variances)
        within_df = np.stack(list(df.values()), axis=1)
        expected[:, 1:] = shares_of(within_df[:, 1:])
        # The shares of a stratum that is zero are rounding error.
        observed = strata.observed[:, inner]
        empty = observed <= 1e-15 * observed.max(axis=1, keepdims=True)
        empty |= shares.sum(axis=2) == 0
        shares[empty] = expected[empty]
        skewness = skewness_of(totals * np.sqrt(variances), rated)
        return cls(strata, inner, shares, expected, np.where(empty[:, 0], 0, skewness), within_df)

    @cached_property
    def n_units(self) -> Floats:
        return np.broadcast_to(self.within_df[:, 0].sum(axis=1), len(self.shares))

    @cached_property
    def changes(self) -> Floats:
        """How far each unit raises each stratum, as a fraction of it."""
        return self.shares - self.expected

    @cached_property
    def _covariance(self) -> Floats:
        # With unequal counts, a stratum also draws on differences between units, unlike its shares.
        seen = np.sqrt(np.minimum(self.within_df.sum(axis=2) / self.strata.df[:, self.inner], 1))
        products = self.changes @ self.changes.swapaxes(1, 2)
        return products * (1 - 1 / self.n_units)[:, None, None] * seen[:, :, None] * seen[:, None]

    @cached_property
    def _rated_again(self) -> Floats:
        return np.maximum(self.within_df[:, 1:].any(axis=1).sum(axis=1), 2)

    def adjusted(self, parts: Floats) -> Strata:
        """The strata, with fewer df as far as the sum of `parts` varies more than it should."""
        df, parts = self.strata.df[:, self.inner], parts[:, self.inner]
        parts = parts / (np.abs(parts).max(axis=1, keepdims=True) + 1e-300)
        normal = 2 * parts**2 / df
        size, normal_total = self._rated_again, normal.sum(axis=1)
        smallness = np.minimum(size / SMALL_SAMPLE, (SMALL_SAMPLE / size) ** 0.5)
        jackknife = np.einsum("bi,bij,bj->b", parts, self._covariance, parts)
        jackknife += SKEWNESS_WEIGHT * smallness * self.skewness**2 * normal[:, 0]
        excess = jackknife / np.maximum(normal_total, 1e-300) - 1
        # Errors have no skewness to warn of a missing tail, so they start with a handicap.
        of_units = normal[:, 0] > 0.05 * normal_total
        excess += ALLOWANCE / size**0.5 * np.where(of_units, -1, np.minimum(size / SMALL_SAMPLE, 1))
        divisor = 1 + np.fmax(excess, 0) * (1 + MULTIPLIER * smallness)
        fewer = self.strata.df.copy()
        fewer[:, self.inner] = np.maximum(df / divisor[:, None], np.minimum(df, FEWEST_DF))
        return replace(self.strata, df=fewer)

    @cached_property
    def outliers(self) -> list[tuple[int, tuple[int, ...]]]:
        """Outcomes, each with a set of units that swamps one of its strata.

        The least of a set outweighs all the units outside it, beyond what chance allows.
        """
        most = np.minimum(_MOST_OUTLIERS, 1 + self.n_units // 10)[:, None]
        outcomes, strata = np.nonzero(self.shares.max(axis=2) > 1 / (most + 1))
        if not len(outcomes):
            return []
        size, most = self.n_units[outcomes, None], most[outcomes]
        shares, df = self.shares[outcomes, strata], self.strata.df[:, self.inner][outcomes, strata]
        order = np.argsort(-shares, axis=1)[:, :_MOST_OUTLIERS]
        top = np.take_along_axis(shares, order, axis=1)
        due = np.take_along_axis(self.expected[outcomes, strata], order, axis=1)
        rest, rest_due = np.maximum(1 - top.cumsum(axis=1), 0), 1 - due.cumsum(axis=1)
        with np.errstate(all="ignore"):
            chance = betainc(rest_due * df[:, None] / 2, due * df[:, None] / 2, rest / (rest + top))
        swamps = (top > 1.001 * rest + 1e-9) & (size * chance < _OUTLIER_P) & (rest_due > 0.5)
        swamps &= np.arange(order.shape[1]) < most
        sets = set()
        for row in np.flatnonzero(swamps.any(axis=1)):
            count = np.flatnonzero(swamps[row])[-1] + 1
            sets.add((int(outcomes[row]), tuple(sorted(order[row, :count].tolist()))))
        return sorted(sets)

    def variances_without_each(self) -> Floats:
        """(outcome, inner term, unit), to first order and not held at zero."""
        size, inner = self.n_units[:, None, None], self.inner
        left = np.maximum(1 - self.shares * size / (size - 1), 0)
        left /= np.maximum(1 - self.expected * size / (size - 1), 1e-9)
        observed = self.strata.observed
        loadings = self.strata.loadings[:, inner]
        shifts = loadings[:, :, inner] @ (observed[:, inner, None] * (left - 1))
        return loadings @ observed[..., None] + shifts


def mean_variances(effects: Effects, grouping: Grouping) -> Floats:
    """The variance of each level's mean score about the effects that it shares with others."""
    fit, design = effects.fit, effects.fit.design
    counts = np.maximum(design.counts(grouping), 1)
    variances = fit.working_variances[:, -1:] / counts
    for index, term in enumerate(design.terms.values()):
        if term is grouping:
            variances += fit.working_variances[:, index, None]
        elif term.within(grouping):
            squared_counts = term.parents(grouping).sums(design.counts(term) ** 2)
            variances += fit.working_variances[:, index, None] * squared_counts / counts**2
    return variances


def shares_of(parts: Floats) -> Floats:
    total = parts.sum(axis=-1, keepdims=True)
    return np.divide(parts, total, out=np.zeros_like(parts), where=total > 0)


def skewness_of(values: Floats, rated: Booleans) -> Floats:
    size = rated.sum(axis=1)
    centred = (values - (values.sum(axis=1) / size)[:, None]) * rated
    centred /= np.abs(centred).max(axis=1, keepdims=True) + 1e-300
    squares = centred * centred
    return (squares * centred).sum(axis=1) * size**0.5 / (squares.sum(axis=1) ** 1.5 + 1e-300)
