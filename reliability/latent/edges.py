"""The likelihood of single ratings at given latent scores, and its derivatives."""

from dataclasses import dataclass

import numpy as np

from reliability.arrays import Floats
from reliability.latent.links import Link


@dataclass(frozen=True, eq=False)
class Edges:
    """An edge is a bound less the latent score, with its sign turned if the score lies above it.

    Each cell has one: exact cells first, and those between two bounds last. The lower edges of
    these follow.
    """

    link: Link
    offsets: Floats
    rows: Floats  # (edge, effect)
    signs: Floats
    n_exact: int
    n_cells: int

    @property
    def between(self) -> slice:
        return slice(2 * self.n_cells - len(self.signs), self.n_cells)

    def bounds(self, effects: Floats) -> Floats:
        """Less the latent mean."""
        return self.signs * (self.offsets + self.rows @ effects)

    def log_probabilities(self, at: Floats) -> Floats:
        """Of each cell, when the edges are `at` these values."""
        link, exact, between = self.link, self.n_exact, self.between
        table = np.empty((self.n_cells, *at.shape[1:]))
        if exact:
            table[:exact] = link.log_density(at[:exact])
        table[exact : between.start] = link.log_cdf(at[exact : between.start])
        if between.start < between.stop:
            # An interval is mirrored into the lower tail, where its probability keeps its digits.
            upper, lower = at[between], at[between.stop :]
            high, low = link.cdf(np.minimum(upper, -lower)), link.cdf(np.minimum(lower, -upper))
            table[between] = np.log(high - low + 1e-300)
        return table

    def derivatives(
        self, at: Floats, table: Floats, weights: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Each edge's score at each node, and the weighted sums of the score and information."""
        exact, cells, between, rows = self.n_exact, self.n_cells, self.between, self.rows
        at, table, weights = (array.reshape(len(array), -1) for array in (at, table, weights))
        if len(at) > cells:
            table, weights = (np.concatenate([array, array[between]]) for array in (table, weights))
        slopes = -at
        slopes[exact:] = np.exp(self.link.log_density(at[exact:]) - table[exact:])
        slopes[cells:] *= -1
        weighted = weights * slopes
        curvature = weights.sum(axis=1)
        bends = slopes[exact:] - self.link.slope(at[exact:])
        curvature[exact:] = np.einsum("en,en->e", weighted[exact:], bends)
        information = (rows.T * curvature) @ rows
        if len(at) > cells:
            across = np.einsum("en,en->e", weighted[between], slopes[cells:])
            mixed = (rows[between].T * across) @ rows[cells:]
            information += mixed + mixed.T
        return slopes, weighted.sum(axis=1) @ rows, information
