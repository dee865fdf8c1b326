"""Workbooks and the files of statistical programs."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

from reliability.data.cells.numbers import as_numbers
from reliability.data.files import read_ratings, read_table
from reliability.errors import RatingsError

ROWS = [["id", "score"], [1, 2.5], [2, 3]]


def save_workbook(folder, merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(folder / "ratings.xlsx")
    return folder / "ratings.xlsx"


def test_untidy_sheet(tmp_path):
    rows = [
        [],
        [None, "Knee study"],
        [None, " id ", None, "score"],
        [None, "007", None, 1.234],
        [],
        [None, 7, None, "2,5"],
        [None, "NA", None, "NA"],
        [None, "Total", None, 3.734],
    ]
    with pytest.raises(RatingsError, match="unclear whether to read row 8"):  # only two numbers
        read_table(save_workbook(tmp_path, Data=rows), labels=["ID"])
    frame = read_table(save_workbook(tmp_path, Data=rows[:-1]), labels=["ID"])
    assert list(frame.columns) == ["id", "score"]
    assert frame["id"].to_dict() == {4: "007", 6: "7", 7: "NA"}
    assert_allclose(frame["score"], [1.234, 2.5, np.nan], rtol=1e-12)
    assert len(frame.attrs["notes"]) == 1


def test_choice_of_sheet(tmp_path):
    path = save_workbook(tmp_path, Empty=[], About=[["Read"], ["me"]], Data=ROWS)
    assert "Read sheet 'Data'" in read_ratings(path).attrs["notes"][0]
    with pytest.raises(RatingsError, match=r"'Empty' of ratings\.xlsx has no table"):
        read_ratings(path, sheet="Empty")
    path = save_workbook(tmp_path, First=ROWS, Second=ROWS[:2])
    assert len(read_ratings(path, sheet="second")) == len(read_ratings(path, sheet=1)) == 1
    with pytest.raises(RatingsError, match='sheet="First"'):
        read_ratings(path)
    with pytest.raises(RatingsError, match=r"no sheet 'Third'.*'First', 'Second'"):
        read_ratings(path, sheet="Third")


def test_merged_identifiers_are_repeated_and_scores_are_not(tmp_path):
    rows = [["id", "rater", "score"], [1, "A", 2], [1, "B", 3]]
    frame = read_table(save_workbook(tmp_path, merge="A2:A3", Data=rows), labels=["id"])
    assert frame["id"].tolist() == [1, 1]
    assert "A2:A3" in str(frame.attrs["notes"][0])
    frame = read_table(save_workbook(tmp_path, merge="C2:C3", Data=rows), labels=["id"])
    assert_allclose(frame["score"], [2, np.nan], rtol=1e-12)


def test_score_that_became_a_date(tmp_path):
    frame = read_table(save_workbook(tmp_path, Data=[*ROWS, [3, datetime.date(2024, 5, 1)]]))
    with pytest.raises(RatingsError, match="'2024-05-01' in row 4"):
        as_numbers(frame["score"])


def test_spss_missing_codes_and_labels(tmp_path):
    stored = pd.DataFrame(
        {"id": ["007", "NA", "", "X"], "rater": [1, 2, 1, 2], "score": [2.5, 99, -3, 4]}
    )
    pyreadstat.write_sav(
        stored,
        str(tmp_path / "trial.sav"),
        missing_ranges={"score": [99, {"lo": -9, "hi": -1}], "id": ["X"]},
        variable_value_labels={"rater": {1: "Kim", 2: "Kim"}},
    )
    frame = read_table(tmp_path / "trial.sav", labels=["id", "rater"])
    assert frame["id"].dropna().to_dict() == {1: "007", 2: "NA"}
    assert frame["rater"].tolist() == [1, 2, 1, 2]
    assert_allclose(frame["score"], [2.5, np.nan, np.nan, 4], rtol=1e-12)
    assert frame.attrs["value_labels"] == {"rater": {1: "Kim", 2: "Kim"}}
    assert "1 in 'id', 2 in 'score'" in frame.attrs["notes"][0]


def test_stata_special_missing_values(tmp_path):
    stored = pd.DataFrame({"id": [1, 2, 3], "score": [2.5, "a", 4.0]})
    pyreadstat.write_dta(stored, str(tmp_path / "t.dta"), missing_user_values={"score": ["a"]})
    frame = read_ratings(tmp_path / "t.dta")
    assert_allclose(frame, [[1, 2.5], [2, np.nan], [3, 4]], rtol=1e-12)
    assert "1 in 'score'" in frame.attrs["notes"][0]


def test_sas_transport(tmp_path):
    stored = pd.DataFrame({"id": ["007", "7", "8"], "score": [2.5, np.nan, 0]})
    pyreadstat.write_xport(stored, str(tmp_path / "trial.xpt"))
    pd.testing.assert_frame_equal(read_ratings(tmp_path / "trial.xpt"), stored)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "sav", "por", "dta", "sas7bdat", "xpt"])
def test_damaged_files(tmp_path, suffix):
    path = tmp_path / f"damaged.{suffix}"
    path.write_bytes(save_workbook(tmp_path, Data=ROWS).read_bytes()[:300])
    with pytest.raises(RatingsError, match="Save it again"):
        read_ratings(path)


def test_merged_identifiers_away_from_the_first_cell(tmp_path):
    rows = [[], [], *([None] * 27 + row for row in [["id", "score"], [1, 2], [1, 3], [2, None]])]
    frame = read_table(save_workbook(tmp_path, merge="AB4:AB5", Data=rows), labels=["id"])
    assert frame["id"].to_dict() == {4: 1, 5: 1, 6: 2}
    assert_allclose(frame["score"], [2, 3, np.nan], rtol=1e-12)
