"""Several rows of column names, in which a name may stand over several columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from reliability.data.arguments import name_key
from reliability.data.cells.spelling import shape_of
from reliability.data.files.header import Row, find_header, looks_like_data, repeated_name
from reliability.data.files.table import Request
from reliability.errors import RatingsError
from reliability.messages import Message

Header = tuple[str, ...]  # a column's cell in each row of names
_REPEAT = "in {file_name} {count} columns are headed {name!r} (cells {cells})"


def join_header(
    head: list[Row], file_name: str, request: Request, merged: Sequence[Any] = ()
) -> tuple[int, list[Header]]:
    """The position of the last row of names, and each column's header if there are several rows.

    That row of `head` is then given one name for each column, and the others are emptied.
    """
    detected, count = find_header(head, file_name), request.header_rows
    if count == 1:
        return detected, []
    fault = f"{file_name} has fewer such rows"
    for top in range(max(detected - count + 1, 0), min(detected, len(head) - count) + 1):
        rows, below = head[top : top + count], head[top + count :]
        if not all(any(row[1:]) for row in rows) or _ends_in_data(rows, below):
            continue
        headers = _spread(rows, [((t - top, a), (b - top, z)) for (t, a), (b, z) in merged])
        names = [header_name(header, request.labels) for header in headers]
        if top < detected and _lacks_names(names, below):
            continue  # a title stands in for the first row
        if not (repeat := repeated_name(names, top + count)):
            head[top : top + count] = [*[[] for _ in rows[1:]], names]
            return top + count - 1, headers
        fault = _REPEAT.format(file_name=file_name, **repeat)
    raise RatingsError(
        Message(
            "{columns=} has a pattern for each of {count} rows of column names, but {fault}.\n"
            "Give one pattern for each row of names, and each column a header of its own.",
            count=count,
            fault=fault,
        )
    )


def header_name(header: Header, labels: frozenset[str]) -> str:
    """A column of identifiers goes by the cell that the user called it."""
    named = [cell for cell in header if name_key(cell) in labels]
    return named[0] if named else " / ".join(filter(None, header))


def _ends_in_data(rows: list[Row], below: list[Row]) -> bool:
    """Whether the last row starts with an ID, or is like data and needless as names."""
    if rows[-1][0] and looks_like_data(rows[-1][:1], below):
        return True
    upper = list(zip(*rows[:-1], strict=False))
    is_enough = len(set(upper)) == len(upper) and all(map(any, upper[1:]))
    return is_enough and looks_like_data(rows[-1], below)


def _lacks_names(names: list[str], below: list[Row]) -> bool:
    pairs = zip(names[1:], below[0][1:] if below else [], strict=False)
    return 4 * sum(bool(cell) and not name for name, cell in pairs) > len(names)


def _spread(rows: list[Row], merged: list[Any]) -> list[Header]:
    width = max(map(len, rows))
    cells = [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in rows]
    spanned = set()
    for (top, left), (_, right) in merged:
        if 0 <= top < len(cells) and left < min(right, width - 1):
            span = range(left, min(right + 1, width))
            cells[top][span.start : span.stop] = [cells[top][left]] * len(span)
            spanned.add(top)
    # Text files keep no merges, and people type a name over just the first of its columns.
    belongs = _in_a_group(cells[-1])
    for level, row in enumerate(cells[:-1]):
        for at in range(1, width) if level not in spanned else ():
            same_group = all(upper[at] == upper[at - 1] for upper in cells[:level])
            if not row[at] and belongs[at] and same_group:
                row[at] = row[at - 1]
    return list(zip(*cells, strict=True))


def _in_a_group(lowest: Row) -> list[bool]:
    """Names under a group recur, as "Session 1" does, or are numbered alike. "Age" is in none,
    unless it stands between two that are.
    """
    shapes = [shape_of(name_key(cell)) for cell in lowest]
    counts = Counter(filter(None, shapes))
    fewest = min(max(counts.values(), default=1), 2)
    recurring = [at for at, shape in enumerate(shapes) if counts[shape] >= fewest] or [-1]
    return [bool(shape) and recurring[0] <= at <= recurring[-1] for at, shape in enumerate(shapes)]
