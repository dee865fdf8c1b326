"""`icc_many` against a loop over `icc`."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import reliability as rel
from reliability.cli import main
from reliability.outcomes import batches
from tests.studies import DATA, factorial, table

ROLES = {"subject": "subject", "rater": "rater"}
FIGURES = ["value", "low", "high"]


def outcomes(sizes, count=5):
    sds = {"subject": 2, "centre:subject": 1, "rater": 0.8}
    frame = factorial(0, sizes, sds).drop(columns="score")
    for index in range(count):
        own = factorial(index, sizes, sds, missing=0.15 * (index > 2))["score"]
        frame[f"y{index}"] = own
    # This is also y0's residual, so adjusting for it fits that outcome exactly.
    return frame.assign(age=np.random.default_rng(0).normal(size=len(frame)))


def test_many_features():
    found = rel.icc_many(DATA / "many_features.csv", scores="all", form="ICC(A,1)", **ROLES)
    assert found["value"].dropna().to_dict() == pytest.approx(
        {"f_plain": 0.9478, "f_tiny": 0.9478, "f_shifted": 0.9478, "f_gap": 0.9396}, abs=5e-5
    )
    assert found["status"].tolist() == ["ok", "ok", "ok", "constant", "ok"]
    assert found["p_adjusted"].notna().sum() == 4


def test_by_condition():
    path, arguments = DATA / "compare_conditions.csv", ROLES | {"form": "ICC(A,1)"}
    found = rel.icc_many(path, scores=["score"], by="condition", **arguments)
    for condition, own in pd.read_csv(DATA / "compare_conditions.csv").groupby("condition"):
        # The ANOVA's rater variance is negative in both, so REML gives the one-way value.
        closed = rel.icc_anova(own, score="score", **ROLES)
        known = {"before": 0.5558, "after": 0.8794}[condition]
        assert closed.headline.value == pytest.approx(known, abs=5e-5)
        assert found.loc[("score", condition), "value"] == pytest.approx(closed["ICC(1,1)"].value)
    with pytest.raises(rel.RatingsError, match="'condition'"):
        rel.icc_many(DATA / "compare_conditions.csv", scores=["score"], **ROLES)


@pytest.mark.parametrize(
    "arguments",
    [
        {"subject": "subject"},
        ROLES | {"replicates": True, "form": "intra-rater"},
        ROLES | {"replicates": True, "form": "ICC(A,k) fixed", "transform": "log"},
        ROLES | {"replicates": True, "occasion": "centre", "interval": "robust"},
        ROLES | {"centre": "centre", "nested": ["subject", "rater"], "covariates": ["age"]},
        ROLES | {"centre": "centre", "nested": [], "formula": "bs(age, df=3)", "test_value": 0.3},
        {"subject": "subject", "occasion": "rater", "cluster": "centre", "nested": ["subject"]},
    ],
)
@pytest.mark.parametrize("subjects", [6, 130])
def test_equals_icc(arguments, subjects):
    frame = outcomes({"centre": 3, "subject": subjects, "rater": 2})
    names = [f"y{index}" for index in range(5)]
    found = rel.icc_many(frame, scores=names, **arguments)
    for name in names:
        one = rel.icc(frame, score=name, **arguments).headline
        assert found.loc[name, "form"] == one.name
        assert found.loc[name, [*FIGURES, "p"]].tolist() == pytest.approx(
            [one.value, one.low, one.high, one.test.p], abs=1e-6
        )


def test_bad_outcomes_harm_no_other():
    frame = outcomes({"centre": 1, "subject": 10, "rater": 3}, 1).drop(columns=["centre", "age"])
    frame = frame.assign(empty=np.nan, text="x", infinite=np.inf, once=frame["y0"][::3])
    found = rel.icc_many(frame, scores="all", **ROLES)
    assert found.loc["y0", "value"] == pytest.approx(
        rel.icc(frame, score="y0", **ROLES).headline.value
    )
    assert found.loc["empty", "status"] == "empty"
    for name, word in [("text", "categories"), ("infinite", "infinite"), ("once", "only one")]:
        assert word in found.loc[name, "status"]
    assert found["value"].notna().sum() == 1


def test_arrays_chunks_and_workers_give_the_same(monkeypatch):
    cube = np.stack([table(seed, 12, 3, missing=0.1 * (seed % 2)) for seed in range(24)])
    expected = rel.icc_many(cube)
    assert expected.loc[5, "low"] == pytest.approx(rel.icc(cube[5]).headline.low)
    pd.testing.assert_frame_equal(rel.icc_many(cube, workers=2), expected, rtol=1e-9)
    monkeypatch.setattr(batches, "NUMBERS_A_BATCH", 1500)
    with ThreadPoolExecutor(2) as pool:
        for workers in (pool.map, lambda call, chunks: [pool.submit(call, c) for c in chunks]):
            pd.testing.assert_frame_equal(rel.icc_many(cube, workers=workers), expected, atol=1e-7)


def test_holm_adjustment():
    found = rel.icc_many(
        np.stack([table(seed, 6, 2, (1, 0.3, 1)) for seed in range(6)]), adjust="holm"
    )
    ordered = found.sort_values("p")
    by_hand = np.maximum.accumulate(np.minimum(ordered["p"].to_numpy() * np.arange(6, 0, -1), 1))
    assert ordered["p_adjusted"].tolist() == pytest.approx(by_hand)


def test_plots_show_every_outcome():
    found = rel.icc_many(np.stack([table(seed, 10, 3) for seed in range(45)]))
    assert rel.plot_many(found).patches[-1].get_data().values.sum() == 45
    forest = rel.plot_many(found.head(5))
    assert sorted(forest.lines[0].get_xdata()) == pytest.approx(
        sorted(found["value"].head(5)), rel=1e-12
    )


def test_command(tmp_path):
    command = ["icc-many", str(DATA / "many_features.csv"), "--scores", "all"]
    command += ["--subject", "subject", "--rater", "rater", "--form", "ICC(A,1)"]
    saved = [tmp_path / f"iccs.{kind}" for kind in ("xlsx", "html", "docx", "png")]
    ran = CliRunner().invoke(main, [*command, *(f"--output={path}" for path in saved)])
    assert "constant" in ran.stdout and all(path.stat().st_size for path in saved)
    rows = json.loads(CliRunner().invoke(main, [*command, "--format", "json"]).stdout)["outcomes"]
    assert [row["value"] for row in rows[-2:]] == [None, pytest.approx(0.9396, abs=5e-5)]
