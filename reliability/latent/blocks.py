"""The ratings laid out for quadrature: equal patterns once, in blocks that fit the cache."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping, renumbered
from reliability.latent.design import Design
from reliability.latent.edges import Edges
from reliability.latent.nesting import Layout
from reliability.latent.responses import ABOVE, BETWEEN, EXACT

Matrix = Any  # dense or sparse, whichever multiplies faster
_BLOCK_SIZE = 16_000  # numbers for each node of the grid, over the number of levels
_MOST_EDGES = 1_000  # that can stand in for the effects


@dataclass(frozen=True, eq=False)
class Level:
    """The distinct patterns of one nested term. Their members are the next level's, or cells.

    A pattern keeps a derivative only for the few parameters that it involves, each in a slot.
    """

    counts: Matrix  # (pattern, member)
    slots: Integers  # (pattern, slot): the parameter in it
    scatter: Matrix  # (pattern and slot, member and slot): adds up the members' derivatives
    n_parameters: int

    @cached_property
    def _pairs(self) -> Integers:
        return (self.slots[:, :, None] * self.n_parameters + self.slots[:, None]).ravel()

    def by_parameter(self, products: Floats) -> Floats:
        """Adds up (pattern, slot, slot) for each pair of parameters."""
        size = self.n_parameters
        return np.bincount(self._pairs, products.ravel(), size * size).reshape(size, size)


@dataclass(frozen=True, eq=False)
class Block:
    effects: Integers  # those that the block involves
    edges: Edges
    places: Integers  # of each edge in a crossed term
    units: Integers  # for each edge, a pattern of the first level that has it
    levels: list[Level]
    frequencies: Floats  # of the first level's patterns
    unit_parts: Floats  # the design's, for those patterns
    parameters: Floats  # (parameter, effect): the effects themselves, or the edges

    @cached_property
    def size(self) -> int:
        """Numbers for each node of the grid."""
        return self.levels[-1].slots.size + 4 * len(self.edges.signs)


@dataclass(frozen=True, eq=False)
class _Patterns:
    of_groups: Grouping
    owners: Integers  # each pattern, as often as it has members
    members: Integers


def blocks(design: Design, layout: Layout) -> list[Block]:
    units, cells = design.units, design.cells.cross(layout.places)
    stages = _patterns(cells, list(layout.levels.values()))
    leaves, patterns, n_effects = stages[0], stages[-1].of_groups, design.n_effects
    n_leaves = leaves.of_groups.size
    width = design.slopes.stop + (design.columns.shape[1] - 1) * len(leaves.owners) // n_leaves
    size = n_leaves * min(n_effects, 2 * width) + (4 + n_effects // 8) * cells.size
    count = min(patterns.size, 1 + size * len(stages) // _BLOCK_SIZE)
    # Units with like scores share a block, which then needs only a part of the grid.
    means = units.means(design.response.scores)[patterns.representatives]
    place = np.full(units.size, count)
    place[patterns.representatives[np.argsort(means)]] = np.arange(len(means)) * count // len(means)
    places = place[units.codes]
    parts = np.split(np.argsort(places, kind="stable"), np.bincount(places).cumsum())[:count]
    frequencies = patterns.counts[patterns.codes]
    return [_block(design, layout, Grouping.of(cells.codes[r]), r, frequencies) for r in parts]


def _patterns(cells: Grouping, levels: list[Grouping]) -> list[_Patterns]:
    """From the last level up."""
    members, children = cells, Grouping(np.arange(len(cells.codes)), len(cells.codes))
    random, stages = np.random.default_rng(0), []
    for groups in reversed(levels):
        parents = children.parents(groups).codes
        # A sum of random 64-bit keys identifies a collection of members, whatever their order.
        keys, sums = random.bit_generator.random_raw(members.size), np.zeros(groups.size, np.uint64)
        np.add.at(sums, parents, keys[members.codes])
        patterns = Grouping.of(np.unique(sums, return_inverse=True)[1])
        owners = patterns.codes[parents]
        kept = patterns.representatives[owners] == parents
        stages.append(_Patterns(patterns, owners[kept], members.codes[kept]))
        members, children = patterns, groups
    return stages


def _block(
    design: Design, layout: Layout, cells: Grouping, rows: Integers, frequencies: Integers
) -> Block:
    """Of the ratings in `rows`. Each of the design's units stands for `frequencies` of them."""
    groups = [Grouping.of(level.codes[rows]) for level in layout.levels.values()]
    stages = _patterns(cells, groups)
    patterns = Grouping.of(stages[-1].of_groups.codes[groups[0].codes])
    between = design.response.kinds[rows[cells.representatives]] == BETWEEN
    own = np.concatenate([cells.representatives, cells.representatives[between]])
    effects, edges, columns, values = _edges(design, rows[own], cells.size)
    options = [(_levels(stages, edges, columns, values), np.eye(len(effects)))]
    if len(stages) > 1 and len(own) <= _MOST_EDGES:  # on a nested grid, fewer slots save much
        each = np.arange(len(own))[:, None]
        options.append((_levels(stages, edges, each, np.ones(each.shape)), edges.rows))
    levels, parameters = min(options, key=lambda option: sum(v.slots.size for v in option[0]))
    places, units = (
        layout.places.codes[rows[own]],
        design.units.codes[rows[patterns.representatives]],
    )
    counts, parts = frequencies[units], design.unit_parts[units]
    return Block(effects, edges, places, patterns.codes[own], levels, counts, parts, parameters)


