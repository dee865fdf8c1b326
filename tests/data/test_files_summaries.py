"""Summary rows are left out or refused, and subjects stay."""

import statistics as stats

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import reliability as rel
from reliability.data.files import read_table
from reliability.data.files.summaries import without_summary_rows
from reliability.errors import RatingsError

STATISTICS = {
    "mean": stats.mean,
    "sum": sum,
    "median": stats.median,
    "min": min,
    "max": max,
    "n": len,
    "sd": stats.stdev,
    "population sd": stats.pstdev,
    "variance": stats.variance,
    "se": lambda values: stats.stdev(values) / len(values) ** 0.5,
    "cv": lambda values: 100 * stats.stdev(values) / stats.mean(values),
    "quartile": lambda values: stats.quantiles(values)[0],
}
WORDS = ["Mittel", "합계", "среднее", "ĒT", "平均", "x̄", "Écart type", "μ.ο."]
LABELS = {
    "numbers": lambda row: row + 1,
    "codes": lambda row: f"P{row + 1:03}",
    "records": lambda row: 4_000_000 + row * 7919 % 10_007,
    "names": lambda row: f"{'BDGKLMNRST'[row % 10]}a{'lmnrs'[row // 10]}o",
}


def simulate(seed=1, n=20, k=2, *, grades=False):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(n, 1)) + 0.5 * rng.normal(size=(n, k))
    return (3 + scores).round().clip(1, 5) if grades else (40 + 8 * scores).round(1)


SCORES = simulate()
GRADES = simulate(grades=True)


def summary(name, scores=SCORES, digits=3):
    columns = [column[~np.isnan(column)].tolist() for column in scores.T]
    return [round(STATISTICS[name](column), digits) for column in columns]


def subjects(scores=SCORES, style="codes"):
    return [[LABELS[style](row), *values] for row, values in enumerate(scores.tolist())]


def save(path, rows, header=("id", "a", "b")):
    if path.suffix == ".csv":
        padded = [[*row, *[None] * (len(header) - len(row))] for row in rows]
        pd.DataFrame(padded, columns=header, dtype=object).to_csv(path, index=False)
    else:
        book = openpyxl.Workbook()
        for row in [header, *rows]:
            book.active.append([None if pd.isna(cell) else cell for cell in row])
        book.save(path)
    return path


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def read_rows(rows, header=("id", "a", "b"), labels=(), **options):
        path = save(tmp_path / f"ratings.{request.param}", rows, header)
        return read_table(path, labels=labels, **options)

    return read_rows


def assert_only_subjects(frame, scores=SCORES):
    assert_allclose(frame[["a", "b"]].to_numpy(dtype=float), scores, rtol=1e-12)
    assert "as a summary" in " ".join(map(str, frame.attrs["notes"]))


@pytest.mark.parametrize("name", STATISTICS)
def test_each_statistic_alone(read, name):
    rows = [*subjects(), ["Wert", *summary(name)]]
    if name in ("min", "max", "n"):  # scores that a subject called Wert could well have
        with pytest.raises(RatingsError, match="unclear whether to read row 22"):
            read(rows)
    else:
        assert_only_subjects(read(rows))


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(4, 25), st.integers(2, 5), st.booleans(), st.booleans())
@example(151522, 4, 2, True, True)
@example(103, 10, 2, True, True)
def test_last_subject_named_by_a_word_is_not_lost(tmp_path_factory, seed, n, k, grades, has_mean):
    scores = simulate(seed, n, k, grades=grades)
    rows = subjects(scores, "numbers")
    rows[-1][0] = "extra"
    rows += [["M", *summary("mean", scores, 2)]] * has_mean
    path = save(tmp_path_factory.getbasetemp() / "extra.csv", rows, ["id", *"abcde"[:k]])
    try:
        assert len(read_table(path)) >= n
    except RatingsError as error:
        assert "unclear whether" in str(error)


