"""Columns of any type to numbers."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reliability.data.cells.numbers import CategoriesError, as_numbers
from reliability.errors import RatingsError


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [
        ([1, None, 0], "float32"),
        ([1, None, 0], "Int64"),
        ([1, None, 0], "Float64"),
        ([1, None, 0], "category"),
        ([1, None, 0], "Sparse[float]"),
        ([True, None, False], "boolean"),
        ([True, pd.NA, False], object),
        ([Decimal(1), pd.NaT, "0"], object),
        ([" 1.0 ", "NA", "0e0"], "string"),
        (["1", ".", "0"], "category"),
        (["+1", "  ", "000"], object),
    ],
)
def test_every_dtype_gives_floats(cells, dtype):
    numbers = as_numbers(pd.Series(cells, dtype=dtype))
    assert numbers.dtype == np.float64
    assert_allclose(numbers, [1, np.nan, 0], rtol=1e-12)


def test_decimal_commas_grouping_and_typographic_minus():
    column = pd.Series(["1,5", "1.234,5", "−2", "1\u00a0200", 2.5])
    assert_allclose(as_numbers(column, decimal=","), [1.5, 1234.5, -2, 1200, 2.5], rtol=1e-12)


def test_empty_and_wholly_missing_columns():
    assert as_numbers(pd.Series([], dtype=object)).shape == (0,)
    assert np.isnan(as_numbers(pd.Series([None, "n/a"]))).all()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            ["1", "ND", "ND"],
            r"'score' has 2 cells.*'ND' in row 14, 'ND' in row 15.*\n.*missing=.ND.",
        ),
        (["1", "2,5", "3"], r"'2,5' in row 14.*\n.*decimal=.,."),
        (["1,234", "2,345", "3,456"], r"'1,234' in row 13.*\n.*decimal=.,."),
        (["5 mm", "6 mm", "7 mm"], "'5 mm' in row 13"),
        (["1", "1_000", "3"], "'1_000' in row 14"),
        ([1, [2], 3], r"'\[2\]' in row 14"),
        ([1, np.inf, 3], "1 infinite value: 'inf' in row 14"),
        (["1", "-Inf", "1e999"], "2 infinite values"),
        ([1, datetime.date(2024, 3, 1), 3], "dates or times in 1 cell: '2024-03-01' in row 14"),
        (pd.to_datetime(["2024-03-01"] * 3), "dates or times in 3 cells"),
    ],
)
def test_refusal_names_the_cells(cells, message):
    with pytest.raises(RatingsError, match=message) as caught:
        as_numbers(pd.Series(cells, index=[13, 14, 15], name="score"))
    assert not isinstance(caught.value, CategoriesError)


@pytest.mark.parametrize("cells", [["none", "mild", "NA"], ["+", "-", "-"]])
def test_categories_point_to_kappa(cells):
    with pytest.raises(CategoriesError, match=r'family="ordinal".*categories=.*kappa'):
        as_numbers(pd.Series(cells, name="grade"))
