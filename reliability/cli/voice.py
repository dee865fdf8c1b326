"""Arguments and calls as they are typed at the command line."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from reliability.messages import Voice, in_a_line
from reliability.options import Option, Type
from reliability.options.calls import CALLS
from reliability.words import spelt

# What the command knows by another name.
_RENAMED = {"kind": "plot", "mixed": "spss", "icc_anova": "anova", "reliability_table": "table"}
_FILES = {"data": "FILE", "pilot": "PILOT_FILE"}
_DECLARED = {option.name: option for options in CALLS.values() for option in options}


def flag(name: str) -> str:
    return f"--{command_name(name)}"


def command_name(name: str) -> str:
    return _RENAMED.get(name, name).replace("_", "-")


@dataclass(frozen=True)
class CommandVoice(Voice):
    """Arguments as they must be typed. `renamed` has those that one command calls otherwise."""

    renamed: dict[str, str] = field(default_factory=dict)

    def argument(self, name: str, value: Any) -> str:
        if name in _FILES:
            return _FILES[name]
        option = _DECLARED.get(name, Option(name, Type.TEXT, ""))
        typed = flag(self.renamed.get(name, name))
        if value is False and option.opposite:
            return flag(option.opposite)
        if value is False or value is None:
            return f"no {typed}"
        if isinstance(value, dict):
            value = [f"{term}={spelt(number)}" for term, number in value.items()]
        items = list(value) if isinstance(value, list | tuple) else [value]
        if value is True or any(item is ... for item in items):
            return typed
        if option.type in (Type.CODES, Type.PATTERNS):
            return " ".join(f"{typed} {quoted(spelt(item))}" for item in items)
        with_commas = (Type.COLUMNS, Type.COLUMN_OR_COLUMNS, Type.NAMES)
        is_list = isinstance(value, list | tuple) or option.type in with_commas
        return f"{typed} {quoted((in_a_line(items) or 'none') if is_list else spelt(value))}"

    def call(self, name: str) -> str:
        return command_name(name)


def quoted(text: str) -> str:
    """Windows knows only double quotes, which elsewhere leave a few characters active."""
    if text[:1] not in "=," and all(letter.isalnum() or letter in "_-+.,:=/" for letter in text):
        return text
    return f'"{text}"' if set(text).isdisjoint('"$`\\!') else shlex.quote(text)
