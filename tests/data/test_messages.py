"""Notes and errors can be worded for any reader, and a file's labels name the measure."""

import ast
import json
import re
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import reliability.data
from reliability import read_ratings
from reliability.data.table import Table
from reliability.messages import as_message
from reliability.options.calls import CALLS

SCORES = pd.DataFrame({"id": [1, 2, 3], "a": [1.5, 4.0, 7.0], "b": [2.0, 4.5, 6.0]})


def test_no_argument_is_named_in_plain_text():
    names = "|".join({option.name for call in CALLS.values() for option in call} - {"sep"})
    plain = re.compile(rf"(?<![{{\w])({names})=")
    for path in Path(reliability.data.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if (
                isinstance(node, ast.Constant)
                and type(node.value) is str
                and node not in docstrings
            ):
                assert not plain.search(node.value), (path.name, node.value)


@pytest.mark.parametrize("is_read_first", [False, True])
def test_a_paper_needs_the_gaps_but_not_the_layout(tmp_path, is_read_first):
    path = tmp_path / "knees.csv"
    path.write_text("Knee study\n\nid,a,b\n1,12,13\n2,-99,17\n3,21,20\n")
    data, options = (
        (read_ratings(path, missing=-99), {}) if is_read_first else (path, {"missing": -99})
    )
    notes = Table.load(data, {"subject": "id", "ratings": ["a", "b"], **options}).ratings().notes
    assert len(notes) == 3
    assert [n for n in notes if not as_message(n).routine] == ["Left out: 1 cell with no score."]
    assert "given in missing=" in json.dumps(read_ratings(path, missing=-99).attrs)


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Lesion diameter (mm)"] * 2, ("Lesion diameter", "mm")),
        (["Glucose [mmol/L]"] * 2, ("Glucose", "mmol/L")),
        (["Pain (left)"] * 2, ("Pain (left)", None)),
        (["First reader", "Second reader"], (None, None)),
        (["Weight (g), observer 1", "Weight (g), observer 2"], ("Weight", "g")),
        (["Kim: Weight (g)", "Lee: Weight (g)"], ("Weight", "g")),
        (["Pain, observer 1", "Pain, observer 2"], ("Pain", None)),
        (["Weight (g), observer 1", "Weight (kg), observer 2"], (None, None)),
        (["Kim, radiologist", "Lee, radiologist"], (None, None)),
        (["Reader 1, first visit", "Reader 2, first visit"], (None, None)),
    ],
)
def test_variable_label(tmp_path, kind, labels, expected):
    path = tmp_path / f"study.{kind.replace('xport', 'xpt')}"
    getattr(pyreadstat, f"write_{kind}")(SCORES, str(path), column_labels=["Patient", *labels])
    ratings = Table.load(path, {"subject": "id", "ratings": ["a", "b"]}).ratings()
    assert (ratings.label, ratings.unit) == expected
