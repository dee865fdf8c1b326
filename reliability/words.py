"""Small pieces of English shared by messages and reports."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_LABEL = 60


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """'1 rater', '2,500 raters', '2.4 raters'."""
    number = f"{count:,.2f}".rstrip("0").rstrip(".")
    return f"{number} {noun if number == '1' else plural or noun + 's'}"


def listed(items: Iterable[object], *, last: str = "and", most: int | None = None) -> str:
    """'a, b and c'."""
    texts = [str(item) for item in items]
    if most is not None and len(texts) > most:
        texts = [*texts[:most], f"{len(texts) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def did_you_mean(wanted: object, choices: Iterable[object]) -> str:
    """A suggestion with a leading space, or nothing."""
    by_text = {str(choice).casefold(): choice for choice in choices}
    close = get_close_matches(str(wanted).casefold(), by_text, n=1)
    return f" Did you mean {by_text[close[0]]!r}?" if close else ""


def spelt(value: object) -> str:
    """As it would be typed: 95, and not 95.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def elided(label: str) -> str:
    """A long label without its middle."""
    return label if len(label) <= _LONGEST_LABEL else f"{label[:37]}...{label[-20:]}"


def on_one_line(text: object) -> str:
    return " ".join(str(text).split())
