"""The restricted likelihood and its derivatives, at a batch of variance ratios."""

from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.reml.arrow import row_dots, transposed
from reliability.reml.design import Design
from reliability.reml.equations import Equations, Scores
from reliability.reml.information import Absorption


class Evaluation:
    """The pieces of the likelihood with the residual variance taken as 1; V_t = Z_t Z_t'.

    A single row of `ratios` serves every outcome with one factorisation. Second derivatives cost
    as much as all the rest, and wait until they are asked for.
    """

    def __init__(self, design: Design, scores: Scores, ratios: Floats) -> None:
        self.ratios, self._order = ratios, design.order
        self.equations = equations = Equations(design, ratios)
        self.solution = solution = equations.fit(scores)
        # Z_t'Py is `unit_residuals` for the eliminated term, and this for the others.
        self._level_residuals = equations.precision * solution.effects
        squares = self._level_residuals**2 @ design.membership
        squares[:, 0] = row_dots(solution.unit_residuals, solution.unit_residuals)
        self.squares = squares.take(self._order, axis=1)  # y'P V_t P y
        self.residual_squares = row_dots(solution.residuals, solution.residuals)  # y'PPy
        self.penalised_squares = self.residual_squares + row_dots(ratios, self.squares)  # y'Py

    @cached_property
    def _absorption(self) -> Absorption:
        return Absorption(self.equations)

    @cached_property
    def traces(self) -> Floats:
        """tr(P V_t)."""
        return self._absorption.traces.take(self._order, axis=1)

    @cached_property
    def expected(self) -> Floats:
        """tr(P V_t P V_u)."""
        information, _ = self._absorption.information(), self.traces
        vars(self).pop("_absorption", None)  # as large as the equations, and a fit is kept
        return self._in_order(information)

    @cached_property
    def average(self) -> Floats:
        """y'P V_t P V_u P y."""
        equations, design, unit = (
            self.equations,
            self.equations.design,
            self.solution.unit_residuals,
        )
        levels = self._level_residuals[..., None] * design.membership
        shrunk = equations.unit_shrinkage * unit
        sides = equations.matrix.times(levels)
        sides[..., 0] = design.products.to_columns(shrunk)
        solved = equations.solve(sides)
        average = transposed(levels * equations.precision[..., None]) @ solved
        average[:, 0] = average[:, :, 0]
        average[:, 0, 0] = row_dots(shrunk, unit * design.sizes.of_unit)
        average[:, 0, 0] -= row_dots(sides[..., 0], solved[..., 0])
        return self._in_order(average)

    def _in_order(self, matrices: Floats) -> Floats:
        return matrices.take(self._order, axis=1).take(self._order, axis=2)

    def expected_with_residual(self, degrees_of_freedom: Floats) -> Floats:
        return self._with_residual(self.expected, self.traces, degrees_of_freedom)

    def average_with_residual(self) -> Floats:
        return self._with_residual(self.average, self.squares, self.penalised_squares)

    def _with_residual(self, matrix: Floats, margin: Floats, total: Floats) -> Floats:
        """Add the residual's row and column, which follow from P H P = P."""
        size = margin.shape[1]
        full = np.empty((len(matrix), size + 1, size + 1))
        full[:, :size, :size] = matrix
        edge = margin - np.einsum("btu,bu->bt", matrix, self.ratios)
        full[:, size, :size] = full[:, :size, size] = edge
        full[:, size, size] = total - np.einsum("bt,bt->b", self.ratios, margin + edge)
        return full
