"""Every piece of the likelihood against dense matrices, in each way of storing the equations."""

import numpy as np
import pytest

import reliability as rel
from reliability.codes import Grouping
from reliability.reml import arrow, crossproducts, inverses, layout
from reliability.reml.design import Design
from reliability.reml.effects import Effects
from reliability.reml.equations import Scores
from reliability.reml.fit import fit
from reliability.reml.likelihood import Evaluation
from tests import dense_reml
from tests.studies import LONG, long, table


def structure(kind, rng, n=150):
    subject = rng.integers(30, size=n)
    rater, visit, centre = rng.integers(5, size=n), rng.integers(3, size=n), subject % 6
    return {
        "one-way": [subject],
        "crossed": [subject, rater],
        "local raters": [centre, subject, centre * 5 + rater % (1 + centre)],
        "central raters": [subject, rater, centre, centre * 5 + rater],
        "replicates": [subject, rater, subject * 5 + rater],
        "visits": [subject, rater, visit, subject * 5 + rater, subject * 3 + visit],
    }[kind]


KINDS = ["one-way", "crossed", "local raters", "central raters", "replicates", "visits"]


@pytest.fixture(params=["dense", "sparse", "blocks"])
def storage(request, monkeypatch):
    if request.param != "dense":
        monkeypatch.setattr(crossproducts, "_DENSE_ENTRIES", 0)
    if request.param == "blocks":
        monkeypatch.setattr(layout, "_DENSE_COLUMNS", 0)


def design_of(codes, covariates=None, fixed_factor=None):
    terms = {f"term {i}": Grouping.of(c) for i, c in enumerate(codes)}
    return Design(len(codes[0]), terms, covariates, fixed_factor)


def assert_matches_dense(design, codes, fixed, rng):
    scores = rng.normal(size=(3, design.n_rows))
    ratios = rng.exponential(size=(3, len(codes))) * [[1], [30], [0.01]]
    ratios[2, -1] = ratios[0, 0] = 0
    at = Evaluation(design, Scores.of(design, scores), ratios)
    for member, y in enumerate(scores):
        p, log_determinant = dense_reml.projection([*ratios[member], 1], codes, fixed)
        pv = [p @ kernel for kernel in dense_reml.kernels(codes)]
        close = {"rel": 1e-7, "abs": 1e-8}  # the dense inverse itself loses digits
        assert at.equations.log_determinant[member] == pytest.approx(log_determinant, **close)
        assert at.penalised_squares[member] == pytest.approx(y @ p @ y, **close)
        assert at.traces[member] == pytest.approx([m.trace() for m in pv[:-1]], **close)
        assert at.expected_with_residual(design.degrees_of_freedom)[member] == pytest.approx(
            np.array([[np.sum(a * b.T) for a in pv] for b in pv]), **close
        )
        assert at.average_with_residual()[member] == pytest.approx(
            np.array([[y @ a @ (b @ (p @ y)) for a in pv] for b in pv]), **close
        )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_covariates", [0, 2])
def test_pieces_match_dense_matrices(kind, n_covariates, storage):
    rng = np.random.default_rng(1)
    codes = structure(kind, rng)
    covariates = rng.normal(5, 3, size=(150, n_covariates))
    fixed = np.column_stack([np.ones(150), covariates])
    assert_matches_dense(design_of(codes, covariates), codes, fixed, rng)


@pytest.mark.parametrize(("subjects", "raters"), [(30, 5), (4, 600), (150, 110)])
def test_fixed_factor_matches_dummy_columns(subjects, raters, storage):
    rng = np.random.default_rng(2)
    n = 150 if raters == 5 else 720
    subject, rater = rng.integers(subjects, size=n), np.arange(n) % raters
    fixed = np.eye(raters)[rater]
    design = design_of([subject], fixed_factor=Grouping.of(rater))
    assert_matches_dense(design, [subject], fixed, rng)


@pytest.mark.parametrize("kind", KINDS)
def test_effects_match_hendersons_equations(kind, storage):
    rng = np.random.default_rng(3)
    codes = [Grouping.of(c).codes for c in structure(kind, rng)]
    covariates = rng.normal(5, 3, size=(150, 2))
    y = rng.normal(size=150) + sum(2 * rng.normal(size=c.max() + 1)[c] for c in codes)
    result = fit(design_of(codes, covariates), y[None])
    effects, variances = Effects(result), result.variances[0]

    parts = [np.column_stack([np.ones(150), covariates])] + [np.eye(c.max() + 1)[c] for c in codes]
    model, sizes = np.hstack(parts), [part.shape[1] for part in parts]
    penalty = np.repeat([0, *(1 / np.maximum(variances[:-1], 1e-14))], sizes)
    covariance = np.linalg.inv(model.T @ model / variances[-1] + np.diag(penalty))
    estimates = covariance @ model.T @ y / variances[-1]
    assert effects.coefficients[0] == pytest.approx(estimates[:3])
    assert effects.coefficient_covariance.value[0] == pytest.approx(covariance[:3, :3])
    assert effects.residuals[0] == pytest.approx(y - model @ estimates)
    for index, columns in enumerate(np.split(np.arange(sum(sizes)), np.cumsum(sizes))[1:-1]):
        name = f"term {index}"
        assert effects.of_term(name)[0] == pytest.approx(estimates[columns], abs=1e-8)
        assert effects.prediction_variances(name) == pytest.approx(
            covariance.diagonal()[columns], abs=1e-8
        )


@pytest.mark.parametrize("replicates", [False, True])
def test_the_routes_for_thousands_of_raters_give_the_same_fit(monkeypatch, replicates):
    frame = long(table(4, n=200, k=120, missing=0.96)).dropna()
    if replicates:
        frame = frame.loc[frame.index.repeat(2)].reset_index(drop=True)
        frame["score"] += np.random.default_rng(0).normal(0, 0.5, len(frame))
    expected = rel.icc(frame, **LONG, replicates=replicates).headline
    monkeypatch.setattr(inverses, "_LAPACK_SIZE", 100)
    monkeypatch.setattr(arrow, "_SPARSE_SIZE", 100)
    monkeypatch.setattr(arrow, "_SPARSE_SHARE", 1)
    headline = rel.icc(frame, **LONG, replicates=replicates).headline
    for name in ("value", "low", "high"):
        assert getattr(headline, name) == pytest.approx(getattr(expected, name), abs=1e-9)


def test_a_search_that_starts_at_the_optimum_is_not_factorised_again():
    codes = [np.repeat(np.arange(20), 3), np.tile(np.arange(3), 20)]
    rng = np.random.default_rng(4)
    y = rng.normal(size=60) + sum(3 * rng.normal(size=20)[c] for c in codes)
    result = fit(design_of(codes), y[None])
    assert result.evaluation is result.last_look
    p, _ = dense_reml.projection([*result.ratios[0], 1], codes, np.ones((60, 1)))
    pv = [p @ kernel for kernel in dense_reml.kernels(codes)]
    expected = np.array([[np.sum(a * b.T) / 2 for a in pv] for b in pv])
    assert result.information[0] == pytest.approx(expected, rel=1e-7, abs=1e-9)
