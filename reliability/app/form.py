"""Questions as they are asked: each one adds its control to the page, and returns its answer.

The browser holds only what the user has entered. Everything else is worked out anew each time.
"""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from reliability.app.wording import choice_title, title
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, as_message, in_a_line
from reliability.options import Option, Type
from reliability.words import spelt

Changes = Mapping[str, str | None]  # to the answers; None takes one back
# patsy would run a formula as Python, and the page has no use for more processes.
_NEVER = ("formula", "workers")


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    hint: str = ""
    changes: Changes | None = None  # if it does more than answer its own question


@dataclass(frozen=True)
class Control:
    name: str
    place: str
    style: str  # "text", "lines", "check", "select", "radio" or "cards"
    label: str
    value: str
    help: str = ""
    choices: Sequence[Choice] = ()
    default: str = ""
    is_live: bool = True  # whether the other controls depend on it

    @property
    def is_set(self) -> bool:
        usual = ("", "no", self.default, *(choice.value for choice in self.choices[:1]))
        return self.style != "lines" and self.value not in usual


@dataclass
class Form:
    answers: Mapping[str, str]
    controls: dict[str, Control] = field(default_factory=dict)
    # For each argument that can be settled here: the control to point at, and how to set a value.
    settlers: dict[str, tuple[str, Callable[[Any], Changes | None]]] = field(default_factory=dict)
    refusal: Message | None = None
    refused_at: str = ""

    def at(self, place: str) -> list[Control]:
        return [control for control in self.controls.values() if control.place == place]

    def choose(
        self,
        name: str,
        place: str,
        choices: Sequence[Choice],
        default: str | None = None,
        *,
        label: str = "",
        style: str = "select",
        help: str = "",
    ) -> str:
        """An answer that is no longer among the choices gives way to the default."""
        values = [choice.value for choice in choices]
        value = next(v for v in (self.answers.get(name), default, values[0]) if v in values)
        label = label or title(name)
        self.add(Control(name, place, style, label, str(value), help, choices, default or ""))
        self.settlers[name] = (name, lambda given: {name: given} if given in values else None)
        return str(value)

    def add(self, control: Control) -> None:
        self.controls[control.name] = control

    def ask(
        self, options: Iterable[Option], place: str, *, is_live: bool = False
    ) -> dict[str, Any]:
        """The arguments that were given a value, of those that the page may offer."""
        offered = [o for o in options if o.type in _READERS and o.name not in _NEVER]
        given = {option.name: self._ask(option, place, is_live) for option in offered}
        return {o.name: given[o.name] for o in offered if given[o.name] not in (None, o.default)}

    @contextmanager
    def step(self, place: str) -> Iterator[None]:
        """A refusal ends the step. It stands at `place` unless it names a control."""
        try:
            yield
        except RatingsError as error:
            self.refuse(as_message(error), place)
        except MemoryError:
            self.refuse(Message("This computer ran out of memory. Close other programs."), place)

    def refuse(self, message: Message, place: str) -> None:
        if self.refusal is None:
            self.refusal, self.refused_at = message, place

    def _ask(self, option: Option, place: str, is_live: bool) -> Any:
        name, default = option.name, "" if option.default is None else spelt(option.default)
        if option.choices or option.opposite:
            values = option.choices or ("yes", "no")
            choices = [Choice("", "Not set")] * (not default) + [
                Choice(v, choice_title(v)) for v in values
            ]
            text = self.choose(name, place, choices, default, help=option.help)
        else:
            text, is_flag = self.answers.get(name, ""), option.type is Type.FLAG
            style, live = "check" if is_flag else "text", is_live or is_flag
            self.add(
                Control(name, place, style, title(name), text, _help(option), (), default, live)
            )
        self.settlers[name] = (name, lambda value: {name: written(value, option.type)})
        if text.strip():
            return self._read(option, text, place)
        if option.required:
            self.refuse(Message("Fill in {control}.", control=Argument(name)), place)
        return None

    def _read(self, option: Option, text: str, place: str) -> Any:
        read, takes = _READERS[option.type]
        try:
            return read(text)
        except (ValueError, csv.Error):
            fault = "{control} takes {takes}, not {text!r}."
            self.refuse(
                Message(fault, control=Argument(option.name), takes=takes, text=text), place
            )
            return None


def key_of(text: str) -> str:
    """For a control's name, which holds none of the user's text."""
    return sha256(text.encode(errors="replace")).hexdigest()[:12]


def written(value: Any, kind: Type = Type.NAMES) -> str:
    """What would be typed to give `value`."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, list | tuple):
        return "" if value is None else spelt(value)
    return in_a_line(value, ";" if kind is Type.CODES else ",")


def _help(option: Option) -> str:
    if option.type is Type.CODES:
        return "Such as -99. Put a semicolon between several."
    return option.help + " Put a comma between them." * (option.type is Type.NAMES)


def _items(text: str, delimiter: str = ",") -> list[str]:
    rows = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
    return [item.strip() for item in next(rows) if item.strip()]


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


_READERS: dict[Type, tuple[Callable[[str], Any], str]] = {
    Type.TEXT: (str.strip, "text"),
    Type.FLAG: (lambda text: text == "yes", "yes or no"),
    Type.NUMBER: (_number, "a number, with a point for decimals"),
    Type.COUNT: (int, "a whole number"),
    Type.NUMBERS: (lambda text: list(map(_number, _items(text))), "numbers, such as -5, 5"),
    Type.NAMES: (_items, "names with commas between them"),
    Type.CODES: (lambda text: _items(text, ";"), "codes with semicolons between them"),
}
