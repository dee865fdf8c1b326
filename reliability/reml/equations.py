"""The mixed-model equations, factorised at a batch of variance ratios.

Notation follows "The REML engine" in docs/methods.md: g is a term's variance over the residual's,
m a unit's number of ratings, d = 1/(1 + g m), S = W'H^-1 W, and K = (S + diag(1/g))^-1.
"""

from dataclasses import dataclass

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.reml.arrow import blocks_times, sparse_product, transposed
from reliability.reml.crossproducts import Matrix
from reliability.reml.design import PINNED, Design
from reliability.reml.inverses import invert


@dataclass
class Scores:
    """A batch of outcomes, with the sums of them that the equations need."""

    values: Floats
    unit_sums: Floats
    within_products: Floats

    @classmethod
    def of(cls, design: Design, values: Floats) -> "Scores":
        """A gap is a value of zero."""
        sums = design.units.sums(values)
        centred = values - design.sizes.means(sums).take(design.units.codes, axis=1)
        within_products = design.products.model.after(design.sizes.masked(centred))
        within_products[:, design.intercept_column] = 0
        return cls(values, sums, within_products)

    def take(self, members: np.ndarray) -> "Scores":
        return Scores(self.values[members], self.unit_sums[members], self.within_products[members])


@dataclass
class Solution:
    """`effects` by column of W; `residuals` is Py, and `unit_residuals` its sums by unit."""

    effects: Floats
    residuals: Floats
    unit_residuals: Floats


