"""The choice among a layout's measures."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from reliability.data.arguments import as_list, is_list, list_argument, name_key
from reliability.data.cells.units import split_label
from reliability.data.layouts.matching import Column, related_sets
from reliability.data.layouts.plan import MEASURE, Plan
from reliability.errors import RatingsError
from reliability.messages import Argument, Message
from reliability.words import counted, did_you_mean, listed


def choose_measures(columns: Sequence[Column], plan: Plan) -> list[str]:
    """Those named by `score` or `scores`; failing that all of them, if `many` can be analysed."""
    score = plan.arguments.get("score")
    argument, asked = ("scores", plan.scores) if score is None else ("score", [score])
    if not plan.has_measures:
        if is_list(asked):
            raise RatingsError(
                Message(
                    "{argument} picks among measures, and the pattern has no field {field} to pick "
                    "from. Leave it out.",
                    argument=Argument(argument),
                    field="{measure}",
                )
            )
        return []
    present = dict.fromkeys(column.fields[MEASURE] for column in columns)
    measures = [name for name in present if name_key(name) not in plan.used]
    if is_list(asked):
        chosen = [_find(name, measures, argument) for name in as_list(asked)]
        if not chosen or len(set(chosen)) < len(chosen):
            raise RatingsError(Message("{scores=} must list one measure or more, each once."))
        return chosen
    if len(measures) != 1 and not (plan.many and measures):
        raise RatingsError(
            Message(
                "The data hold {count}: {names}.\nChoose one, as in {score=first}, or analyse "
                "them all with {icc_many()}.",
                kind="several measures",
                count=counted(len(measures), "measure"),
                names=listed(map(repr, measures), most=12),
                measures=measures,
                first=next(iter(measures), ...),
            )
        )
    if asked is None and plan.analysed and len(plan.inner) > 1:
        _refuse_unrelated([c for c in columns if name_key(c.measure) not in plan.used], plan)
    return measures


def _find(name: Any, measures: list[str], argument: str) -> str:
    matches = [name] if name in measures else [m for m in measures if name_key(m) == name_key(name)]
    matches = matches or [m for m in measures if name_key(split_label(m)[0]) == name_key(name)]
    if len(matches) != 1:
        raise RatingsError(
            Message(
                "There is no measure {name!r} for {argument}.{suggestion}\nThe measures are "
                "{measures}.",
                name=name,
                argument=Argument(argument),
                suggestion=did_you_mean(name, measures),
                measures=listed(map(repr, measures), most=12),
            )
        )
    return matches[0]


def _refuse_unrelated(columns: Sequence[Column], plan: Plan) -> None:
    """patient_age and patient_sex fit "{measure}_{rater}", but have no rater of the others."""
    main, *others = related_sets(columns, plan.inner)
    if not others or MEASURE not in plan.inner:
        return
    raise RatingsError(
        Message(
            "Columns {columns} fit the pattern, but no part of their names is in the other "
            "columns of scores.\nTo leave them out, {pass} {measures}. If they are ratings "
            "too, {pass} {scores='all'}.",
            columns=listed((column.title for column in chain(*others)), most=5),
            measures=list_argument("scores", (column.measure for column in main)),
        )
    )
