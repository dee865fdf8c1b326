"""Notes and errors as a kind with values, worded for their reader only when they are shown.

Plain text is a note or an error as it stands. One that names an argument or a call, or that other
code must recognise, is a `Message`:

    RatingsError(Message("{column!r} holds categories. Name it with {factors=}.", column=column))

| Field               | In Python         | At the command line |
|---------------------|-------------------|---------------------|
| `{factors=}`        | `factors=`        | `--factors`         |
| `{transform='log'}` | `transform="log"` | `--transform log`   |
| `{subject=column}`  | `subject="ID"`    | `--subject ID`      |
| `{icc_many()}`      | `icc_many`        | `icc-many`          |

`{pass}` and `{Pass}` are that verb, which on the page is "choose". Any other field is as in
`str.format`. Only the template is parsed, so users' text stays text.
"""

import csv
import io
import json
from ast import literal_eval
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from string import Formatter
from typing import Any

from reliability.errors import RatingsError
from reliability.words import did_you_mean, listed, spelt


@dataclass(frozen=True)
class Argument:
    """An argument that a message names. A value of `...` is none in particular."""

    name: str
    value: Any = ...


@dataclass(frozen=True)
class Call:
    name: str


@dataclass(frozen=True)
class _Verb:
    is_capital: bool


_Part = str | Argument | Call | _Verb


class Voice:
    """How arguments and calls are written in Python. The command and the page have their own."""

    verb = "pass"

    def argument(self, name: str, value: Any) -> str:
        return f"{name}={'' if value is ... else _python(value)}"

    def call(self, name: str) -> str:
        return name


_PYTHON = Voice()
_voice = ContextVar("voice", default=_PYTHON)


@contextmanager
def speaking(voice: Voice) -> Iterator[None]:
    """Word every message that is shown meanwhile, by this thread, in that voice."""
    token = _voice.set(voice)
    try:
        yield
    finally:
        _voice.reset(token)


class Message:
    """`str` words it. Code tells messages apart by `kind`, and reads `values`, never the words.

    A `routine` note is left out of the default paper. A value may itself be a `Message`, an
    `Argument` or a `Call`.
    """

    def __init__(
        self, template: str, /, *, kind: str = "", routine: bool = False, **values: Any
    ) -> None:
        self.kind, self.routine, self.values = kind, routine, values
        self.parts = tuple(_parts(template, values))

    @property
    def arguments(self) -> list[Argument]:
        """Those that it names, and so the controls that settle it."""
        return [part for part in self.parts if isinstance(part, Argument)]

    def __str__(self) -> str:
        return "".join(map(_worded, self.parts))

    def __repr__(self) -> str:
        return repr(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[str, str]:
        with speaking(_PYTHON):
            return self.kind, str(self)


Text = str | Message


def note(kind: str, text: Text, *, routine: bool = False) -> Message:
    """Text as it stands, with a kind."""
    return Message("{text}", kind=kind, routine=routine, text=text)


def as_message(source: Text | Exception) -> Message:
    """The message of any note or error. Plain text has no kind."""
    inner = source.args[0] if isinstance(source, Exception) and source.args else source
    return inner if isinstance(inner, Message) else Message("{text}", text=str(source))


def joined(texts: Iterable[Text], separator: str = " ") -> Message:
    """Several texts as one, without the empty ones."""
    values = {f"part{index}": text for index, text in enumerate(filter(None, texts))}
    template = "{separator}".join(f"{{{name}}}" for name in values)
    return Message(template, kind="", routine=False, separator=separator, **values)


def as_attrs(notes: Sequence[Text]) -> dict[str, tuple[str, ...]]:
    """Notes for a DataFrame's `attrs`, as plain text, because pandas writes those into files."""
    routine = (text for text in notes if as_message(text).routine)
    return {"notes": tuple(map(str, notes)), "routine_notes": tuple(map(str, routine))}


def in_a_line(items: Iterable[Any], separator: str = ",") -> str:
    """A list as it is typed at the command line or on the page, with quotes where it needs them."""
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="").writerow(map(spelt, items))
    return line.getvalue()


def require_choice(argument: str, value: object, choices: Iterable[object]) -> None:
    allowed = list(choices)
    if getattr(value, "ndim", 0):  # an array would be compared cell by cell
        value = "a table"
    if value not in allowed:
        raise RatingsError(
            Message(
                "{given} is not one of {choices}.{suggestion}",
                kind="not a choice",
                given=Argument(argument, value),
                choices=listed(map(repr, allowed), last="or"),
                suggestion=did_you_mean(value, allowed),
            )
        )


def _parts(template: str, values: dict[str, Any]) -> Iterator[_Part]:
    formatter = Formatter()
    for text, field, specification, conversion in formatter.parse(template):
        yield text
        if field is None:
            continue
        name, is_argument, given = field.partition("=")
        if is_argument:
            yield Argument(name, values[given] if given in values else literal_eval(given or "..."))
        elif field in ("pass", "Pass"):
            yield _Verb(field == "Pass")
        elif field.endswith("()"):
            yield Call(field.removesuffix("()"))
        elif isinstance(value := formatter.get_field(field, (), values)[0], Message):
            yield from value.parts
        elif isinstance(value, Argument | Call):
            yield value
        else:
            yield format(formatter.convert_field(value, conversion), specification or "")


def _worded(part: _Part) -> str:
    voice = _voice.get()
    match part:
        case Argument():
            return voice.argument(part.name, part.value)
        case Call():
            return voice.call(part.name)
        case _Verb():
            return voice.verb.capitalize() if part.is_capital else voice.verb
    return part


def _python(value: Any) -> str:
    """As it would be typed: `str` keeps NumPy's type names out of numbers."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_python, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return "..." if value is ... else str(value)
