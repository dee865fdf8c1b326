import ast
import inspect
from pathlib import Path

import click
import pytest

import reliability as rel
from reliability import options
from reliability.cli.declared import parameters
from reliability.options.calls import CALLS

# These hold data or a result, which the command takes as a file.
_FIRST = {"data", "path", "pilot"}


@pytest.mark.parametrize("call", CALLS)
def test_a_signature_has_just_the_declared_options(call):
    signature = inspect.signature(getattr(rel, call)).parameters
    written = {name: p.default for name, p in signature.items() if name not in _FIRST}
    declared = {
        option.name: inspect.Parameter.empty if option.required else option.default
        for option in CALLS[call]
    }
    assert len(declared) == len(CALLS[call])
    assert written == declared


def test_a_group_is_passed_its_own_arguments_in_order():
    assert options.SPSS_FORM("mixed", None) == {"model": "mixed", "type": None}
    for path in Path(rel.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
            if isinstance(group := getattr(options, name, None), options.Group):
                passed = list(map(ast.unparse, node.args))
                assert passed == [option.name for option in group], f"{path.name}:{node.lineno}"


def _given(call, line):
    command = click.Command(call, params=parameters(CALLS[call]))
    values = command.make_context(call, line).params
    return {name: value for name, value in values.items() if value is not None}


@pytest.mark.parametrize(
    ("call", "line", "expected"),
    [
        ("icc", [], {}),
        ("icc", ["--ratings", "all", "--nested", "none"], {"ratings": "all", "nested": []}),
        ("icc", ["--ratings", 'a, "b,c"', "--ratings", "d"], {"ratings": ["a", "b,c", "d"]}),
        ("icc", ["--missing", "-9,5", "--replicates"], {"missing": ["-9,5"], "replicates": True}),
        ("compare", ["--by", "arm"], {"by": "arm"}),
        ("compare", ["--by", "arm", "--unpaired"], {"by": "arm", "paired": False}),
        (
            "simulate_design",
            ["--subjects", "40,60", "--variances", "subject=6,residual=3"],
            {"subjects": [40, 60], "variances": {"subject": 6, "residual": 3}},
        ),
        (
            "allocate_raters",
            ["--subjects", "6", "--raters", "A,B"],
            {"subjects": 6, "raters": ["A", "B"]},
        ),
    ],
)
def test_the_command_passes_on_only_what_was_given(call, line, expected):
    assert _given(call, line) == expected


@pytest.mark.parametrize(
    "line",
    [
        [],
        ["--subjects", "many"],
        ["--subjects", "4", "--variances", "subject"],
        ["--subjects", "4", "--variances", "subject=1,subject=2"],
        ["--subjects", "4", "--interval", "wald"],
    ],
)
def test_bad_options_are_refused(line):
    with pytest.raises(click.UsageError):
        _given("simulate_design", line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--score a --score b", "--score takes one value, but was given a and b"),
        ("--k 2 --k 3", "--k takes one value, but was given 2 and 3"),
        ("--interval f --interval mls", "--interval takes one value"),
        ("--paired --unpaired", "Give --paired or --unpaired, not both"),
    ],
)
def test_a_second_value_does_not_replace_the_first(line, message):
    with pytest.raises(click.UsageError, match=message):
        _given("compare", ["--by", "arm", *line.split()])
