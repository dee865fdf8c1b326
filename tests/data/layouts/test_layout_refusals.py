"""What a layout must not take silently, and the cells that its messages name."""

import numpy as np
import pandas as pd
import pytest

import reliability as rel
from reliability.data.layouts.pattern import Pattern
from reliability.data.layouts.proposal import propose_columns
from tests.layouts import CROSSED, MEASURES, PATTERN, refusal, rows_of, wide, write

BY_SHEET = {"subject": "ID", "sheet": "{rater}"}


@pytest.mark.parametrize(
    ("pattern", "name", "values"),
    [
        (PATTERN, "max_diameter_R1_T1", ["max_diameter", "R1", "T1"]),
        ("{measure}{rater}", "T2map12", ["T2map", "12"]),
        ("{rater} ({occasion})", "Dr  Kim (day 1) ", ["Dr Kim", "day 1"]),
        ("Reader {rater}", "reader\u00a02", ["2"]),
        ("{measure}.{rater}", "volumeXA", None),
    ],
)
def test_what_a_pattern_matches(pattern, name, values):
    found = Pattern.of(pattern, "columns").match(name)
    assert (found and list(found.values())) == values


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ("{rater", "is not a pattern"),
        ("{}_{rater}", "is not a pattern"),
        (3, "is not a pattern"),
        (["volume_R1_T1", "volume_R1_T2"], "has no field"),
        ("{rater}_{rater}", "twice"),
        ("{measure}_{ratr}_{occasion}", "Did you mean 'rater'"),
        ("{measure}-{rater}", f'pass columns="{PATTERN}"'),
        (["{rater}", "{occasion}"], "one pattern for each row"),
        (PATTERN, "2 measures: 'volume' and 'diameter'"),
    ],
)
def test_bad_patterns(columns, words):
    assert words in refusal(wide(MEASURES), subject="ID", columns=columns)


@pytest.mark.parametrize(
    ("names", "columns"),
    [
        (CROSSED, "{rater}_{occasion}"),
        ("R1_T1,R1_T2,R2_T1", "{rater}_{occasion}"),
        ("R1T1,R1T2,R2T1,R2T2", "{rater}T{occasion}"),
        ("Kim (1),Kim (2),Lee (1),Lee (2)", "{rater} ({occasion})"),
        ("T1_Kim,T1_Lee,T2_Kim,T2_Lee", "{occasion}_{rater}"),
        ("volume1,volume2,diameter1,diameter2", "{measure}{rater}"),
        ("volume_T1,volume_T2,diameter_T1,diameter_T2", "{measure}_{occasion}"),
        (MEASURES, PATTERN),
        ("T1,T2", "{occasion}"),
        ("test,retest", "{occasion}"),
        ("R1_T1,R1_T2", "{occasion}"),
    ],
)
def test_names_with_a_pattern_are_refused_with_one_that_works(names, columns):
    table = wide(names)
    assert propose_columns(table, taken=["ID"]).columns == columns
    assert f'pass columns="{columns}"' in refusal(table, subject="ID", ratings="all")
    assert (rel.icc_many(table, subject="ID", ratings="all", columns=columns).status == "ok").all()


@pytest.mark.parametrize(
    "names",
    ["rater_1,rater_2,rater_10", "Dr_Kim,Dr_Lee,Mr_Kim", "score_A,score_B", "V1,V2,V3", "R1,R2"],
)
def test_plain_raters_are_not_refused(names):
    assert propose_columns(wide(names), taken=["ID"]) is None
    assert len(rel.icc(wide(names), subject="ID", ratings="all").ratings) >= 40


def test_insisting_on_raters():
    table = wide(CROSSED)
    assert 'columns="{rater}"' in refusal(table, ratings=CROSSED.split(","))
    assert rel.icc(table, subject="ID", columns="{rater}").structure.sizes["rater"] == 4
    assert len(rel.cronbach_alpha(table, subject="ID", ratings="all").ratings) == 80


