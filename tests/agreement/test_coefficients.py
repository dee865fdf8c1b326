import json
import pickle
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import reliability as rel
from reliability.agreement.interval import Disagreement
from reliability.cli import main
from tests.studies import LONG, long, table

SCORED = [
    rel.cohen_kappa,
    rel.fleiss_kappa,
    rel.krippendorff_alpha,
    rel.kendall_w,
    rel.rank_correlation,
]
GRADES = np.digitize(table(1, n=40, k=2), [48, 50, 52]).astype(float)
WORDS = np.array(["none", "mild", "moderate", "severe"])


@pytest.mark.parametrize("call", [*SCORED, rel.cronbach_alpha, rel.fisher_icc])
def test_an_estimate_and_a_result_from_any_layout(call):
    result = pickle.loads(pickle.dumps(call(long(GRADES).sample(frac=1, random_state=0), **LONG)))
    assert isinstance(result, rel.Estimate)
    wide = call(GRADES)
    assert (result.value, result.low, result.high) == pytest.approx(
        (wide.value, wide.low, wide.high), rel=1e-9
    )
    assert f"{result.value:.2f}" in result.report().results
    with pytest.raises(TypeError, match="covariates"):
        call(long(GRADES), **LONG, covariates="age")


@pytest.mark.parametrize(
    "command",
    [
        "bland-altman",
        "cohen-kappa",
        "fleiss-kappa",
        "krippendorff-alpha",
        "kendall-w",
        "rank-correlation",
        "cronbach-alpha",
        "fisher-icc",
    ],
)
def test_commands_print_and_save(command, tmp_path):
    pd.DataFrame(GRADES, columns=["$a^$", "<b>"]).to_csv(path := tmp_path / "x.csv", index=False)
    words = [command, str(path), "--ratings", "all", "--format", "json"]
    done = CliRunner().invoke(main, [*words, "--output", str(tmp_path / "x.svg")])
    assert done.exit_code == 0, done.output
    expected = getattr(rel, command.replace("-", "_"))(GRADES).table["value"].iloc[0]
    printed = json.loads(done.stdout)
    assert (printed.get("limits") or printed["coefficients"])[0]["value"] == pytest.approx(
        expected, rel=1e-9
    )


@settings(max_examples=20)
@given(arrays(np.int64, st.tuples(st.integers(3, 25), st.just(2)), elements=st.integers(0, 4)))
def test_intervals_hold_the_estimate_and_tau_is_scipys(pairs):
    assume(np.ptp(pairs, axis=0).all())
    tau = rel.rank_correlation(pairs, method="kendall")
    assert tau.value == pytest.approx(stats.kendalltau(*pairs.T).statistic, abs=1e-12)
    for result in [tau, rel.cohen_kappa(pairs, weights="linear"), *(f(pairs) for f in SCORED)]:
        assert np.diff([result.low, result.value, result.high, 1]).min() >= -1e-12


def test_perfect_agreement_gives_wilsons_limit():
    result = rel.cohen_kappa([[0, 0], [1, 1]] * 25)
    critical = stats.t.ppf(0.975, 49) ** 2
    assert (result.value, result.high) == pytest.approx((1, 1), rel=1e-9)
    assert result.low == pytest.approx(1 - 2 * critical / (50 + critical), rel=1e-9)


def test_a_rare_category_never_shared_leaves_room_for_agreement():
    result = rel.cohen_kappa([[0, 0]] * 47 + [[0, 1], [1, 0], [0, 1]])
    assert result.value < 0 < 0.4 < result.high


def test_only_a_perfect_ranking_has_an_upper_limit_of_one():
    path = Path(__file__).parents[2] / "docs" / "examples" / "lesions.csv"
    roles = {"subject": "patient", "rater": "reader", "score": "diameter"}
    rho = rel.rank_correlation(path, pair=["A", "B"], **roles)
    assert rho.high == pytest.approx(0.96, abs=0.02)  # Fisher's z with Bonett and Wright's SE
    one_swap = np.c_[:12, [1, 0, *range(2, 12)]]
    for call in (rel.rank_correlation, rel.kendall_w):
        assert call(one_swap).high < call(np.c_[:12, :12]).high == pytest.approx(1, abs=1e-12)


def test_text_needs_an_order_for_weights():
    text = pd.DataFrame(WORDS[GRADES.astype(int)])
    expected = rel.cohen_kappa(GRADES, weights="linear").value
    ordered = text.astype(pd.CategoricalDtype(WORDS, ordered=True))
    for data, categories in ((text, WORDS), (ordered, None)):
        result = rel.cohen_kappa(data, ratings="all", weights="linear", categories=categories)
        assert result.value == pytest.approx(expected, rel=1e-9)
    with pytest.raises(rel.RatingsError, match="lowest to highest"):
        rel.cohen_kappa(text, ratings="all", weights="linear")
    with pytest.raises(rel.RatingsError, match="lacks 'severe'"):
        rel.cohen_kappa(text, ratings="all", categories=WORDS[:3])
    text.iloc[0, 0] = " N/A"
    assert "1 of 40 subjects" in str(rel.cohen_kappa(text, ratings="all", missing="N/A"))


