"""REML written from its definition with dense matrices: slow, and independent of the engine."""

from itertools import product

import numpy as np
from scipy.optimize import minimize


def kernels(codes):
    return [(c[:, None] == c).astype(float) for c in codes] + [np.eye(len(codes[0]))]


def projection(variances, codes, fixed):
    covariance = sum(v * kernel for v, kernel in zip(variances, kernels(codes), strict=True))
    inverse = np.linalg.inv(covariance)
    normal = fixed.T @ inverse @ fixed
    matrix = inverse - inverse @ fixed @ np.linalg.solve(normal, fixed.T @ inverse)
    return matrix, np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(normal)[1]


def criterion(variances, codes, fixed, scores):
    matrix, log_determinant = projection(variances, codes, fixed)
    df = len(scores) - fixed.shape[1]
    return log_determinant + scores @ matrix @ scores + df * np.log(2 * np.pi)


def best_criterion(codes, fixed, scores):
    """The lowest criterion that a general optimiser finds from a grid of starts."""
    df = len(scores) - fixed.shape[1]

    def profiled(position):
        matrix, log_determinant = projection([*np.expm1(position), 1], codes, fixed)
        return log_determinant + df * (1 + np.log(2 * np.pi * (scores @ matrix @ scores) / df))

    return min(
        minimize(profiled, start, bounds=[(0, 12)] * len(codes), method="L-BFGS-B").fun
        for start in product((0.05, 1.0, 4.0), repeat=len(codes))
    )