@pytest.mark.parametrize(
    "slip",
    ["volme_R2_T1", "volume_Rl_T1", "volume_R2T1", "volume-R2-T1", "volume_R2__T1", "volume_R2_1T"],
)
def test_a_slip_in_one_header_is_refused(slip):
    table = wide(MEASURES).rename(columns={"volume_R2_T1": slip})
    words = refusal(table, subject="ID", columns=PATTERN, score="volume")
    assert f"{slip!r} looks like a slip for 'volume_R2_T1'" in words


@pytest.mark.parametrize("spelling", ["Volume_r2_T1", "volume_ R2_T1 ", "volume_Ｒ2_T1"])
def test_case_and_spaces_make_no_new_rater(spelling):
    table = wide(MEASURES).rename(columns={"volume_R2_T1": spelling})
    result = rel.icc(table, columns=PATTERN, score="volume")
    assert result.structure.complete and len(result.ratings) == 80


def test_columns_that_fit_by_chance_are_counted_or_refused():
    table = wide(MEASURES).assign(date_of_birth="1970-01-01", sex="F")
    [note] = rel.icc_many(table, subject="ID", columns=PATTERN).attrs["notes"]
    assert "2 columns ('sex' and 'date_of_birth')" in note
    table = wide("volume_A,volume_B,diameter_A,diameter_B,patient_age,patient_weight")
    words = refusal(table, rel.icc_many, columns="{measure}_{rater}")
    assert 'scores=["volume", "diameter"]' in words


def test_a_mean_is_no_rater_and_no_subject(tmp_path):
    table = wide("y_A,y_B")
    table["y_mean"] = (table["y_A"] + table["y_B"]) / 2
    assert 'ratings=["y_A", "y_B"]' in refusal(table, columns="{measure}_{rater}")
    sheets = {n: table[["ID", n]].set_axis(["ID", "y"], axis=1) for n in table.columns[1:]}
    assert "'y_mean' in s.xlsx, each score is the mean" in refusal(
        write(tmp_path / "s.xlsx", sheets), **BY_SHEET
    )
    turned = wide("A,B,C").set_index("ID").T
    for names in (turned.columns, [chr(97 + i) * 3 for i in range(20)]):
        rows = turned.set_axis(names, axis=1).assign(Mean=turned.mean(axis=1)).reset_index()
        assert "but 'Mean'" in refusal(rows, rater="index", ratings="all")


def test_two_patterns_do_not_swallow_a_row_of_data(tmp_path):
    path = write(tmp_path / "s.csv", wide("A,B,C"))
    assert "fewer such rows" in refusal(path, subject="ID", columns=["{rater}", "{occasion}"])


def readers(**changes):
    return {"Kim": wide("y", seed=1), "Lee": wide("z,y", seed=1)[["ID", "y"]]} | changes


def test_errors_notes_and_exclusions_name_the_cell(tmp_path):
    def with_cell(value):
        rows = rows_of(readers()["Lee"])
        rows[4][1] = value
        return write(tmp_path / "s.xlsx", readers(Lee=rows))

    place = "cell B5 of sheet 'Lee' in s.xlsx"
    assert place in refusal(with_cell("12..5"), **BY_SHEET)
    assert place in refusal(with_cell(0), transform="log", **BY_SHEET)
    assert place in rel.icc(with_cell(9999), **BY_SHEET).notes[0]
    result = rel.icc(with_cell(None), **BY_SHEET)
    assert result.excluded.to_numpy().tolist() == [["s.xlsx", "Lee", "B5", 5, "y", "no score"]]
    result.save(tmp_path / "out.html", full=True)
    assert "B5" in (tmp_path / "out.html").read_text("utf-8")


def test_cells_are_named_in_other_layouts(tmp_path):
    table = wide(MEASURES).astype({"diameter_R1_T2": object})
    table.loc[2, "diameter_R1_T2"] = "?"
    many = rel.icc_many(write(tmp_path / "s.csv", table), columns=PATTERN)
    assert (
        "'diameter_R1_T2'" in many.status["diameter"] and "G4 of s.csv" in many.status["diameter"]
    )
    turned = table.set_index("ID").iloc[:, 4:].T.rename_axis("who").reset_index()
    assert "cell D3 of" in refusal(write(tmp_path / "t.xlsx", turned), rater="who", ratings="all")
    twice = write(tmp_path / "u.csv", pd.concat([wide(CROSSED), wide(CROSSED)[:1]]))
    words = refusal(twice, subject="ID", columns="{rater}_{occasion}")
    assert "cell B2 of u.csv and cell B22 of u.csv" in words


