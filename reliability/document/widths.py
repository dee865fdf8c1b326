"""Column widths for a printed page, with room for whatever font stands in for ours."""

from collections.abc import Iterator
from functools import cache
from unicodedata import east_asian_width

from reliability.document.columns import Cells

TEXT_WIDTH, FONT_SIZE, PADDING = 482, 8.5, 4  # points
ROWS_A_PAGE = 44  # beside a caption and a few footnotes
_WIDEST_WORDS = 96  # past this, words wrap rather than split the table
_NARROW_WORDS, _FEW_ROWS = 64, 10
_MONOSPACED, _BOLD = 0.62, 1.13
_ARIAL = 0.84  # its width over that of the widest stand-ins


def fitted(columns: list[Cells]) -> Iterator[tuple[list[Cells], list[float]]]:
    """Each part of a table with its widths. One that is too wide repeats its first column."""
    if sum(map(_least, columns)) > TEXT_WIDTH:
        # Two lines a row would double a long table, so it first squeezes, and wraps its words.
        for words in (_WIDEST_WORDS, _NARROW_WORDS) * (len(columns[0].texts) > _FEW_ROWS):
            if sum(_least(column, _ARIAL, words) for column in columns) <= TEXT_WIDTH:
                yield columns, _shared_out(columns, _ARIAL, words)
                return
        columns = [column.stacked or column for column in columns]
    # Squeezed, an interval wraps at "to" in a wide font, which is better than a split table.
    if sum(map(_least, columns)) > TEXT_WIDTH >= sum(_least(c, _ARIAL) for c in columns):
        yield columns, _shared_out(columns, _ARIAL)
        return
    groups: list[list[Cells]] = []
    for column in columns[1:]:
        if column.attached and groups:
            groups[-1].append(column)
        else:
            groups.append([column])
    part = columns[:1]
    for group in groups:
        if len(part) > 1 and sum(map(_least, part + group)) > TEXT_WIDTH:
            yield part, _shared_out(part)
            part = columns[:1]
        part = part + group
    yield part, _shared_out(part)


def _shared_out(
    columns: list[Cells], squeeze: float = 1, words: float = _WIDEST_WORDS
) -> list[float]:
    least = [_least(column, squeeze, words) for column in columns]
    wanted = [max(_unwrapped(c) - width, 0) for c, width in zip(columns, least, strict=True)]
    granted = min(1, max(TEXT_WIDTH - sum(least), 0) / (sum(wanted) or 1))
    return [width + granted * more for width, more in zip(least, wanted, strict=True)]


def _least(column: Cells, squeeze: float = 1, words: float = _WIDEST_WORDS) -> float:
    """A number always fits whole. Headings and long words may."""
    heading = min(_BOLD * max(map(_width, column.heading.split()), default=0), _WIDEST_WORDS)
    cells = _widest(column) if column.numeric else min(_widest(column), words)
    numbers = (word for text in column.texts if column.numeric for word in text.split())
    number = max((max(_width(n), _MONOSPACED * FONT_SIZE * len(n)) for n in numbers), default=0)
    return 2 * PADDING + 1 + max(heading, squeeze * cells, number)


def _unwrapped(column: Cells) -> float:
    return min(4 * PADDING + max(_BOLD * _width(column.heading), _widest(column)), TEXT_WIDTH)


def _widest(column: Cells) -> float:
    return max((_width(line) for text in column.texts for line in text.splitlines()), default=0)


def _width(text: str) -> float:
    return FONT_SIZE * sum(map(_ems, text))


@cache
def _ems(letter: str) -> float:
    """About its width in Verdana and DejaVu Sans, the widest of the usual stand-ins."""
    if east_asian_width(letter) in "WF" or letter in "mMW%@":
        return 1.05
    if letter in "-+<>=w":
        return 0.84
    return 0.38 if letter in " .,:()/fijlrtI" else 0.75 if letter.isupper() else 0.64