def test_a_grade_is_not_taken_for_a_rounded_statistic(read):
    grades = np.array([[0, 0], [1, 1], [0, 1], [1, 1], [0, 0], [1, 1], [0, 1], [0, 0], [0, 0]])
    assert len(read([*subjects(grades), ["extra", 1, 0]])) == 10  # SDs of 0.50 and 0.53


def test_one_number_under_a_few_proves_nothing(read):
    rows = [[1, 2.5], [1, 3.5], [2, 1], [2, 1], [3, 1], ["extra", 9]]
    assert len(read(rows, header=["id", "score"])) == 6


@pytest.mark.parametrize("style", LABELS)
@pytest.mark.parametrize("gap", [[], [[]]])
@pytest.mark.parametrize("words", [WORDS, [None] * 3])
def test_block_under_any_labels(read, style, gap, words):
    block = [[word, *summary(name)] for word, name in zip(words, ["n", "mean", "sd"], strict=False)]
    assert_only_subjects(read(subjects(style=style) + gap + block))


MEAN, SD = summary("mean"), summary("sd")


@pytest.mark.parametrize(
    "block",
    [
        [["M", *MEAN], ["ICC", 0.81], ["S", *SD], ["95% CI", 0.62, 0.93]],
        [["ICC", 0.81], ["M", *MEAN]],
        [[], ["Statistics"], [None, "a", "b"], ["M", *MEAN], [], ["Source: the clinic's records"]],
        [["M", MEAN[0]]],
        [["M", *summary("mean", digits=1)], ["S", *summary("sd", digits=0)]],
        [["M ± S", *(f"{m:.1f} ± {s:.1f}" for m, s in zip(MEAN, SD, strict=True))]],
        [["M (S)", *(f"{m:.1f} ({s:.1f})" for m, s in zip(MEAN, SD, strict=True))]],
        [["CV", *(f"{cv}%" for cv in summary("cv"))]],
        [["M", *MEAN], ["Q1", *summary("quartile")]],
        [[999, *summary("sum")]],
    ],
)
@pytest.mark.parametrize("style", ["numbers", "codes"])
def test_untidy_blocks(read, block, style):
    assert_only_subjects(read(subjects(style=style) + block, labels=["id"]))


def test_no_column_of_identifiers(read):
    assert_only_subjects(read([*SCORES.tolist(), MEAN, SD], header=["a", "b"]))
    frame = read([*SCORES.tolist(), [*MEAN, "M"], [*SD, "S"]], header=["a", "b", None])
    assert_only_subjects(frame)
    assert list(frame.columns) == ["a", "b"]


def test_label_in_another_column(read):
    rows = [[row[0], "F", *row[1:]] for row in subjects(style="numbers")]
    assert_only_subjects(read([*rows, [None, "M", *MEAN]], header=["id", "sex", "a", "b"]))


def test_gaps_codes_and_units(read):
    scores = SCORES.copy()
    scores[[3, 8], [0, 1]] = np.nan
    last = [["M", *summary("mean", scores)], ["N", 19, 19]]
    assert_only_subjects(read(subjects(scores) + last), scores)
    coded = np.nan_to_num(scores, nan=-99)
    assert_only_subjects(read(subjects(coded) + last, missing=-99), scores)
    assert_only_subjects(
        read([*subjects(coded), ["M", *summary("mean", coded)]], missing=-99), scores
    )
    with_units = [[label, f"{a} mm", f"{b} mm"] for label, a, b in subjects()]
    assert read([*with_units, ["M", *MEAN]])["a"].tolist() == [row[1] for row in with_units]


def test_decimal_commas(tmp_path):
    table = pd.DataFrame([*subjects(), ["M", *MEAN], ["S", *SD]], columns=["id", "a", "b"])
    table.to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    assert_only_subjects(read_table(tmp_path / "t.csv"))


def test_spss_file(tmp_path):
    table = pd.DataFrame([*subjects(style="numbers"), [None, *MEAN]], columns=["id", "a", "b"])
    pyreadstat.write_sav(table, str(tmp_path / "t.sav"))
    assert_only_subjects(read_table(tmp_path / "t.sav"))