def test_sheets_that_are_not_raters(tmp_path):
    extra = {"Codes": [["name", "meaning"], ["y", "size"]], "Empty": []}
    result = rel.icc(write(tmp_path / "s.xlsx", readers(**extra)), **BY_SHEET)
    assert result.structure.sizes["rater"] == 2
    assert all(any(name in note for note in result.notes) for name in extra)
    renamed = readers(Park=wide("y").rename(columns={"ID": "No"}))
    assert "sheet 'Park'" in refusal(write(tmp_path / "s.xlsx", renamed), **BY_SHEET)
    assert "subject=" in refusal(write(tmp_path / "s.xlsx", readers()), sheet="{rater}", score="y")


def test_ids_that_differ_between_sheets(tmp_path):
    lee = readers()["Lee"]
    path = write(tmp_path / "s.xlsx", readers(Lee=lee.replace("P07", "P7")))
    assert "'P07' in sheet 'Kim' in s.xlsx and 'P7' in sheet 'Lee'" in refusal(path, **BY_SHEET)
    path = write(tmp_path / "s.xlsx", readers(Lee=lee.replace("P07", "P70")))
    assert any("'P70' is not in sheet 'Kim'" in note for note in rel.icc(path, **BY_SHEET).notes)


@pytest.fixture
def sites(tmp_path):
    write(tmp_path / "site_A.csv", wide("R1,R2", seed=1))
    write(tmp_path / "site_B.csv", wide("R1,R3", seed=2))
    return tmp_path / "site_{centre}.csv"


def test_ids_that_recur_in_files_are_neither_merged_nor_split_unasked(sites):
    options = {"subject": "ID", "ratings": "all"}
    assert "nested=" in refusal(sites, **options)
    assert rel.icc(sites, **options, nested="subject").structure.sizes["subject"] == 40
    assert 'subject=["centre", "ID"]' in refusal(sites, rel.icc_anova, **options)
    apart = rel.icc(sites, subject=["centre", "ID"], ratings="all", nested=[])
    assert apart.ratings.factors["subject"].size == 40


def test_no_source_file_is_overwritten(sites):
    options = {"subject": "ID", "ratings": "all", "nested": "subject"}
    result = rel.icc(sites, **options)
    for name in ("site_A.csv", "site_B.csv"):
        with pytest.raises(rel.RatingsError, match="came from"):
            result.save(sites.with_name(name))


def test_files_that_nearly_match_are_named_and_a_real_path_is_a_file(sites):
    write(sites.with_name("site-C.csv"), wide("R1,R2"))
    assert "site-C.csv" in rel.read_ratings(sites).attrs["notes"][0]
    write(sites, wide("R1,R2"))
    assert np.shape(rel.read_ratings(sites)) == (20, 3)
    assert "No file" in refusal(sites.with_name("centre{centre}.csv"), subject="ID", ratings="all")


def test_a_row_of_ages_is_no_rater():
    rows = wide("A,B,C").assign(Age=np.arange(20) * 7 % 20 + 200).set_index("ID").T.reset_index()
    assert "row 3 of the data does not go" in refusal(rows, rater="index", ratings="all")


def test_a_near_miss_with_no_gap_to_fill_gets_a_note():
    result = rel.icc(wide("volume_R1,volume_R2,volme_R3"), columns="{measure}_{rater}")
    assert any("Nearly like" in note and "volme_R3" in note for note in result.notes)


