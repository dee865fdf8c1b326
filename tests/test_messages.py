import ast
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import reliability
from reliability.cli.voice import CommandVoice
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, as_message, joined, speaking
from reliability.options import DOCUMENT
from reliability.options.calls import CALLS


@pytest.mark.parametrize(
    ("field", "python", "command"),
    [
        ("{transform='log'}", 'transform="log"', "--transform log"),
        ("{test_value=}", "test_value=", "--test-value"),
        ("{k=number}", "k=2.5", "--k 2.5"),
        ("{replicates=True}", "replicates=True", "--replicates"),
        ("{paired=False}", "paired=False", "--unpaired"),
        ("{nested=[]}", "nested=[]", "--nested none"),
        ("{ratings=[...]}", "ratings=[...]", "--ratings"),
        ("{pair=names}", 'pair=["Kim", "Lee, J"]', "--pair 'Kim,\"Lee, J\"'"),
        ("{missing=[-99, 'n/a']}", 'missing=[-99, "n/a"]', "--missing -99 --missing n/a"),
        ("{form='ICC(A,1) fixed'}", 'form="ICC(A,1) fixed"', '--form "ICC(A,1) fixed"'),
        ("{subject=column}", 'subject="$(id) {k=}"', "--subject '$(id) {k=}'"),
        ("{column} {number:.2f}", "$(id) {k=} 2.50", "$(id) {k=} 2.50"),
        ("{kind=}", "kind=", "--plot"),
        ("{icc_many()}", "icc_many", "icc-many"),
    ],
)
def test_wording(field, python, command):
    message = Message(field, number=np.float64(2.5), names=["Kim", "Lee, J"], column="$(id) {k=}")
    assert str(message) == python
    with speaking(CommandVoice()):
        assert str(message) == command
    assert str(message) == python


def test_an_error_keeps_its_kind_and_values_through_a_pickle():
    message = Message("{count} repeat. Pass {replicates=True}.", kind="repeats", count=3)
    error = pickle.loads(pickle.dumps(RatingsError(message)))
    assert isinstance(error, ValueError) and str(error) == "3 repeat. Pass replicates=True."
    copy = as_message(error)
    assert (copy.kind, copy.values) == ("repeats", {"count": 3})
    assert copy.arguments == [Argument("replicates", True)] and {copy, message} == {message}


def test_plain_text_is_never_reworded_and_inner_messages_are():
    plain = as_message(RatingsError("No column 'sep={x}'."))
    with speaking(CommandVoice()), ThreadPoolExecutor(1) as other_thread:
        both = joined([plain, "", Message("Pass {sep=}.")])
        assert str(both) == "No column 'sep={x}'. Pass --sep."
        assert other_thread.submit(str, both).result().endswith("Pass sep=.")


class _Anything:
    def __getattr__(self, name):
        return self

    __getitem__ = __getattr__

    def __format__(self, specification):
        return ""


def test_every_template_is_literal_and_names_only_what_exists():
    """Many messages are rare, so a slip in one would otherwise first be seen by a user."""
    arguments = {option.name for options in (*CALLS.values(), DOCUMENT) for option in options}
    arguments |= {"kind", "table", "sizes", "occasions", "mixed", "n", "error", "pilot"}
    checked = 0
    for path in Path(reliability.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if not (isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Message"):
                continue
            template, place = node.args[0], f"{path.name}:{node.lineno}"
            assert not isinstance(template, ast.JoinedStr), f"{place} has an f-string"
            if isinstance(template, ast.Constant):
                values = {keyword.arg: _Anything() for keyword in node.keywords}
                assert not re.search(r"\b[Pp]ass \{", template.value), f"{place}: write {{pass}}"
                named = Message(template.value, **values).arguments
                assert {argument.name for argument in named} <= arguments, place
                checked += 1
    assert checked
