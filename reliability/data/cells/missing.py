"""The user's own codes for a missing value, matched alike in files, DataFrames and arrays."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.data.cells.numbers import parse_number
from reliability.errors import RatingsError
from reliability.messages import Message
from reliability.words import counted

_MEANS_MISSING = re.compile(
    r"missing( value| data)?|n/?a|not (applicable|rated|assessed|available|done)|no answer"
    r"|fehlend|결측값?|缺失值?",
    re.IGNORECASE,
)

MissingCodes = str | float | Iterable[str | float] | None


@dataclass(frozen=True)
class Missing:
    """The codes as text and, so that -99 also matches -99.0 and "-99", as numbers."""

    texts: frozenset[str]
    numbers: tuple[float, ...]

    @classmethod
    def of(cls, missing: MissingCodes) -> "Missing":
        given = () if missing is None else missing
        texts = set()
        for code in [given] if isinstance(given, str) or not isinstance(given, Iterable) else given:
            if not isinstance(code, str | Real):
                raise RatingsError(
                    Message(
                        "{missing=} takes numbers or text, such as [-99, 'ND'], not {code!r}.",
                        code=code,
                    )
                )
            texts.add(code.strip() if isinstance(code, str) else str(code).removesuffix(".0"))
        parsed = (parse_number(text, ".") or parse_number(text, ",") for text in texts)
        numbers = [number for number in parsed if number is not None]
        numbers += [float(text) for text in texts if text.lstrip("+-").lower() == "inf"]
        # Stata and others store single precision, in which -99.9 is another number.
        with np.errstate(over="ignore"):
            single = np.array(numbers, dtype=np.float32).tolist()
        return cls(frozenset(texts - {""}), (*numbers, *single))

    def among(self, values: Floats) -> Booleans:
        return np.isin(values, self.numbers)


def missing_note(counts: str) -> Message:
    """Routine, since an analysis goes on to count every gap."""
    return Message(
        "Values given in {missing=} were read as missing: {counts}.", routine=True, counts=counts
    )


def refuse_codes_labelled_missing(name: Any, scores: Floats, value_labels: Mapping) -> None:
    for code, label in value_labels.get(name, {}).items():
        if _MEANS_MISSING.fullmatch(label.strip()) and (count := int(np.sum(scores == code))):
            raise RatingsError(
                Message(
                    "Column {name!r} has {count} of {code}, which the file labels {label!r} but "
                    "does not declare missing.\n"
                    "{Pass} {missing=code} to leave them out; if they are real scores, change that "
                    "label.",
                    name=name,
                    count=counted(count, "score"),
                    code=code,
                    label=label,
                )
            )
