"""The studies in tests/data. Tolerances are half a unit in the last digit of the known value."""

import numpy as np
import pytest

import reliability as rel
from tests.studies import DATA, LONG, long, table


def icc(name, **arguments):
    result = rel.icc(DATA / f"{name}.csv", **(LONG | arguments))
    assert "nan" not in result.summary(all_forms=True).lower()
    result.to_dict()
    return result


def anova(name, **arguments):
    return rel.icc_anova(DATA / f"{name}.csv", **LONG, **arguments)


def printed(text):
    return pytest.approx(float(text), abs=0.5001 * 10 ** -len(text.partition(".")[2]))


def variances(result):
    return result.components["variance"].to_dict()


def test_planned_pairs():
    result = icc("planned_pairs")
    assert result.headline.value == printed(".506307")
    assert (result.structure.k, result.structure.q) == (pytest.approx(2), printed(".2727"))
    assert result["ICC(A,k)"].value == printed(".6722")
    assert result["ICC(Q,k)"].value == printed(".7537")
    with pytest.raises(rel.RatingsError, match="No subject is complete"):
        anova("planned_pairs")


def test_two_missing_cells():
    result, listwise = icc("two_missing_cells", form="ICC(A,1)"), anova("two_missing_cells")
    assert result.headline.value == printed(".848860")
    assert "22 of 24" in str(result)
    assert listwise.headline.value == printed(".5539")
    assert "2 of 8 subjects" in " ".join(listwise.notes)
    assert len(listwise.excluded) == 6


def test_one_rating_each():
    with pytest.raises(rel.RatingsError, match="cannot be separated"):
        icc("one_rating_each")


def test_rater_offset():
    result = icc("rater_offset")
    assert result.headline.value == printed(".161955")
    assert result["ICC(C,1)"].value == printed(".869667")
    assert any("bias" in note and "269.2" in note for note in result.notes)


@pytest.mark.parametrize("analyse", [icc, anova])
def test_against_a_value(analyse):
    headline = analyse("test_against_0p3", test_value=0.3, interval="f").headline
    test = headline.test
    assert headline.value == printed(".6013")
    assert (test.statistic, test.df1) == (printed("3.0870"), pytest.approx(11))
    assert (test.df2, test.p) == (printed("4.9349"), printed(".1135"))


def test_anova_differs_from_reml_at_a_boundary():
    result, closed = icc("anova_vs_reml", form="ICC(A,1)"), anova("anova_vs_reml")
    assert [result.headline.value, result["ICC(C,1)"].value] == [printed(".327674")] * 2
    assert (closed.headline.value, closed["ICC(C,1)"].value) == (printed(".3016"), printed(".2701"))
    assert any("0.3277" in n and "0.3016" in n and "negative" in n for n in result.notes)


def test_negative_icc():
    closed = anova("negative_icc")
    assert icc("negative_icc").headline.value == pytest.approx(0, abs=1e-12)
    assert closed.headline.value == printed("-1.557")
    assert np.isnan(closed["ICC(A,k)"].value)
    assert "undefined" in closed["ICC(A,k)"].note and "5.588" in closed["ICC(A,k)"].note


def test_near_constant():
    result = icc("near_constant", form="ICC(A,1)")
    assert result.headline.value == pytest.approx(0, abs=1e-12)
    assert result.error.loc["SEM", "value"] == printed(".262")
    assert any("barely vary" in note for note in result.notes)


@pytest.mark.parametrize("analyse", [icc, anova])
def test_perfect_agreement(analyse):
    table = analyse("perfect_agreement").table
    assert table[["value", "low", "high"]].to_numpy() == pytest.approx(1, abs=1e-12)
    assert table["p"].to_numpy() == pytest.approx(0, abs=1e-12)


def test_replicates():
    with pytest.raises(rel.RatingsError, match=r"(?s)'replicate'.*replicates=True"):
        icc("replicates")
    result = icc("replicates", replicates=True)
    assert variances(result) == {
        "subject": printed("59.3305"),
        "rater": printed("2.6485"),
        "subject:rater": printed("6.9985"),
        "residual": printed("13.5060"),
    }
    assert result.headline.value == printed(".7193")
    assert result["intra-rater"].value == printed(".8363")


def test_eyes_in_people():
    result = icc("eyes_in_people", cluster="person", rater=None, occasion="rater")
    assert variances(result) == {
        "cluster": printed("42.5619"),
        "subject": printed("14.1629"),
        "occasion": 0,
        "cluster:occasion": printed("2.0028"),
        "residual": printed("4.1405"),
    }
    assert result.headline.value == printed(".9023")
    assert result["ICC(A,1) within cluster"].value == printed(".6975")
    assert icc("eyes_in_people", cluster="person")["ICC(A,1) fixed"].value == printed(".9023")


def test_covariate_age():
    result = icc("covariate_age", covariates=["age"])
    assert result.headline.value == printed(".2087")
    assert result["ICC(A,1) unadjusted"].value == printed(".9070")
    assert any("age belongs to subjects" in note for note in result.notes)


def test_conditions_are_not_pooled():
    with pytest.raises(rel.RatingsError, match="'condition'"):
        icc("compare_conditions")


@pytest.mark.parametrize(
    ("name", "known", "criterion"),
    [
        ("active_set", [1 / 6, 0, 5 / 6], None),
        ("local_optimum", [".91730", "1.82077", ".18094"], "23.46781"),
        # The residual is listed as 1.12611; its optimum, 1.126105, lies on the rounding boundary.
        ("scoring_cycles", [".21085", 0, "1.126105"], "13.95677"),
        ("big_rater", [22 / 3, 50010000 + 1 / 3, 1 / 2], None),
        ("zero_residual_missing", [4, 2, 0], None),
        ("zero_width", [0, ".74074", "1.55556"], None),
    ],
)
def test_hard_optima(name, known, criterion):
    result = icc(name, form="ICC(A,1)")
    assert list(variances(result).values()) == [
        printed(v) if isinstance(v, str) else pytest.approx(v, rel=1e-9, abs=1e-12) for v in known
    ]
    if criterion:
        assert result.reml_criterion == printed(criterion)


def test_zero_width_interval_has_a_note():
    result = icc("zero_width", form="ICC(A,1)", interval="mls")
    assert (result.headline.low, result.headline.high) == pytest.approx((0, 0), abs=1e-12)
    assert any("0 to 0" in note for note in result.notes)


def test_each_rater_rates_once():
    result = icc("unidentified")
    assert variances(result)["subject"] == printed("8.58333")
    assert variances(result)["residual"] == pytest.approx(1)
    assert result.headline.value == pytest.approx(result["ICC(1,1)"].value)
    assert np.isnan(result["ICC(C,1)"].value)
    assert "cannot separate" in result.table.loc["ICC(C,1)", "note"]


def test_subjects_nested_in_raters():
    result = icc("oneway_repeats", replicates=True)
    assert variances(result) == pytest.approx({"subject": 0.25, "rater": 17.75, "residual": 0.5})
    assert (result.headline.name, result.headline.value) == ("ICC(A,1)", printed(".0135"))
    assert result["ICC(1,1)"].value == printed(".96")
    assert "share raters" in result["ICC(1,1)"].note


@pytest.mark.parametrize("role", ["rater", "occasion", "centre", "score"])
def test_a_list_where_one_column_is_wanted(role):
    with pytest.raises(rel.RatingsError, match=f"{role}= takes the name of one column"):
        rel.icc(long(table(1)), **LONG | {role: ["rater"]})
