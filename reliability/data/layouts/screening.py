"""Refuse what fits a pattern and is no rating, such as age, volume_mean or a sheet of means."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import list_argument, name_key
from reliability.data.cells.spelling import shape_of
from reliability.data.files.summaries import without_summary_rows
from reliability.data.layouts.matching import Column
from reliability.data.layouts.plan import MEASURE, Plan
from reliability.data.layouts.sheets import Sheet
from reliability.data.layouts.stacking import Block
from reliability.data.screening.arithmetic import summaries
from reliability.data.screening.likeness import Likeness, numeric_measures
from reliability.data.screening.profiles import Profile
from reliability.data.screening.raters import require_raters
from reliability.data.screening.refusal import names
from reliability.data.source import decimal_mark
from reliability.errors import RatingsError
from reliability.messages import Argument, Message
from reliability.words import listed

_MEASURES_CHECKED, _MOST_SHEETS, _MOST_ROWS = 3, 40, 120


def require_ratings(columns: Sequence[Column], plan: Plan, likeness: Likeness) -> None:
    facets = [name for name in plan.inner if name != MEASURE]
    by_measure: dict[tuple[Sheet, Any], list[Column]] = {}
    for column in columns if facets else ():
        by_measure.setdefault((column.sheet, column.measure), []).append(column)
    # Calculated columns go with every measure, so a few measures of each shape show them.
    by_shape: dict[tuple[Any, ...], list[list[Column]]] = {}
    for (sheet, _), of_measure in by_measure.items():
        shape = tuple(column.fields[name] for column in of_measure for name in facets)
        by_shape.setdefault((sheet, shape), []).append(of_measure)
    for of_measure in (each for alike in by_shape.values() for each in alike[:_MEASURES_CHECKED]):
        sheet = of_measure[0].sheet
        frame = sheet.frame.take([column.position for column in of_measure], axis=1)
        decimal = decimal_mark(plan.arguments, sheet.attrs)
        if "subject" in facets:
            _require_subjects(of_measure, frame, columns)
        elif len(plan.inner) == 1 and facets[0] not in map(name_key, plan.groups):
            cells = [column for _, column in frame.items()]
            require_raters(cells, decimal, likeness, bool(plan.subjects), _lead(plan, sheet))
        else:
            numeric = {profile: of_measure[at] for profile, at in _numeric(frame, decimal).items()}
            _refuse_calculated(numeric, columns, facets)
            _refuse_measures_as_raters(numeric, plan, likeness)


def refuse_calculated_sheets(
    frame: pd.DataFrame, subject: Any, scores: Sequence[Any], blocks: Sequence[Block]
) -> None:
    """A sheet called Mean fits "{rater}" as well as any."""
    alike: dict[tuple[Any, ...], list[Block]] = {}
    for block in blocks:
        inner = [label for name, label in block.labels.items() if name not in block.sheet.fields]
        alike.setdefault((block.sheet.fields.get(MEASURE), *inner), []).append(block)
    family = max(alike.values(), key=len)
    for score in scores[:_MEASURES_CHECKED] if 2 < len(family) <= _MOST_SHEETS else ():
        cells = pd.Series(frame[score].to_numpy(), frame[subject].to_numpy())
        parts = {block.sheet.title: cells.iloc[block.targets] for block in family}
        table = pd.DataFrame(
            {title: part[~part.index.duplicated()] for title, part in parts.items()}
        )
        numeric = _numeric(table, frame.attrs["decimal"])
        for profile, (figure, sources) in summaries(list(numeric)).items():
            raise RatingsError(
                f"In {profile.name}, each score is the {figure} of those in "
                f"{listed((source.name for source in sources), most=4)}, and so no rating.\n"
                "Move that table elsewhere, or narrow the pattern so that its name does not fit."
            )


def require_rater_rows(
    frame: pd.DataFrame,
    arguments: Mapping[str, Any],
    score: Any,
    blocks: Sequence[Block],
    likeness: Likeness,
) -> None:
    """With a column a subject, a row of ages would be one more rater."""
    of_sheet = [block for block in blocks if block.sheet is blocks[0].sheet]
    cells = frame[score].to_numpy()[np.array([block.targets[:_MOST_ROWS] for block in of_sheet])]
    decimal = decimal_mark(arguments, frame.attrs)
    rows = _numeric(pd.DataFrame(cells).infer_objects(), decimal)
    sets = numeric_measures(list(rows), likeness)
    if len(sets) > 1:
        sheet, odd = of_sheet[0].sheet, min(sets, key=lambda rows: len(rows.columns)).columns[0]
        raise RatingsError(
            Message(
                "Each row would be taken for a rater, but row {row} of {sheet} does not go with "
                "the others: it holds {contents}.\nIf it is no rater, delete it. If it is one, "
                "list the subjects' columns with {listing}",
                row=sheet.rows[odd.name],
                sheet=sheet.title,
                contents=odd.contents,
                listing=_listing([Column(sheet, block.positions[score]) for block in of_sheet]),
            )
        )


def _numeric(frame: pd.DataFrame, decimal: str) -> dict[Profile, int]:
    """The columns that hold numbers, with their positions."""
    profiles = (Profile.of(cells, decimal) for _, cells in frame.items())
    return {profile: at for at, profile in enumerate(profiles) if profile.kind == "numbers"}


def _lead(plan: Plan, sheet: Sheet) -> Message:
    given = Argument("columns", plan.arguments.get("columns"))
    return Message(
        "Not every column{where} that {given} takes is a rating of the same thing. Keep the other "
        "arguments, and list the columns that are.",
        where=f" of {sheet.title}" * bool(sheet.fields),
        given=Argument("ratings", "all") if plan.is_implied else given,
    )


def _refuse_calculated(
    profiles: Mapping[Profile, Column], columns: Sequence[Column], facets: list[str]
) -> None:
    calculated = summaries(list(profiles))
    if not calculated:
        return
    odd = [profiles[profile] for profile in calculated]
    slots = {tuple(map(column.fields.get, facets)) for column in odd}
    figure, sources = next(iter(calculated.values()))
    raise RatingsError(
        Message(
            "Column {column} fits the pattern, but it is the {figure} of {sources}, and so no "
            "rating.\nDelete or rename such columns, or list the others with {rest}",
            column=odd[0].title,
            figure=figure,
            sources=names(sources, most=4),
            rest=_listing([c for c in columns if tuple(map(c.fields.get, facets)) not in slots]),
        )
    )


def _refuse_measures_as_raters(
    profiles: Mapping[Profile, Column], plan: Plan, likeness: Likeness
) -> None:
    """Under "{rater}_{occasion}", volume_R1 and diameter_R1 would be raters who disagree."""
    sets = numeric_measures(list(profiles)[:_MOST_ROWS], likeness)
    if len(sets) < 2 or not all(measure.agrees for measure in sets):
        return
    for field in (name for name in plan.inner if plan.roles.get(name) in ("rater", "occasion")):
        values = [{profiles[p].fields[field] for p in measure.columns} for measure in sets]
        if sum(map(len, values)) == len(set[str]().union(*values)):
            first, second = (profiles[measure.columns[0]] for measure in sets[:2])
            raise RatingsError(
                Message(
                    "{given} takes {one!r} and {other!r} for {field}s, but {first} and {second} "
                    "plainly measure different things.\nPut {measure} where the names say what "
                    "was measured. If the pattern is right, list every column of scores in "
                    "{ratings=[...]} as well.",
                    given=Argument("columns", plan.arguments["columns"]),
                    one=first.fields[field],
                    other=second.fields[field],
                    field=field,
                    first=first.title,
                    second=second.title,
                    measure="{measure}",
                )
            )


def _require_subjects(
    of_measure: Sequence[Column], frame: pd.DataFrame, columns: Sequence[Column]
) -> None:
    """With a column a subject, a rater's mean or years of experience would be one more."""
    labels = [column.fields["subject"] for column in of_measure]
    shapes = [shape_of(name_key(label)) for label in labels]
    counts = Counter(shapes)
    is_numbered = sum("0" in shape and counts[shape] > 1 for shape in shapes) > len(of_measure) / 2
    if is_numbered:
        odd = [c for c, shape in zip(of_measure, shapes, strict=True) if "0" not in shape]
        fault = "is not numbered as they are"
    else:
        turned = pd.DataFrame(frame.to_numpy().T).infer_objects().add_prefix("rater ")
        turned.insert(0, "subject", labels)
        try:
            kept = without_summary_rows(turned, ["subject"]).index
        except RatingsError:
            kept = turned.index[:-1]
        odd = [column for at, column in enumerate(of_measure) if at not in kept]
        fault = "looks like a summary of them"
    if odd:
        raise RatingsError(
            Message(
                "Each column would be taken for a subject, like {first}, but {odd} {fault}.\n"
                "If it is no subject, delete it, or list the others with {rest}\nIf it is one, "
                "add it to that list.",
                first=next(column.title for column in of_measure if column not in odd),
                odd=odd[0].title,
                fault=fault,
                rest=_listing([column for column in columns if column not in odd]),
            )
        )


def _listing(columns: Iterable[Column]) -> Argument:
    return list_argument("ratings", (column.name for column in columns))