class Equations:
    def __init__(self, design: Design, ratios: Floats) -> None:
        self.design = design
        products, sizes = design.products, design.sizes
        self.ratios = np.zeros((max(len(ratios), len(design.within)), len(design.equation_terms)))
        self.ratios[:, design.order] = ratios
        self.shrinkage = 1 / (1 + self.ratios[:, :1] * sizes.of_class)
        self.unit_shrinkage = sizes.by_unit(self.shrinkage)
        self.anchor_shrinkage = 1 / (1 + self.ratios * design.anchor_counts)
        floored = np.maximum(self.ratios, 1 / PINNED)
        self.precision = design.base_precision + (1 / floored) @ design.membership.T
        flat = products.weighted(self.shrinkage / sizes.of_class)
        flat += design.within
        self.matrix = products.arrow(flat)
        self.log_determinant = (
            design.log_determinant_offset
            - sizes.total(np.log(self.shrinkage))
            + (np.log(self.anchor_shrinkage) + np.log(floored) * design.levels).sum(axis=1)
        )

        # Huge variances make the equations ill-conditioned, and each solution is then refined once.
        self.stiff = design.may_be_singular and (ratios * design.mean_counts).max() > 1e5
        self.block_inverses: list[Floats] = []
        self.reduced_border = self.matrix.border
        for stack, blocks in zip(design.layout.stacks, self.matrix.blocks, strict=True):
            precision = self.precision[:, stack.columns].reshape(blocks.shape[:-1])
            inverse, log_determinant = invert(blocks, precision)
            self.block_inverses.append(inverse)
            self.log_determinant += log_determinant.sum(axis=1)
        if self.block_inverses:
            coupling, start = self.matrix.coupling, design.layout.border_start
            self.loadings = blocks_times(self.block_inverses, coupling)
            if self.stiff:
                gap = coupling - blocks_times(self.matrix.blocks, self.loadings)
                gap -= self.precision[:, :start, None] * self.loadings
                self.loadings += blocks_times(self.block_inverses, gap)
            absorbed = sparse_product(transposed(coupling), self.loadings)
            self.reduced_border = self.matrix.border - absorbed
        self.border_inverse, log_determinant = invert(
            self.reduced_border, self.precision[:, design.layout.border_start :]
        )
        self.log_determinant += log_determinant

    def solve(self, columns: Floats) -> Floats:
        """K times `columns`, which are (batch, width, any)."""
        if not self.block_inverses:
            return self.border_inverse @ columns
        start = self.design.layout.border_start
        reduced = columns[:, start:] - transposed(self.loadings) @ columns[:, :start]
        border = self.border_inverse @ reduced
        top = blocks_times(self.block_inverses, columns) - self.loadings @ border
        return np.concatenate([top, border], axis=1)

    def fit(self, scores: Scores) -> Solution:
        sizes, products = self.design.sizes, self.design.products
        between = products.to_columns(self.unit_shrinkage * sizes.means(scores.unit_sums))
        sides = (scores.within_products + between)[..., None]
        solved = self.solve(sides)
        if self.stiff:
            solved += self.solve(
                sides - self.matrix.times(solved) - self.precision[..., None] * solved
            )
        effects = solved[..., 0]
        unit_residuals = self.unit_shrinkage * (scores.unit_sums - products.to_units(effects))
        residuals = scores.values - products.model.transposed_after(effects)
        residuals -= (self.ratios[:, :1] * unit_residuals).take(sizes.units.codes, axis=1)
        return Solution(effects, sizes.masked(residuals), unit_residuals)

    def penalised_squares(self, scores: Scores) -> Floats:
        """y'Py for every outcome (rows) at every member of the batch of ratios (columns)."""
        design = self.design
        weights = self.shrinkage / design.sizes.of_class
        classes = Grouping(design.sizes.classes[0], weights.shape[1])
        by_class = np.stack(
            [
                design.products.to_columns(scores.unit_sums * (classes.codes == index))
                for index in range(classes.size)
            ]
        )
        sides = transposed(scores.within_products + np.tensordot(weights, by_class, 1))
        within = (design.units.centred(scores.values) ** 2).sum(axis=1, keepdims=True)
        between = classes.sums(scores.unit_sums**2) @ weights.T
        return within + between - np.einsum("pib,pib->bp", sides, self.solve(sides))

    def covariance(self, contrasts: Floats) -> Floats:
        """L'KL: the covariance of contrasts of the effects, in units of the residual variance."""
        contrasts = contrasts.reshape(-1, *contrasts.shape[-2:])  # shared, or each member's own
        intercept = contrasts[:, self.design.intercept_column, None]
        anchored = self.design.membership.T @ contrasts - intercept
        lost = (transposed(anchored) * self._variance_lost_to_anchors()[:, None]) @ anchored
        return transposed(contrasts) @ self.solve(contrasts) + lost

    @property
    def stage_variances(self) -> Floats:
        """The diagonals of the blocks' inverses, and then of the border's."""
        inverses = [*self.block_inverses, self.border_inverse]
        return np.concatenate([k.diagonal(0, -2, -1).reshape(len(k), -1) for k in inverses], axis=1)

    def effect_variances(self, columns: Integers) -> Floats:
        """The diagonal of K, for the levels of one term."""
        variances = self.stage_variances
        if columns[0] < self.design.layout.border_start:
            shared = np.einsum("bij,bij->bi", self.loadings @ self.border_inverse, self.loadings)
            variances[:, : shared.shape[1]] += shared
        lost = self._variance_lost_to_anchors() @ self.design.membership[columns].T
        return variances[:, columns] + lost

    def quadratic_forms(self, rows: Matrix) -> Floats:
        """b'Kb for each row b of sums of W, for a batch of one."""
        start = self.design.layout.border_start
        reduction = np.eye(self.border_inverse.shape[1])
        if self.block_inverses:
            reduction = np.vstack([-self.loadings[0], reduction])
        forms = np.zeros(rows.shape[0])
        chunk = max(1, 2_000_000 // len(self.border_inverse[0]))
        for first in range(0, len(forms), chunk):
            reduced = rows[first : first + chunk] @ reduction
            forms[first : first + chunk] = (reduced @ self.border_inverse[0] * reduced).sum(axis=1)
        if self.block_inverses:
            from scipy.sparse import block_diag

            inverse = block_diag([block for stack in self.block_inverses for block in stack[0]])
            forms += (rows[:, :start] @ inverse * rows[:, :start]).sum(axis=1)
        return forms

    def _variance_lost_to_anchors(self) -> Floats:
        levels = np.maximum(self.design.levels, 1)
        return self.ratios**2 * self.design.anchor_counts * self.anchor_shrinkage / levels
