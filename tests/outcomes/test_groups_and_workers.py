"""`icc_many` with many groups, and with workers that misbehave."""

import os
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reliability as rel
from reliability.outcomes import workers
from tests.studies import factorial, table

ROLES = {"subject": "subject", "rater": "rater", "score": "score"}
FIGURES = ["value", "low", "high"]


def sites(count, subjects=4, missing=0.0):
    sizes = {"site": count, "subject": subjects, "rater": 3}
    frame = factorial(0, sizes, {"site:subject": 2, "rater": 0.5}, missing=missing)
    return frame.assign(subject=frame["site"] * subjects + frame["subject"])


@pytest.fixture(scope="module")
def several_chunks():
    frame = sites(160)
    return frame, rel.icc_many(frame, by="site", **ROLES)


@settings(max_examples=5)
@given(order=st.permutations([0, 1, 2, 3, 1]))
def test_chunks_may_return_in_any_order_and_twice(several_chunks, order):
    frame, expected = several_chunks

    def shuffled(call, chunks):
        assert len(chunks) == 4
        return [call(chunks[index]) for index in order]

    result = rel.icc_many(frame, by="site", workers=shuffled, **ROLES)
    pd.testing.assert_frame_equal(result, expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (lambda call, chunks: map(call, chunks[1:]), "lost 50 of 160"),
        (lambda call, chunks: map(call, [chunks[1], *chunks[1:]]), "lost 50 of 160"),
        (lambda call, chunks: [None for _ in chunks], "NoneType in place of a result"),
    ],
)
def test_lost_chunks_are_an_error(several_chunks, faulty, message):
    with pytest.raises(rel.RatingsError, match=message):
        rel.icc_many(several_chunks[0], by="site", workers=faulty, **ROLES)


def test_a_worker_that_dies(monkeypatch):
    def dying(size):
        return ProcessPoolExecutor(size, initializer=os._exit, initargs=(1,))

    monkeypatch.setattr(workers, "ProcessPoolExecutor", dying)
    with pytest.raises(rel.RatingsError, match=r"worker process stopped.*workers=1"):
        rel.icc_many(table(0, 8, 3)[None], workers=2)


@pytest.mark.parametrize(
    ("platform", "asked", "chunks", "size"),
    [("win32", -1, 999, 61), ("win32", 99, 999, 61), ("linux", 999, 999, 128), ("linux", 8, 3, 3)],
)
def test_pool_size(monkeypatch, platform, asked, chunks, size):
    monkeypatch.setattr(workers.os, "cpu_count", lambda: 128)
    monkeypatch.setattr(workers.sys, "platform", platform)
    assert workers._pool_size(asked, chunks) == size


@pytest.mark.parametrize("by", ["reading", "rounded", "subject", "weight"])
def test_an_identifier_is_no_grouping(by):
    frame, rng = sites(7500), np.random.default_rng(0)
    frame["reading"] = rng.normal(size=len(frame))
    frame["rounded"] = frame["reading"].round(3)
    frame["weight"] = rng.normal(70, 15, 30_000).round(3)[frame["subject"]]
    with pytest.raises(rel.RatingsError, match=f'by="{by}" makes .* groups'):
        rel.icc_many(frame, by=by, **ROLES)


def test_an_empty_grouping():
    with pytest.raises(rel.RatingsError, match="column is empty"):
        rel.icc_many(sites(1).assign(arm=np.nan), by="arm", **ROLES)


def test_work_sent_out_grows_with_the_rows():
    def bytes_sent(count):
        sizes = []

        def measuring(call, chunks):
            sizes.extend(len(pickle.dumps(chunk)) for chunk in chunks)
            return map(call, chunks)

        rel.icc_many(sites(count), by="site", workers=measuring, **ROLES)
        return sum(sizes)

    assert bytes_sent(400) < 4.2 * bytes_sent(100)


@pytest.mark.parametrize("adjustment", [{}, {"covariates": ["age"], "factors": ["sex"]}])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_each_group_equals_icc_on_its_rows(adjustment, missing):
    frame, rng = sites(5, 12, missing), np.random.default_rng(1)
    frame["age"] = rng.normal(size=len(frame))
    frame["sex"] = rng.choice(np.array(["f", "m", None]), len(frame), p=[0.48, 0.48, 0.04])
    frame.loc[frame.index[:2], "site"] = np.nan
    frame.loc[frame.index[40], "rater"] = np.nan
    result = rel.icc_many(frame, by="site", **ROLES, **adjustment)
    for site, rows in frame.groupby("site"):
        alone = rel.icc(rows, **ROLES, **adjustment).headline
        assert result.loc[("score", site), FIGURES].tolist() == pytest.approx(
            [alone.value, alone.low, alone.high], abs=1e-6
        )


def test_wide_groups_and_one_that_is_too_small():
    frame = pd.DataFrame(table(0, 21, 3), columns=list("ABC")).assign(arm=[*"xy" * 10, "z"])
    result = rel.icc_many(frame, ratings=list("ABC"), by="arm").loc["ratings"]
    for arm in "xy":
        alone = rel.icc(frame[frame["arm"] == arm], ratings=list("ABC")).headline
        assert result.loc[arm, "value"] == pytest.approx(alone.value, abs=1e-6)
    assert "subject" in result.loc["z", "status"]


def test_notes_on_many_groups_are_counted():
    frame = sites(30).sort_values(["site", "subject", "rater"])
    frame.loc[frame.index[::12], "score"] = np.nan
    *notes, flagged = rel.icc_many(frame, by="site", **ROLES).attrs["notes"]
    assert "Check the flagged scores" in flagged  # any one of four subjects sways an ICC
    assert len(notes) == 21 and "10 more notes" in notes[-1] and "30 ratings" in notes[-1]


def test_a_zero_under_logs_fails_its_own_group_alone():
    frame = sites(3, subjects=8).assign(a=lambda d: np.exp(d["score"]), b=lambda d: d["a"] + 1)
    options = {"subject": "subject", "rater": "rater", "by": "site", "transform": "log"}
    clean = rel.icc_many(frame, scores=["a", "b"], **options)
    frame.loc[frame.index[frame["site"] == 1][2], "a"] = 0
    result = rel.icc_many(frame, scores=["a", "b"], **options)
    assert "1 score of zero or less" in result["status"].iloc[1]
    others = [0, 2, 3, 4, 5]
    assert np.allclose(result[FIGURES].iloc[others], clean[FIGURES].iloc[others], rtol=1e-9)
    paper = rel.reliability_table(frame, scores=["a", "b"], **options)
    assert "zero or less" in " ".join(str(paper).split())
    assert "blank" not in str(paper)
    assert paper.excluded.empty
