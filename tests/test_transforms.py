import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

import reliability as rel
from reliability.data.scores.transforms import TRANSFORMS
from reliability.options import TRANSFORM
from tests.studies import LONG, long, table

COUNTS = np.floor(np.exp((table(3, n=40, k=3, missing=0.1) - 48) / 2))


def percentiles(scores):
    ranks = rankdata(scores, axis=None, nan_policy="omit").reshape(np.shape(scores))
    return 100 * (ranks - 0.5) / np.isfinite(scores).sum()


BY_HAND = {"sqrt": np.sqrt, "log1p": np.log1p, "rank": percentiles}
each_transform = pytest.mark.parametrize("name", BY_HAND)


def test_the_option_offers_every_transform():
    assert (None, *TRANSFORM.choices) == tuple(TRANSFORMS)


@each_transform
def test_it_equals_transforming_by_hand_and_says_its_scale(name):
    result, by_hand = rel.icc(COUNTS, transform=name), rel.icc(BY_HAND[name](COUNTS))
    for part in ("value", "low", "high"):
        assert result.table[part].to_numpy() == pytest.approx(by_hand.table[part], rel=1e-7)
    assert result.error.loc["SEM"].to_numpy() == pytest.approx(by_hand.error.loc["SEM"], rel=1e-7)
    assert "CV" not in result.error.index
    for text in (result.summary(units="mm"), result.report(units="mm").results):
        assert f"on the {TRANSFORMS[name].units}" in text and " mm" not in text
    worst = result.discrepant.iloc[0]
    assert worst.score == pytest.approx(COUNTS[int(worst.subject) - 1, int(worst.rater) - 1])


def test_ranks_are_of_the_ratings_that_are_used():
    complete = COUNTS[np.isfinite(COUNTS).all(axis=1)]
    expected = rel.icc_anova(percentiles(complete)).variances
    assert rel.icc_anova(COUNTS, transform="rank").variances == pytest.approx(expected, rel=1e-9)
    frame = long(COUNTS).assign(age=lambda rows: rows.subject.where(rows.subject > 9))
    kept = frame.dropna().assign(score=lambda rows: percentiles(rows.score.to_numpy()))
    result = rel.icc(frame, **LONG, covariates="age", transform="rank")
    expected = rel.icc(kept, **LONG, covariates="age").variances
    assert result.variances == pytest.approx(expected, rel=1e-7)


@each_transform
def test_each_outcome_and_group_stands_alone(name):
    frame = pd.concat([long(COUNTS * size).assign(site=size) for size in (1, 9)], ignore_index=True)
    frame["other"] = frame.score.mask(frame.index % 7 == 0) ** 2
    roles = {"subject": "subject", "rater": "rater", "transform": name}
    many = rel.icc_many(frame, scores=["score", "other"], by="site", **roles)
    for (score, site), row in many.iterrows():
        alone = rel.icc(frame[frame.site == site], score=score, **roles)
        expected = alone.headline.value, alone.error.value["SEM"]
        assert (row["value"], row["sem"]) == pytest.approx(expected, rel=1e-5)
    assert TRANSFORMS[name].sentence in rel.ManyResult(many).report().methods


@each_transform
def test_a_code_is_noticed_on_any_scale(name):
    scores = table(1).round()
    scores[0, 0] = 999
    assert rel.icc(scores, transform=name).suspected_codes == [999]
    assert "999" in rel.icc_many(scores[None], transform=name)["flags"].iloc[0]


@pytest.mark.parametrize(
    ("call", "scores", "name", "named"),
    [
        (rel.icc, COUNTS, "log", ["sqrt", "log1p", "rank"]),
        (rel.icc, COUNTS - 1, "sqrt", ["rank"]),
        (rel.cronbach_alpha, COUNTS, "log", ["sqrt", "log1p"]),
        (rel.bland_altman, COUNTS[:, :2], "log", []),
    ],
)
def test_a_refusal_names_only_transforms_that_would_work(call, scores, name, named):
    with pytest.raises(rel.RatingsError) as error:
        call(scores, transform=name)
    advice = str(error.value).partition("\n")[2]
    assert [other for other in BY_HAND if f'"{other}"' in advice] == named


@pytest.mark.parametrize(
    ("call", "name"), [(rel.bland_altman, "sqrt"), (rel.cronbach_alpha, "rank"), (rel.icc, "exp")]
)
def test_a_transform_that_makes_no_sense_is_refused(call, name):
    with pytest.raises(rel.RatingsError, match="is not one of"):
        call(COUNTS[:, :2], transform=name)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.floats(0.2, 4))
def test_ranks_ignore_any_rising_function(power):
    first, second = (rel.icc(x, transform="rank").headline for x in (COUNTS, COUNTS**power))
    assert (first.value, first.low) == pytest.approx((second.value, second.low), rel=1e-9)


def test_only_a_call_that_takes_no_detection_limit_points_to_icc():
    frame = long(np.array([[1.0, 2], [0, 4], [5, 6]]))
    with pytest.raises(rel.RatingsError, match="give that limit with censored_below="):
        rel.cluster_icc(frame, cluster="subject", score="score", transform="log")
    with pytest.raises(rel.RatingsError, match="give icc that limit with censored_below="):
        rel.icc_anova(frame, **LONG, transform="log")


def test_a_negative_score_is_offered_only_ranks():
    with pytest.raises(rel.RatingsError, match=r'true values, use transform="rank"\.'):
        rel.icc(np.array([[1, 2], [-3, 4], [5, 6]]), transform="sqrt")
