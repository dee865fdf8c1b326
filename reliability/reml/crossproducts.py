"""Sums of b b' over the eliminated units, kept by class of unit size so that they are built once.

b is a unit's column sums of the model matrix W. See "The REML engine" in docs/methods.md.
"""

from collections.abc import Mapping
from copy import copy
from itertools import combinations
from typing import Any, Self

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.errors import TooLargeError
from reliability.reml.arrow import Arrow
from reliability.reml.layout import MAX_ENTRIES, Layout
from reliability.reml.sizes import UnitSizes

# A NumPy array or, for large designs, a SciPy sparse array.
Matrix = Any
_DENSE_ENTRIES = 400_000


class Multiplier:
    """A matrix and its transpose, which SciPy would otherwise build anew for every product."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self._transposed = matrix, matrix.T
        self._dense = isinstance(matrix, np.ndarray)

    def after(self, rows: Floats) -> Floats:
        """rows @ matrix."""
        return rows @ self.matrix if self._dense else (self._transposed @ rows.T).T

    def transposed_after(self, rows: Floats) -> Floats:
        return rows @ self._transposed if self._dense else (self.matrix @ rows.T).T


class CrossProducts:
    """W, its sums by unit, and weighted sums of their outer products in arrow form.

    W is given by rows: `values[i, j]` stands in column `columns[i, j]`.
    """

    def __init__(self, layout: Layout, sizes: UnitSizes, columns: Integers, values: Floats) -> None:
        self._layout, self._sizes = layout, sizes
        width, n_rows, units = layout.width, len(columns), sizes.units
        self._dense = (
            not layout.stacks
            and max(n_rows, max(units.size, width) * len(sizes.of_class)) * width <= _DENSE_ENTRIES
        )
        if self._dense:
            model = np.zeros((n_rows, width))
            model[np.arange(n_rows)[:, None], columns] = values
        else:
            model = _sparse_rows(columns, values, width)
        self.model = Multiplier(model)
        self._build(columns, values)

    def _build(self, columns: Integers, values: Floats) -> None:
        units, width = self._sizes.units, self._layout.width
        if self._dense:
            cells = (units.codes[:, None] * width + columns).ravel()
            sums = np.bincount(cells, values.ravel(), units.size * width).reshape(-1, width)
        else:
            sums = _sums_by(units.codes, units.size, self.model.matrix)
        by_class = self._sum_by_class(sums)
        self.sums = Multiplier(_filled(sums) if by_class is None else sums)
        self._by_class = None if by_class is None else Multiplier(by_class)

    def to_columns(self, by_unit: Floats) -> Floats:
        """The sum over units of a number times b."""
        return self.sums.after(by_unit)

    def to_units(self, effects: Floats) -> Floats:
        """Each unit's b'effects."""
        return self.sums.transposed_after(effects)

    def gram(self, terms: Mapping[str, Grouping]) -> Floats:
        """W'W, flat. Only the entries between levels of `terms` can be relied on."""
        if self._dense:
            return (self.model.matrix.T @ self.model.matrix).reshape(1, -1)
        from scipy.sparse import coo_array

        # These are counts of shared rows, which are far cheaper than a sparse product.
        columns, width = self._layout.columns, self._layout.width
        none = np.empty(0, dtype=np.intp)
        entries = [
            (none, none, none),
            *((t.counts, columns[n], columns[n]) for n, t in terms.items()),
        ]
        for first, second in combinations(terms, 2):
            cells = terms[first].cross(terms[second])
            one, other = (columns[n][cells.parents(terms[n]).codes] for n in (first, second))
            entries += [(cells.counts, one, other), (cells.counts, other, one)]
        counts, rows, places = map(np.concatenate, zip(*entries, strict=True))
        return _filled(self._flatten(coo_array((1.0 * counts, (rows, places)), (width, width)), 1))

    def weighted(self, weights: Floats) -> Floats:
        """The sum over units of weight x b b', flat, for each row of weights by class."""
        if self._by_class is not None:
            return np.ascontiguousarray(self._by_class.after(weights))
        by_unit, sums = self._sizes.by_unit(weights), self.sums.matrix
        return np.stack([((sums.T * row) @ sums).ravel() for row in by_unit])

    def take(self, members: np.ndarray, sizes: UnitSizes) -> Self:
        return self

    def arrow(self, flat: Floats) -> Arrow:
        """View flat storage as an arrow matrix."""
        blocks, start = [], 0
        for stack in self._layout.stacks:
            stop = start + stack.count * stack.size**2
            blocks.append(flat[:, start:stop].reshape(-1, stack.count, stack.size, stack.size))
            start = stop
        return Arrow(blocks, flat[:, start:].reshape(len(flat), self._layout.width, -1))

    def _sum_by_class(self, sums: Matrix) -> Matrix | None:
        classes = Grouping(self._sizes.classes[0], len(self._sizes.of_class))
        width = self._layout.width
        if self._dense:
            spread = np.zeros((len(sums), classes.size, width))
            spread[np.arange(len(sums)), classes.codes] = sums
            return (spread.reshape(len(spread), -1).T @ sums).reshape(classes.size, -1)
        lengths = np.diff(sums.indptr)
        pairs = classes.sums(lengths.astype(float) ** 2)
        # With most cells filled, dense products at each step beat one sparse product.
        filled = pairs.sum() > 0.05 * len(lengths) * width**2 and width > 100
        if filled and not self._layout.stacks and len(lengths) * width <= MAX_ENTRIES:
            return None
        stored = np.minimum(pairs, float(width) ** 2).sum()
        if stored > 2 * MAX_ENTRIES:
            raise TooLargeError(
                f"This design is too large: its cross-products would hold {stored:,.0f} numbers, "
                f"and the limit is {2 * MAX_ENTRIES:,}. Analyse parts of the study separately."
            )
        return self._outer_products(sums, classes.codes, classes.size)

    def _outer_products(self, rows: Matrix, classes: Integers, count: int) -> Matrix:
        """Of the rows of a sparse matrix, summed by class, flat."""
        width = self._layout.width
        shifted = rows.indices + np.repeat(classes * width, np.diff(rows.indptr))
        spread = _sparse(rows.data, shifted, rows.indptr, (rows.shape[0], count * width))
        return self._flatten(spread.T.tocsr() @ rows, count)

    def _flatten(self, stacked: Matrix, count: int) -> Matrix:
        """Turn `count` sparse symmetric matrices, one above another, into rows of flat storage."""
        layout = self._layout
        start, border = layout.border_start, layout.width - layout.border_start
        # Entry (i, j) is stored at block_row[i] + j if j is a block's column, else in the panel.
        block_row, offset = np.zeros(layout.width, dtype=np.intp), 0
        for stack in layout.stacks:
            local = np.arange(stack.count * stack.size)
            first_column = stack.start + local // stack.size * stack.size
            block_row[stack.columns] = offset + local * stack.size - first_column
            offset += stack.count * stack.size**2
        panel_row = offset + np.arange(layout.width) * border - start

        stacked = stacked.tocsr()
        lengths = np.diff(stacked.indptr)
        rows = np.repeat(np.tile(np.arange(layout.width), count), lengths)
        places, data = panel_row[rows] + stacked.indices, stacked.data
        if layout.stacks:
            in_block = stacked.indices < start
            places = np.where(in_block, block_row[rows] + stacked.indices, places)
            data = np.where(in_block & (rows >= start), 0.0, data)  # mirrors the coupling
            places[in_block & (rows >= start)] = 0
        shape = (count, offset + layout.width * border)
        flat = _sparse(data, places, stacked.indptr[:: layout.width], shape)
        return flat.toarray() if shape[0] * shape[1] <= 3 * len(data) + _DENSE_ENTRIES else flat


