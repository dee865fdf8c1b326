import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import reliability as rel
from reliability.app.examples import EXAMPLES
from reliability.app.uploads import Upload, plain_name
from reliability.cli import main
from reliability.cli.app import command_line
from reliability.cli.voice import CommandVoice
from reliability.data.layouts.pattern import Pattern
from reliability.latent import laplace
from reliability.messages import speaking

DOCS = Path(__file__).parents[2] / "docs" / "examples"
OWN = Path(rel.__file__).parent / "app" / "examples"
LAYOUTS, TWO = DOCS / "layouts", OWN / "two_readers.csv"
WIDE = {"subject": "lesion", "ratings": ["Kim", "Lee"]}
LONG = {"subject": "patient", "rater": "reader"}


@pytest.mark.parametrize(
    ("path", "call", "arguments", "sentence"),
    [
        (TWO, "icc", WIDE, "100 lesions × 2 raters; no rating missing"),
        (
            OWN / "sessions.csv",
            "reliability_table",
            {"subject": "patient", "columns": "{measure}_{rater}_{occasion}"},
            "30 patients × 2 raters × 2 visits, 2 measures; 4 ratings missing",
        ),
        (
            OWN / "grades.csv",
            "categorical_agreement",
            {"subject": "scan", "ratings": ["Kim", "Lee", "Park"], "weights": "linear"},
            "60 scans × 3 raters; no rating missing",
        ),
        (
            DOCS / "lesions.csv",
            "icc",
            LONG | {"score": "diameter"},
            "60 patients × 6 readers; 181 ratings",
        ),
        (
            LAYOUTS / "two_rows.xlsx",
            "reliability_table",
            {"subject": "ID", "columns": ["{rater}", "{occasion}"]},
            "24 subjects × 2 raters × 2 visits; no rating missing",
        ),
        (
            LAYOUTS / "turned.csv",
            "icc",
            {"rater": "Reader", "ratings": "all"},
            "24 subjects × 2 readers; no rating missing",
        ),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_plain_study_needs_no_answers(visit, path, call, arguments, sentence):
    page = visit(path)
    assert page.call == (call, arguments)
    assert page.shown.understood.sentence == sentence


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_gives_a_result(visit, name):
    assert visit(OWN / name).answer(EXAMPLES[name].answers).call


def test_long_data_are_told_by_their_repeats_in_any_language(visit, tmp_path):
    names = ["Proband", "Befunder", "Durchmesser"]
    pd.read_csv(DOCS / "lesions.csv").set_axis(names, axis=1).to_csv(
        tmp_path / "a.csv", index=False
    )
    page = visit(tmp_path / "a.csv").remedy("Raters or methods")
    assert page.call[1] == dict(zip(("subject", "rater", "score"), names, strict=True))


@pytest.mark.parametrize(
    ("answer", "more"),
    [("Visits", {"occasion": "age"}), ("Repeats in no order", {"replicates": True})],
)
def test_a_column_is_not_taken_for_the_raters_by_its_repeats_alone(visit, tmp_path, answer, more):
    study = pd.read_csv(TWO).melt("lesion", ["Kim", "Lee"], "years", "size")
    study = study.assign(age=study.pop("years").map({"Kim": 8, "Lee": 10}))
    study.to_csv(tmp_path / "a.csv", index=False)
    page = visit(tmp_path / "a.csv")
    assert page.shown.outcome is None and page.shown.marked.names("rater") == []
    assert page.shown.refusal.lines == ["Column 'age' holds 8 and 10. What are these?"]
    assert page.remedy(answer).call == ("icc", {"subject": "lesion", "score": "size"} | more)


@pytest.mark.parametrize(
    ("answer", "more"), [("Centres", {"centre": "site"}), ("Something else", {})]
)
def test_a_site_may_be_one_in_the_body(visit, tmp_path, answer, more):
    pd.read_csv(TWO).assign(site=["liver", "lung"] * 50).to_csv(tmp_path / "a.csv", index=False)
    page = visit(tmp_path / "a.csv")
    assert page.shown.outcome is None
    assert page.remedy(answer).shown.request.arguments == WIDE | more


def test_parts_that_are_told_by_their_place_alone_must_be_confirmed(visit, tmp_path):
    study = pd.read_csv(OWN / "sessions.csv")
    study.columns = study.columns.str.replace("T1", "left").str.replace("T2", "right")
    study.to_csv(tmp_path / "a.csv", index=False)
    page = visit(tmp_path / "a.csv")
    assert page.shown.outcome is None and page.shown.refusal.at == "part-2"
    assert page.remedy("They are right").call[1]["columns"] == "{measure}_{rater}_{occasion}"


@pytest.mark.parametrize(("name", "most"), [("confidence", 5), ("seconds", 200), ("time", 900)])
def test_a_column_beside_the_grades_is_not_taken_for_them(visit, tmp_path, name, most):
    study = pd.read_csv(OWN / "grades.csv").melt("scan", var_name="reader", value_name="grade")
    study[name] = np.random.default_rng(0).integers(most, size=len(study))
    study.to_csv(tmp_path / "a.csv", index=False)
    page = visit(tmp_path / "a.csv")
    assert page.shown.outcome is None and page.shown.marked.names("") == ["grade", name]
    assert page.mark(grade="ratings").call[1]["score"] == "grade"


@pytest.mark.parametrize(
    ("answer", "more"), [("Grades in order", {"weights": "linear"}), ("Codes with no order", {})]
)
def test_numbers_are_not_taken_for_grades_without_near_misses(visit, tmp_path, answer, more):
    study = pd.read_csv(OWN / "grades.csv", index_col="scan")
    study.replace({0: 2, 1: 4, 2: 1, 3: 3}).to_csv(tmp_path / "a.csv")
    page = visit(tmp_path / "a.csv")
    assert page.shown.outcome is None and page.shown.refusal.at == "kind"
    assert page.shown.refusal.lines[0].startswith("The ratings are 1, 2, 3 and 4. Are these")
    layout = {"subject": "scan", "ratings": ["Kim", "Lee", "Park"]}
    assert page.remedy(answer).call == ("categorical_agreement", layout | more)


def test_a_singular_step_in_a_latent_fit_is_no_fault_of_the_program(visit):
    page = visit(DOCS / "marker.csv").answer(analysis="reliability_table")
    assert "No ICC for LabB 1.0" in page.mark(LabB="by", LabD="cluster").html
    with pytest.raises(rel.RatingsError, match="found no best fit"):
        laplace._inverted(np.ones((2, 2)))


def test_two_measures_are_not_proposed_as_raters(visit):
    page = visit(LAYOUTS / "readers.xlsx").remedy("Sheet: Kim")
    assert page.shown.marked.names("ratings") == []
    assert page.shown.refusal.at == "columns table"


def test_numbered_labels_are_not_proposed_as_raters(visit):
    assert visit(DOCS / "fields.csv").shown.marked.names("ratings") == ["A", "B"]


def test_a_mean_column_is_not_proposed_and_is_doubted_if_marked(visit, tmp_path):
    study = pd.read_csv(TWO).assign(both=lambda d: (d.Kim + d.Lee) / 2)
    study.to_csv(tmp_path / "a.csv", index=False)
    page = visit(tmp_path / "a.csv")
    assert page.call == ("icc", WIDE) and page.shown.doubt is None
    [remedy] = page.mark(both="ratings").shown.doubt.remedies.values()
    assert "before you use the result" in page.html
    assert page.answer(remedy).call == ("icc", WIDE)


@pytest.mark.parametrize("slip", ["volme_Kim_T2", "volume_KimT2"])
def test_a_slip_in_a_name_is_pointed_out(visit, tmp_path, slip):
    study = pd.read_csv(OWN / "sessions.csv").rename(columns={"volume_Kim_T2": slip})
    study.to_csv(tmp_path / "a.csv", index=False)
    shown = visit(tmp_path / "a.csv").shown
    assert slip in " ".join((shown.refusal or shown.doubt).lines)


def test_columns_named_as_visits_are_visits(visit, tmp_path):
    study = pd.read_csv(TWO).rename(columns={"Kim": "test", "Lee": "retest"})
    study.to_csv(tmp_path / "a.csv", index=False)
    expected = {"subject": "lesion", "ratings": ["test", "retest"], "columns": "{occasion}"}
    assert visit(tmp_path / "a.csv").call == ("icc", expected)


def test_the_grid_shows_each_gap(visit):
    grid = visit(OWN / "sessions.csv").shown.understood.grid
    gaps = [
        (row, subject)
        for row, shades in grid.rows.items()
        for subject, shade in zip(grid.subjects, shades, strict=True)
        if shade != "all"
    ]
    assert gaps == [("Lee, T2", "P007"), ("Lee, T2", "P019")]


def test_blanks_in_every_measure_are_not_counted_as_all_the_blanks():
    result = rel.reliability_table(OWN / "sessions.csv", columns="{measure}_{rater}_{occasion}")
    assert len(result.excluded) == 4
    assert "Left out of each measure: 2 cells with no score." in result.notes


def test_sheets_and_files_are_never_guessed(visit):
    sheets = visit(LAYOUTS / "readers.xlsx")
    assert sheets.shown.refusal.at == "sheet"
    sheets.remedy("Each sheet is a rater or method").answer(analysis="icc")
    expected = rel.icc(LAYOUTS / "readers.xlsx", sheet="{rater}", subject="ID", score="volume")
    assert sheets.shown.outcome.result.headline.value == pytest.approx(expected.headline.value)

    files = visit(*LAYOUTS.glob("site_*.csv"))
    assert files.shown.refusal.at == "data"
    assert files.answer(data="../{centre}").shown.refusal.at == "data"
    assert files.answer(data="centre").shown.refusal.at == "nested"
    files.remedy("No label starts again")
    expected = rel.icc(LAYOUTS / "site_{centre}.csv", subject="ID", ratings="all", nested=[])
    assert files.shown.outcome.result.headline.value == pytest.approx(expected.headline.value)
    assert files.shown.outcome.command.startswith('reliability icc "site_{centre}.csv" ')


def test_giving_a_part_another_s_meaning_swaps_them(visit):
    page = visit(OWN / "sessions.csv").pick("part-1", "Each is a visit or session")
    assert page.call[1]["columns"] == "{measure}_{occasion}_{rater}"


def test_a_subject_may_be_in_several_columns(visit):
    page = visit(DOCS / "eyes.csv").mark(person="subject")
    assert page.call[1]["subject"] == ["person", "eye"]


def test_very_many_columns_share_a_control(visit, tmp_path):
    rng = np.random.default_rng(1)
    scores = rng.normal(50, 10, 300) + rng.normal(0, 3, (3, 300))
    study = pd.DataFrame(scores, pd.Index(list("ABC"), name="Reader")).add_prefix("P")
    study.to_csv(tmp_path / "a.csv")
    page = visit(tmp_path / "a.csv")
    assert len(page.shown.form.at("column")) == 121
    expected = rel.icc(scores.T).headline.value
    assert page.shown.outcome.result.headline.value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("answers", "call", "more"),
    [
        ({"model": "random"}, "icc", {"form": "ICC(A,1)"}),
        ({"definition": "consistency"}, "icc", {"form": "ICC(C,1) fixed"}),
        ({"size": "k", "k": "3"}, "icc", {"form": "ICC(A,k) fixed", "k": 3}),
        ({"k": "3", "confidence_level": "0.9"}, "icc", {"confidence_level": 0.9}),
        ({"analysis": "icc_anova", "model": "fixed"}, "icc_anova", {"form": "ICC(A,1) fixed"}),
        ({"analysis": "methods", "pair": "Lee,Kim"}, "bland_altman", {"pair": ["Lee", "Kim"]}),
        ({"analysis": "methods", "comparison": "deming"}, "deming", {"pair": ["Kim", "Lee"]}),
        ({"formula": "age", "workers": "2", "analysis": "variance_components"}, "icc", {}),
    ],
)
def test_answers_come_to_arguments(visit, answers, call, more):
    assert visit(TWO).answer(answers).call == (call, WIDE | more)


def test_grades_in_interchangeable_repeats_have_a_one_way_icc(visit):
    page = visit(OWN / "grades.csv").answer(across="replicate", analysis="icc")
    assert page.call[1]["family"] == "ordinal"
    assert page.shown.outcome.result.headline.name == "ICC(1,1)"


def test_no_analysis_offers_a_formula(visit):
    page = visit(DOCS / "training.csv").remedy("Group: phase")
    for choice in page.shown.form.controls["analysis"].choices:
        assert "formula" not in page.answer(analysis=choice.value).shown.form.controls


def test_a_role_that_an_analysis_cannot_use_is_refused(visit):
    page = visit(TWO).pick("is-adjusted", "Yes: age, as a number")
    assert page.call == ("icc", WIDE | {"covariates": ["age"]})
    refusal = page.answer(analysis="methods").shown.refusal
    assert refusal.at == "columns table" and "Adjust for (number)" in refusal.lines[0]


def test_words_are_put_in_order_before_they_are_weighted(visit):
    page = visit(DOCS / "grades.csv").answer(kind="ordinal")
    assert page.shown.refusal.at == "order"
    for at in (2, 1):
        page.answer(page.shown.request.order[at].lower)
    assert page.call[1]["categories"] == ["none", "mild", "moderate", "severe"]
    assert page.answer(analysis="icc").call[1]["family"] == "ordinal"


@pytest.mark.parametrize(
    ("answers", "at"),
    [
        ({"confidence_level": "95"}, "confidence_level"),
        ({"confidence_level": "high"}, "confidence_level"),
        ({"size": "k", "k": "nan"}, "k"),
        ({"encoding": "klingon"}, "encoding"),
        ({"decimal": "x"}, "decimal"),
        ({"across": "parts", "columns": "{rater"}, "columns"),
    ],
)
def test_a_refusal_stands_at_its_control_in_the_page_s_words(visit, answers, at):
    page = visit(TWO).answer(answers)
    assert page.shown.refusal.at == at
    assert page.shown.form.controls[at].value == answers[at]
    words = " ".join(page.shown.refusal.lines).lower()
    assert f"{at}=" not in words and "pass " not in words


@pytest.mark.parametrize("content", [b"", b"a,b\n", b"\x00\x01\x02", b"PK\x03\x04", b"a\n1\n"])
def test_an_unusable_file_is_refused_without_its_folder(visit, tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    page = visit(tmp_path / "a.csv")
    assert page.shown.refusal and str(page.site.scratch) not in page.html


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell, and names that Windows forbids")
def test_names_stay_text_and_the_lines_repeat_the_analysis(visit, tmp_path, monkeypatch):
    names = ["<b>ID</b>", "age", 'Kim, "MD" $HOME', "Lee's `id` <i>"]
    path = tmp_path / "-my study; $(id).csv"
    pd.read_csv(TWO).set_axis(names, axis=1).to_csv(path, index=False)
    page = visit(path).answer(label="<u>size</u>")
    assert not any(tag in page.html for tag in ("<b>", "<i>", "<u>"))
    outcome, namespace = page.shown.outcome, {}
    expected = rel.icc(path, subject=names[0], ratings=names[2:]).summary(label="<u>size</u>")
    monkeypatch.chdir(tmp_path)
    exec(outcome.python, namespace)
    assert namespace["result"].summary(label="<u>size</u>") == expected
    echo = f"printf '%s\\0' {outcome.command}"
    words = subprocess.check_output(["sh", "-c", echo], text=True).split("\0")[1:-1]
    with speaking(CommandVoice()):
        expected = namespace["result"].summary(label="<u>size</u>")
    assert CliRunner().invoke(main, words).stdout == expected + "\n"


def test_a_table_s_names_and_units_reach_its_command(visit, tmp_path, monkeypatch):
    page = visit(shutil.copy(OWN / "sessions.csv", tmp_path))
    label, units, *_ = (control.name for control in page.shown.form.at("naming"))
    outcome = page.answer({label: "Volume, total", units: "mL"}).shown.outcome
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(main, shlex.split(outcome.command)[1:])
    printed = [paragraph.text for paragraph in docx.Document("result.docx").paragraphs]
    results = outcome.document.report().results
    assert "Volume, total" in results and "mL" in results and results in printed


def test_no_command_is_given_for_a_name_that_a_terminal_acts_on(monkeypatch):
    assert command_line("icc", "a.csv", {"subject": "a\x1bb"}) == ""
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", "nt")
        lines = [command_line("icc", "a.csv", {"subject": s}) for s in ("%PATH%", "a,b", "a & b")]
    assert lines == ["", "", 'reliability icc a.csv --subject "a & b"']


@given(st.lists(st.sampled_from("./\\:a~ \0\n\ud800é")).map("".join), st.sampled_from([1, 200]))
def test_a_file_s_name_stays_in_its_folder(sent, times):
    name = plain_name(sent * times)
    assert name[0] not in ".~" and set(name).isdisjoint("/\\:\0") and len(name.encode()) < 255


@pytest.mark.parametrize(
    ("names", "parts"),
    [
        (["site_North.csv", "site_South.csv"], ["North", "South"]),
        (["r1 final.csv", "r10 final.csv"], ["1", "10"]),
        (["a.csv", "a2.csv"], ["a", "a2"]),
        (["{x} Kim.csv", "{x} Lee.csv"], ["Kim", "Lee"]),
    ],
)
def test_several_files_are_told_apart_by_whole_words(names, parts):
    pattern = Pattern.of(Upload.of((name, b"") for name in names).name("rater"), "data")
    assert [pattern.match(name)["rater"] for name in names] == parts


@pytest.mark.parametrize("names", [[], ["a.csv", "A.CSV"], ["a.csv", "b.xlsx"]])
def test_files_that_do_not_go_together_are_refused(names):
    with pytest.raises(rel.RatingsError):
        Upload.of((name, b"") for name in names)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("cli", {"flask", "waitress", "reliability.app"}), ("app.server", {"numpy", "pandas"})],
)
def test_nothing_is_loaded_before_it_is_needed(module, unwanted):
    code = f"import sys, reliability.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=DOCS.parents[1])
    assert unwanted.isdisjoint(loaded.split())
