"""A pattern such as "{measure}_{rater}", and what its fields hold in a name."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from string import Formatter
from typing import Any

from reliability.data.arguments import is_path
from reliability.data.cells.spelling import spelling_key
from reliability.errors import RatingsError
from reliability.messages import Argument, Message

# Fields with nothing between them part where letters meet digits, or a capital follows.
_JOINT = r"(?-i:(?<=\D)(?=\d)|(?<=\d)(?=\D)|(?<=[a-z])(?=[A-Z]))"
_RATERS_IN_ROWS = {"rater", "ratings"}


@dataclass(frozen=True)
class Pattern:
    text: str
    parts: tuple[tuple[str, str], ...]  # fixed text, and the field after it, which may be ""

    @classmethod
    def of(cls, text: Any, argument: str) -> "Pattern":
        parts = _parts(text)
        if parts is None:
            raise RatingsError(
                Message(
                    "{given} is not a pattern. Write the name as it stands, with each part that "
                    "varies in braces, as in {example}.",
                    given=Argument(argument, text),
                    example=Argument(argument, "{measure}_{rater}"),
                )
            )
        return cls(text, parts)

    @property
    def fields(self) -> list[str]:
        return [field for _, field in self.parts if field]

    def match(self, name: str) -> dict[str, str] | None:
        """Letter case and spare spaces are ignored. The first field takes spare separators."""
        matched = self._expression.fullmatch(spelling_key(name))
        values = [value.strip() for value in matched.groups()] if matched else [""]
        return dict(zip(self.fields, values, strict=True)) if all(values) else None

    def filled(self, values: Mapping[str, str]) -> str:
        return "".join(text + values.get(field, "") for text, field in self.parts)

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        marked = spelling_key("".join(text + "\0" * bool(field) for text, field in self.parts))
        first, *later = map(re.escape, marked.split("\0"))
        between = [text or _JOINT for text in later[:-1]] + later[-1:]
        return re.compile("(.+)".join([first, *between]), re.IGNORECASE)


def is_laid_out(data: Any, arguments: Mapping[str, Any]) -> bool:
    """Whether the arguments describe anything but one plain table, long or wide."""
    given = {name for name, value in arguments.items() if value is not None}
    if "columns" in given or given & {"rater", "ratings", "subject", "score"} == _RATERS_IN_ROWS:
        return True
    return is_path(data) and (has_fields(arguments.get("sheet")) or names_files(data))


def names_files(path: Any) -> bool:
    """A path that exists is a file, whatever braces it has."""
    return has_fields(os.fspath(path)) and not os.path.exists(os.path.expanduser(path))


def has_fields(text: Any) -> bool:
    return any(field for _, field in _parts(text) or ())


def _parts(text: Any) -> tuple[tuple[str, str], ...] | None:
    try:
        parsed = list(Formatter().parse(text))
    except (ValueError, TypeError):
        return None
    named = [(field.strip(), extra or how) for _, field, extra, how in parsed if field is not None]
    if not parsed or "\0" in text or any(not f.isidentifier() or extra for f, extra in named):
        return None
    return tuple((fixed, (field or "").strip().casefold()) for fixed, field, _, _ in parsed)
