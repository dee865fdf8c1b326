import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import reliability as rel
from reliability.agreement.inversions import kendall_scores
from reliability.methods import against_reference, slopes
from tests.outputs import check_outputs
from tests.studies import LONG, factorial, long, table

MCR = json.loads((Path(__file__).parents[2] / "validation/methods/reference.json").read_text())
PAIRS = table(4, n=40, k=2)
VISITS = factorial(5, {"subject": 30, "rater": 2, "visit": 3}, {"subject": 9, "subject:rater": 1})
CALLS = [rel.concordance, rel.deming, rel.passing_bablok]
each_call = pytest.mark.parametrize("call", CALLS)


def figures(result):
    return result.table[["value", "low", "high"]].to_numpy()


@pytest.mark.parametrize("case", MCR)
def test_lines_match_mcr(case):
    pairs = np.c_[MCR[case]["x"], MCR[case]["y"]]
    deming = rel.deming(pairs, error_ratio=0.4, interval="classical").table[
        ["value", "low", "high", "se"]
    ]
    assert deming.to_numpy().ravel() == pytest.approx(MCR[case]["deming"], rel=1e-8, abs=1e-9)
    ranks = figures(rel.passing_bablok(pairs, interval="classical")).ravel()
    assert ranks == pytest.approx(MCR[case]["passing_bablok"], rel=1e-8, abs=1e-9)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10_000), st.integers(5, 120), st.sampled_from([-1, 0, 1, 8]))
