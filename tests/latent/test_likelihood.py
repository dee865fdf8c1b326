"""The likelihood against sums over every random effect at once, written from the definition."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit, ndtr, ndtri
from scipy.stats import qmc

from reliability.codes import Grouping
from reliability.latent import blocks
from reliability.latent.design import Design
from reliability.latent.laplace import Mode, Quadratic
from reliability.latent.nesting import arrange
from reliability.latent.quadrature import Likelihood
from reliability.latent.responses import categories, censored
from tests.latent.studies import crossed, graded
from validation.latent.cells import Cell


def brute_force(chance, terms, variances, units, points):
    """`chance(rows, effects)` is each rating's likelihood. Gauss-Hermite in every dimension."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(points)
    total = 0
    for unit in range(units.size):
        rows = np.flatnonzero(units.codes == unit)
        loadings = np.hstack(
            [
                np.sqrt(variances[name]) * (term.codes[rows, None] == np.unique(term.codes[rows]))
                for name, term in terms.items()
            ]
        )
        grid = np.indices([points] * loadings.shape[1]).reshape(loadings.shape[1], -1).T
        mass = (weights / weights.sum())[grid].prod(axis=1)
        total += np.log(mass @ chance(rows, nodes[grid] @ loadings.T).prod(axis=1))
    return total


def designs():
    subject, rater, visit = crossed(3, 2, 2)
    by_rater, by_visit = subject.cross(rater), subject.cross(visit)
    yield {"subject": subject}, 60
    yield {"subject": subject, "subject:rater": by_rater}, 24
    yield {"cluster": subject, "subject": by_rater}, 24
    yield {"subject": subject, "subject:rater": by_rater, "subject:occasion": by_visit}, 9


def setting(kind, terms):
    """Fixed raters and a rating's covariate, with effects and each rating's likelihood."""
    random = np.random.default_rng(1)
    rater, x = crossed(3, 2, 2)[1], random.normal(size=(12, 1))
    mean, residual = 0.3 * x[:, 0] + np.array([-0.2, 0.4])[rater.codes], 0.7
    if kind == "censored":
        sides = np.array([0, 0, -1, 0, -1, -1, -1, -1, 1, 0, 0, 1])
        response, cuts = censored(random.normal(size=12), sides), [0.1]

        def chance(rows, effects):
            z = (response.offsets[rows] + 0.1 - mean[rows] - effects) / np.sqrt(residual)
            density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi * residual)
            return np.where(sides[rows] == 0, density, ndtr(-sides[rows] * z))
    else:
        grades, cuts = np.array([0, 1, 0, 0, 2, 1, 3, 3, 1, 2, 2, 0]), [-0.6, 0.2, 0.9]
        response, bounds = categories(grades, kind), np.array([-np.inf, *cuts, np.inf])
        cdf = ndtr if kind == "probit" else lambda z: expit(z * np.pi / np.sqrt(3))

        def chance(rows, effects):
            high, low = (bounds[grades[rows] + i] - mean[rows] - effects for i in (1, 0))
            return cdf(high / np.sqrt(residual)) - cdf(low / np.sqrt(residual))

    design = Design(response, arrange(terms, "subject"), x, rater, True)
    variances = dict(zip(terms, (0.3, 0.2, 0.1), strict=False))
    likelihood = Likelihood(design)
    inner = np.array([*map(variances.get, design.nesting.inner), residual])
    return likelihood, inner, np.array([*cuts, 0.3, -0.2, 0.4]), chance, variances


CASES = list(product(["probit", "logit", "censored"], designs()))


@pytest.mark.parametrize(("kind", "design"), CASES)
def test_the_likelihood_is_the_integral(kind, design):
    terms, points = design
    likelihood, inner, effects, chance, variances = setting(kind, terms)
    expected = brute_force(chance, terms, variances, next(iter(terms.values())), points)
    # Nine points in five dimensions are themselves good to about 1e-3.
    tolerance = 2e-3 if points < 10 else 3e-5
    assert likelihood.at(effects, inner).value == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(("kind", "design"), CASES)
