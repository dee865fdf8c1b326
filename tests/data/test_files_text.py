"""Delimited text, as people and spreadsheets save it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from reliability.data.cells.numbers import as_numbers
from reliability.data.files import read_ratings, read_table
from reliability.errors import RatingsError

CLEAN = "id,rater,score\n1,A,1.5\n1,B,\n2,A,3.25\n2,B,-4\n"
EXPECTED = pd.DataFrame(
    {"id": [1, 1, 2, 2], "rater": list("ABAB"), "score": [1.5, np.nan, 3.25, -4]}
)


@pytest.fixture
def write(tmp_path):
    def write_file(text, encoding="utf-8"):
        path = tmp_path / "ratings.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write_file


def notes(frame):
    return " ".join(frame.attrs["notes"])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace("3.25", "３．２５"),
        CLEAN.replace("B,\n", "B,NA\n").replace(",", "  "),
        CLEAN.replace("1.5", '"1,5"').replace("3.25", '"3,25"'),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ",,"),
        CLEAN.replace("B,\n", "B,.\n"),
        "\n\n" + CLEAN.rstrip(),
    ],
)
def test_other_spellings_need_no_note(write, text):
    frame = read_ratings(write(text))
    assert_frame_equal(frame, EXPECTED)
    assert frame.attrs["notes"] == ()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Knee study\n\n" + CLEAN, "from row 3, skipping row 1 ('Knee study')"),
        ("Knee study, 2024\n" + CLEAN, "from row 2"),
        ("Study:,Knee,\nYear:,2024,\n,,\n" + CLEAN, "skipping rows 1, 2"),
        ("Knee, left, MRI\n\n" + CLEAN, "from row 3"),
        ("Knee, left, MRI, site 2, final\n" + CLEAN, "from row 2"),
        ("# exported, by Kim, today\n" + CLEAN, "from row 2"),
        ('"Knee\nstudy"\n' + CLEAN, "from row 2"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "from row 2"),
        (CLEAN.replace("score\n", "score\n,,mm\n"), "row 2 as units"),
        (CLEAN + "Mean,,0.25\nSD,,3.783\n", "rows 6, 7 as a summary"),
        (CLEAN + "\nSource: clinic records\n", "row 7 as a footnote"),
        (CLEAN.replace("2,A", "ID,Rater,Score\n2,A"), "repeat of the header in row 4"),
        (CLEAN.replace("B,\n", "B\n"), "fewer values than column names in row 3"),
    ],
)
def test_whatever_is_skipped_is_noted(write, text, note):
    frame = read_ratings(write(text))
    assert_frame_equal(frame, EXPECTED)
    assert note in notes(frame)


@pytest.mark.parametrize(
    ("encoding", "header", "raters"),
    [
        ("utf-8", "환자,Größe,评分", ["José", "김"]),
        ("utf-8", "patient,rater,score", ["Šárka", "Nguyễn"]),
        ("utf-8-sig", "patient,rater,score", ["Müller", "Kim"]),
        ("utf-16", "환자,평가자,점수", ["A", "B"]),
        ("utf-16-le", "patient,rater,score", ["A", "B"]),
        ("cp1252", "Patient,Prüfer,Größe", ["Müller", "Hélène"]),
        ("cp949", "환자,평가자,점수", ["김철수", "이영희"]),
        ("gbk", "患者,评估者,得分", ["张伟", "李娜"]),
    ],
)
def test_encodings(write, encoding, header, raters):
    rows = [f"{subject},{rater},{subject}.5" for subject in range(6) for rater in raters]
    frame = read_ratings(write("\r\n".join([header, *rows]), encoding))
    assert list(frame.columns) == header.split(",")
    assert frame.iloc[:2, 1].tolist() == raters
    assert ("encoding=" in notes(frame)) == (not encoding.startswith("utf"))


def test_text_that_is_mostly_punctuation_is_still_text(write):
    frame = read_ratings(write("a|b|c\n" + "?|#|-\n+|*|?\n" * 40))
    assert frame["c"].tolist() == ["-", "?"] * 40


def test_given_encoding_is_used(write):
    frame = read_ratings(write("врач,балл\nИванов,1\n", "cp1251"), encoding="cp1251")
    assert frame.to_dict("list") == {"врач": ["Иванов"], "балл": [1]}


@pytest.mark.parametrize("labels", [(), [" ID ", "absent"]])
@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "8"],
        ["A", "NA", "null"],
        ["1", "NA", "B"],
        ["1.1", "1.10", "1.2"],
        ["12345678901234567890", "12345678901234567891", "1"],
        ["123456789012345678901", "123456789012345678902", "1"],
    ],
)
def test_identifiers_are_never_merged(write, ids, labels):
    path = write("id,score\n" + "".join(f"{label},2\n" for label in ids))
    assert read_table(path, labels=labels)["id"].tolist() == ids


@pytest.mark.parametrize(
    "ids", [["1", "NA", "-99"], ["1e3", "1000"], ["+7", "7"], ["TRUE", "True"]]
)
def test_labels_keep_their_spelling(write, ids):
    path = write("id,score\n" + "".join(f"{label},2\n" for label in ids))
    assert read_table(path, labels=["id"], missing=-99)["id"].tolist() == ids


def test_index_is_the_row_in_the_file(write):
    path = write("Title\n\nid,score\n1,2\n\n,3\n")
    frame = read_table(path, labels=["id"])
    assert frame.index.tolist() == [4, 6]
    assert frame["id"].tolist() == [1, pd.NA]
    assert frame.attrs["source"] == str(path)


def test_extra_missing_codes_are_counted(write):
    frame = read_ratings(write("a,b\n1,ND\n-99.0,2\n-99,3\n"), missing=["-99", "ND"])
    assert_allclose(frame, [[1, np.nan], [np.nan, 2], [np.nan, 3]], rtol=1e-12)
    assert "2 in 'a', 1 in 'b'" in notes(frame)


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("a;b\n1,234;0,5\n987;2\n", None, [1.234, 987]),
        ("a;b\n1.234;0,5\n987;2\n", None, [1234, 987]),
        ('a,b\n"1,234",0.5\n987,2\n', None, [1234, 987]),
        ("a;b\n1,234;1\n2,345;2\n", None, [1.234, 2.345]),
        ("a;b\n1.234;1\n987;2\n", ",", [1234, 987]),
        ("a;b\n1.234;1\n987;2\n", ".", [1.234, 987]),
    ],
)
def test_thousands_or_decimals(write, text, decimal, expected):
    frame = read_ratings(write(text), decimal=decimal)
    assert frame["a"].tolist() == expected
    assert ("decimal=" in notes(frame)) == (decimal is None)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("subject,1,2,3\nP1,4,5,6\nP2,1,2,3\n", ["subject", "1", "2", "3"]),
        ("id,2019,2020\n1,4,5\n2,1,2\n", ["id", "2019", "2020"]),
        (",a,b\nx,yes,no\ny,no,no\nz,no,yes\n", ["column A", "a", "b"]),
        (",A,B\nx,A,B\ny,B,B\n", ["column A", "A", "B"]),
        ("item,A,B\nx,A,B\ny,B,B\n", ["item", "A", "B"]),
        ("0,1,2\n3.5,4,5\n6,7,8\n", ["0", "1", "2"]),
        ("id,a,,,\n1,2,3,4,5\n2,3,4,5,6\n", ["id", "a", "column C", "column D", "column E"]),
    ],
)
def test_unusual_headers(write, text, names):
    frame = read_ratings(write(text))
    assert list(frame.columns) == names
    assert len(frame) == text.count("\n") - 1


def test_subject_with_a_long_name_and_no_ratings_is_no_footnote(write):
    text = "name,a,b\nAna de Souza,1,2\nKim Lee,3,5\nMaria de la Cruz,,\n"
    assert len(read_ratings(write(text))) == 3


@pytest.mark.parametrize(
    "text", ["id,a,b\nP1,ND,ND\nP2,1,2\nP3,4,4\n", "a,b\n,none\n3,1\n1,2\n2,2\n"]
)
def test_first_subject_with_words_is_no_row_of_units(write, text):
    assert len(read_ratings(write(text))) == text.count("\n") - 1


def test_remark_of_several_lines_is_one_cell(write):
    frame = read_ratings(write('id,a,remark\n1,2,"tired, late, cold\nbut willing"\n2,3,\n'))
    assert frame["a"].tolist() == [2, 3]


def test_korean_or_chinese(write):
    rows = "\nP1,1.5,2\nP2,3,4\n"
    for header, encoding in [("患者,医师甲,医师乙", "gbk"), ("번호,검사자 갑,검사자 을", "cp949")]:
        frame = read_ratings(write(header + rows, encoding))
        assert list(frame.columns) == header.split(",")
        assert header.split(",")[0] in notes(frame)
    mixed = write("환자번호,평가자 甲,측정값" + rows, "cp949")
    with pytest.raises(RatingsError, match=r"Korean \('환자번호.*Chinese .*\n.*encoding=.cp949"):
        read_ratings(mixed)
    assert read_ratings(mixed, encoding="cp949").columns[1] == "평가자 甲"


def test_stray_text_is_traced_to_its_row(write):
    frame = read_table(write("id;score\n1;2,5\n2;ill\n"))
    with pytest.raises(RatingsError, match=r"1 cell .*'ill' in row 3"):
        as_numbers(frame["score"], decimal=frame.attrs["decimal"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('a,b\n987,1\n"1,234",2\n', {}, r"'1,234' in row 3.*\n.*decimal=.\.. to read it as 1234"),
        ("a;b\n1.234;1\n2.345;2\n", {}, r"'1.234' in row 2.*\n.*decimal="),
        ("a;day\n1.234;11.12.2024\n", {}, "'1.234' in row 2"),
        ('a,b\n1.234,"1,2"\n', {}, "'1.234' in row 2"),
        ("id,a\n1,2\n2,3\n3,4,5,6,7\n4,5\n5,6\n6,7\n", {}, "more values in row 4"),
        ('id,a\n1,"x\ny",2\n', {}, "more values in row 2"),
        ("id,a,a\n1,2,3\n", {}, r"named 'a' \(cells B1, C1\)"),
        ("id,a\n1,2\n2,3,5\n3,4\n", {}, "more values in row 3"),
        ("id,a\n1,2,5\n2,3,5\n", {}, "more values in rows 2, 3"),
        ("id,a\n" + "1,2\n" * 99 + "2,3,5\n", {}, "more values in row 101"),
        ("1,A,1.5\n1,B,2\n2,A,3\n", {}, "no header"),
        ("P1,4,5\nP2,1,2\n", {}, "no header"),
        ("9,2,5\n6,1,3\n", {}, "no header"),
        ("s1,yes,no\ns2,no,no\ns3,yes,yes\n", {}, "no header"),
        ('id,a\n1,"2\n2,3\n', {}, "Line 2 .* never closed"),
        ('id,a,b\n1,"x,2\n2,y,3\n3,z",4\n', {}, "row 2 joins several rows"),
        ("", {}, "is empty"),
        (" \n,,\n", {}, "no table"),
        ("id,a\n", {}, "no rows of data"),
        ("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1", {}, "not text"),
        (CLEAN, {"encoding": "klingon"}, '"klingon" is not known'),
        ("a,b\n1,é\n", {"encoding": "ascii"}, "line 2"),
        (CLEAN, {"sep": ";;"}, "one character"),
        (CLEAN, {"decimal": ";"}, "not a decimal mark"),
        (CLEAN, {"sheet": "A"}, "not a workbook"),
        (CLEAN, {"missing": [[1]]}, "numbers or text"),
    ],
)
def test_refusals(write, text, options, message):
    with pytest.raises(RatingsError, match=message):
        read_ratings(write(text), **options)


def test_bad_paths(write, tmp_path):
    write(CLEAN)
    with pytest.raises(RatingsError, match=r"Did you mean ratings\.csv"):
        read_ratings(tmp_path / "rating.csv")
    with pytest.raises(RatingsError, match="is a folder"):
        read_ratings(tmp_path)


def test_csv_does_not_import_the_other_readers(write):
    script = (
        "import sys; from reliability.data.files import read_ratings; read_ratings(sys.argv[1]);"
        "assert not {'pyreadstat', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, write(CLEAN)], check=True)


@settings(max_examples=100)
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["007", "7", "NA", "1.1", "1.10", "P 1", "a,b", 'x"y', "-99"]),
            st.none() | st.floats(allow_nan=False, allow_infinity=False),
        ),
        min_size=1,
        max_size=8,
    ),
    marks=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (",", ",")]),
    title=st.sampled_from(["", "Knee study\n\n"]),
    blank=st.sampled_from(["", "NA", "."]),
)
def test_written_table_comes_back_exactly(tmp_path_factory, rows, marks, title, blank):
    sep, decimal = marks
    table = pd.DataFrame(rows, columns=["id", "score"]).astype({"score": float})
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    path.write_text(title + table.to_csv(index=False, sep=sep, decimal=decimal, na_rep=blank))
    frame = read_table(path, labels=["id"], decimal=decimal)
    assert list(map(str, frame["id"])) == table["id"].tolist()
    assert_allclose(as_numbers(frame["score"], decimal=decimal), table["score"], rtol=0)


@pytest.mark.parametrize("grades", ["± + ++", "é e a", "Ⅰ Ⅱ Ⅲ", "✓ ✗ ?"])
def test_utf8_with_few_symbols_is_not_taken_for_another_encoding(write, grades):
    cells = grades.split() * 7
    frame = read_ratings(write("r1,r2\n" + "".join(f"{cell},{cell}\n" for cell in cells)))
    assert (frame["r1"].tolist(), frame.attrs["notes"]) == (cells, ())


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize("unit", [" mm", "%", "°"])
def test_decimal_commas_before_a_unit_do_not_separate(write, separator, unit):
    rows = [["A", "B"], *([f"5{n},0{unit}", f"4{n},5{unit}"] for n in range(6))]
    frame = read_ratings(write("\n".join(map(separator.join, rows))))
    assert [list(frame), *frame.to_numpy().tolist()] == rows


def test_raters_called_by_the_letters_that_are_grades(write):
    rows = [list(pair) for pair in ["AB", "AA", "BB", "AB", "CC", "BC", "AB"]]
    frame = read_ratings(write("\n".join(map(",".join, rows))))
    assert [list(frame), *frame.to_numpy().tolist()] == rows
    assert "was read as column names" in notes(frame)
    with pytest.raises(RatingsError, match="no header"):
        read_ratings(write("\n".join(map(",".join, rows[2:]))))


def test_a_column_that_holds_its_own_name_needs_no_note(write):
    rows = [f"{n},{['placebo', 'treatment'][n % 2]},{40 + 3 * n}" for n in range(1, 9)]
    assert not notes(read_ratings(write("\n".join(["subject,treatment,age", *rows]))))


def test_a_huge_number_is_no_unit(write):
    assert len(read_ratings(write("id,score\nextra,1e163\n1,2\n2,5\n3,4\n4,4\n"))) == 5