def test_selected_slopes_are_those_of_a_full_sort(seed, n, digits):
    rng = np.random.default_rng(seed)
    u, v = (rng.normal(50, 30, n) + rng.normal(0, 5, (2, n))).round(digits)
    i, j = np.nonzero(u[:, None] < u)
    expected = np.sort((v[j] - v[i]) / (u[j] - u[i]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slopes, "_FEWEST_LISTED", 100)  # so that small samples are narrowed too
        found = slopes.Slopes(u, v)
    assert found.size == len(expected)
    for rank in [0, found.size - 1, *map(int, rng.integers(found.size, size=4))]:
        a, b = found.pair(rank)
        assert (v[a] - v[b]) / (u[a] - u[b]) == pytest.approx(expected[rank], rel=1e-9, abs=1e-12)
    signs = np.sign(u[:, None] - u) * np.sign(v[:, None] - v)
    assert kendall_scores(u, v).tolist() == signs.sum(axis=1).tolist()


def test_deming_widens_its_interval_when_one_subject_sways_the_line():
    pairs = np.r_[PAIRS, [PAIRS.max(axis=0) * [3, 4]]]
    slopes = [rel.deming(np.delete(pairs, i, 0)).slope.value for i in range(41)]
    t = stats.t.ppf(0.975, 2 * 41 / (stats.kurtosis(slopes, fisher=False) - 1))
    slope = rel.deming(pairs).slope
    assert slope.high - slope.value == pytest.approx(t * np.sqrt(40 * np.var(slopes)), rel=1e-8)


def test_an_exact_reference_gives_least_squares():
    line = stats.linregress(*PAIRS.T)
    result = rel.deming(PAIRS, error_ratio=1e-10)
    assert result.slope.value == pytest.approx(line.slope, rel=1e-8)
    assert "variance of method 1 was taken as 1e-10 times that of method 2" in result.report()


def test_swapping_the_methods_inverts_the_line():
    one, other = rel.deming(PAIRS, error_ratio=4), rel.deming(PAIRS, pair=[2, 1], error_ratio=0.25)
    assert one.slope.value * other.slope.value == pytest.approx(1, rel=1e-12)
    one, other = rel.passing_bablok(PAIRS), rel.passing_bablok(PAIRS, pair=[2, 1])
    assert one.slope.low * other.slope.high == pytest.approx(1, rel=1e-12)
    assert "Reference (x): method 2. Test (y): method 1." in str(other)


def test_concordance_is_its_definition_and_the_product_of_its_parts():
    x, y = PAIRS.T
    result = rel.concordance(PAIRS, interval="classical")
    by_chance = np.mean((x[:, None] - y) ** 2)
    assert result.value == pytest.approx(1 - np.mean((x - y) ** 2) / by_chance, rel=1e-12)
    assert result.value == pytest.approx(result.precision.value * result.accuracy.value, rel=1e-12)
    limits = tuple(stats.pearsonr(x, y).confidence_interval())
    assert (result.precision.low, result.precision.high) == pytest.approx(limits, rel=1e-9)


def test_concordance_has_the_jackknife_interval():
    rng = np.random.default_rng(0)
    pairs = rng.lognormal(4, 1, (30, 1)) * rng.normal(1, 0.1, (30, 2))
    result, left_out = rel.concordance(pairs), [np.delete(pairs, i, 0) for i in range(30)]
    z = [
        np.arctanh(1 - np.mean((x - y) ** 2) / np.mean((x[:, None] - y) ** 2))
        for x, y in map(np.transpose, left_out)
    ]
    df = 2 * 30 / (stats.kurtosis(z, fisher=False) - 1)
    margin = stats.t.ppf(0.975, df) * np.sqrt(29 * np.var(z))
    assert np.arctanh(result.high) - np.arctanh(result.value) == pytest.approx(margin, rel=1e-8)
    assert result.low < rel.concordance(pairs, interval="classical").low


def test_accuracy_can_be_perfect():
    assert rel.concordance(np.r_[PAIRS, PAIRS[1:, ::-1]]).accuracy.high == pytest.approx(1, abs=0)


def test_the_intercept_is_uncertain_even_where_tilting_the_line_does_not_move_it():
    rng = np.random.default_rng(1)
    studies = rng.normal(0, 10, (30, 150, 1)) + rng.normal(size=(30, 150, 2))
    widths = [np.ptp(figures(rel.passing_bablok(pairs))[0]) for pairs in studies]
    of_median = 1.96 * np.sqrt(np.pi / 2 * 2 / 150)
    assert np.mean(widths) == pytest.approx(2 * of_median, rel=0.15)  # four Monte Carlo SEs


def test_decimals_give_the_slopes_of_whole_numbers():
    whole = np.c_[MCR["too many to list"]["x"], MCR["too many to list"]["y"]]
    expected = figures(rel.passing_bablok(whole)) / [[10], [1]]
    assert figures(rel.passing_bablok(whole / 10)) == pytest.approx(expected, rel=1e-10)


@each_call
def test_copies_of_a_pair_add_no_information(call):
    copies = pd.concat(long(PAIRS).assign(visit=visit) for visit in range(4))
    once, repeated = figures(call(PAIRS)), figures(call(copies, **LONG, occasion="visit"))
    assert repeated[:, 0] == pytest.approx(once[:, 0], rel=1e-9)
    # Taken as independent, they would halve the widths.
    assert (np.ptp(repeated, axis=1) > 0.7 * np.ptp(once, axis=1)).all()
    with pytest.raises(rel.RatingsError, match=r"not independent.*occasion="):
        call(copies, **LONG)


@pytest.mark.parametrize("call", [*CALLS, rel.bland_altman])
def test_an_unnamed_subject_column_is_noticed(call):
    wide = VISITS.pivot(index=["subject", "visit"], columns="rater", values="score")
    wide = wide.set_axis(["a", "b"], axis=1).reset_index()
    assert 'subject="subject"' in call(wide, ratings=["a", "b"]).notes[0]
    assert "different subject" not in str(call(wide[["visit", "a", "b"]], ratings=["a", "b"]).notes)


def test_a_covariate_is_not_taken_for_the_subject():
    rng = np.random.default_rng(0)
    height = rng.integers(150, 190, 200)
    weight = height - 100 + rng.normal(0, 5, 200)
    data = pd.DataFrame({"height": height, "a": weight, "b": weight + rng.normal(size=200)})
    assert rel.concordance(data, ratings=["a", "b"]).notes == ()


@each_call
@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_units_do_not_matter(call, scale):
    assert figures(call(PAIRS * scale))[-1] == pytest.approx(figures(call(PAIRS))[-1], rel=1e-9)


@each_call
def test_identical_methods(call):
    result = call(PAIRS[:, [0, 0]].round(1))
    assert figures(result)[-1] == pytest.approx([1, 1, 1], abs=1e-12)
    assert [note[:16] for note in result.notes] == ["Every difference"]


def test_rounding_error_is_no_bias():
    x = np.arange(1, 41) / 10
    result = rel.passing_bablok(np.c_[x, (x + np.resize([0.3, 0.3, 0.3, 0.4], 40)).round(1)])
    assert "includes 1" in str(result) and "no width" in result.notes[0]


def test_a_curve_is_noted_with_the_kolmogorov_smirnov_p():
    x = np.random.default_rng(0).uniform(1, 10, 61)
    result = rel.passing_bablok(np.c_[x, x**2])
    side = (x**2 - result.intercept.value - result.slope.value * x).round(9)
    gap = stats.ks_2samp(x[side > 0], x[side < 0]).statistic
    assert result.linearity_p == pytest.approx(stats.kstwobign.sf(gap * np.sqrt(15)), rel=1e-9)
    assert "not a straight line" in result.notes[0]


@pytest.mark.parametrize(
    "call, data, arguments, words",
    [
        (rel.deming, PAIRS, {"error_ratio": 0}, "reference method's error variance divided"),
        (rel.deming, np.c_[[1, 1, 2, 2], [1, 5, 1, 5]], {}, "no line of finite slope"),
        (rel.passing_bablok, np.c_[[1] * 9 + [2], range(10)], {}, "no line of finite slope"),
        (rel.concordance, PAIRS * [1, 0], {}, "Every measurement by method 2 is the same"),
        (rel.concordance, PAIRS[:3], {}, "at least 4"),
        (rel.concordance, PAIRS, {"interval": "lin"}, "'classical'"),
        (
            rel.concordance,
            VISITS,
            {**LONG, "occasion": "visit", "interval": "classical"},
            "one pair",
        ),
    ],
)
def test_refusals(call, data, arguments, words):
    with pytest.raises(rel.RatingsError, match=words):
        call(data, **arguments)


def test_passing_bablok_states_its_limit(monkeypatch):
    monkeypatch.setattr(against_reference, "MOST_PAIRS", 39)
    with pytest.raises(rel.RatingsError, match="up to 39 pairs, and these data have 40"):
        rel.passing_bablok(PAIRS)


def test_a_reference_chosen_by_its_label_is_noted():
    assert "taken as the reference" in rel.deming(long(PAIRS), **LONG).notes[0]


@pytest.mark.parametrize("data, how", [(PAIRS[:4], {}), (VISITS, {**LONG, "occasion": "visit"})])
def test_every_output_of_passing_bablok(data, how, tmp_path):
    check_outputs(rel.passing_bablok(data, **how), tmp_path)


@pytest.mark.parametrize("call", [*CALLS, rel.bland_altman, rel.rank_correlation, rel.fisher_icc])
def test_pair_alone_names_two_columns(call):
    frame = pd.DataFrame({"id": range(40), "new": PAIRS[:, 0], "old": PAIRS[:, 1]})
    expected = figures(call(frame, ratings=["old", "new"]))
    assert figures(call(frame, pair=["old", "new"])) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("call", [*CALLS, rel.bland_altman])
def test_the_screen_gives_what_other_programs_print(call):
    x, error, other = np.random.default_rng(1).standard_t(3, (3, 30))
    pairs = np.c_[x + 0.3 * other, x + 0.3 * error]
    classical, wald = (call(pairs, interval=name) for name in ("classical", "wald"))
    assert figures(wald) == pytest.approx(figures(classical), rel=1e-12)
    screen = " ".join(str(call(pairs)).split())
    printed = screen.partition("Other programs")[2].partition("which is ")[2].split()[:3:2]
    gaps = np.abs(figures(classical)[:, 1:] - np.array(printed, dtype=float)).max(axis=1)
    assert gaps.min() < 0.0051 and "Other programs" not in str(classical)


def test_demings_terms_have_their_standard_errors():
    line = rel.deming(PAIRS, interval="classical")
    for term in (line.slope, line.intercept):
        assert term.high - term.value == pytest.approx(stats.t.ppf(0.975, 38) * term.se, rel=1e-9)


def test_a_constant_method_is_pointed_out():
    frame = pd.DataFrame({"new": PAIRS[:, 0], "old": 3.0})
    assert (
        "Every measurement by 'old' is the same"
        in rel.bland_altman(frame, pair=list(frame)).notes[0]
    )


@pytest.mark.parametrize("call", [*CALLS, rel.bland_altman])
def test_a_typing_error_is_pointed_out(call):
    x, error = np.random.default_rng(2).normal([[70], [0]], [[12], [2]], (2, 60)).round()
    frame = pd.DataFrame({"id": [f"P{n}" for n in range(60)], "scale": x, "said": x + error})
    roles = {"subject": "id", "pair": ["scale", "said"]}
    assert "far from the rest" not in " ".join(call(frame, **roles).notes)
    frame.loc[12, ["scale", "said"]] = 166, 56
    assert "166 for scale and 56 for said, in subject 'P12'" in call(frame, **roles).notes[0]


def test_the_largest_subjects_proportional_error_is_no_typing_error():
    x = np.append(np.linspace(10, 30, 39), 400)
    pairs = np.c_[x, x * (1 + 0.05 * np.resize([1, -1], 40))]
    assert "far from the rest" not in " ".join(rel.concordance(pairs).notes)
