"""What an ICC result prints is true wherever it stands, and its paper is one to submit."""

import re

import numpy as np
import pytest

import reliability as rel
from reliability.cli.voice import CommandVoice
from reliability.messages import speaking
from tests.designs import result_of
from tests.outputs import check_outputs, saved, word_text
from tests.studies import LONG, factorial, long, table


def words(text):
    return " ".join(str(text).split())


def paper(result, folder, **how):
    paragraphs, tables = word_text(saved(result, folder, "paper.docx", **how))
    return paragraphs, tables[0]


def proportional():
    rng = np.random.default_rng(0)
    return np.exp(rng.normal(3, 0.8, (80, 1)) + rng.normal(0, 0.12, (80, 2)))


@pytest.mark.parametrize("name", ["centres", "mean squares"])
def test_every_output(name, tmp_path):
    check_outputs(result_of(name), tmp_path)


def test_the_paper_names_the_measure_and_tabulates_the_headline_and_its_error(tmp_path):
    result = rel.icc(table(1, 40, 2))
    paragraphs, rows = paper(result, tmp_path, label="lesion diameter", units="mm")
    assert paragraphs[0] == "Inter-rater reliability of lesion diameter"
    sem, headline = result.error.loc["SEM", "value"], result.headline
    assert any(f"the SEM was {sem:#.3g} mm" in words(text) for text in paragraphs)
    cells = {row[0]: row[1] for row in rows}
    assert cells["One rating, absolute agreement: ICC(A,1) fixed"] == f"{headline.value:.2f}"
    assert cells["SEM (mm)"] == f"{sem:#.3g}"


def test_a_within_centre_icc_always_carries_those_words(tmp_path):
    result = result_of("centres")
    paragraphs, rows = paper(result, tmp_path)
    labels = [label.get_text() for label in result.plot("forest").get_yticklabels()]
    texts = [result.summary(all_forms=True), *paragraphs, *(row[0] for row in rows), *labels]
    bare = r"(?<!within-centre )ICC\([AC1Q],[1k]\)(?! total| fixed total| or|\.)"
    assert [t for t in texts if re.search(bare, words(t), re.IGNORECASE)] == []
    assert result["within-centre ICC(A,1)"] == result.headline


def test_unequal_numbers_of_ratings_are_not_a_mean_of_a_fraction():
    scores = table(1, 40, 2, missing=0.2)
    result = rel.icc(scores)
    text = words(result) + words(result.report())
    assert not re.search(r"mean of \d\.\d", text, re.IGNORECASE)
    counts = np.isfinite(scores).sum(axis=1)
    assert f"harmonic mean, k = {1 / np.mean(1 / counts[counts > 0]):.3g}" in text


def test_no_note_contrasts_a_number_with_itself():
    scores = table(1, 60, 2, (4, 0, 1))
    result = rel.icc(scores - scores.mean(axis=0), form="ICC(A,1)")
    assert 1e-6 < abs(result.closed_form.value - result.headline.value) < 5e-5
    assert "spss estimate" not in [note.kind for note in result.messages]


@pytest.mark.parametrize("analysis", [rel.icc, rel.icc_anova])
def test_growing_error_is_said_beside_the_minimal_detectable_change(analysis):
    result, caveat = analysis(proportional()), "The error grows with the score, so the minimal"
    for text in (result.summary(), result.report().results):
        assert re.search(rf"detectable change (was )?[\d.]+ {caveat}", words(text))
    tables = [t for t in result.document().blocks if caveat in str(getattr(t, "legend", ""))]
    assert [t.name for t in tables] == ["", "error"]
    assert caveat not in words(analysis(proportional(), transform="log"))


def test_notes_name_options_as_their_reader_types_them():
    result = rel.icc(proportional())
    with speaking(CommandVoice()):
        assert "--transform log" in words(result)
    assert 'transform="log"' in words(result)


def test_plain_column_names_are_used_for_the_roles():
    data = factorial(1, {"Patient_ID": 20, "reader": 2, "t": 2}, {"Patient_ID": 4})
    result = rel.icc(data, subject="Patient_ID", rater="reader", occasion="t", score="score")
    assert "patient by visit" in words(result)
    assert "80 ratings of 20 patients by 2 readers" in result.report().methods


def test_a_column_named_for_another_role_is_not_used():
    data = long(table(1)).rename(columns={"subject": "rater", "rater": "who"})
    result = rel.icc(data, subject="rater", rater="who", score="score")
    assert "30 subjects by 4 raters" in result.report().methods


def test_the_title_follows_the_headline_and_a_share_has_no_verdict_or_sem():
    data = factorial(1, {"subject": 20, "rater": 2, "visit": 2}, {"subject": 4})
    assert str(rel.icc(data, **LONG, occasion="visit", form="test-retest")).startswith("Test-ret")
    data = factorial(1, {"site": 4, "subject": 8, "rater": 2}, {"site": 2, "site:subject": 3})
    share = rel.icc(data, **LONG, centre="site", nested=["subject"], form="ICC centre")
    assert not re.search("the SEM was|This indicates", share.report().results)