@pytest.mark.parametrize("labels", [(), ["id", "rater"]])
@pytest.mark.parametrize(
    "block",
    [
        [["M", None, *summary("mean", SCORES.reshape(-1, 1))]],
        [["M", "A", MEAN[0]], ["M", "B", MEAN[1]], ["S", "A", SD[0]], ["S", "B", SD[1]]],
    ],
)
def test_long_sheet(read, block, labels):
    rows = [[row[0], rater, row[1 + at]] for row in subjects() for at, rater in enumerate("AB")]
    frame = read(rows + block, header=["id", "rater", "score"], labels=labels)
    assert_allclose(frame["score"], SCORES.ravel(), rtol=1e-12)


def test_counts_under_categories(read):
    words = np.where(GRADES > 3, "yes", "no")
    rows = [[f"P{at}", *row] for at, row in enumerate(words.tolist())]
    assert len(read([*rows, ["Ja", *(words == "yes").sum(axis=0).tolist()]])) == len(rows)


def test_summaries_that_do_not_close_the_table(read):
    rows = subjects()
    assert_only_subjects(read([["M", *MEAN], ["S", *SD], *rows]))
    first, second = (["Site", *summary("mean", part)] for part in (SCORES[:9], SCORES[9:]))
    assert_only_subjects(read([*rows[:9], first, *rows[9:], second, ["All", *MEAN]]))
    assert_only_subjects(read([*rows[:18], ["M", *summary("mean", SCORES[:18])], *rows[18:]]))


@pytest.mark.parametrize("style", ["codes", "names"])
def test_long_table(tmp_path, style):
    scores = simulate(n=3_000)
    rows = [[f"P{at}" if style == "codes" else "Kim", *row] for at, row in enumerate(scores)]
    block = [["M", *summary("mean", scores)], ["S", *summary("sd", scores)]]
    assert_only_subjects(read_table(save(tmp_path / "t.csv", rows + block)), scores)


@pytest.mark.parametrize("style", ["numbers", "codes", "records"])
@pytest.mark.parametrize("scores", [SCORES, GRADES], ids=["measurements", "grades"])
@pytest.mark.parametrize("name", ["mean", "median", "max"])
def test_average_subject_stays(read, style, scores, name):
    scores = np.vstack([scores, summary(name, scores, digits=int(scores is SCORES))])
    assert len(read(subjects(scores, style))) == len(scores)
    block = [["M", *summary("mean", scores)], ["S", *summary("sd", scores)]]
    assert_only_subjects(read(subjects(scores, style) + block), scores)


def test_last_subject_may_score_zero(read):
    assert len(read([*subjects(1000 * SCORES, "names"), ["Zora", 0, 0]])) == 21


def test_words_decide_nothing(read):
    assert len(read([["Ann", 1, 2], ["Min", 5, 6], ["Max", 3, 4], ["Total", 2, 2]])) == 4
    assert len(read([*subjects(GRADES, "names"), ["Kim", *summary("median", GRADES)]])) == 21


def test_subject_with_another_kind_of_label_stays(read):
    rows = [*subjects(), ["Phantom", 47.3, 49.1]]
    assert "its label is unlike the others" in read(rows).attrs["notes"][0]
    scores = np.vstack([SCORES, [47.3, 49.1]])
    assert_only_subjects(read([*rows, ["M", *summary("mean", scores)]]), scores)


@pytest.mark.parametrize(
    "rows",
    [
        [*subjects(GRADES), ["Median", *summary("median", GRADES)]],
        [*subjects(), ["Out of date", MEAN[0] + 0.3, MEAN[1] - 0.2]],
        [*subjects(style="names"), ["M", MEAN[0] + 0.3, MEAN[1] - 0.2]],
        [*subjects(), ["ICC", 0.8]],
        [*subjects(style="names"), ["ICC", 0.81]],
        [*subjects(), ["M", *MEAN], ["P25", *summary("quartile")]],
        [*subjects(), ["P021", *MEAN], ["P022", *SD]],
        [*subjects(style="names"), ["M", *MEAN], ["Zora", 47.3, 49.1]],
    ],
)
def test_unclear_rows_are_refused(read, rows):
    with pytest.raises(RatingsError, match=r"unclear whether to read rows? 2[23]\b.*\nDelete"):
        read(rows)


