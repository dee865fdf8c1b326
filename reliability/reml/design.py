"""A mixed model's design: everything that does not depend on the scores or the variances."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from itertools import combinations

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.reml.crossproducts import CrossProducts, MaskedProducts
from reliability.reml.layout import arrange
from reliability.reml.sizes import UnitSizes

RESIDUAL = "residual"
FIXED_FACTOR = "fixed factor"
# The precision that holds an effect at zero.
PINNED = 1e30
# Well above rounding error, yet light enough to be taken off again without cancellation.
_ANCHOR_WEIGHT = 1e-5


class Design:
    """Random intercepts, an intercept, covariates of full rank and at most one fixed factor.

    The fixed factor (raters taken as fixed) is coded sparsely, with its first level as reference.
    Outcomes with gaps of their own each have a row of `present`: 1 for a rating, and 0 for a gap.
    Whatever depends on the gaps has a leading axis, of length one if they are shared.
    """

    def __init__(
        self,
        n_rows: int,
        terms: Mapping[str, Grouping],
        covariates: Floats | None = None,
        fixed_factor: Grouping | None = None,
        outcomes: int = 1,
        present: Floats | None = None,
    ) -> None:
        self.n_rows, self.terms, self.fixed_factor = n_rows, dict(terms), fixed_factor
        self.covariates = np.empty((n_rows, 0)) if covariates is None else covariates
        self.n_ratings = np.array([1.0 * n_rows]) if present is None else present.sum(axis=1)
        usual = n_rows if present is None else self.n_ratings.mean()
        self.mean_counts = usual / np.array([term.size for term in terms.values()])

        eliminated = self._term_to_eliminate()
        self.units = (
            Grouping(np.arange(n_rows), n_rows) if eliminated is None else terms[eliminated]
        )
        others = {name: term for name, term in terms.items() if name != eliminated}
        if fixed_factor is not None:
            others[FIXED_FACTOR] = fixed_factor
        fixed, self.fixed_basis = _orthogonal_basis(self.covariates)
        self.n_fixed = fixed.shape[1]
        self.layout = layout = arrange(self.units, others, self.n_fixed, outcomes)
        self.intercept_column = layout.width - self.n_fixed

        # Equations take the terms in this order: the eliminated one, blocks, border.
        block = [name for name in layout.block_terms if name in terms]
        border = [name for name in layout.border_terms if name in terms]
        self.equation_terms = [eliminated, *block, *border]
        self.n_block_terms = len(block)
        self.order = np.array([self.equation_terms.index(name) for name in terms], dtype=np.intp)
        self.membership = np.zeros((layout.width, len(self.equation_terms)))
        for index, name in enumerate([*block, *border], start=1):
            self.membership[layout.columns[name], index] = 1
        self.levels, self.is_level = self.membership.sum(axis=0), self.membership.any(axis=1)

        self.sizes = UnitSizes.of(self.units, present)
        columns = np.empty((n_rows, len(others) + self.n_fixed), dtype=np.int32)
        values = np.ones(columns.shape)
        for index, (name, term) in enumerate(others.items()):
            columns[:, index] = layout.columns[name][term.codes]
        columns[:, len(others) :] = np.arange(self.intercept_column, layout.width)
        values[:, len(others) :] = fixed
        kind = CrossProducts if present is None else MaskedProducts
        self.products = kind(layout, self.sizes, columns, values)
        self.within = self._within_units(others, fixed)
        self.anchor_counts = self._anchor(border)

        # Whether columns can sum to others, beyond what the anchors deal with.
        self.may_be_singular = bool(terms) and (len(others) + self.n_fixed > 2 or bool(block))
        self.base_precision = np.zeros(layout.width)
        self.base_precision[: layout.border_start] = 1  # padding
        for level_columns in layout.columns.values():
            self.base_precision[level_columns] = 0
        self.degrees_of_freedom = self.n_ratings - self.n_fixed
        self.log_determinant_offset = 2 * np.log(np.abs(self.fixed_basis.diagonal())).sum()
        if fixed_factor is not None:
            self.base_precision[layout.columns[FIXED_FACTOR][0]] = PINNED
            self.degrees_of_freedom -= fixed_factor.size - 1
            self.log_determinant_offset -= np.log(PINNED)

    @property
    def names(self) -> list[str]:
        return [*self.terms, RESIDUAL]

    @property
    def present(self) -> Floats | None:
        return self.sizes.present

    @property
    def numbers_per_outcome(self) -> int:
        """Roughly how many numbers one member of a batch keeps in memory."""
        return 6 * self.n_rows + 12 * self.within.shape[1]

    def counts(self, term: Grouping) -> Floats:
        """The ratings of each level."""
        if term is self.units:
            return self.sizes.of_unit
        return 1.0 * term.counts[None] if self.present is None else term.sums(self.present)

    @cached_property
    def n_levels(self) -> Floats:
        """Those that have a rating, for each of `names`."""
        if self.present is None:
            return np.array([[*(term.size for term in self.terms.values()), 1.0 * self.n_rows]])
        rated = (np.count_nonzero(self.counts(term), axis=1) for term in self.terms.values())
        return np.column_stack([*rated, self.n_ratings])

    def take(self, members: np.ndarray) -> "Design":
        """For some members of the batch."""
        if self.present is None:
            return self
        taken = copy(self)
        vars(taken).pop("n_levels", None)
        taken.sizes = self.sizes.take(members)
        taken.products = self.products.take(members, taken.sizes)
        taken.within, taken.n_ratings = self.within[members], self.n_ratings[members]
        taken.degrees_of_freedom = self.degrees_of_freedom[members]
        return taken

    @cached_property
    def balanced(self) -> bool:
        """Whether the strata are orthogonal, so that the likelihood has a single optimum."""
        terms = [*self.terms.values(), *([self.fixed_factor] if self.fixed_factor else [])]
        if self.n_fixed > 1 or self.present is not None or any(np.ptp(t.counts) for t in terms):
            return False
        return all(_orthogonal(first, second) for first, second in combinations(terms, 2))

    def _term_to_eliminate(self) -> str | None:
        largest = max(self.terms, key=lambda name: self.terms[name].size, default=None)
        if largest is None or self.fixed_factor is None:
            return largest
        # Eliminating a few subjects would tie a crowd of fixed raters into one dense matrix.
        crowd = self.fixed_factor.size > max(500, 2 * self.terms[largest].size)
        return None if crowd and not self.fixed_factor.within(self.terms[largest]) else largest

    def _within_units(self, others: Mapping[str, Grouping], fixed: Floats) -> Floats:
        """W'W after centring within units, flat."""
        products = self.products
        within = products.gram(others) - products.weighted(1 / self.sizes.of_class[None])
        # Centre covariates before multiplying, or rounding error would swamp an ICC near 1.
        panel = products.arrow(within).panel
        first, n_covariates = self.intercept_column, self.n_fixed - 1
        panel[:, :, -self.n_fixed] = panel[:, first] = 0
        if n_covariates:
            centred = self.sizes.centred(fixed.T[1:, None]).swapaxes(0, 1)
            cross = products.model.after(centred.reshape(-1, self.n_rows))
            cross = cross.reshape(len(within), n_covariates, -1)
            cross[:, :, first] = 0
            cross[:, :, first + 1 :] = centred @ centred.swapaxes(1, 2)
            panel[:, :, -n_covariates:] = cross.swapaxes(1, 2)
            panel[:, first + 1 :] = cross[:, :, self.layout.border_start :]
        return within

    def _anchor(self, border_terms: list[str]) -> Floats:
        """Add, for each border term, a made-up observation that its effects sum to zero.

        That sum is confounded with the intercept, which makes the equations near singular when
        the term's variance is huge. The observation changes the likelihood exactly as one more
        level with `anchor_counts` ratings would, and that is taken off again.
        """
        counts = np.zeros(len(self.equation_terms))
        border = self.products.arrow(self.within).border
        for name in border_terms:
            size, first = self.terms[name].size, self.layout.columns[name][0]
            span = slice(first - self.layout.border_start, first - self.layout.border_start + size)
            border[:, span, span] += _ANCHOR_WEIGHT * self.n_rows / size**2
            counts[self.equation_terms.index(name)] = _ANCHOR_WEIGHT * self.n_rows / size
        return counts


def _orthogonal(first: Grouping, second: Grouping) -> bool:
    """Whether two terms with equal counts are fully crossed, within whatever they both lie in."""
    cells = first.cross(second)
    least_met = np.full(first.size, second.size)
    np.minimum.at(least_met, first.codes, second.codes)
    common = Grouping.of(least_met[first.codes])
    crossed = cells.size * common.size == first.size * second.size
    return crossed and not np.ptp(cells.counts) and second.within(common)


def _orthogonal_basis(covariates: Floats) -> tuple[Floats, Floats]:
    """Factor [1, covariates] as well-conditioned columns times an upper triangular matrix."""
    n_rows, n_covariates = covariates.shape
    columns, basis = np.ones((n_rows, n_covariates + 1)), np.eye(n_covariates + 1)
    if n_covariates:
        basis[0, 1:] = covariates.mean(axis=0)
        orthonormal, triangle = np.linalg.qr(covariates - basis[0, 1:])
        columns[:, 1:], basis[1:, 1:] = orthonormal * n_rows**0.5, triangle / n_rows**0.5
    return columns, basis
