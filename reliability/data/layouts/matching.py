"""Which of the user's columns hold scores, and what their names say about those."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from reliability.data.arguments import (
    NO_MATCH,
    as_list,
    column_list,
    find_column,
    name_key,
)
from reliability.data.cells.units import split_label, unit_key
from reliability.data.layouts.grid import linked_sets
from reliability.data.layouts.plan import MEASURE, Plan
from reliability.data.layouts.sheets import Sheet
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, Text
from reliability.words import listed

Value = tuple[str, str]  # a field, and what it holds


@dataclass(eq=False)
class Column:
    sheet: Sheet
    position: int
    fields: dict[str, str] = field(default_factory=dict)  # from its sheet's name and its own
    unit: str | None = None  # if its name ends with one, as in "volume_R1 (mL)"

    @property
    def cells(self) -> Any:
        return self.sheet.cells[self.position]

    @property
    def name(self) -> Any:
        return self.sheet.names[self.position]

    @property
    def title(self) -> str:
        """Its name, with its place if there may be others of that name."""
        return repr(self.name) + f" of {self.sheet.title}" * bool(self.sheet.fields)

    @property
    def measure(self) -> str | None:
        return self.fields.get(MEASURE)


@dataclass(frozen=True)
class Matches:
    scores: list[Column]
    unmatched: list[Column]  # those with no other role
    notes: list[Text]
    side_tables: list[Sheet]  # those that only describe the subjects, as with their ages


def match_columns(sheets: Sequence[Sheet], plan: Plan) -> Matches:
    scores, unmatched = [], []
    listing = _listed_columns(sheets, plan)
    for sheet in sheets:
        taken = {sheet.find(key) for key in plan.used - set(plan.slots)}
        for at, header in enumerate(sheet.headers):
            if at in taken or (listing is not None and (sheet, at) not in listing):
                continue
            fields, unit = _fields_of(header, plan)
            # A file may repeat in a column what its name says.
            if fields is None or name_key(sheet.names[at]) in sheet.fields:
                unmatched.append(Column(sheet, at))
            else:
                scores.append(Column(sheet, at, {**sheet.fields, **fields}, unit))
    if listing is not None:
        if unmatched:
            raise _no_match_error(plan, f"Column {unmatched[0].title} is not")
        scores.sort(key=lambda c: (sheets.index(c.sheet), listing[c.sheet, c.position]))
    notes = _spell_alike(scores, plan.fields)
    _part_by_unit(scores, plan)
    if listing is None and len(plan.inner) > 1:
        chance = _chance_matches(scores, plan)
        unmatched += [
            Column(column.sheet, column.position) for column in scores if column in chance
        ]
        scores = [column for column in scores if column not in chance]
    rated = dict.fromkeys(column.sheet for column in scores)
    sides = [sheet for sheet in sheets if sheet not in rated]
    for sheet in sides:
        if not rated or not _stands_apart(sheet, sheets, plan):
            names = column_list(sheet.frame)
            raise _no_match_error(plan, f"The columns of {sheet.title} are {names}.\nNone is")
    return Matches(scores, unmatched, notes, sides)


def without_side_tables(matches: Matches, plan: Plan) -> Matches:
    """Where any column may be a measure, a sheet of ages is told by having none of the others'."""
    sheets = list(dict.fromkeys(column.sheet for column in matches.scores))
    sides = list(matches.side_tables)
    if plan.is_implied and plan.inner == [MEASURE]:
        apart = [sheet for sheet in sheets if _stands_apart(sheet, sheets, plan)]
        sides += apart if len(apart) < len(sheets) else []
    titles = listed((sheet.title for sheet in sides), most=5)
    note = f"No ratings were taken from {titles}, which has none of the others' columns of scores."
    scores = [column for column in matches.scores if column.sheet not in sides]
    return Matches(scores, matches.unmatched, matches.notes + [note] * bool(sides), sides)


def _stands_apart(sheet: Sheet, sheets: Sequence[Sheet], plan: Plan) -> bool:
    unused = sheet.keys - plan.used
    return all(unused.isdisjoint(other.keys) for other in sheets if other is not sheet)


def related_sets(columns: Sequence[Column], fields: Sequence[str]) -> list[list[Column]]:
    """Sets of columns that share the value of no field with any other set, the largest first."""
    return linked_sets(columns, lambda column: [(name, column.fields[name]) for name in fields])


def refuse_twins(columns: Sequence[Column], plan: Plan) -> None:
    seen: dict[tuple[str, ...], Column] = {}
    for column in columns:
        twin = seen.setdefault(tuple(column.fields[name] for name in plan.fields), column)
        if twin is column:
            continue
        if not plan.inner and twin.sheet is column.sheet:
            raise RatingsError(
                Message(
                    "Columns {first} and {second} could each hold the scores. Name the one that "
                    "does, as in {columns=name}, or {pass} {columns=raters} if each is a rater.",
                    raters="{rater}",
                    first=twin.title,
                    second=column.title,
                    name=str(column.name),
                )
            )
        meaning = listed(f"{name} {value!r}" for name, value in column.fields.items())
        raise RatingsError(
            f"Columns {twin.title} and {column.title} both stand for {meaning}. Rename or delete "
            "one of them."
        )


