"""Run each page's Python blocks and `$ reliability` lines, and follow its links."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner

import reliability as rel
from reliability.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        if language == "python":
            exec(code, namespace)
        elif language == "console":
            for line, shown in re.findall(
                r"^\$ (.*)\n((?:[^$\n].*\n|\n)*)", code.replace("\\\n", ""), re.M
            ):
                if line.startswith("reliability"):
                    ran = CliRunner().invoke(main, shlex.split(line)[1:])
                    assert ran.exit_code == 0, ran.output
                    assert shown.strip() in ran.output
    plt.close("all")


@each_page
def test_links_and_source_files_exist(page):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for name in re.findall(r"`([\w/]+/\w+\.py)`", text):
        assert (ROOT / name).exists() or (ROOT / "reliability" / name).exists(), name


def test_reference_page_has_every_public_name():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in rel.__all__ if f"`{name}" not in reference] == []
    assert [name for name in main.commands if f"`{name}`" not in reference] == []
