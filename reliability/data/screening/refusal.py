"""The message that refuses ratings="all": the doubtful columns, and the lists to pass instead."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reliability.data.arguments import LONGEST_LIST
from reliability.data.screening.likeness import Measure
from reliability.data.screening.profiles import Profile
from reliability.errors import RatingsError
from reliability.messages import Message, Text, joined
from reliability.words import counted, listed

_MOST_SHOWN = 8

NOT_ALL = Message(
    "Not every column is a rater of the same thing, so {ratings='all'} cannot be used."
)

Faults = dict[Profile, str]  # what follows the column's name in a sentence


def refusal(
    profiles: list[Profile],
    faults: Faults,
    serials: list[Profile],
    measures: list[Measure],
    has_subject: bool,
    truncated: bool,
    lead: Message,
) -> RatingsError:
    """`truncated` says that not every column was compared."""
    measures = [replace(m, columns=sorted(m.columns, key=profiles.index)) for m in measures]
    several = [measure for measure in measures if len(measure.columns) > 1]
    offered = [m for m in several if m.agrees] or sorted(
        several, key=lambda measure: measure.standing
    )[-1:]
    offered.sort(key=lambda measure: profiles.index(measure.columns[0]))
    unlike = [column for m in measures if m not in offered for column in m.columns]
    identifiers = sorted([*serials, *filter(_all_differ, unlike)], key=profiles.index)
    faults |= {c: f"does not go with the others: it holds {c.contents}" for c in unlike}
    faults |= dict.fromkeys(identifiers, "looks like identifiers")
    named = sorted(faults, key=profiles.index)
    lines: list[Text] = [lead]
    lines += [f"- Column {column.name!r} {faults[column]}." for column in named[:_MOST_SHOWN]]
    if len(named) > _MOST_SHOWN:
        lines.append(f"- Also doubtful: {names(named[_MOST_SHOWN:])}.")
    if len(profiles) > 2 * len(profiles[0].numbers):
        lines.append(
            Message(
                "If each row is a rater and each column a subject, name the raters' column with "
                "{rater=}, in place of any {subject=}. What follows applies only if the rows are "
                "subjects."
            )
        )
    lines += _choices(offered, truncated=truncated)
    if identifiers and not has_subject:
        lines.append(
            Message(
                "If {name!r} names the subjects, {pass} {subject=name}.", name=identifiers[0].name
            )
        )
    if offered and any(column not in identifiers for column in unlike):
        lines.append(
            "If a column above is a rater after all, add it to the list, once its scores have the "
            "same unit or the same spelling as the others."
        )
    return RatingsError(joined(lines, "\n"))


def _choices(offered: Sequence[Measure], *, truncated: bool) -> list[Text]:
    if not offered:
        return [
            Message(
                "No two columns look like ratings of one thing. If they are, give them the same "
                "unit or the same spelling, and list them in {ratings=[...]}. If each row is one "
                "rating, {pass} {subject=}, {rater=} and {score=} instead."
            )
        ]
    choices = [(_contents(m), _argument(m, truncated)) for m in offered[:_MOST_SHOWN]]
    if len(offered) == 1:
        [(contents, argument)] = choices
        return [
            Message(
                "The others hold {contents}. Check that they all rate the same thing, which the "
                "numbers cannot prove. If they do, {pass} {argument}",
                contents=contents,
                argument=argument,
            )
        ]
    hidden = len(offered) - len(choices)
    return [
        f"The table seems to hold {len(offered):,} different measures, each with its own columns. "
        "Analyse one at a time:",
        *(
            Message("- holding {contents}: {argument}", contents=contents, argument=argument)
            for contents, argument in choices
        ),
        *[f"- and {counted(hidden, 'more measure')}"] * (hidden > 0),
    ]


def _argument(measure: Measure, truncated: bool) -> Message:
    if truncated or len(measure.columns) > LONGEST_LIST:
        first = ", ".join(repr(column.name) for column in measure.columns[:3])
        return Message("{ratings=[...]} with {first} and the rest of them.", first=first)
    return Message("{ratings=names}", names=[column.name for column in measure.columns])


def _contents(measure: Measure) -> str:
    numbers = np.concatenate([column.numbers for column in measure.columns])
    return replace(measure.columns[0], numbers=numbers).contents


def _all_differ(column: Profile) -> bool:
    """Whether every row has its own name, or its own long number, as identifiers do."""
    n = len(column.present) + column.words.total()
    if len(column.shares) < n or n < 0.9 * len(column.numbers):
        return False
    if column.kind == "text":
        return all(len(word.split()) <= 3 for word in column.words)
    return column.step == 1 and column.levels[0] >= 1000


def names(columns: Sequence[Profile], most: int = _MOST_SHOWN) -> str:
    return listed((repr(column.name) for column in columns), most=most)
