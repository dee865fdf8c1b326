"""One spelling for texts that look alike on the screen."""

import re
from unicodedata import normalize

# Soft hyphen, zero-width spaces and joiners, marks of direction, variation selectors, and the BOM.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# What a word processor makes of a typed hyphen, apostrophe or quotation mark.
_AS_TYPED = str.maketrans("‐‑‒–—−‘’“”", "------''\"\"")
# Flattened, 10² would read as 102, and 1½ as 11/2.
_RAISED = re.compile(r"(?<=\d)([⁺⁻]?[⁰¹²³⁴-⁹¼-¾⅐-⅞]+)")
_DIGITS = re.compile(r"\d+")


def visible(text: str) -> str:
    """Without outer spaces and the characters that take no room."""
    return (text if text.isascii() else _INVISIBLE.sub("", text)).strip()


def are_keys(cells: list[object]) -> bool:
    """A quick proof that each of many cells is a text, and its own `spelling_key`."""
    try:
        joined = " ".join(["", *cells, ""])  # type: ignore[list-item]
    except TypeError:
        return False
    return joined.isascii() and joined.isprintable() and "  " not in joined


def spelling_key(text: str) -> str:
    """The same for every Unicode form, width and spacing of a text. Letter case is kept."""
    if not text.isascii():
        parts = _RAISED.split(visible(text))
        parts[::2] = [normalize("NFKC", part) for part in parts[::2]]
        text = "".join(parts).translate(_AS_TYPED)
    return " ".join(text.split())


def shape_of(text: str) -> str:
    """The same for names that differ only in their numbers, as R1 and R12 do."""
    return _DIGITS.sub("0", text)
