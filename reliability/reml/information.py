"""tr(P V_t) and the expected information tr(P V_t P V_u), without ever forming P.

P is built by absorbing columns in three stages: the eliminated units, the blocks, the border.
Each stage corrects the traces of the terms absorbed before it and adds those of its own terms.
S1 and S2 are the sums of b b' with weights d^2 and m d^3; see docs/methods.md.
"""

import numpy as np

from reliability.arrays import Floats
from reliability.reml.arrow import (
    Arrow,
    blocks_times,
    diagonal,
    row_dots,
    sparse_product,
    transposed,
)
from reliability.reml.equations import Equations


class Absorption:
    """In the equations' order of terms, without the residual. The traces are the cheap part."""

    def __init__(self, equations: Equations) -> None:
        self._equations = equations
        design, d = equations.design, equations.shrinkage
        self._anchors = design.anchor_counts * equations.anchor_shrinkage
        self._first = first = design.products.arrow(design.products.weighted(d * d))
        self._own = _level_information(equations)
        # The border's W'P V_t P W, for each term t that is absorbed before it.
        self._earlier = self._adjusted_for_blocks() if first.blocks else first.panel[:, None]

        self.traces = self._own @ design.membership - self._anchors
        self.traces[:, 0] = design.sizes.total(design.sizes.of_class * d)
        for inverse, blocks in zip(equations.block_inverses, first.blocks, strict=True):
            self.traces[:, 0] -= row_dots(inverse, blocks)
        self.traces[:, : self._earlier.shape[1]] -= np.einsum(
            "btij,bij->bt", self._earlier, equations.border_inverse
        )

    def information(self) -> Floats:
        """Built as a half that is then added to its transpose."""
        design, d = self._equations.design, self._equations.shrinkage
        md = design.sizes.of_class * d
        half = np.zeros((*self.traces.shape, self.traces.shape[1]))
        diagonal(half)[...] = self._anchors**2 / -2
        second = design.products.arrow(design.products.weighted(md * d * d))
        half[:, 0, 0] = design.sizes.total(md * md) / 2
        half[:, 0, 0] -= row_dots(self._equations.border_inverse, second.border)
        if second.blocks:
            self._absorb_blocks(second, half)
        del second
        self._absorb_border(half)
        return half + transposed(half)

    def _adjusted_for_blocks(self) -> Floats:
        """The border's columns become W - Z loadings."""
        equations, design, first = self._equations, self._equations.design, self._first
        start, loadings = design.layout.border_start, equations.loadings
        self._coupling = first.coupling - blocks_times(first.blocks, loadings)
        shared = sparse_product(transposed(first.coupling + self._coupling), loadings)
        of_units = first.border - (shared + transposed(shared)) / 2
        # Z'P W, for a block term's levels and the border's columns.
        self._level_products = [
            (equations.precision[:, :start] * levels)[..., None] * loadings
            for levels in design.membership.T[1 : design.n_block_terms + 1, :start]
        ]
        of_levels = (sparse_product(transposed(z), z) for z in self._level_products)
        return np.stack([of_units, *of_levels], axis=1)

    def _absorb_blocks(self, second: Arrow, half: Floats) -> None:
        equations, design = self._equations, self._equations.design
        inverses, loadings, batch = equations.block_inverses, equations.loadings, len(half)
        start = design.layout.border_start
        membership, precision = design.membership[:start], equations.precision[:, :start]
        of_units, with_units, projected = np.zeros(batch), [], []
        for stack, inverse, one, two in zip(
            design.layout.stacks, inverses, self._first.blocks, second.blocks, strict=True
        ):
            solved, columns = sparse_product(one, inverse), stack.columns
            of_units += np.einsum("bnij,bnji->b", solved, solved) / 2 - row_dots(inverse, two)
            with_units.append(np.einsum("bnji,bnji->bni", solved, inverse).reshape(batch, -1))
            projected.append(_projected(inverse, precision[:, columns], self._own[:, columns]))
        squares = blocks_times([z * z for z in projected], membership[None])
        half += membership.T @ squares / 2

        # The rest arises because the border's columns are adjusted for the blocks.
        border_inverse = equations.border_inverse
        solved = blocks_times(inverses, self._coupling)
        spread = sparse_product(loadings, border_inverse)
        half[:, 0, 0] += (
            of_units
            + row_dots(border_inverse, sparse_product(transposed(self._coupling), solved))
            + row_dots(spread, 2 * second.coupling - blocks_times(second.blocks, loadings))
        )
        by_level = np.hstack(with_units) - 2 * np.einsum("bij,bij->bi", solved, spread)
        half[:, 0] += by_level * precision**2 @ membership
        for term, products in enumerate(self._level_products, start=1):
            by_level = np.einsum("bij,bij->bi", blocks_times(projected, products), spread)
            half[:, term] -= by_level * precision @ membership

    def _absorb_border(self, half: Floats) -> None:
        equations, design = self._equations, self._equations.design
        border, earlier = slice(design.layout.border_start, None), slice(self._earlier.shape[1])
        inverse, precision = equations.border_inverse, equations.precision[:, border]
        membership = design.membership[border]
        solved = sparse_product(self._earlier, inverse[:, None])
        half[:, earlier, earlier] += np.einsum("btij,buji->btu", solved, solved) / 2
        by_level = np.einsum("btji,bji->bti", solved, inverse)
        del solved
        half[:, earlier] += by_level * precision[:, None] ** 2 @ membership
        squares = _projected(inverse, precision, self._own[:, border])
        squares *= squares
        half += membership.T @ squares @ membership / 2


def _level_information(equations: Equations) -> Floats:
    """The diagonal of Z'PZ = (I - K/g)/g, with K as it is at each level's own stage."""
    precision, inverses = equations.precision, [*equations.block_inverses, equations.border_inverse]
    kept = 1 - equations.stage_variances * precision
    # That cancels when g is small, and then SK/g is accurate.
    cancels = (kept <= 1e-3) & equations.design.is_level
    if cancels.any():
        matrices = [*equations.matrix.blocks, equations.reduced_border]
        sums = [np.einsum("...j,...j", *pair) for pair in zip(matrices, inverses, strict=True)]
        kept = np.where(cancels, np.hstack([part.reshape(len(kept), -1) for part in sums]), kept)
    return kept * precision


def _projected(inverse: Floats, precision: Floats, own: Floats) -> Floats:
    """Z'PZ for the levels of one stage, whose diagonal is `own`."""
    shape = inverse.shape[:-1]
    precision = precision.reshape(shape)
    projected = inverse * -precision[..., None]
    projected *= precision[..., None, :]
    diagonal(projected)[...] = own.reshape(shape)
    return projected
