"""Batches of symmetric arrow matrices: diagonal blocks and a dense border.

Every array has a leading batch axis.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reliability.arrays import Floats

_SPARSE_SIZE, _SPARSE_SHARE = 200, 0.03
_COLUMNS_IN_CACHE = 64


@dataclass
class Arrow:
    """`blocks` are (batch, count, size, size); `panel` is the border's columns, in full."""

    blocks: list[Floats]
    panel: Floats

    @property
    def border_start(self) -> int:
        return self.panel.shape[1] - self.panel.shape[2]

    @property
    def coupling(self) -> Floats:
        return self.panel[:, : self.border_start]

    @property
    def border(self) -> Floats:
        return self.panel[:, self.border_start :]

    def times(self, columns: Floats) -> Floats:
        bottom = transposed(self.panel) @ columns
        if not self.blocks:
            return bottom
        top = blocks_times(self.blocks, columns) + self.coupling @ columns[:, self.border_start :]
        return np.concatenate([top, bottom], axis=1)


def transposed(matrices: Floats) -> Floats:
    return matrices.swapaxes(-1, -2)


def diagonal(matrices: Floats) -> Floats:
    """A writable view of the diagonals."""
    view = matrices.diagonal(0, -2, -1)
    view.setflags(write=True)
    return view


def row_dots(left: Floats, right: Floats) -> Floats:
    """For each member of the batch, the sum of the products of all its entries."""
    # BLAS would wake its threads for long rows, and they spin for longer than they help.
    return np.einsum("bi,bi->b", left.reshape(len(left), -1), right.reshape(len(right), -1))


def product(left: Floats, right: Floats) -> Floats:
    """Matrix product; broadcasting is far quicker than matmul for many 1 x 1 blocks."""
    return left * right if left.shape[-1] == 1 else left @ right


def sparse_product(left: Floats, right: Floats) -> Floats:
    """The same, where `left` may be one large matrix that is nearly all zeros."""
    (rows, inner), columns = left.shape[-2:], right.shape[-1]
    single = left.size == rows * inner and right.size == inner * columns
    if not single or min(rows, inner, columns) < _SPARSE_SIZE:
        return product(left, right)
    matrix, dense = left.reshape(rows, inner), right.reshape(inner, columns)
    filled = matrix != 0
    if np.count_nonzero(filled) > _SPARSE_SHARE * filled.size:
        return left @ right
    from scipy.sparse import csr_array

    order: Any = "F" if filled.flags.f_contiguous else "C"
    places = np.unravel_index(np.flatnonzero(filled.ravel(order)), filled.shape, order)
    sparse, result = csr_array((matrix[places], places), matrix.shape), np.empty((rows, columns))
    # Rows of `dense` that are used many times over must stay in the cache.
    step = _COLUMNS_IN_CACHE if sparse.nnz > 10 * inner else columns
    for start in range(0, columns, step):
        result[:, start : start + step] = sparse @ dense[:, start : start + step]
    return result.reshape(*left.shape[:-1], columns)


def blocks_times(blocks: list[Floats], columns: Floats) -> Floats:
    """Multiply the leading rows of `columns` by a block-diagonal matrix."""
    parts, start = [], 0
    for stack in blocks:
        _, count, size, _ = stack.shape
        rows = columns[:, start : start + count * size].reshape(len(columns), count, size, -1)
        parts.append(product(stack, rows).reshape(-1, count * size, columns.shape[-1]))
        start += count * size
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
