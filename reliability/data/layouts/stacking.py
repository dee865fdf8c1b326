"""The matched columns, one below another: a row for each rating, and a column for each measure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.data.arguments import name_key, name_keys
from reliability.data.cells.numbers import parse_number
from reliability.data.cells.places import Piece, Places
from reliability.data.cells.units import shared_label
from reliability.data.files.table import spell
from reliability.data.labels import follows
from reliability.data.layouts.matching import Column
from reliability.data.layouts.plan import MEASURE, Plan
from reliability.data.layouts.sheets import Sheet
from reliability.errors import RatingsError
from reliability.words import listed

_EXACT_IN_A_FLOAT = 2**53


@dataclass(eq=False)
class Block:
    """A sheet's rows, once for each combination of rater, visit and so on that it has."""

    sheet: Sheet
    labels: Mapping[str, str]
    positions: dict[Any, int] = field(default_factory=dict)  # in the sheet, of each new column
    targets: Integers = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    is_side: bool = False  # if it only describes the subjects, and has no scores


def blocks_of(
    columns: Sequence[Column], carried: Mapping[Sheet, Mapping[Any, int]], plan: Plan, score: str
) -> list[Block]:
    """`carried` has each sheet's other columns. `score` names the scores if no measure does."""
    blocks: dict[tuple[Any, ...], Block] = {}
    for column in columns:
        labels = {name: column.fields[name] for name in plan.slots}
        key = (column.sheet, *labels.values())
        if key not in blocks:
            blocks[key] = Block(column.sheet, labels, dict(carried[column.sheet]))
        blocks[key].positions[column.measure if plan.has_measures else score] = column.position
    start = 0
    for block in blocks.values():
        block.targets = np.arange(start, start := start + len(block.sheet.rows))
    return list(blocks.values())


def side_blocks(blocks: Sequence[Block], carried: Mapping[Sheet, dict[Any, int]]) -> list[Block]:
    """Rows below the others, which stay only until their columns have been given to those."""
    sides, start = [], max(int(block.targets.max()) for block in blocks) + 1
    for sheet, positions in carried.items():
        targets = np.arange(start, start := start + len(sheet.rows))
        labels = {**blocks[0].labels, **{k: v for k, v in sheet.fields.items() if k == "centre"}}
        sides.append(Block(sheet, labels, positions, targets, is_side=True))
    return sides


def share_rows(blocks: Sequence[Block], ratings: Integers) -> None:
    """Put the measures of one of the `ratings`, which lie in different sheets, in one row."""
    measure = np.concatenate([np.full(len(b.targets), b.sheet.fields[MEASURE]) for b in blocks])
    repeat = pd.Series(ratings).groupby([ratings, measure]).cumcount()
    rows, _ = pd.factorize(ratings * len(ratings) + repeat.to_numpy())
    for block in blocks:
        block.targets = rows[block.targets]


def stacked(blocks: Sequence[Block], names: Iterable[Any], plan: Plan) -> pd.DataFrame:
    """The fields' columns and `names`, with `attrs` as a file's table has them."""
    n_rows = max(int(block.targets.max()) for block in blocks) + 1
    holders: dict[Any, list[Block]] = {name: [] for name in names}
    for block in blocks:
        for name in block.positions.keys() & holders.keys():
            holders[name].append(block)
    columns = {name: _labels(blocks, name, n_rows) for name in plan.slots}
    pieces = {name: [_piece(block, name) for block in holding] for name, holding in holders.items()}
    decimal = "," if all(b.sheet.attrs.get("decimal") == "," for b in blocks) else "."
    must_agree = plan.used - name_keys(plan.subjects) if MEASURE in plan.outer else ()
    identifiers = name_keys(plan.identifiers)
    for name, holding in holders.items():
        as_typed = decimal == "," or name_key(name) in identifiers
        cells = _joined([_cells(block, name, as_typed) for block in holding])
        targets = np.concatenate([block.targets for block in holding])
        if name_key(name) in must_agree:
            _refuse_clash(cells, targets, pieces[name])
        columns[name] = _placed(cells, targets, n_rows)
    frame = pd.DataFrame(columns)
    frame.attrs = {
        "places": Places(pieces, n_rows),
        "value_labels": _value_labels(holders, plan),
        "variable_labels": _variable_labels(holders),
        "decimal": decimal,
    }
    return frame