def test_a_sheet_of_ages_gives_covariates_and_no_rater(tmp_path):
    ages = wide("y")[["ID"]].assign(age=range(30, 50), sex="F")
    path = write(tmp_path / "s.xlsx", readers(Patients=ages[::-1]))
    assert rel.icc_many(path, **BY_SHEET).index.tolist() == ["y"]
    ratings = rel.icc(path, **BY_SHEET, covariates="age").ratings
    assert ratings.factors["rater"].labels == ["Kim", "Lee"] and not ratings.excluded
    assert ratings.fixed.matrix.ravel().tolist() == [*range(30, 50)] * 2


def test_sheets_of_measures_must_agree_on_a_covariate(tmp_path):
    table = wide("A,B").assign(age=range(30, 50))
    options = {"subject": "ID", "sheet": "{measure}", "ratings": "all", "covariates": "age"}
    path = write(tmp_path / "s.xlsx", {"x": table, "y": table.replace({"age": {31: None}})})
    assert rel.icc_many(path, **options)["ratings"].tolist() == [40, 40]
    path = write(tmp_path / "s.xlsx", {"x": table, "y": table.replace({"age": {31: 13}})})
    assert "cell D3 of sheet 'y'" in refusal(path, rel.icc_many, **options)


def test_frames_with_a_multiindex():
    table = wide(CROSSED).assign(side="left")
    assert len(rel.icc(table.set_index(["ID", "side"]), columns="{rater}_{occasion}").ratings) == 80
    table.columns = pd.MultiIndex.from_tuples([(*name.split("_"), "")[:2] for name in table])
    assert 'columns=["{rater}", "{occasion}"]' in refusal(table, subject=("ID", ""), ratings="all")
    result = rel.icc(table, subject=("ID", ""), columns=["{rater}", "{occasion}"])
    assert result.ratings.factors["subject"].label(0) == "P01"


def test_rows_without_a_group_are_counted_as_the_user_sees_them():
    table = wide(MEASURES).assign(sex=["F", "M"] * 9 + [None, "F"])
    many = rel.icc_many(table, subject="ID", columns=PATTERN, by="sex")
    assert "Left out: 1 row with no sex." in many.attrs["notes"]


@pytest.mark.parametrize("at", [2, 4])
def test_a_slip_under_a_name_that_is_not_merged(at, tmp_path):
    lower = ["", "first", "second", "first", "second"]
    lower[at] = "secnod"
    rows = rows_of(wide(CROSSED), ["ID", "A", "", "B", ""], lower)
    words = refusal(
        write(tmp_path / "s.csv", rows), subject="ID", columns=["{rater}", "{occasion}"]
    )
    assert "looks like a slip" in words


@pytest.mark.parametrize("names", ["scan1,scan2", "Prewt,Postwt", "morgens,abends"])
@pytest.mark.parametrize("call", [rel.icc, rel.icc_anova, rel.reliability_table])
def test_the_screen_says_how_to_make_visits_of_columns_taken_for_raters(names, call):
    table, arguments = wide(names), {"subject": "ID", "ratings": "all"}
    result = call(table, **arguments)
    assert 'add columns="{occasion}" for' in " ".join(" ".join(str(result).split("\n")[:8]).split())
    assert "was taken for" not in str(result.report())
    as_visits = str(call(table, **arguments, columns="{occasion}"))
    assert "test-retest" in as_visits.lower() and "was taken for" not in as_visits
    assert "was taken for" not in str(call(table, **arguments, columns="{rater}"))


def test_no_doubt_is_cast_on_raters_that_are_known():
    named = wide("rater_1,rater_2")
    long = wide("Kim,Lee").melt("ID")
    for result in (
        rel.icc(named, subject="ID", ratings="all"),
        rel.icc(named.drop(columns="ID").to_numpy()),
        rel.icc(long, subject="ID", rater="variable", score="value"),
    ):
        assert "was taken for" not in str(result)


def test_missing_codes_under_several_rows_of_names():
    table = wide(CROSSED).set_index("ID")
    table.columns = pd.MultiIndex.from_tuples([tuple(name.split("_")) for name in table])
    table.iloc[0, 0] = -99
    with pytest.raises(rel.RatingsError, match="rows of column names"):
        rel.icc(table.reset_index(), subject="ID", ratings="all", missing=-99)
