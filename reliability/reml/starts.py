"""Where the search starts, and what one evaluation reveals before it does."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from reliability.arrays import Booleans, Floats, Integers
from reliability.errors import RatingsError, UsedUpError
from reliability.reml.arrow import diagonal
from reliability.reml.design import Design
from reliability.reml.equations import Scores
from reliability.reml.likelihood import Evaluation

# At this signal-to-noise ratio random effects are fitted as if fixed.
_NEARLY_FIXED = 1e9
# A residual below this share of the scores' variance is rounding error.
NEGLIGIBLE = 1e-14


@dataclass
class FirstLook:
    """Moment estimates (MINQUE) for standardised scores: the ANOVA's, on balanced data."""

    variances: Floats
    residual: Floats
    residual_df: Floats  # with every term fitted as fixed; one number if the gaps are shared
    exact: Booleans  # the terms reproduce the scores, with degrees of freedom to spare
    degenerate: Booleans  # an outcome's own gaps leave too little for these terms

    @property
    def saturated(self) -> bool:
        return not self.residual_df.any()


def first_look(design: Design, scores: Scores) -> FirstLook:
    at = Evaluation(design, scores, _NEARLY_FIXED / design.mean_counts[None])
    df, term_df = design.degrees_of_freedom, at.ratios * at.traces
    if design.present is None and (term_df < 1e-3).any():
        raise UsedUpError(design.names[int((term_df[0] < 1e-3).argmax())])
    residual_df = df - term_df.sum(axis=1)
    residual_df *= residual_df >= 0.5
    degenerate = ~(term_df >= 1e-3).all(axis=1) | ~(residual_df > 0)
    residual = at.residual_squares / np.maximum(residual_df, 1)
    exact = (residual < NEGLIGIBLE) & (residual_df > 0)
    variances = np.zeros_like(at.squares)
    ample = residual_df > 0.2 * df
    if ample.any() or exact.any():
        edge = at.expected_with_residual(df)[:, :-1, -1]
        variances = _solve(design, at.expected, at.squares - residual[:, None] * edge)
    if not ample.all():
        # With few residual df, effects fitted as fixed are mostly noise. Shrinking does better.
        at = Evaluation(design, scores, 1 / design.mean_counts[None])
        squares = np.column_stack([at.squares, at.residual_squares])
        estimates = _solve(design, at.expected_with_residual(df), squares)
        # A residual that is truly small is better judged by the fixed fit.
        least = np.where(residual_df > 0, np.minimum(residual, 0.05), 0.05)
        precise = ample | exact | ((residual < 1e-4) & (residual_df > 0))
        variances = np.where((ample | exact)[:, None], variances, estimates[:, :-1])
        residual = np.where(precise, residual, np.maximum(estimates[:, -1], least))
    unknown = ~np.isfinite(variances)
    degenerate = (degenerate | unknown.any(axis=1)) & (design.present is not None)
    return FirstLook(np.where(unknown, 0, variances), residual, residual_df, exact, degenerate)


def other_starts(design: Design, look: FirstLook) -> tuple[Floats, Integers]:
    """Further starts, in the search's coordinates, and the outcomes that need them."""
    n_terms = len(design.terms)
    units = design.sizes.class_counts.sum(axis=1)
    ample = (look.residual_df >= 30) & (units >= 20) & (design.n_ratings >= 60)
    doubtful = np.flatnonzero(~(ample | (design.n_ratings > 2_000) | look.degenerate))
    if not n_terms or not len(doubtful) or design.balanced:
        return np.empty((0, n_terms)), doubtful[:0]
    if n_terms <= 2:
        scarce = (look.residual_df[~look.degenerate[: len(ample)]] < 3.5).any()
        grid = (0.0, 1.0, 3.0, 6.0, 12.0) if scarce else (0.0, 2.0, 6.0)
        return np.array(list(product(grid, repeat=n_terms))), doubtful
    one_high = 4 * np.eye(n_terms)
    return np.vstack([np.outer([0, 2, 6], np.ones(n_terms)), one_high, 4 - one_high]), doubtful


def _solve(design: Design, information: Floats, squares: Floats) -> Floats:
    """Solve the moment equations, or name the variances that the design cannot separate.

    An outcome whose own gaps are the cause gets NaN.
    """
    if not information.size:
        return squares
    scale = np.maximum(diagonal(information), 1e-300) ** -0.5
    scaled = information * scale[..., None] * scale[:, None]
    values, vectors = np.linalg.eigh(np.where(np.isfinite(scaled), scaled, 0))
    singular = values[:, :1] < 1e-6
    if design.present is None and singular.any():
        tangled = [n for n, v in zip(design.names, vectors[0, :, 0], strict=False) if abs(v) > 0.01]
        raise RatingsError(
            f"The variances of {' and '.join(tangled)} cannot be separated with these "
            f"{design.n_rows} ratings: any split among them fits equally well. The study needs "
            "more ratings of the same subjects by different raters, or a model with fewer terms."
        )
    along = np.einsum("bi,bij->bj", squares * scale, vectors) / np.where(singular, np.nan, values)
    return np.einsum("bj,bij->bi", along, vectors) * scale
