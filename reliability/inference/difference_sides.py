"""One group's coefficient as a function of its strata, and what it shares with another group."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.inference.components import Interval, Ratio
from reliability.inference.fitted import Fitted
from reliability.inference.strata import Strata

_KNOWN_DF = 1e7


@dataclass(frozen=True, eq=False)
class Side:
    """`keys` numbers each random term's levels so that equal numbers match across groups.

    Inner strata lie within subjects (or clusters). Outer ones, such as raters, span them.
    """

    fitted: Fitted
    ratio: Ratio
    method: str
    keys: Mapping[str, Integers]

    @property
    def strata(self) -> Strata:
        return self.fitted.components.strata

    @cached_property
    def outer(self) -> list[str]:
        return [name for name in self.strata.names if name not in self.fitted.influence]

    @property
    def fixed(self) -> list[str]:
        """The outer stratum, if any, that is a spread of fixed effects."""
        name = self.fitted.components.fixed_term
        return [name] if name else []

    def index(self, name: str) -> int:
        return self.strata.names.index(name)

    @cached_property
    def _weights(self) -> tuple[Floats, Floats]:
        """Each stratum's weight in the signal, and in the total."""
        strata = self.strata
        signal = strata.vector(self.ratio.signal) @ strata.loadings
        return signal, signal + strata.vector(self.ratio.error) @ strata.loadings

    def value(self, observed: Floats) -> Floats:
        """The coefficient at other values of the strata, which may have a leading axis."""
        signal, total = ((weights * observed).sum(axis=-1) for weights in self._weights)
        return np.clip(signal / np.maximum(total, 1e-300), 0, 1)

    def slopes(self, observed: Floats) -> Floats:
        """The coefficient's derivative by each stratum."""
        signal, total = self._weights
        size = (total * observed).sum(axis=1, keepdims=True)
        return (signal - self.value(observed)[:, None] * total) / size

    def interval(self, observed: Floats, known: list[str], tail: float) -> Interval:
        """The usual interval at `observed`, were the `known` strata free of sampling error."""
        df = self.strata.df.copy()
        df[:, [self.index(name) for name in known]] = _KNOWN_DF
        components = replace(
            self.fitted.components,
            variances=np.einsum("bts,bs->bt", self.strata.loadings, observed),
            strata=replace(self.strata, observed=observed, df=df),
            bounded=False,
            fixed_term=None,
            _bounds={},
        )
        return components.coefficient(self.ratio, self.method, tail).map(lambda x: np.clip(x, 0, 1))

    def noise(self, name: str) -> Floats:
        """The part of an outer stratum that the other variances would produce alone."""
        return self.strata.observed[:, self.index(name)] - self.strata.parts({name: 1}).sum(axis=1)

    def level_effects(self, name: str) -> Floats:
        """Proportional to a term's predicted effects, but not zero where its variance is."""
        term = self.fitted.fit.design.terms[name]
        ratio = self.fitted.fit.ratios[:, self.fitted.fit.design.names.index(name), None]
        totals = term.sums(self.fitted.effects.residuals)
        return totals * np.sqrt(1 / term.counts + ratio)


def matched(first: Integers, second: Integers) -> tuple[Integers, Integers]:
    """Where the keys that both have stand in each."""
    return np.intersect1d(first, second, return_indices=True)[1:]


def cosine(first: Floats, second: Floats, places: tuple[Integers, Integers]) -> Floats:
    """The correlation about zero, by outcome. A level that one side lacks adds no covariance."""
    product = (first[:, places[0]] * second[:, places[1]]).sum(axis=1)
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.clip(product / np.maximum(lengths, 1e-300), -1, 1)
