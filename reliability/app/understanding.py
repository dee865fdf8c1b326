"""What the library makes of the roles: counts in a sentence, and the grid of who rated whom."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reliability.app import patterns
from reliability.app.reading import Reading
from reliability.arrays import Booleans
from reliability.data.arguments import as_list, find_column
from reliability.data.design.identity import REPEATS
from reliability.data.design.structure import Structure, describe
from reliability.data.labels import code_labels
from reliability.data.ratings import Ratings
from reliability.data.screening.raters import require_raters
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Message, as_message
from reliability.options import STUDY
from reliability.wording.design import counts_text, names_sentence
from reliability.wording.names import Nouns, capitalised
from reliability.words import counted

_MOST_COLUMNS, _MOST_ROWS = 120, 16
_MOST_PAIRED = 8
_MOST_MISSING = 0.2  # past this share, the gaps are more likely the design than losses


@dataclass(frozen=True)
class Grid:
    """Each cell is "all", "some" or "none", with the subjects that it stands for."""

    rows: dict[str, list[str]]
    subjects: list[str]
    caption: str


@dataclass(frozen=True, eq=False)
class Understood:
    table: Table
    ratings: Ratings  # who rated whom, without the scores
    measures: list[str]  # empty if the data hold just one
    structure: Structure
    nouns: Nouns
    raters: list[str]  # or visits, if there are few
    sentence: str
    details: list[str]
    grid: Grid
    doubt: Message | None

    def table_of(self, measure: str) -> Table:
        return self.table.for_score(measure) if self.measures else self.table


def understand(reading: Reading, layout: Mapping[str, Any]) -> Understood:
    return reading.remembered(layout, lambda: _understand(reading, layout))


def _understand(reading: Reading, layout: Mapping[str, Any]) -> Understood:
    arguments = {option.name: option.default for option in STUDY} | reading.arguments | dict(layout)
    scores, by = arguments.pop("scores", None), arguments.pop("by", None)
    load = partial(Table.load, reading.path, reserved=as_list(by), needs_score=False, scores=scores)
    table = load(arguments)
    doubt = _doubt(table, arguments, load)
    measures = list(table.measures) or as_list(scores)
    measures = measures if measures[1:] else []
    table = table.for_score(measures[0]) if measures else table
    present = table.frame[measures or table.score_columns].notna().to_numpy().T
    present = present.reshape(len(measures) or 1, -1)
    among, details = _largest_group(table, by)
    ratings = _ratings(table, present.any(axis=0), among)
    structure, nouns = describe(ratings), Nouns(ratings)
    sentence = counts_text(structure, nouns).replace(" x ", " × ").replace(", ", " × ")
    sentence += f", {counted(len(measures), 'measure')}" * bool(measures)
    for role in structure.facets:
        factor = ratings.factors[role]
        details.append(names_sentence(capitalised(nouns.many(role)), factor.label, factor.size))
    if measures:
        details.append(names_sentence("Measures", measures.__getitem__, len(measures)))
    sentence += f"; {_gaps(ratings, structure, present[:, ratings.positions])}"
    grid = _grid(ratings, structure, nouns)
    first = ratings.factors[structure.primary] if structure.primary else None
    raters = list(map(str, first.labels)) if first and first.size <= _MOST_PAIRED else []
    return Understood(
        table, ratings, measures, structure, nouns, raters, sentence, details, grid, doubt
    )


def _ratings(table: Table, present: Booleans, among: Booleans | None) -> Ratings:
    """Only who rated whom matters here, so every score is taken as 0."""
    try:
        return table.ratings(np.where(present, 0.0, np.nan), among)
    except RatingsError as error:
        if (refusal := as_message(error)).kind != REPEATS:
            raise
        raise RatingsError(
            Message(
                "{evidence}If they are visits, {pass} {occasion=column}; if they are separate "
                "conditions, {by=column}; and if they are repeats that could be swapped, "
                "{replicates=True}.{sides}",
                evidence=refusal.values["evidence"],
                sides=refusal.values["sides"],
                column=next(iter(refusal.values["separating"]), ...),
            )
        ) from error


def _doubt(table: Table, arguments: dict[str, Any], load: Callable[..., Table]) -> Message | None:
    """The library trusts a list of columns, but here a wrong one is a click away."""
    lead = Message("Check that the columns of ratings are all raters of the same thing.")
    try:
        if arguments["ratings"] and len(patterns.fields(as_list(arguments["columns"]))) > 1:
            load(arguments | {"ratings": None})  # which looks for slips in the names
        elif table.score_columns[1:]:
            require_raters(table.score_cells, table.decimal, "scores", True, lead)
    except RatingsError as error:
        return as_message(error)
    return None


def _largest_group(table: Table, by: str | None) -> tuple[Booleans | None, list[str]]:
    """Groups may use the same labels, so one is shown."""
    if by is None:
        return None, []
    groups = code_labels(table.frame[find_column(table.frame, by, "by")], {}, sort=True)
    if not groups.size:
        return None, []
    level = int(np.bincount(groups.codes[groups.codes >= 0]).argmax())
    about = f"These counts are for the group '{groups.label(level)}'."
    return groups.codes == level, [names_sentence("Groups", groups.label, groups.size), about]


def _gaps(ratings: Ratings, structure: Structure, present: Booleans) -> str:
    n_ratings = int(present.sum())
    sizes = [structure.sizes[role] for role in ("subject", *structure.facets)]
    possible = len(present) * math.prod(sizes)
    missing = possible - n_ratings
    if structure.replicated or not structure.facets or not 0 <= missing <= _MOST_MISSING * possible:
        return counted(n_ratings, "rating")
    return f"{counted(missing, 'rating')} missing" if missing else "no rating missing"


def _grid(ratings: Ratings, structure: Structure, nouns: Nouns) -> Grid:
    subject, rows = ratings.factors["subject"], ratings.cells(*structure.facets)
    width = min(subject.size, _MOST_COLUMNS)
    bins = np.arange(subject.size) * width // subject.size
    sizes, shown = np.bincount(bins), {}
    for level in range(min(rows.size, _MOST_ROWS)):
        row = rows.representatives[level]
        label = ", ".join(str(ratings.factors[role].label_of_row(row)) for role in structure.facets)
        rated = np.bincount(bins[np.unique(subject.codes[rows.codes == level])], minlength=width)
        shades = np.select([rated == sizes, rated > 0], ["all", "some"], "none")
        shown[label or "Rated"] = shades.tolist()
    firsts = np.cumsum(sizes) - sizes
    subjects = [
        f"{subject.label(first)}" + f" and {size - 1:,} more" * (size > 1)
        for first, size in zip(firsts.tolist(), sizes.tolist(), strict=True)
    ]
    each = nouns.one("subject") if width == subject.size else f"run of {nouns.many('subject')}"
    caption = f"Who rated whom: a column for each {each}, filled where it was rated."
    caption += f" The first {_MOST_ROWS} rows of {rows.size:,}." * (rows.size > _MOST_ROWS)
    return Grid(shown, subjects, caption)