class MaskedProducts(CrossProducts):
    """The same with a leading axis, for outcomes that each lack some rows of W."""

    def _build(self, columns: Integers, values: Floats) -> None:
        sizes, width = self._sizes, self._layout.width
        assert sizes.present is not None
        count, units, n_classes = len(sizes.present), sizes.units, len(sizes.of_class)
        outcome, row = np.nonzero(sizes.present)
        rows = _sparse_rows(columns[row], values[row], width)
        sums = _sums_by(outcome * units.size + units.codes[row], count * units.size, rows)
        classes = (sizes.classes + n_classes * np.arange(count)[:, None]).ravel()
        by_class = self._outer_products(sums, classes, count * n_classes)
        self._own_by_class = _filled(by_class).reshape(count, n_classes, -1)
        self._gram = _filled(self._outer_products(rows, outcome, count))

    def to_columns(self, by_unit: Floats) -> Floats:
        return self.model.after(self._sizes.masked(by_unit.take(self._sizes.units.codes, axis=1)))

    def to_units(self, effects: Floats) -> Floats:
        return self._sizes.units.sums(self._sizes.masked(self.model.transposed_after(effects)))

    def gram(self, terms: Mapping[str, Grouping]) -> Floats:
        return self._gram

    def weighted(self, weights: Floats) -> Floats:
        return (weights[:, None] @ self._own_by_class)[:, 0]

    def take(self, members: np.ndarray, sizes: UnitSizes) -> Self:
        taken = copy(self)
        taken._sizes, taken._own_by_class = sizes, self._own_by_class[members]
        return taken


def _filled(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _sums_by(codes: Integers, size: int, rows: Matrix) -> Matrix:
    return _sparse_rows(codes[:, None], np.ones((len(codes), 1)), size).T.tocsr() @ rows


def _sparse(data: Floats, indices: Integers, starts: Integers, shape: tuple[int, int]) -> Matrix:
    from scipy.sparse import csr_array

    index_type = np.int32 if max(*shape, len(data)) < 2**31 else np.int64
    indices, starts = (index.astype(index_type, copy=False) for index in (indices, starts))
    return csr_array((data, indices, starts), shape=shape)


def _sparse_rows(columns: Integers, values: Floats, width: int) -> Matrix:
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return _sparse(values.ravel(), columns.ravel(), starts, (len(columns), width))
