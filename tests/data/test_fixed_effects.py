"""Awkward names and oversized terms among the fixed effects."""

import tracemalloc

import numpy as np
import pytest

import reliability as rel
from reliability.data.predictors.fixed import FixedEffects
from tests.studies import LONG, long, table

RNG = np.random.default_rng(0)
LARGE = long(table(0, 10_000, 3)).assign(
    text=lambda rows: "P" + rows["subject"].astype(str),
    few=lambda rows: rows["subject"] % 450,
    a=RNG.integers(0, 400, 30_000),
    b=RNG.integers(0, 400, 30_000),
    x=RNG.normal(size=30_000),
)


@pytest.mark.parametrize("formula", ["{}", "{} * x", "I({}**2)", "C({} > 0)", "Q('{}')"])
def test_a_variable_called_intercept(formula):
    frame = LARGE[:90].assign(Intercept=RNG.normal(size=90), z=lambda rows: rows["Intercept"])
    result = rel.icc(frame, **LONG, formula=formula.format("Intercept"))
    expected = rel.icc(frame, **LONG, formula=formula.format("z"))
    assert result.fixed_effects.to_numpy() == pytest.approx(
        expected.fixed_effects.to_numpy(), rel=1e-6
    )
    assert result.fixed_effects.index.is_unique


def test_a_covariate_called_intercept():
    result = rel.icc(LARGE[:90].rename(columns={"x": "Intercept"}), **LONG, covariates="Intercept")
    assert result.fixed_effects.index.tolist() == ["Intercept", "Intercept (column)"]
    assert "Intercept (column)" in str(result.spss())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formula": "C(subject)"}, "uses up every difference"),
        ({"formula": "C(subject, Sum)"}, "uses up every difference"),
        ({"formula": "C(few)", "subject": "few", "replicates": True}, "uses up every difference"),
        ({"factors": "few", "subject": "few", "replicates": True}, "uses up every difference"),
        ({"formula": "text"}, "10,000 levels"),
        ({"factors": "subject"}, "10,000 levels"),
        ({"formula": "C(subject):x"}, "10,000 levels"),
        ({"formula": "C(subject + 1)"}, "10,000 levels"),
        ({"formula": "I(subject.astype('str'))"}, "10,000 levels"),
        ({"formula": "C(subject):C(rater)"}, "uses up every difference"),
        ({"formula": "bs(x, df=20000)"}, "20,000 columns"),
        ({"formula": "cr(x, 10**4)"}, "10,000 columns"),
        ({"formula": "cc(x, knots=np.linspace(-1, 1, 900))"}, "900 columns"),
        ({"formula": "te(bs(x, df=9), bs(a, df=9), bs(b, df=9))"}, "729 columns"),
        ({"formula": "bs(x, df=60, degree=50)"}, "degree can be 19 at most"),
        ({"formula": "C(a):C(b)"}, "159,999 columns"),
        ({"formula": "C(a) + C(b)"}, "798 columns"),
        ({"factors": ["a", "b"]}, "798 columns"),
    ],
)
def test_too_many_levels_are_refused_before_the_matrix_is_built(arguments, message):
    rel.icc(LARGE[:90], **LONG, formula="x")  # imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(rel.RatingsError, match=message):
            rel.icc(LARGE, **LONG | arguments)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30e6  # the smallest of these matrices takes over 100 MB


def test_a_long_table_keeps_a_rare_column_and_drops_a_determined_one():
    age = np.random.default_rng(0).normal(60, 10, 30_000)
    rare = np.arange(len(age)) == 1  # in no row of an evenly spaced sample
    matrix, names = np.column_stack([age, rare, 12 * age + 3]), ("age", "rare", "months")
    fixed = FixedEffects(matrix, names, names).independent()
    assert (fixed.names, fixed.aliased) == (("age", "rare"), ("months",))
    assert len(fixed.names) + 1 == np.linalg.matrix_rank(np.column_stack([age**0, matrix]))
