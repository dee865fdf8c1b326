"""Finds the parts of column names that vary together as a grid, as in R1_T1 to R2_T2."""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from reliability.data.cells.spelling import spelling_key
from reliability.data.cells.units import KNOWN_UNIT, split_label

Item = TypeVar("Item")

# Words between separators; then letters apart from digits too, as in R1T1 and volume2.
# A unit stays with its word, as in "volume (mL)_R1".
_SPLITTERS = (
    re.compile(rf"([^\W_]+(?: ?[(\[]{KNOWN_UNIT}[)\]](?=.))?)"),
    re.compile(r"(\d+|[^\W\d_]+)"),
)
_MOST_PARTS = 7


@dataclass(frozen=True, eq=False)
class Grid:
    """`fixed` is the text before each part that varies, and after the last."""

    values: Mapping[Any, tuple[str, ...]]  # by column
    fixed: Sequence[str]

    @classmethod
    def of(cls, parts: Mapping[Any, tuple[str, ...]], between: Sequence[str]) -> "Grid":
        """The largest set of names that are linked by differing in just one part."""
        linked = linked_sets(list(parts), lambda name: _blanked(parts[name]))[0]
        levels = [
            dict.fromkeys(at_place)
            for at_place in zip(*map(parts.__getitem__, linked), strict=True)
        ]
        fixed = [between[0]]
        for choices, after in zip(levels, between[1:], strict=True):
            if len(choices) > 1:
                fixed.append(after)
            else:
                fixed[-1] += next(iter(choices)) + after
        varying = [at for at, choices in enumerate(levels) if len(choices) > 1]
        return cls({name: tuple(parts[name][at] for at in varying) for name in linked}, fixed)

    @cached_property
    def levels(self) -> list[list[str]]:
        return [
            list(dict.fromkeys(at_place)) for at_place in zip(*self.values.values(), strict=True)
        ]

    @property
    def fullness(self) -> float:
        return len(self.values) / math.prod(map(len, self.levels))

    def pairs(self, part: int) -> list[tuple[Any, Any]]:
        """Columns whose names differ in just that part."""
        groups: dict[Hashable, list[Any]] = {}
        for name, values in self.values.items():
            groups.setdefault(_blanked(values)[part], []).append(name)
        return [(names[0], names[1]) for names in groups.values() if len(names) > 1]


def grids(names: Iterable[Any]) -> Iterator[Grid]:
    """One for each way of cutting the names, the coarsest first."""
    texts = {name: spelling_key(name) for name in names if isinstance(name, str)}
    bare = {name: split_label(text)[0] for name, text in texts.items()}
    if bare != texts:
        yield from _grids(bare)
    yield from _grids(texts)


def _grids(texts: Mapping[Any, str]) -> Iterator[Grid]:
    for splitter in _SPLITTERS:
        pieces = {name: splitter.split(text) for name, text in texts.items()}
        for n_parts in range(2, _MOST_PARTS + 1):
            cut = 2 - 2 * n_parts  # the first part takes any spare separators
            tails = {
                name: split[cut - 1 :] for name, split in pieces.items() if len(split) > 2 * n_parts
            }
            if len(tails) < 2:
                break
            [(shape, count)] = Counter(tuple(tail[::2]) for tail in tails.values()).most_common(1)
            parts = {
                name: ("".join(pieces[name][: cut - 1]), *tail[1::2])
                for name, tail in tails.items()
                if tuple(tail[::2]) == shape
            }
            if count > 1:
                yield Grid.of(parts, ["", *shape])


def linked_sets(
    items: Sequence[Item], keys: Callable[[Item], Sequence[Hashable]]
) -> list[list[Item]]:
    """Sets of items that share no key with any other set, the largest first."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(key: Hashable) -> Hashable:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key] = key = leaders[above]
        return key

    own_keys = list(map(keys, items))
    for item_keys in own_keys:
        *others, last = map(leader, item_keys)
        leaders.update(dict.fromkeys(others, last))
    sets: dict[Hashable, list[Item]] = {}
    for item, item_keys in zip(items, own_keys, strict=True):
        sets.setdefault(leader(item_keys[0]), []).append(item)
    return sorted(sets.values(), key=len, reverse=True)


def _blanked(values: tuple[str, ...]) -> list[Hashable]:
    return [(*values[:at], None, *values[at + 1 :]) for at in range(len(values))]