def test_the_derivatives_are_those_of_the_likelihood(kind, design):
    likelihood, inner, effects, *_ = setting(kind, design[0])
    at = likelihood.at(effects, inner)
    for index, step in enumerate(1e-5 * np.eye(len(effects))):
        up, down = likelihood.at(effects + step, inner), likelihood.at(effects - step, inner)
        assert at.gradient[index] == pytest.approx((up.value - down.value) / 2e-5, abs=1e-6)
        assert at.information[index] == pytest.approx(
            (down.gradient - up.gradient) / 2e-5, abs=1e-6
        )


def rectangle(lower, upper, covariance):
    """The log chance of a normal vector's bounds, by Genz's method. Equal bounds are exact."""
    order = np.argsort(upper - lower, kind="stable")
    root = np.linalg.cholesky(covariance[np.ix_(order, order)])
    points = qmc.Sobol(len(root), seed=0).random(2**15).T
    normals, chances = np.zeros(points.shape), 1
    for i, row in enumerate(order):
        low, high = ((bound[row] - root[i] @ normals) / root[i, i] for bound in (lower, upper))
        if lower[row] == upper[row]:
            normals[i], chance = low, np.exp(-low * low / 2) / np.sqrt(2 * np.pi) / root[i, i]
        else:
            chance = ndtr(high) - ndtr(low)
            normals[i] = ndtri(np.clip(ndtr(low) + points[i] * chance, 1e-300, 1 - 1e-16))
        chances = chances * chance
    return np.log(chances.mean())


def raters_beside_visits(kind, shape, variances):
    """Our log-likelihood of six subjects, and that from their normal rectangles."""
    random, present = np.random.default_rng(1), slice(1, None)  # the first subject has a gap
    subject, rater, visit = (Grouping.of(term.codes[present]) for term in crossed(6, *shape))
    terms = {"subject": subject, "by rater": subject.cross(rater), "by visit": subject.cross(visit)}
    sizes, size = dict(zip([*terms, "residual"], variances, strict=True)), len(subject.codes)
    covariance = sizes["residual"] * np.eye(size)
    covariance += sum(sizes[name] * (t.codes[:, None] == t.codes) for name, t in terms.items())
    x = random.normal(size=(6, 1))[subject.codes]
    latent = np.linalg.cholesky(covariance) @ random.normal(size=size) + 0.5 * x[:, 0]
    if kind == "grades":
        cuts = np.quantile(latent, [0.3, 0.7])
        response, ends = categories(grades := cuts.searchsorted(latent)), [-np.inf, *cuts, np.inf]
        lower, upper, unit = np.take(ends, grades), np.take(ends, grades + 1), 1
    else:
        limit = np.quantile(latent, 0.4)
        lower, upper = np.where(latent < limit, -np.inf, latent), np.maximum(latent, limit)
        response = censored(upper, -1 * (latent < limit))
        cuts, unit = [response.mean], response.sd
    design = Design(response, arrange(terms, "subject"), x, None, True)
    inner = np.array([sizes[name] for name in [*design.nesting.inner, "residual"]]) / unit**2
    at = Likelihood(design).at(np.array([*cuts, 0.5]) / unit, inner)
    lower, upper = lower - 0.5 * x[:, 0], upper - 0.5 * x[:, 0]
    rows = [np.flatnonzero(subject.codes == code) for code in range(6)]
    expected = sum(rectangle(lower[r], upper[r], covariance[np.ix_(r, r)]) for r in rows)
    return at.value - response.n_exact * np.log(unit), expected


@pytest.mark.parametrize("kind", ["grades", "censored"])
@pytest.mark.parametrize(
    ("shape", "variances"),
    [
        ((2, 2), (0.7, 0.2, 0.1, 0.015)),  # a small residual makes each contrast's integrand sharp
        ((2, 2), (0.7, 0.01, 0.25, 0.02)),
        ((2, 2), (0.995, 0.002, 0.001, 0.002)),
        ((2, 2), (0.9997, 1e-4, 1e-4, 1e-4)),  # flat between the thresholds
        ((2, 2), (0.8, 0, 0, 0.2)),
        ((2, 2), (0, 0.5, 1e-3, 0.5)),
        ((3, 2), (0.9, 0.02, 0.05, 0.03)),
        ((3, 3), (0.6, 0.15, 0.05, 0.2)),
        ((3, 4), (0.9, 0.02, 0.03, 0.05)),
    ],
)
def test_raters_beside_visits_give_a_normal_rectangle(kind, shape, variances):
    ours, expected = raters_beside_visits(kind, shape, variances)
    assert ours == pytest.approx(expected, abs=1e-3)  # the error of the quasi-random points


