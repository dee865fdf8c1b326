"""Designs at the edge of what can be estimated."""

import numpy as np
import pandas as pd
import pytest

import reliability as rel
from tests.studies import LONG, factorial

TRAVELLING = LONG | {"centre": "centre", "nested": ["rater"]}


def test_one_rater_a_centre():
    frame = factorial(1, {"subject": 40, "trial": 2}, {"subject": 3})
    frame = frame.assign(centre=frame["subject"] % 4, rater=frame["subject"] % 4)
    result = rel.icc(frame, **LONG, centre="centre", replicates=True)
    alone = rel.icc(frame, subject="subject", score="score", centre="centre")
    assert result.headline.value == pytest.approx(alone.headline.value)
    assert "Each centre has one rater" in str(result)


@pytest.mark.parametrize("seed", range(12))
def test_agreement_limits_never_beat_consistency_s(seed):
    sizes, sds = {"subject": 30, "centre": 3, "rater": 2}, {"subject": 3, "centre:rater": 1}
    row = rel.icc(factorial(seed, sizes, sds), **TRAVELLING).project(raters=4).iloc[0]
    assert row["SEM_low"] > 0
    assert row["Phi_low"] < row["Phi"] < row["Phi_high"] <= row["G_high"] + 0.005


@pytest.mark.parametrize("seed", range(6))
def test_exact_fit_with_many_terms(seed):
    sizes = {"subject": 8, "rater": 3, "visit": 2, "trial": 2}
    frame = factorial(seed, sizes, {}, missing=0.15)
    truth = np.random.default_rng(seed).normal(size=8)
    frame["score"] = truth[frame["subject"]]
    result = rel.icc(frame, **LONG, occasion="visit", replicates=True)
    assert result.headline.value == pytest.approx(1, rel=1e-12)
    assert result.components.loc["subject", "variance"] == pytest.approx(
        truth.var(ddof=1), rel=1e-5
    )


@pytest.mark.parametrize("shared", [0, 1])
def test_errors_shared_within_a_cluster_are_fitted(shared):
    sds = {"person": 3, "person:subject": 1, "person:rater": shared}
    frame = factorial(1, {"person": 40, "subject": 2, "rater": 3}, sds)
    term = rel.icc(frame, **LONG, cluster="person", nested=["subject"]).components.loc[
        "cluster:rater"
    ]
    assert term["low"] <= shared**2 <= term["high"]
    assert (term["low"] > 0) == bool(shared)


@pytest.mark.parametrize("formula", ["age + age**2", "age^2"])
def test_a_power_that_would_not_square_is_refused(formula):
    frame = factorial(1, {"subject": 10, "rater": 2}, {}).assign(age=lambda f: f["subject"] + 30)
    with pytest.raises(rel.RatingsError, match=r"I\(age\*\*2\)"):
        rel.icc(frame, **LONG, formula=formula)
    assert len(rel.icc(frame, **LONG, formula="age + I(age**2)").fixed_effects) == 3


def test_wide_visits_need_a_subject():
    frame = pd.DataFrame({"a": [1, 2, 3, 5], "b": [2, 2, 4, 4], "visit": [1, 2, 1, 2]})
    with pytest.raises(rel.RatingsError, match="subject="):
        rel.icc(frame, ratings=["a", "b"], occasion="visit")


def test_numbered_subjects_among_text_grades():
    frame = pd.DataFrame({"scan": range(1, 7), "a": list("xyxyxx"), "b": list("xyyyxx")})
    with pytest.raises(rel.RatingsError, match='subject="scan"'):
        rel.fleiss_kappa(frame, ratings="all")


def test_d_study_of_a_nested_subject():
    sds = {"centre": 2, "centre:subject": 2, "rater": 1}
    frame = factorial(2, {"centre": 5, "subject": 8, "rater": 3}, sds)
    model = rel.variance_components(frame, score="score", random=list(sds))
    c, s, r, e = model.variances.values()
    row = rel.d_study(model, subject="centre:subject", sizes={"rater": 2}).iloc[0]
    assert [row["G"], row["Phi"]] == pytest.approx([(c + s) / (c + s + x / 2) for x in (e, r + e)])


def test_a_summary_prints_when_the_residual_includes_another_term():
    frame = pd.DataFrame(
        {"subject": [0, 1, 1, 2, 2, 3], "rater": [2, 0, 2, 0, 1, 1], "centre": [0, 1, 1, 0, 0, 1]}
    ).assign(score=[-0.6, -1.2, 0.3, -0.4, -2.5, -1.4])
    result = rel.icc(frame, **LONG, centre="centre", nested=[])
    assert "centre by rater + residual" in str(result)
