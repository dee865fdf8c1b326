"""Inverses and log determinants of stacks of positive definite matrices, of any size and number.

SciPy's linear algebra is kept for very large matrices: it has its own thread pool, and alternating
between that and NumPy's is several times slower.
"""

from functools import cache

import numpy as np

from reliability.arrays import Floats
from reliability.reml.arrow import diagonal, transposed

_SWEPT_SIZE, _DIRECT_SIZE, _LAPACK_SIZE = 16, 48, 1_500


def invert(matrices: Floats, added_diagonal: Floats) -> tuple[Floats, Floats]:
    """Of `matrices + diag(added_diagonal)`. A singular member of the batch has a log of NaN.

    No route pivots, so the diagonal may span many orders of magnitude.
    """
    size, work = matrices.shape[-1], matrices.copy()
    diagonal(work)[...] += added_diagonal
    if size == 1:
        return 1 / work, np.log(work[..., 0, 0])
    if size <= _SWEPT_SIZE and work.size > 10 * size**3:
        return _swept(work)
    try:
        if size > _LAPACK_SIZE:
            factor, inverse = _invert_large_in_place(work), work
        else:
            factor = _invert_cholesky_in_place(work)
            inverse = transposed(work) @ work
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return work * np.nan, work[..., 0, 0] * np.nan
        members = [invert(m[None], d[None]) for m, d in zip(matrices, added_diagonal, strict=True)]
        inverses, logs = zip(*members, strict=True)
        return np.concatenate(inverses), np.concatenate(logs)
    return inverse, 2 * np.log(factor).sum(axis=-1)


def _swept(matrices: Floats) -> tuple[Floats, Floats]:
    """Gauss-Jordan on many small matrices at once, which beats a LAPACK call for each."""
    size = matrices.shape[-1]
    work = matrices.reshape(-1, size, size).transpose(1, 2, 0).copy()
    pivots = np.empty(work.shape[1:])
    for index in range(size):
        row = work[index].copy()
        pivots[index] = np.where(row[index] > 0, row[index], np.nan)
        scaled = row / pivots[index]
        work -= row[:, None] * scaled
        work[index] = work[:, index] = scaled
        work[index, index] = -1 / pivots[index]
    inverses = np.negative(work.transpose(2, 0, 1), order="C").reshape(matrices.shape)
    return inverses, np.log(pivots).sum(axis=0).reshape(matrices.shape[:-2])


def _invert_large_in_place(matrices: Floats) -> Floats:
    """Overwrite each matrix with its inverse, and return the diagonals of the Cholesky factors."""
    from scipy.linalg.lapack import dpotrf, dpotri

    diagonals = np.empty(matrices.shape[:-1])
    for index in np.ndindex(matrices.shape[:-2]):
        matrix = matrices[index]
        factor, failed = dpotrf(matrix.T, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError
        diagonals[index] = factor.diagonal()
        lower = dpotri(factor, overwrite_c=True)[0].T
        np.add(lower, lower.T, out=matrix)
        diagonal(matrix)[...] /= 2
    return diagonals


def _invert_cholesky_in_place(matrices: Floats) -> Floats:
    """Overwrite LL' with the inverse of L, by halves, and return the diagonal of L."""
    size = matrices.shape[-1]
    if size <= _DIRECT_SIZE:
        # NumPy has no triangular inverse, but the factor of [[A, I], [I, huge]] holds it.
        bordered = np.empty((*matrices.shape[:-2], 2 * size, 2 * size))
        bordered[...] = _border(size)
        bordered[..., :size, :size] = matrices
        factor = np.linalg.cholesky(bordered)
        matrices[...] = transposed(factor[..., size:, :size])
        return diagonal(factor)[..., :size]
    head, tail = slice(size // 2), slice(size // 2, size)
    first, second = matrices[..., head, head], matrices[..., tail, tail]
    leading = _invert_cholesky_in_place(first)
    below = matrices[..., tail, head] @ transposed(first)
    second -= below @ transposed(below)
    trailing = _invert_cholesky_in_place(second)
    matrices[..., tail, head] = -(second @ (below @ first))
    matrices[..., head, tail] = 0
    return np.concatenate([leading, trailing], axis=-1)


@cache
def _border(size: int) -> Floats:
    return np.kron([[0, 1], [1, 1e100]], np.eye(size))