def test_crossed_terms_without_a_residual_are_computed_closely_on_a_finite_grid():
    ours, expected = raters_beside_visits("grades", (2, 2), (0.7, 0.2, 0.1, 1e-9))
    # The floor is 2% of a variance, which moves a subject's log-likelihood by under 0.01.
    assert ours == pytest.approx(expected, abs=0.06)


def test_the_logistic_grid_leaves_no_ripple_in_the_information():
    """The search takes second differences of its log determinant."""
    table, subject = graded(20, 2, (-1, 1)), crossed(20, 2)[0]
    response, nesting = categories(table.ravel(), "logit"), arrange({"subject": subject}, None)
    design = Design(response, nesting, np.empty((40, 0)), None, True)
    likelihood, logs = Likelihood(design), []
    for residual in 0.02 * np.exp(0.03 * np.arange(8)):
        inner = np.array([1 - residual, residual])
        logs.append(np.linalg.slogdet(likelihood.at(np.array([-0.6, 0.6]), inner).information)[1])
    assert np.abs(np.diff(logs, 4)).max() < 1e-4


def test_laplace_for_crossed_raters_is_close_to_their_integral():
    table, (subject, rater) = graded(12, 2), crossed(12, 2)
    terms = {"subject": subject, "rater": rater}
    design = Design(
        categories(table.ravel()), arrange(terms, "subject"), np.empty((24, 0)), None, False
    )
    likelihood, effects = Likelihood(design), np.zeros(3)
    for _ in range(8):
        at = likelihood.at(effects, np.array([0.6, 0.4]))
        mode = Mode(Quadratic(design, at), np.array([0.2]))
        effects = mode.effects
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    weights, total = weights / weights.sum(), 0
    for i, j in product(range(30), repeat=2):
        latent = np.sqrt(0.6) * nodes[:, None, None] + np.sqrt(0.2) * nodes[[i, j]] - effects[0]
        subjects = weights @ ndtr((2 * table - 1) * latent / np.sqrt(0.4)).prod(axis=2)
        total += weights[i] * weights[j] * subjects.prod()
    assert mode.value == pytest.approx(np.log(total), abs=0.01)  # Laplace's own error


def test_blocks_change_nothing(monkeypatch):
    subject, rater = crossed(120, 6)
    terms = {"cluster": Grouping.of(subject.codes // 3), "subject": subject, "rater": rater}
    response = categories(graded(120, 6, (-1, 0, 1)).ravel())
    design = Design(response, arrange(terms, "subject"), np.empty((720, 0)), None, True)
    results = []
    for size in (10**9, 300):
        monkeypatch.setattr(blocks, "_BLOCK_SIZE", size)
        likelihood = Likelihood(design)
        inner = np.array([0.3, 0.4, 0.3])
        results.append(likelihood.at(np.array([-1, 0, 1, *np.linspace(-0.3, 0.3, 6)]), inner))
    whole, parts = results
    assert parts.value == pytest.approx(whole.value, abs=1e-8)
    assert parts.information == pytest.approx(whole.information, abs=1e-5)


def test_derivatives_with_few_of_many_raters_a_subject():
    sample = Cell(60, 20, 0.7, each=2, grades=3, cluster=2).draw(np.random.default_rng(0))
    nesting = arrange(sample.terms, "subject")
    design = Design(categories(sample.grades), nesting, sample.covariates, None, True)
    likelihood = Likelihood(design)
    inner, step = np.array([0.3, 0.4, 0.3]), 1e-5 * np.cos(np.arange(22))
    effects = np.array([-0.5, 0.5, *np.linspace(-0.3, 0.3, 20)])
    down, at, up = (likelihood.at(effects + sign * step, inner) for sign in (-1, 0, 1))
    assert at.information @ step == pytest.approx((down.gradient - up.gradient) / 2, abs=1e-10)
