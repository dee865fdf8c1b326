"""The correlation of two groups' coefficients that comes from sharing subjects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.inference.difference_sides import Side, cosine, matched


@dataclass(frozen=True, eq=False)
class Pairing:
    first: Side
    second: Side

    def correlation(self, observed: list[Floats], known: list[list[str]]) -> Floats:
        """By the delta method at each side's `observed` strata, of which the `known` are exact."""
        errors = []
        for side, strata, exact in zip((self.first, self.second), observed, known, strict=True):
            own = side.slopes(strata) * strata * np.sqrt(2 / side.strata.df)
            own[:, [side.index(name) for name in exact]] = 0
            errors.append(own / np.maximum(np.linalg.norm(own, axis=1, keepdims=True), 1e-300))
        correlation = np.zeros(len(observed[0]))
        for name, shared in self._of_strata.items():
            first, second = self.first.index(name), self.second.index(name)
            correlation += shared * errors[0][:, first] * errors[1][:, second]
        return correlation

    @cached_property
    def _of_strata(self) -> dict[str, Floats]:
        """Each inner stratum's jackknife correlation with its counterpart."""
        places = matched(*(side.keys[str(side.fitted.unit)] for side in (self.first, self.second)))
        first, second = self.first.fitted.influence, self.second.fitted.influence
        return {
            name: cosine(_share_change(first[name]), _share_change(second[name]), places)
            for name in first
            if name in second
        }


def _share_change(log_change: Floats) -> Floats:
    """Logs exaggerate the largest shares, and would understate a correlation."""
    change = np.expm1(log_change)
    return change - change.mean(axis=1, keepdims=True)