def test_data_frame_read_with_pandas(tmp_path):
    path = save(tmp_path / "t.xlsx", [*subjects(), [], ["M", *MEAN], ["S", *SD]])
    whole = pd.read_excel(path, engine="openpyxl")
    for frame in (whole, whole.set_index("id"), whole[["a", "b"]]):
        assert_only_subjects(without_summary_rows(frame, []).dropna())
        assert len(frame) == 23
    plain = pd.DataFrame(subjects(), columns=["id", "a", "b"])
    assert without_summary_rows(plain, ["id"]) is plain


def agreement(path):
    return rel.icc(path, subject="id", ratings=["a", "b"])["ICC(A,1)"].value


@settings(max_examples=100)
@given(
    seed=st.integers(0, 10**6),
    n=st.integers(8, 40),
    grades=st.booleans(),
    styles=st.tuples(*[st.sampled_from(list(LABELS))] * 2),
    names=st.lists(st.sampled_from(list(STATISTICS)), max_size=3, unique=True),
    words=st.permutations(WORDS),
    digits=st.sampled_from([2, 3, 13]),
    gap=st.booleans(),
)
def test_result_is_unchanged_or_refused(
    tmp_path_factory, seed, n, grades, styles, names, words, digits, gap
):
    """Add a block, reorder the subjects and respell their labels."""
    path = tmp_path_factory.getbasetemp() / "changed.csv"
    scores = simulate(seed, n, grades=grades)
    expected = agreement(save(path, subjects(scores, styles[0])))
    if styles[1] == "names":  # among names, a lone median or extreme is just a subject
        names = ["sd", *names]
    block = [
        [word, *summary(name, scores, digits)] for word, name in zip(words, names, strict=False)
    ]
    rows = subjects(scores, styles[1])
    rows = [rows[at] for at in np.random.default_rng(seed).permutation(n)]
    try:
        assert agreement(save(path, rows + [[]] * gap + block)) == pytest.approx(expected, abs=1e-9)
    except RatingsError as error:
        assert block
        assert "unclear whether" in str(error)


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    n=st.integers(2, 40),
    k=st.integers(2, 5),
    grades=st.booleans(),
    style=st.sampled_from([*LABELS, None]),
    is_sorted=st.booleans(),
)
def test_plain_table_keeps_every_row(tmp_path_factory, seed, n, k, grades, style, is_sorted):
    scores = simulate(seed, n, k, grades=grades)
    scores = scores[np.argsort(scores[:, 0])] if is_sorted else scores
    rows = subjects(scores, style) if style else scores.tolist()
    header = ["id"] * bool(style) + list("abcde"[:k])
    frame = read_table(save(tmp_path_factory.getbasetemp() / "plain.csv", rows, header))
    assert_allclose(frame[header[-k:]], scores, rtol=1e-12)


@pytest.mark.parametrize("index", [None, "id", ["id", "site"]])
def test_an_analysis_of_a_data_frame_skips_its_summary(index):
    rows = [*subjects(), ["Mittel", *summary("mean")], ["s", *summary("sd")]]
    frame = pd.DataFrame(rows, columns=["id", "a", "b"]).assign(site="north")
    result = rel.icc(frame.set_index(index) if index else frame, ratings=["a", "b"])
    assert result.headline.value == pytest.approx(rel.icc(SCORES).headline.value, abs=1e-9)
    assert "Skipped rows 20, 21" in result.notes[0]


def test_summary_above_named_subjects_is_refused(read):
    rows = [["Mittel", *summary("mean")], ["Streuung", *summary("sd")], *subjects(style="names")]
    with pytest.raises(RatingsError, match=r"rows 2, 3 .* mean and SD"):
        read(rows)


MEDIAN_GRADES = summary("median", GRADES)


