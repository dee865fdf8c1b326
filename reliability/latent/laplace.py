"""Laplace's approximation for the effects, which makes the outer variances a linear problem."""

from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.errors import ConvergenceError
from reliability.latent.design import Design
from reliability.latent.quadrature import Expansion, Likelihood
from reliability.latent.steps import bounded_step
from reliability.messages import Message

_LONGEST_STEP = 2.0  # latent SDs
_MOST_VARIANCE = 1e3


def not_converged() -> ConvergenceError:
    return ConvergenceError(
        Message(
            "The latent model found no best fit: these ratings say too little about one of its "
            "terms. Leave out a term or a covariate, or merge rare categories.",
            kind="not converged",
        )
    )


def _inverted(matrix: Floats) -> Floats:
    try:
        return np.linalg.inv(matrix)
    except np.linalg.LinAlgError as error:
        raise not_converged() from error


class Quadratic:
    """The log-likelihood as a quadratic in the random effects, with the fixed ones absorbed."""

    def __init__(self, design: Design, expansion: Expansion) -> None:
        self.design, self.expansion = design, expansion
        n, at, whole = design.n_fixed, expansion.effects, expansion.information
        linear = expansion.gradient + whole @ at
        fixed = whole[:n, :n] + design.prior
        self.fixed_covariance = _inverted(fixed)
        self.regression = self.fixed_covariance @ whole[:n, n:]
        # As a step from the present effects, which loses fewer digits than solving for them.
        pull = expansion.gradient[:n] - design.prior @ at[:n] + whole[:n, n:] @ at[n:]
        self.fixed = at[:n] + self.fixed_covariance @ pull
        self.information = whole[n:, n:] - whole[n:, :n] @ self.regression
        self.linear = linear[n:] - whole[n:, :n] @ self.fixed
        self.log_determinant = np.linalg.slogdet(fixed)[1] if design.restricted else 0.0
        self.integrated = self.information if design.restricted else whole[n:, n:]


class Mode:
    """The top of a `Quadratic` for given `outer` variances, and the marginal log-likelihood."""

    def __init__(self, quadratic: Quadratic, outer: Floats) -> None:
        self.quadratic, self.outer = quadratic, outer
        design, at = quadratic.design, quadratic.expansion
        self._variances = variances = outer @ design.membership
        self.effects, self.residuals, penalty = quadratic.fixed, variances, 0.0
        if len(outer):
            self._inverse = _inverted(self._inflated(quadratic.information))
            self.residuals = self._inverse @ quadratic.linear
            random = variances * self.residuals
            self.effects = np.concatenate([self.effects - quadratic.regression @ random, random])
            penalty = np.linalg.slogdet(self._inflated(quadratic.integrated))[1]
        step = self.effects - at.effects
        self.distance = float(step @ at.information @ step)  # squared, in standard errors
        top = at.value + at.gradient @ step - self.distance / 2 - self.penalty(self.effects)
        self.value = float(top - (penalty + quadratic.log_determinant) / 2)

    def _inflated(self, information: Floats) -> Floats:
        return np.eye(len(information)) + information * self._variances

    def penalty(self, effects: Floats) -> float:
        design = self.quadratic.design
        fixed, random = effects[: design.n_fixed], effects[design.n_fixed :]
        return (
            float(fixed @ design.prior @ fixed + random**2 @ (1 / (self._variances + 1e-100))) / 2
        )

    @cached_property
    def equations(self) -> tuple[Floats, Floats, Floats]:
        """The outer variances' information; and half their sums of squares, seen and expected."""
        quadratic, membership = self.quadratic, self.quadratic.design.membership
        if quadratic.design.restricted:
            projection = self._inverse @ quadratic.information
        else:
            projection = np.linalg.solve(self._inflated(quadratic.integrated), quadratic.integrated)
        information = membership @ projection**2 @ membership.T / 2
        information.flat[:: len(information) + 1] *= 1 + 1e-9
        expected = membership @ projection.diagonal() / 2
        return information, membership @ self.residuals**2 / 2, expected

    @cached_property
    def covariance(self) -> Floats:
        """Of the errors in all the effects, with the variances taken as known."""
        quadratic, n = self.quadratic, self.quadratic.design.n_fixed
        whole = np.zeros((len(self.effects), len(self.effects)))
        whole[:n, :n] = quadratic.fixed_covariance
        if len(self.outer):
            loadings = np.vstack([-quadratic.regression, np.eye(len(self._variances))])
            whole += loadings @ (self._variances[:, None] * self._inverse) @ loadings.T
        return whole

    def improved(self, tolerance: float) -> "Mode":
        """With the best outer variances for this quadratic, by Fisher scoring."""
        mode = self
        for _ in range(30 if len(self.outer) else 0):
            information, seen, expected = mode.equations
            score, outer = seen - expected, mode.outer
            step = bounded_step(score, information, -outer, _MOST_VARIANCE - outer)
            while step @ score > tolerance:
                trial = Mode(self.quadratic, np.maximum(outer + step, 0))
                if trial.value >= mode.value + step @ score / 4:
                    mode = trial
                    break
                step = step / 2
            else:
                break
        return mode


def settle(
    likelihood: Likelihood, inner: Floats, effects: Floats, outer: Floats, tolerance: float
) -> Mode:
    """The effects and outer variances that are best for the `inner` ones, by Newton's method."""
    design, at = likelihood.design, likelihood.at(effects, inner)
    for iteration in range(200):
        mode = Mode(Quadratic(design, at), outer)
        if iteration < 60:  # the variances may cycle if a rater never varies; the effects cannot
            mode = mode.improved(tolerance)
        if mode.distance < tolerance:
            return mode
        step, outer = mode.effects - at.effects, mode.outer
        step *= min(1, _LONGEST_STEP / np.abs(step).max())
        floor = at.value - mode.penalty(at.effects) - 1e-4
        for _ in range(30):
            if in_order(design, effects := at.effects + step):
                trial = likelihood.at(effects, inner)
                if trial.value - mode.penalty(effects) >= floor:
                    break
            step /= 2
        else:
            break
        at = trial
    raise not_converged()


def in_order(design: Design, effects: Floats) -> bool:
    thresholds = effects[design.thresholds]
    return bool((thresholds[1:] > thresholds[:-1] + 1e-9).all())
