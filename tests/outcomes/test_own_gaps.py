"""Outcomes whose gaps differ are fitted in one batch, and get what `icc` gives each alone."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reliability as rel
from reliability.models import specification
from tests.studies import factorial

TWO_WAY = {"subject": "subject", "rater": "rater"}
DESIGNS = {
    "random raters": ({"subject": 30, "rater": 4}, TWO_WAY),
    "fixed raters": ({"subject": 25, "rater": 2}, TWO_WAY),
    "one-way": ({"subject": 25, "rater": 3}, {"subject": "subject"}),
    "shared raters": ({"subject": 25, "rater": 4}, TWO_WAY | {"form": "ICC(1,1)"}),
    "a mean": ({"subject": 25, "rater": 4}, TWO_WAY | {"form": "ICC(A,k)", "k": 2}),
    "formula": ({"subject": 30, "rater": 3}, TWO_WAY | {"formula": "age + I(age**2)"}),
    "spline": ({"subject": 30, "rater": 3}, TWO_WAY | {"formula": "bs(age, df=4)"}),
    "visits": ({"subject": 25, "rater": 2, "visit": 2}, TWO_WAY | {"occasion": "visit"}),
    "replicates": ({"subject": 20, "rater": 3, "visit": 2}, TWO_WAY | {"replicates": True}),
    "covariate": ({"subject": 30, "rater": 3}, TWO_WAY | {"covariates": ["age"]}),
    "clusters": ({"subject": 30, "rater": 4}, TWO_WAY | {"cluster": "person"}),
    "centres": ({"subject": 40, "rater": 3}, TWO_WAY | {"centre": "site", "nested": ["rater"]}),
}


def outcomes(sizes, seed, gaps, count=6):
    """Heavy tails give some outcomes an outlying subject."""
    rng, frame = np.random.default_rng(seed), factorial(0, sizes, {}).drop(columns="score")
    subject, n = frame["subject"], sizes["subject"]
    frame = frame.assign(age=rng.normal(size=n)[subject], person=subject // 2, site=subject % 4)
    scores = {}
    for index in range(count):
        score = factorial(rng, sizes, {"rater": 0.6, "subject:rater": 0.5})["score"]
        score += 2 * rng.standard_t(2, n)[subject]
        scores[f"y{index}"] = score.mask(rng.random(len(frame)) < gaps)
    return frame.join(pd.DataFrame(scores)), list(scores)


def assert_as_alone(frame, names, arguments):
    many = rel.icc_many(frame, scores=names, test_value=0.3, **arguments)
    for name in names:
        try:
            alone = rel.icc_many(frame, scores=[name], test_value=0.3, **arguments).iloc[0]
        except rel.RatingsError:  # what fails for every outcome is an error, not a status
            assert many.loc[name, "status"] != "ok"
            continue
        words = ["status", "form", "method", "flags"]
        assert list(many.loc[name, words]) == list(alone[words])
        if alone["status"] == "ok":
            figures = ["value", "low", "high", "sem", "p", "subjects", "ratings"]
            # Each search stops within about 1e-8 of its optimum.
            assert list(many.loc[name, figures]) == pytest.approx(list(alone[figures]), abs=1e-6)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_batch_gives_each_outcome_its_own_result(design):
    sizes, arguments = DESIGNS[design]
    assert_as_alone(*outcomes(sizes, 1, gaps=0.12), arguments)


@settings(max_examples=12)
@given(
    st.sampled_from(sorted(DESIGNS)), st.integers(5, 14), st.floats(0.2, 0.7), st.integers(0, 99)
)
def test_so_it_does_where_gaps_change_the_design(design, subjects, gaps, seed):
    sizes, arguments = DESIGNS[design]
    assert_as_alone(*outcomes(sizes | {"subject": subjects}, seed, gaps, count=4), arguments)


def test_a_large_p_value_does_not_depend_on_the_other_outcomes():
    """A complete outcome has an exact F test, and one with gaps has none."""
    sizes, arguments = DESIGNS["replicates"]
    frame = factorial(0, sizes, {})
    scores = {
        f"y{seed}": factorial(seed, sizes, {"subject:rater": 1})["score"] for seed in range(9)
    }
    frame = frame.assign(**scores)
    frame.loc[[3, 50, 51], "y0"] = np.nan
    many = rel.icc_many(frame, scores=list(scores), **arguments)
    alone = [rel.icc(frame, score=name, **arguments).headline.test.p for name in scores]
    assert list(many["p"]) == pytest.approx(alone, abs=1e-6)


def test_the_steps_of_an_interval_do_not_depend_on_the_other_outcomes():
    sizes, arguments = DESIGNS["visits"]
    frame, names = outcomes(sizes | {"subject": 12}, 1, gaps=0.04, count=12)
    steps = rel.icc_many(frame, scores=names, **arguments).attrs["about"]["steps"]
    alone = Counter(
        s for name in names for s in rel.icc(frame, score=name, **arguments).headline.steps
    )
    assert steps == alone and 0 < steps["smaller sum"] < len(names)


def test_an_outcome_that_lacks_a_rater_gets_its_own_headline():
    frame, names = outcomes({"subject": 30, "rater": 4}, 2, gaps=0.1)
    frame.loc[frame["rater"] == 3, "y0"] = np.nan
    forms = rel.icc_many(frame, scores=names, **TWO_WAY)["form"]
    assert list(forms) == ["ICC(A,1) fixed", *["ICC(A,1)"] * 5]


@pytest.mark.parametrize("form", ["ICC(A,k)", "ICC(1,k)"])
def test_means_of_as_many_ratings_share_a_batch(form):
    frame, names = outcomes({"subject": 12, "rater": 3}, 5, gaps=0.06, count=16)
    assert_as_alone(frame, names, TWO_WAY | {"form": form})


@pytest.mark.parametrize("formula", [None, "age + np.exp(age)"])
def test_the_number_of_fits_does_not_grow_with_the_outcomes(formula, monkeypatch):
    fits, fit = [], specification.fit
    monkeypatch.setattr(specification, "fit", lambda *given: fits.append(1) or fit(*given))
    frame, names = outcomes({"subject": 30, "rater": 4}, 3, gaps=0.2, count=60)
    rel.icc_many(frame, scores=names, formula=formula, **TWO_WAY)
    assert len(fits) <= 3  # the outcomes, and their refits for outliers and for sway


@pytest.mark.parametrize("design", ["random raters", "fixed raters", "visits", "one-way"])
@pytest.mark.parametrize("gaps", [0, 0.15])
def test_groups_of_different_sizes_get_what_each_gets_alone(design, gaps):
    sizes, arguments = DESIGNS[design]
    frame, _ = outcomes(sizes | {"subject": 90}, 4, gaps, count=1)
    frame["arm"] = np.digitize(frame["subject"], [3, 15, 35, 60])
    many = rel.icc_many(frame, score="y0", by="arm", **arguments).loc["y0"]
    table = rel.reliability_table(frame, score="y0", by="arm", **arguments)
    if design != "one-way":
        assert ("missing at random" in table.report().methods) == (gaps > 0)
    for arm, rows in frame.groupby("arm"):
        alone = rel.icc_many(rows, score="y0", **arguments).iloc[0]
        assert many.loc[arm, "flags"] == alone["flags"]
        figures = ["value", "low", "high", "sem", "p", "subjects", "ratings"]
        assert list(many.loc[arm, figures]) == pytest.approx(list(alone[figures]), abs=1e-6)
        each = rel.reliability_table(rows, score="y0", **arguments).table.select_dtypes("number")
        ours = table.table.loc[("y0", arm), each.columns]
        assert list(ours) == pytest.approx(list(each.iloc[0]), abs=1e-6, nan_ok=True)