def test_label_beside_a_table_with_no_ids_marks_its_row(read):
    rows = [*GRADES.tolist(), [*MEDIAN_GRADES, "Md"]]
    with pytest.raises(RatingsError, match=r"row 22 .* median"):
        read(rows, header=["a", "b", None])
    assert len(read(rows, header=["a", "b", "remark"])) == 21


@pytest.mark.parametrize("has_typed_scores", [True, False])
def test_formulas_under_typed_scores_mark_their_row(tmp_path, has_typed_scores):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        for (row, column), value in np.ndenumerate([*GRADES, MEDIAN_GRADES]):
            if has_typed_scores and row < len(GRADES):
                sheet.write(row + 1, column, value)
            else:
                sheet.write_formula(row + 1, column, "=MEDIAN(Other!A:A)", None, value)
    if has_typed_scores:
        with pytest.raises(RatingsError, match=r"row 22 .* median"):
            read_table(path)
    else:
        assert len(read_table(path)) == 21


@pytest.mark.parametrize(
    ("is_long", "row", "value"), [(False, 7, None), (True, 7, None), (True, 40, 41.25)]
)
def test_named_subject_with_one_formula_is_kept(tmp_path, is_long, row, value):
    """A gap filled with the mean, or the mean of two readings."""
    header, rows = ["name", "a", "b"], subjects(style="names")
    if is_long:
        header = ["name", "rater", "score"]
        rows = [[cells[0], rater, cells[1 + at]] for cells in rows for at, rater in enumerate("AB")]
    value = value or np.delete([cells[2] for cells in rows], row - 1).mean()
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for at, cells in enumerate([header, *rows]):
            sheet.write_row(at, 0, cells)
        sheet.write_formula(row, 2, "=AVERAGE(Other!A:A)", None, value)
    assert len(read_table(path)) == len(rows)


def test_remark_beside_the_last_named_subject_does_not_set_it_off(read):
    rows = [*subjects(GRADES, "names"), ["Kim", *MEDIAN_GRADES, "came late"]]
    assert len(read(rows, header=["name", "a", "b", None])) == 21


def test_blank_id_is_refused_only_if_no_analysis_would_leave_it_out(read):
    rows = [*subjects(GRADES), [None, *MEDIAN_GRADES]]
    assert read(rows, labels=["id"])["id"].isna().sum() == 1
    with pytest.raises(RatingsError, match=r"row 22 .* median"):
        read(rows)


def test_average_subject_above_a_mean_that_is_out_of_date_is_not_lost(read):
    rows = [*subjects(GRADES, "names"), ["Kim", *MEDIAN_GRADES], []]
    with pytest.raises(RatingsError, match="unclear whether to read rows 22, 24"):
        read([*rows, ["M", *summary("mean", GRADES)], ["S", *summary("sd", GRADES)]])


def test_last_subject_of_a_long_sheet_is_judged_by_all_its_rows(read):
    rows = [[row[0], rater, row[1 + at]] for row in subjects() for at, rater in enumerate("AB")]
    rows += [["extra", "A", 47.3], ["extra", "B", SCORES[:, 1].max()]]
    assert len(read(rows, header=["id", "rater", "score"], labels=["id", "rater"])) == 42


def test_dates_among_words_are_no_counts(read):
    dates = ["unknown"] * 4 + [f"2024-01-{day}" for day in range(10, 26)]
    rows = [[LABELS["names"](row), date, "yes"] for row, date in enumerate(dates)]
    assert len(read(rows)) == 20


@pytest.mark.filterwarnings("error")
def test_data_frame_in_single_precision():
    frame = pd.DataFrame(SCORES.astype(np.float32))
    assert without_summary_rows(frame, []) is frame


@pytest.mark.parametrize("label", ["20b", 901, "C1"])
def test_subject_added_under_the_mean_is_not_taken_for_the_minimum(read, label):
    findings = (GRADES > 3) * 1
    rows = [*subjects(findings, "numbers"), ["Mean", *findings.mean(axis=0)], [label, 0, 0]]
    with pytest.raises(RatingsError, match="unclear"):
        read(rows)
