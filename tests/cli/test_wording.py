"""The command never shows an argument or a call as Python spells it."""

import ast
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import reliability
from reliability.cli import main
from reliability.options import DOCUMENT
from reliability.options.calls import CALLS

PACKAGE = Path(reliability.__file__).parent
ARGUMENTS = {option.name for options in (*CALLS.values(), DOCUMENT) for option in options}
PYTHON = re.compile(
    rf"(?<![\w-])(?:{'|'.join(ARGUMENTS)})=|\b(?:{'|'.join(c for c in CALLS if '_' in c)})\b"
)
FIELD = re.compile(r"\{[^{}]*\}")
VARIANCES = re.compile(r"subject=\d\S*")  # typed just so after --variances


def spellings(text):
    return PYTHON.findall(VARIANCES.sub("", text))


def sentences(path):
    """Text with a space in it, other than docstrings, and with a template's fields taken out."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    f_string_parts = {p for node in nodes if isinstance(node, ast.JoinedStr) for p in node.values}
    for node in nodes:
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and node not in docstrings and (" " in node.value or node in f_string_parts):
            yield node.lineno, FIELD.sub("", node.value)


def test_no_message_spells_an_argument_itself():
    assert spellings("Pass transform='log', or use icc_many.") == ["transform=", "icc_many"]
    offenders = [
        f"{path.relative_to(PACKAGE)}:{line}: {text}"
        for path in PACKAGE.rglob("*.py")
        for line, text in sentences(path)
        if spellings(text)
    ]
    assert offenders == []


@pytest.mark.parametrize("command", main.commands)
def test_help_is_in_the_command_s_words_and_its_examples_parse(command):
    assert spellings(CliRunner().invoke(main, [command, "--help"]).output) == []
    examples = main.commands[command].help.replace("\\\n", "").split("\n  reliability ")[1:]
    assert examples
    for example in examples:
        name, *words = shlex.split(example)
        main.commands[name].make_context(name, words)