def _fields_of(header: tuple[str, ...], plan: Plan) -> tuple[dict[str, str] | None, str | None]:
    """What the fields hold, and any unit that follows them. A measure's own stays in its name."""
    if plan.is_implied:
        return dict.fromkeys(plan.inner, " ".join(filter(None, header))), None
    if len(header) != len(plan.patterns):
        raise RatingsError(
            Message(
                "{columns=} needs one pattern for each row of column names: it has {given}, and "
                "the data have {rows}.",
                given=len(plan.patterns),
                rows=len(header),
            )
        )
    fields: dict[str, str] = {}
    unit = None
    for pattern, cell in zip(plan.patterns, header, strict=True):
        bare, ending = split_label(cell.strip())
        if ending and pattern.parts[-1][1] != MEASURE and (matched := pattern.match(bare)):
            unit = ending
        elif (matched := pattern.match(cell)) is None:
            return None, None
        fields |= matched
    return fields, unit


def _part_by_unit(columns: Sequence[Column], plan: Plan) -> None:
    """ "fat_R1 (g)" and "fat_R1 (%)" are two measures."""
    units: dict[tuple[str, ...], str] = {}
    twofold = set()
    for column in columns if MEASURE in plan.inner else ():
        unit = unit_key(column.unit or "")
        if units.setdefault(tuple(column.fields.values()), unit) != unit:
            twofold.add(column.measure)
    for column in columns:
        if column.unit and column.measure in twofold:
            column.fields[MEASURE] += f" ({column.unit})"


def shared_unit(columns: Sequence[Column]) -> str | None:
    """The unit in the names of one measure's columns."""
    named = {unit_key(column.unit): column for column in reversed(columns) if column.unit}
    if len(named) > 1:
        raise units_error(*list(named.values())[:2])
    return next((column.unit for column in named.values()), None)


def units_error(first: Column, second: Column) -> RatingsError:
    return RatingsError(
        f"Columns {first.title} and {second.title} are in different units.\nConvert the scores to "
        "one unit, and correct the header."
    )


def _listed_columns(sheets: Sequence[Sheet], plan: Plan) -> dict[tuple[Sheet, Any], int] | None:
    """The place in `ratings` of each column that it lists. A sheet need not have them all."""
    if not plan.is_listed:
        return None
    listing: dict[tuple[Sheet, Any], int] = {}
    for place, name in enumerate(as_list(plan.arguments["ratings"])):
        places = [(sheet, at) for sheet in sheets if (at := sheet.find(name)) is not None]
        if not places:
            find_column(sheets[0].frame, name, "ratings")
        listing |= dict.fromkeys(places, place)
    return listing


def _spell_alike(columns: Sequence[Column], fields: Sequence[str]) -> list[Text]:
    """Give values that differ only by case their usual spelling, unless that makes twins."""
    changes: dict[str, str] = {}
    for name in fields:
        counts = Counter(column.fields[name] for column in columns)
        usual = {name_key(value): value for value, _ in reversed(counts.most_common())}
        if len(usual) == len(counts):
            continue
        others = [other for other in fields if other != name]
        cells = Counter((name_key(c.fields[name]), *map(c.fields.get, others)) for c in columns)
        distinct = {cell[0] for cell, count in cells.items() if count > 1 and name == MEASURE}
        for column in columns:
            value = column.fields[name]
            if (key := name_key(value)) not in distinct and usual[key] != value:
                column.fields[name] = usual[key]
                changes[value] = f"{value!r} in {column.title} was taken for {usual[key]!r}"
    note = f"Names that differ only by case or spaces are one: {listed(changes.values(), most=3)}."
    return [note] * bool(changes)


def _chance_matches(columns: Sequence[Column], plan: Plan) -> set[Column]:
    """Such as date_of_birth, which fits "{measure}_{rater}_{occasion}" but no other column."""
    sets = related_sets(columns, plan.inner)
    strays: set[Column] = set()
    for members in sets:
        names = {tuple(column.fields[name] for name in plan.inner) for column in members}
        measures = {column.measure for column in members}
        if len(names) == 1 or (MEASURE in plan.inner and len(names) == len(measures)):
            strays.update(members)
    # If every set is like that, then the rows or the sheets hold the raters.
    return strays if len(strays) < len(columns) else strays - set(sets[0] if sets else ())


def _no_match_error(plan: Plan, fault: str) -> RatingsError:
    if plan.is_implied:
        return RatingsError(f"{fault} left over once the other columns have their roles.")
    given = Argument("columns", plan.arguments["columns"])
    return RatingsError(
        Message("{fault} named like {given}.", kind=NO_MATCH, fault=fault, given=given)
    )