def _edges(
    design: Design, ratings: Integers, n_cells: int
) -> tuple[Integers, Edges, Integers, Floats]:
    """From a rating for each edge. Also their effects, and each one's columns and coefficients."""
    response = design.response
    kinds = response.kinds[ratings]
    signs = np.where(kinds == ABOVE, -1.0, 1.0)
    columns, values = design.entries(ratings)
    columns[n_cells:, 0] -= 1
    values *= signs[:, None]
    ranks, effects = renumbered(columns.ravel())
    columns, rows = ranks.reshape(values.shape), np.zeros((len(ratings), len(effects)))
    np.put_along_axis(rows, columns, values, axis=1)
    offsets, n_exact = signs * response.offsets[ratings], int((kinds == EXACT).sum())
    return effects, Edges(response.link, offsets, rows, signs, n_exact, n_cells), columns, values


def _levels(
    stages: list[_Patterns], edges: Edges, columns: Integers, values: Floats
) -> list[Level]:
    """Each edge has the parameters in its row of `columns`, with `values` as coefficients."""
    levels: list[Level] = []
    sources, n_parameters = np.arange(len(columns))[:, None], columns.max() + 1
    for stage in stages:
        owners, members, n_patterns = stage.owners, stage.members, stage.of_groups.size
        counts = _matrix(1.0, owners, members, (n_patterns, members.max() + 1))
        if not levels:  # a cell between two bounds has a second edge
            twice = members >= edges.between.start
            owners = np.concatenate([owners, owners[twice]])
            members = np.concatenate([members, members[twice] + len(columns) - edges.n_cells])
        slots, places = _slots(owners, columns[members])
        targets = np.arange(slots.size).reshape(slots.shape)
        shape = slots.size, sources.size
        scatter = _matrix(
            values[members], targets[owners[:, None], places], sources[members], shape
        )
        levels.insert(0, Level(counts, slots, scatter, n_parameters))
        columns, values, sources = slots, np.ones(slots.shape), targets
    return levels


def _slots(owners: Integers, columns: Integers) -> tuple[Integers, Integers]:
    """Each owner's distinct `columns`, and the place of each among them.

    Spare slots repeat an owner's first, and their derivatives stay at zero.
    """
    size = columns.max() + 1
    ranks, pairs = renumbered((owners[:, None] * size + columns).ravel())
    patterns, distinct = np.divmod(pairs, size)
    places = np.arange(len(pairs)) - np.searchsorted(patterns, patterns)
    slots = np.repeat(distinct[places == 0, None], places.max() + 1, axis=1)
    slots[patterns, places] = distinct
    return slots, places[ranks].reshape(columns.shape)


def _matrix(
    values: Floats | float, rows: Integers, columns: Integers, shape: tuple[int, int]
) -> Matrix:
    """Entries at the same place add up."""
    entries, i, j = (array.ravel() for array in np.broadcast_arrays(values, rows, columns))
    if shape[0] * shape[1] > 10 * len(entries) + 5_000:
        from scipy.sparse import csr_array

        return csr_array((entries, (i, j)), shape=shape)
    return np.bincount(i * shape[1] + j, entries, shape[0] * shape[1]).reshape(shape)
