"""The checks speak up on bad data, and stay quiet on well-behaved data."""

import numpy as np
import pytest

import reliability as rel
from tests.studies import LONG, factorial, long, table

WARNINGS = ("skewed", "heavy-tailed", "grows with", "are unequal", "Unusually discrepant")
N, K = 200, 4


def warnings_of(result):
    return {words for words in WARNINGS for note in result.notes if words in note}


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_skewed_subjects_bring_a_wider_robust_interval(rng):
    scores = 3 * rng.exponential(size=(N, 1)) + rng.normal(size=(N, K))
    result, normal = rel.icc(scores), rel.icc(scores, interval="mls")
    robust = result.headline
    assert warnings_of(result) == warnings_of(normal) == {"skewed"}
    assert f"95% CI {robust.low:.2f} to {robust.high:.2f}" in result.summary()
    assert "The interval allows for that" in " ".join(result.notes)
    assert "may be too narrow" in " ".join(normal.notes)
    assert robust.value == pytest.approx(normal.headline.value, rel=1e-12)
    assert robust.low < normal.headline.low and robust.high > normal.headline.high


def test_heavy_tailed_residuals(rng):
    result = rel.icc(3 * rng.normal(size=(N, 1)) + rng.laplace(size=(N, K)))
    assert any("residuals are heavy-tailed" in note for note in result.notes)
    assert result.headline.method == "robust" and "allows for that" in " ".join(result.notes)


def test_proportional_error_is_cured_by_logs(rng):
    scores = np.exp(0.6 * rng.normal(size=(N, 1)) + 0.1 * rng.normal(size=(N, K)))
    assert any("grows with" in n and 'transform="log"' in n for n in rel.icc(scores).notes)
    assert not warnings_of(rel.icc(scores, transform="log"))


def test_an_imprecise_rater_is_named(rng):
    data = long(4 * rng.normal(size=(N, 1)) + rng.normal(size=(N, K)) * [1, 1, 3, 1])
    data["rater"] = data["rater"].map(dict(enumerate("ABCD")))
    assert any("rater C has the largest error SD" in note for note in rel.icc(data, **LONG).notes)


def test_a_slip_is_listed_by_its_own_labels():
    data = long(table(1, missing=0.1))
    data = data.assign(subject="P" + data.subject.astype(str)).set_axis(data.index + 500)
    data.loc[540, "score"] += 15
    result = rel.icc(data, **LONG)
    worst = result.discrepant.iloc[0]
    assert list(worst[["row", "subject", "rater", "score"]]) == [540, *data.loc[540]]
    assert "Unusually discrepant" in warnings_of(result)
    assert len(result.ratings) == len(data)


def test_well_behaved_studies_seldom_raise_anything():
    results = [rel.icc(table(s, 20 + 5 * s, 2 + s % 4, missing=0.1 * (s % 2))) for s in range(40)]
    sds = {"site": 2, "site:subject": 3, "site:rater": 1, "site:subject:rater": 1}
    for seed in range(10):
        data = factorial(seed, {"site": 4, "subject": 15, "rater": 3, "trial": 2}, sds, 0.1)
        design = {"centre": "site", "nested": ["subject", "rater"], "replicates": True}
        results.append(rel.icc(data, **LONG, **design))
    # Five checks at about p < 0.001 each make one alarm in 50 studies possible, and two rare.
    assert sum(bool(warnings_of(result)) for result in results) <= 1


def test_subjects_who_do_not_differ_have_no_shape():
    rng = np.random.default_rng(0)
    level, apart = rng.standard_t(3, size=400), rng.normal(0, 4, size=400)
    result = rel.icc(np.column_stack([level + apart, level - apart]))
    assert not result.variances["subject"]
    assert not any("subject effects" in note for note in result.notes)
