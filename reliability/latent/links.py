"""The distribution of the latent residual. Both are symmetric about zero."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr

from reliability.arrays import Floats


@dataclass(frozen=True)
class Link:
    variance: float
    sharpness: float  # the most information that one rating holds, times the variance
    fewest: int  # a grid is made for at least this many ratings: the logistic has poles
    cdf: Callable[[Floats], Floats]
    log_cdf: Callable[[Floats], Floats]
    log_density: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # of the log density
    # The same distribution as a mixture of normals: their weights, and shares of the variance.
    mixture: tuple[Floats, Floats]


_LOGISTIC_VARIANCE = np.pi**2 / 3
# Monahan and Stefanski's (1992) three normals, within 5e-5 of the logistic distribution.
_WEIGHTS = np.array([0.252201578, 0.585225059, 0.162573363])
_SLOPES = np.array([0.907930837, 0.577787276, 0.364037729])


def _normal_log_density(x: Floats) -> Floats:
    return -0.5 * (x * x + np.log(2 * np.pi))


def _logistic_cdf(x: Floats) -> Floats:
    """This and its log are several times faster than SciPy's."""
    return 1 / (1 + np.exp(np.minimum(-x, 700)))


def _logistic_log_cdf(x: Floats) -> Floats:
    return np.minimum(x, 0) - np.log1p(np.exp(-np.minimum(np.abs(x), 100)))


def _logistic_log_density(x: Floats) -> Floats:
    return 2 * _logistic_log_cdf(x) - x


def _logistic_slope(x: Floats) -> Floats:
    return -np.tanh(x / 2)


LINKS = {
    "probit": Link(
        1.0,
        1.0,
        1,
        ndtr,
        log_ndtr,
        _normal_log_density,
        np.negative,
        (np.ones(1), np.ones(1)),
    ),
    "logit": Link(
        _LOGISTIC_VARIANCE,
        _LOGISTIC_VARIANCE / 2,
        4,
        _logistic_cdf,
        _logistic_log_cdf,
        _logistic_log_density,
        _logistic_slope,
        (_WEIGHTS, 1 / (_SLOPES**2 * _LOGISTIC_VARIANCE)),
    ),
}