def test_a_grade_nobody_used_keeps_its_place():
    first, second = (GRADES + (GRADES > 1)).T
    expected = 1 - np.abs(first - second).mean() / np.abs(first[:, None] - second).mean()
    for categories in (None, range(5)):
        result = rel.cohen_kappa(np.c_[first, second], weights="linear", categories=categories)
        assert result.value == pytest.approx(expected, rel=1e-9)


def test_fishers_icc_is_pearsons_r_of_pairs_entered_both_ways():
    pairs = table(3, k=2)
    result = rel.fisher_icc(long(pairs), subject="subject", score="score")
    assert result.value == pytest.approx(
        np.corrcoef(np.vstack([pairs, pairs[:, ::-1]]).T)[0, 1], rel=1e-9
    )
    expected = stats.pearsonr(*pairs.T).confidence_interval()
    result = rel.fisher_icc(pairs)
    assert (result.pearson.low, result.pearson.high) == pytest.approx(tuple(expected), rel=1e-9)


def test_unlabelled_pairs_publish_nothing_that_depends_on_row_order():
    data = long(table(3, k=2))
    one, other = (
        rel.fisher_icc(rows, subject="subject", score="score")
        for rows in (data, data.sort_values("score"))
    )
    assert (one.summary(), one.report()) == (other.summary(), other.report())
    assert "Pearson" not in one.report().results and list(one.table.index) == ["Fisher's ICC"]
    assert "order of the rows" in one.notes[0] and "order of the rows" in repr(one.pearson)
    assert "Pearson's r was" in rel.fisher_icc(data, **LONG).report().results


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_small_or_perfect_rank_correlations_have_exact_p_values(method):
    for scores, p in [(range(3), 2 / 6), (range(4), 2 / 24), ([0] * 11 + [1], 1 / 12)]:
        result = rel.rank_correlation(np.c_[scores, scores], method=method)
        assert result.test.p == pytest.approx(p, rel=1e-9) and f"exact p = {p:.3f}" in str(result)
    first, second = [1, 2, 2, 3, 5], [1, 1, 3, 2, 4]
    statistic = stats.spearmanr if method == "spearman" else stats.kendalltau
    sizes = np.abs([statistic(order, second).statistic for order in permutations(first)])
    result = rel.rank_correlation(np.c_[first, second], method=method)
    assert result.test.p == pytest.approx(np.mean(sizes >= sizes[0] - 1e-12), rel=1e-9)


@given(
    arrays(np.int64, st.tuples(st.integers(9, 25), st.just(2)), elements=st.integers(0, 9)),
    st.sampled_from(["spearman", "kendall"]),
    st.sampled_from([(1, -1), (-1, 1)]),
)
def test_reversing_a_scale_mirrors_a_rank_correlation(pairs, method, signs):
    assume(np.ptp(pairs, axis=0).all())
    one, other = (rel.rank_correlation(scores, method=method) for scores in (pairs, pairs * signs))
    mirrored = (-other.value, -other.high, -other.low)
    assert (one.value, one.low, one.high) == pytest.approx(mirrored, abs=1e-6)  # root finding


def test_a_retest_asks_for_its_interval_and_not_about_other_raters():
    result = rel.cohen_kappa(long(GRADES), subject="subject", occasion="rater", score="score")
    asked = " ".join(result.report().to_add)
    assert "retest interval" in asked and "each other" not in asked


@pytest.mark.parametrize("call", [*SCORED, rel.cronbach_alpha, rel.fisher_icc])
def test_repeated_ratings_get_only_advice_that_the_call_can_take(call):
    with pytest.raises(
        rel.RatingsError, match=r"(?s)has 2 ratings.*first rating.*occasion="
    ) as error:
        call(pd.concat([long(GRADES)] * 2), **LONG)
    assert "replicates" not in str(error.value) and "by=" not in str(error.value)


def test_the_closed_form_sends_repeated_ratings_to_icc():
    with pytest.raises(rel.RatingsError, match="repeat measurements or visits, use icc"):
        rel.icc_anova(pd.concat([long(GRADES)] * 2), **LONG)


def test_only_alpha_and_fishers_icc_are_reliabilities():
    alpha, twins = rel.cronbach_alpha(GRADES), rel.fisher_icc(GRADES)
    undefined = rel.cronbach_alpha(np.c_[GRADES, np.ones(40)]).standardised
    means = (alpha, alpha.headline, alpha.standardised, undefined)
    assert {estimate.reliability_of for estimate in means} == {"mean"}
    assert twins.reliability_of == twins.headline.reliability_of == "one"
    assert not any(e.reliability_of for e in (twins.pearson, *(call(GRADES) for call in SCORED)))


def test_a_limit_is_found_where_the_search_meets_a_plateau():
    """With three subjects and so high a level, the margin is all but zero beyond the limit."""
    parts = Disagreement(np.array([0.0, 0.2, 0.5]), np.ones(3), np.array([[0, 1], [0.5, 1]]))
    assert parts.limits(1e6)[0] == pytest.approx(0.5, abs=1e-6)  # all weight on the worst subject
