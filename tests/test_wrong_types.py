"""Arguments of a type that a user may well try get a message, and never a traceback."""

import numpy as np
import pytest

import reliability as rel
from tests.studies import LONG, long, table

FRAME = long(table(1))
GRADES = FRAME.assign(score=FRAME["score"].rank(pct=True).mul(3).round())


@pytest.mark.parametrize("call", [rel.fleiss_kappa, rel.categorical_agreement])
@pytest.mark.parametrize("weights", [np.eye(4), np.eye(4).tolist()])
def test_a_matrix_of_weights(call, weights):
    with pytest.raises(rel.RatingsError, match="is not one of"):
        call(GRADES, **LONG, weights=weights)


def test_a_column_in_place_of_its_name():
    with pytest.raises(rel.RatingsError, match="takes the name of one column"):
        rel.icc_many(FRAME, **LONG | {"score": FRAME["score"]}, by="rater")


def test_an_index_of_wide_columns():
    wide = FRAME.pivot(index="subject", columns="rater", values="score").add_prefix("rater ")
    wide = wide.assign(group=np.arange(len(wide)) % 2)
    given, listed = (
        rel.icc_many(wide, ratings=names, by="group")["value"].to_numpy()
        for names in (wide.columns[:-1], list(wide.columns[:-1]))
    )
    assert given == pytest.approx(listed, abs=1e-12)


def test_a_size_without_its_facet():
    model = rel.variance_components(FRAME, score="score", random=["subject", "rater"])
    with pytest.raises(rel.RatingsError, match="each facet with its number"):
        rel.d_study(model, subject="subject", sizes=3)


def test_several_mean_squares_in_place_of_one():
    with pytest.raises(rel.RatingsError, match="must be a mean square"):
        rel.icc_from_mean_squares(subjects=5, error=1, raters=np.array([2, 3]), n=10, k=3)
