"""The paper's table and `cluster_icc` give `icc`'s numbers for categories and censored scores."""

import numpy as np
import pytest

import reliability as rel
from tests.outputs import check_outputs
from tests.studies import factorial, long, table

ROLES = {"subject": "subject", "rater": "rater"}
FRAME = long(table(8, n=50, k=2).round(1)).assign(
    grade=lambda f: np.array(["low", "mid", "high"])[np.digitize(f.score, [49, 51])],
    finding=lambda f: 1 * (f.score > 50),
    marker=lambda f: f.score.astype(str).mask(f.score <= 48.5, "<48.5"),
    site=lambda f: f.subject % 2,
)
ORDER = ["low", "mid", "high"]


def figures(estimate):
    return pytest.approx([estimate.value, estimate.low, estimate.high], abs=1e-9)


def cells(row, name):
    return [row[name], row[f"{name}_low"], row[f"{name}_high"]]


def test_a_table_of_categories_has_both_scales_and_no_verdict(tmp_path):
    family = {"grade": "ordinal", "finding": "binary"}
    result = rel.reliability_table(
        FRAME, **ROLES, scores=list(family), categories={"grade": ORDER}, family=family
    )
    for name, order in (("grade", ORDER), ("finding", None)):
        alone = rel.icc(FRAME, score=name, categories=order, **ROLES, family=family[name])
        row = result.table.loc[name]
        assert cells(row, "inter_rater") == figures(alone.headline)
        assert cells(row, "kappa") == figures(alone["kappa"])
    assert "sem" not in result.table and "Koo" not in result.report()
    check_outputs(result, tmp_path)


def test_censored_and_exact_measures_share_a_table_by_group():
    result = rel.reliability_table(
        FRAME,
        **ROLES,
        scores=["marker", "score", "finding"],
        by="site",
        censored_above={"score": 53},
    )
    for site, group in FRAME.groupby("site"):
        for name, limit in (("marker", None), ("score", 53), ("finding", None)):
            alone = rel.icc(group, **ROLES, score=name, censored_above=limit)
            assert cells(result.table.loc[name, site], "inter_rater") == figures(alone.headline)
    assert result.table.loc["marker", "mean"].isna().all()
    assert result.table.loc["finding", "mdc"].isna().all()
    assert "% censored" in result.summary()


def test_a_limit_for_no_measure_is_refused():
    with pytest.raises(rel.RatingsError, match="Did you mean 'score'"):
        rel.reliability_table(FRAME, **ROLES, scores=["score"], censored_below={"scor": 49})


def test_many_outcomes_have_no_mdc_for_two_values():
    many = rel.icc_many(FRAME, **ROLES, scores=["finding", "score"])
    assert list(many["mdc"].isna()) == [True, False]


@pytest.mark.parametrize(
    ("score", "arguments"),
    [("finding", {}), ("grade", {"family": "ordinal", "categories": ORDER, "link": "logit"})],
)
def test_clusters_keep_the_observed_scale_for_design_effects(score, arguments):
    result = rel.cluster_icc(FRAME, cluster="subject", score=score, **arguments)
    one_way = rel.icc(FRAME, subject="subject", score=score, **{"family": "binary"} | arguments)
    assert [result.latent.value, result.latent.low, result.latent.high] == figures(one_way.headline)
    codes = FRAME.assign(grade=FRAME.grade.map(ORDER.index))
    observed = rel.icc(codes, subject="subject", score=score).headline.value
    assert result.design_effect.value == pytest.approx(1 + observed, abs=1e-6)
    assert "Latent ICC" in result.summary()
    kappa = result["kappa"]
    assert [kappa.value, kappa.low, kappa.high] == figures(one_way["kappa"])


def test_clusters_with_censored_scores(tmp_path):
    result = rel.cluster_icc(FRAME, cluster="subject", score="marker", factors="rater")
    expected = rel.icc(FRAME, subject="subject", score="marker", factors="rater").headline
    assert [result.headline.value, result.headline.low, result.headline.high] == figures(expected)
    check_outputs(result, tmp_path)


def test_categories_and_measurements_need_a_table_each():
    with pytest.raises(rel.RatingsError, match=r"not given for 'score'.*table of each kind"):
        rel.reliability_table(
            FRAME, **ROLES, scores=["finding", "score"], family={"finding": "binary"}
        )


def test_variance_components_have_the_kappa_of_icc():
    model = {"score": "finding", "random": ["rater", "subject"]}
    kappa = rel.variance_components(FRAME, **model, family="binary")["kappa"]
    alone = rel.icc(FRAME, **ROLES, score="finding", family="binary", form="ICC(A,1)")
    assert [kappa.value, kappa.low, kappa.high] == figures(alone["kappa"])
    with pytest.raises(rel.RatingsError, match="Only categories"):
        rel.cluster_icc(FRAME, cluster="subject", score="score")["kappa"]


def test_ml_of_exact_scores_is_the_closed_form_of_a_balanced_design():
    result = rel.variance_components(FRAME, score="score", random="subject", method="ml")
    groups = FRAME.groupby("subject").score
    within = groups.var().mean()
    expected = {"subject": groups.mean().var(ddof=0) - within / 2, "residual": within}
    assert result.variances == pytest.approx(expected, rel=1e-3)  # where the search stops
    assert "censored" not in (result.summary() + result.report()).lower()
    with pytest.raises(rel.RatingsError, match="only for REML"):
        result.spss()


def test_ml_of_exact_scores_points_to_reml_where_it_cannot_integrate():
    frame = factorial(0, {"a": 10, "b": 4, "c": 4}, {"a": 1})
    with pytest.raises(rel.RatingsError, match="REML takes such models"):
        rel.variance_components(frame, score="score", random=["a", "a:b", "a:c"], method="ml")