def _labels(blocks: Sequence[Block], name: str, n_rows: int) -> pd.Categorical:
    """In the order of the user's columns, so that "before" precedes "after"."""
    codes, levels = np.empty(n_rows, dtype=np.intp), dict[str, int]()
    for block in blocks:
        codes[block.targets] = levels.setdefault(block.labels[name], len(levels))
    return pd.Categorical.from_codes(codes, pd.Index(list(levels), dtype=object))


def _cells(block: Block, name: Any, as_typed: bool) -> Any:
    """Unless `as_typed`, numbers that are still text are read by their own file's decimal comma."""
    cells, mark = block.sheet.cells[block.positions[name]], block.sheet.attrs.get("decimal")
    if as_typed or mark != "," or isinstance(cells, np.ndarray):
        return cells
    numbers = [parse_number(cell, mark) if isinstance(cell, str) else None for cell in cells]
    return pd.array([c if n is None else n for c, n in zip(cells, numbers, strict=True)], object)


def _joined(parts: Sequence[Any]) -> Any:
    """Each cell as it was typed."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    distinct = {id(part): part for part in parts}  # a column of IDs comes once for each block
    objects = {key: np.asarray(part.astype(object)) for key, part in distinct.items()}
    cells = pd.Series(np.concatenate([objects[id(part)] for part in parts]), dtype=object)
    return cells.astype(_shared_type([part.dtype for part in distinct.values()]))


def _placed(cells: Any, targets: Integers, n_rows: int) -> Any:
    """A gap stands where the user has no cell. Of two cells for one row, a filled one is kept."""
    places, filled = np.full(n_rows, -1), np.flatnonzero(pd.notna(cells))
    places[targets[filled]] = filled
    if isinstance(cells, pd.Series):
        return pd.Series(cells.array.take(places, allow_fill=True), dtype=cells.dtype)
    if places.min() >= 0:
        return cells[places]
    is_exact = cells.dtype.kind == "f" or np.abs(cells * 1.0).max() < _EXACT_IN_A_FLOAT
    return np.append(cells if is_exact else cells.astype(object), np.nan)[places]


def _refuse_clash(cells: Any, targets: Integers, pieces: Sequence[Piece]) -> None:
    """The sheets of a rating's measures share its row, and so must agree on its other columns."""
    values = pd.Series(np.asarray(cells, dtype=object)).dropna().map(spell)
    rows = targets[values.index]
    if len(odd := rows[values.groupby(rows).transform("first") != values]):
        places = [
            p.place(int(np.argmax(p.targets == odd[0]))) for p in pieces if odd[0] in p.targets
        ]
        raise RatingsError(
            f"One subject has different values of {pieces[0].header!r} in {listed(places, most=3)}."
            "\nMake them agree, or analyse one measure at a time."
        )


def _shared_type(dtypes: Sequence[Any]) -> Any:
    """Ordered categories keep the fullest order, if the others follow it."""
    if not all(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes):
        return object
    fullest = max(dtypes, key=lambda dtype: len(dtype.categories))
    return fullest if all(follows(d.categories, fullest.categories) for d in dtypes) else object


def _piece(block: Block, name: Any) -> Piece:
    sheet, at = block.sheet, block.positions[name]
    header = str(sheet.names[at])
    return Piece(sheet.file, sheet.name, header, sheet.letters[at], sheet.rows, block.targets)


def _described(blocks: Sequence[Block], name: Any, kind: str) -> list[Any]:
    return [b.sheet.attrs.get(kind, {}).get(b.sheet.names[b.positions[name]]) for b in blocks]


def _variable_labels(holders: Mapping[Any, Sequence[Block]]) -> dict[Any, str]:
    labels = {
        name: set(_described(holding, name, "variable_labels")) for name, holding in holders.items()
    }
    shared = {name: shared_label(texts) for name, texts in labels.items() if all(texts)}
    return {name: label for name, label in shared.items() if label}


def _value_labels(holders: Mapping[Any, Sequence[Block]], plan: Plan) -> dict[Any, Any]:
    agreed = {}
    for name, holding in holders.items():
        described = filter(None, _described(holding, name, "value_labels"))
        pairs = dict.fromkeys(pair for labels in described for pair in labels.items())
        labels = dict(pairs.keys())
        if clash := [(code, text) for code, text in pairs if labels[code] != text]:
            code, text = clash[0]
            if name_key(name) in plan.used:
                raise RatingsError(
                    f"In column {name!r}, {code} is labelled {text!r} in one file and "
                    f"{labels[code]!r} in another. Give each code one meaning in all the files."
                )
        elif labels:
            agreed[name] = labels
    return agreed
