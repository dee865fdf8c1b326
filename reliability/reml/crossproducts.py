"""Sums of b b' over the eliminated units, kept by class of unit size so that they are built once.

b is a unit's column sums of the model matrix W. See "The REML engine" in docs/methods.md.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.errors import TooLargeError
from reliability.reml.arrow import Arrow
from reliability.reml.layout import MAX_ENTRIES, Layout

# A NumPy array or, for large designs, a SciPy sparse array.
Matrix = Any
_DENSE_ENTRIES = 400_000


class CrossProducts:
    """W, its sums by unit, and weighted sums of their outer products in arrow form.

    W is given by rows: `values[i, j]` stands in column `columns[i, j]`.
    """

    model: Matrix
    sums: Matrix

    def __init__(
        self, layout: Layout, units: Grouping, classes: Grouping, columns: Integers, values: Floats
    ) -> None:
        self._layout, self._classes = layout, classes
        width, n_rows = layout.width, len(columns)
        self._dense = (
            not layout.stacks
            and max(n_rows, max(units.size, width) * classes.size) * width <= _DENSE_ENTRIES
        )
        if self._dense:
            self.model = np.zeros((n_rows, width))
            self.model[np.arange(n_rows)[:, None], columns] = values
            cells = (units.codes[:, None] * width + columns).ravel()
            self.sums = np.bincount(cells, values.ravel(), units.size * width).reshape(-1, width)
        else:
            self.model = _sparse_rows(columns, values, width)
            indicator = _sparse_rows(units.codes[:, None], np.ones((n_rows, 1)), units.size)
            self.sums = indicator.T.tocsr() @ self.model
        self.model_transposed, self.sums_transposed = self.model.T, self.sums.T
        self._by_class = self._sum_by_class()

    def gram(self, terms: Mapping[str, Grouping]) -> Floats:
        """W'W, flat. Only the entries between levels of `terms` can be relied on."""
        if self._dense:
            return (self.model_transposed @ self.model).ravel()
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
        flat = self._flatten(coo_array((1.0 * counts, (rows, places)), shape=(width, width)), 1)
        return flat.toarray()[0] if hasattr(flat, "toarray") else flat[0]

    def weighted(self, weights: Floats) -> Floats:
        """The sum over units of weight x b b', flat, for each row of weights by class."""
        if self._by_class is not None:
            return np.ascontiguousarray(weights @ self._by_class)
        by_unit = weights[:, self._classes.codes]
        return np.stack([((self.sums_transposed * row) @ self.sums).ravel() for row in by_unit])

    def arrow(self, flat: Floats) -> Arrow:
        """View flat storage as an arrow matrix."""
        blocks, start = [], 0
        for stack in self._layout.stacks:
            stop = start + stack.count * stack.size**2
            blocks.append(flat[:, start:stop].reshape(-1, stack.count, stack.size, stack.size))
            start = stop
        return Arrow(blocks, flat[:, start:].reshape(len(flat), self._layout.width, -1))

    def _sum_by_class(self) -> Matrix:
        classes, width = self._classes, self._layout.width
        if self._dense:
            spread = np.zeros((len(self.sums), classes.size, width))
            spread[np.arange(len(self.sums)), classes.codes] = self.sums
            return (spread.reshape(len(spread), -1).T @ self.sums).reshape(classes.size, -1)
        lengths = np.diff(self.sums.indptr)
        pairs = classes.sums(lengths.astype(float) ** 2)
        # With most cells filled, dense products at each step beat one sparse product.
        filled = pairs.sum() > 0.05 * len(lengths) * width**2 and width > 100
        if filled and not self._layout.stacks and len(lengths) * width <= MAX_ENTRIES:
            self.sums = self.sums.toarray()
            self.sums_transposed = self.sums.T
            return None
        stored = np.minimum(pairs, float(width) ** 2).sum()
        if stored > 2 * MAX_ENTRIES:
            raise TooLargeError(
                f"This design is too large: its cross-products would hold {stored:,.0f} numbers, "
                f"and the limit is {2 * MAX_ENTRIES:,}. Analyse parts of the study separately."
            )
        shifted = self.sums.indices + np.repeat(classes.codes * width, lengths)
        shape = (len(lengths), classes.size * width)
        spread = _sparse(self.sums.data, shifted, self.sums.indptr, shape)
        return self._flatten(spread.T.tocsr() @ self.sums, classes.size)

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
        return flat.toarray() if shape[0] * shape[1] <= 3 * len(data) else flat


def _sparse(data: Floats, indices: Integers, starts: Integers, shape: tuple[int, int]) -> Matrix:
    from scipy.sparse import csr_array

    index_type = np.int32 if max(*shape, len(data)) < 2**31 else np.int64
    indices, starts = (index.astype(index_type, copy=False) for index in (indices, starts))
    return csr_array((data, indices, starts), shape=shape)


def _sparse_rows(columns: Integers, values: Floats, width: int) -> Matrix:
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return _sparse(values.ravel(), columns.ravel(), starts, (len(columns), width))
