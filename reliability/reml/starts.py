"""Where the search starts, and what one evaluation reveals before it does."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.errors import RatingsError, UsedUpError
from reliability.reml.arrow import diagonal
from reliability.reml.design import Design
from reliability.reml.equations import Scores
from reliability.reml.likelihood import evaluate

# At this signal-to-noise ratio random effects are fitted as if fixed.
_NEARLY_FIXED = 1e9
# A residual below this share of the scores' variance is rounding error.
NEGLIGIBLE = 1e-14


@dataclass
class FirstLook:
    """Moment estimates (MINQUE) for standardised scores: the ANOVA's, on balanced data."""

    variances: Floats
    residual: Floats
    residual_df: float  # with every term fitted as fixed
    exact: Booleans  # the terms reproduce the scores, with degrees of freedom to spare

    @property
    def saturated(self) -> bool:
        return self.residual_df < 0.5


def first_look(design: Design, scores: Scores) -> FirstLook:
    at = evaluate(design, scores, _NEARLY_FIXED / design.mean_counts[None])
    df = design.degrees_of_freedom
    for name, own_df in zip(design.terms, at.ratios[0] * at.traces[0], strict=True):
        if own_df < 1e-3:
            raise UsedUpError(name)
    residual_df = float(df - at.ratios[0] @ at.traces[0])
    residual_df *= residual_df >= 0.5
    residual = at.residual_squares / max(residual_df, 1)
    exact = (residual < NEGLIGIBLE) & (residual_df > 0)
    variances = np.zeros_like(at.squares)
    ample = residual_df > 0.2 * df
    if ample or exact.any():
        edge = at.expected_with_residual(df)[0, :-1, -1]
        variances = _solve(design, at.expected[0], at.squares - residual[:, None] * edge)
    if ample:
        return FirstLook(variances, residual, residual_df, exact)
    # With few residual df, effects fitted as fixed are mostly noise; moderate weights do better.
    at = evaluate(design, scores, 1 / design.mean_counts[None])
    squares = np.column_stack([at.squares, at.residual_squares])
    estimates = _solve(design, at.expected_with_residual(df)[0], squares)
    # A residual that is truly small is better judged by the fixed fit.
    least = np.minimum(residual, 0.05) if residual_df else 0.05
    precise = exact | ((residual < 1e-4) & (residual_df > 0))
    return FirstLook(
        np.where(exact[:, None], variances, estimates[:, :-1]),
        np.where(precise, residual, np.maximum(estimates[:, -1], least)),
        residual_df,
        exact,
    )


def other_starts(design: Design, look: FirstLook) -> Floats:
    """Further starts, in the search's coordinates, where there may be several optima."""
    n_terms = len(design.terms)
    ample = look.residual_df >= 30 and design.units.size >= 20 and design.n_rows >= 60
    if not n_terms or design.n_rows > 2_000 or ample or design.balanced:
        return np.empty((0, n_terms))
    if n_terms <= 2:
        grid = (0.0, 1.0, 3.0, 6.0, 12.0) if look.residual_df < 3.5 else (0.0, 2.0, 6.0)
        return np.array(list(product(grid, repeat=n_terms)))
    one_high = 4 * np.eye(n_terms)
    return np.vstack([np.outer([0, 2, 6], np.ones(n_terms)), one_high, 4 - one_high])


def _solve(design: Design, information: Floats, squares: Floats) -> Floats:
    """Solve the moment equations, or name the variances that the design cannot separate."""
    if not information.size:
        return squares
    scale = np.maximum(diagonal(information), 1e-300) ** -0.5
    values, vectors = np.linalg.eigh(information * scale[:, None] * scale)
    if values[0] < 1e-6:
        tangled = [n for n, v in zip(design.names, vectors[:, 0], strict=False) if abs(v) > 0.01]
        raise RatingsError(
            f"The variances of {' and '.join(tangled)} cannot be separated with these "
            f"{design.n_rows} ratings: any split among them fits equally well. The study needs "
            "more ratings of the same subjects by different raters, or a model with fewer terms."
        )
    return (squares * scale) @ vectors / values @ vectors.T * scale
