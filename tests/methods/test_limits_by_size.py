"""Percent differences, limits that follow the size, and acceptable differences."""

import numpy as np
import pytest
from scipy import stats

import reliability as rel
from tests.outputs import check_outputs
from tests.studies import LONG, factorial

AVERAGES, NOISE = np.linspace(10, 200, 60), np.random.default_rng(3).normal(size=60)
APART = 1 + 0.05 * AVERAGES + (2 + 0.03 * AVERAGES) * NOISE
REPEATS = factorial(5, {"subject": 30, "rater": 2, "visit": 3}, {"subject": 5, "subject:rater": 1})
REPEATS["score"] += 100


def pairs(apart=APART, averages=AVERAGES):
    return np.c_[averages + apart / 2, averages - apart / 2]


def test_percent_differences():
    result, percents = rel.bland_altman(pairs(), percent=True), 100 * APART / AVERAGES
    upper = percents.mean() + 1.96 * percents.std(ddof=1)
    slope = stats.linregress(AVERAGES, percents).slope
    assert (result.upper.value, result.proportional_bias.value) == pytest.approx(
        (upper, slope), rel=1e-9
    )
    assert "mm" not in result.report(units="mm").results
    assert result.plot(units="mm").get_ylabel().endswith("(% of average)")


def test_percent_differences_with_replicates():
    scaled = REPEATS.assign(
        score=100 * REPEATS.score / REPEATS.groupby("subject").score.transform("mean")
    )
    cells = scaled.groupby(["subject", "rater"]).score
    means = cells.mean().unstack()
    variance = (means[0] - means[1]).var() + cells.var().unstack().mean().sum() * 2 / 3
    result = rel.bland_altman(REPEATS, **LONG, replicates=True, percent=True)
    assert result.sd.value == pytest.approx(np.sqrt(variance), rel=1e-6)  # REML iterates


def test_regression_limits_are_bland_and_altmans():
    bias = np.polyval(np.polyfit(AVERAGES, APART, 1), AVERAGES)
    deviation = np.polyval(np.polyfit(AVERAGES, abs(APART - bias), 1), AVERAGES)
    upper = bias + 1.96 * np.sqrt(np.pi / 2) * deviation
    result = rel.bland_altman(pairs(), limits="regression")
    assert result.lines.at(AVERAGES).upper.to_numpy() == pytest.approx(upper, rel=1e-9)
    line = result.tables()["lines"].loc["upper limit"]
    assert line.intercept + line.slope * AVERAGES == pytest.approx(upper, rel=1e-9)
    assert result.upper.value == pytest.approx(upper.mean(), rel=1e-9)


def test_an_sd_that_would_be_negative_is_made_proportional():
    result = rel.bland_altman(pairs(AVERAGES**3 * NOISE / 1e6), limits="regression")
    assert np.ptp(result.by_size.sd / result.by_size.index) == pytest.approx(0, abs=1e-12)
    assert "proportional to the average" in result.notes[0]


@pytest.mark.parametrize("how", [{}, {"percent": True}, {"limits": "regression"}])
def test_the_verdict_turns_at_the_confidence_limits(how):
    limits = rel.bland_altman(pairs(), **how).by_size
    inner, outer = limits.upper_low.max(), limits.upper_high.max()
    verdicts = [
        rel.bland_altman(pairs(), acceptable=[-99, bound], **how).verdict
        for bound in (inner - 0.01, inner + 0.01, outer - 0.01, outer + 0.01)
    ]
    assert verdicts == ["not acceptable", "inconclusive", "inconclusive", "acceptable"]
    assert rel.bland_altman(pairs(), acceptable=[-0.1, 99], **how).verdict == "not acceptable"


def test_one_bound_stands_for_both_directions():
    assert "-5 to 5 mm" in rel.bland_altman(pairs(), acceptable=[5]).summary(units="mm")
    assert "0.8 to 1.25" in str(rel.bland_altman(pairs(), acceptable=1.25, transform="log"))


def test_lines_are_labelled_in_sds():
    labels = [text.get_text() for text in rel.bland_altman(pairs(), multiplier=2).plot().texts]
    assert [label.split("\n")[0] for label in labels] == ["Mean", "\N{MINUS SIGN}2 SD", "+2 SD"]


@pytest.mark.parametrize(
    "data, how, words",
    [
        *(
            (pairs(), {"acceptable": bad}, "largest acceptable")
            for bad in (0, "5", [5, 1], np.nan, True)
        ),
        (pairs(), {"acceptable": 0.2, "transform": "log"}, "acceptable ratio"),
        (pairs(), {"percent": True, "transform": "log"}, "Choose one"),
        (pairs() - 20, {"percent": True}, "0 or more"),
        (pairs()[:9], {"limits": "regression"}, "at least 10"),
        (pairs(AVERAGES / 10), {"limits": "regression"}, "exactly on a line"),
        (pairs(AVERAGES[::-1] ** 3 * NOISE / 1e6), {"limits": "regression"}, "falls to zero"),
        (REPEATS, {**LONG, "occasion": "visit", "limits": "regression"}, "one pair a subject"),
    ],
)
def test_refusals(data, how, words):
    with pytest.raises(rel.RatingsError, match=words):
        rel.bland_altman(data, **how)


def test_every_output(tmp_path):
    check_outputs(
        rel.bland_altman(pairs() + 50, percent=True, limits="regression", acceptable=20), tmp_path
    )


@pytest.mark.parametrize("zeros", range(13, 22))
def test_an_sd_that_is_zero_but_for_rounding_is_refused(zeros):
    scores = np.repeat([[0.0, 0], [0, 1], [1, 0]], [zeros, 3, 4], axis=0)
    with pytest.raises(rel.RatingsError, match="falls to zero"):
        rel.bland_altman(scores, limits="regression")
