"""What all the outcomes share: faults of the design, and notes on the data."""

from collections.abc import Iterator

import numpy as np

from reliability.data.cells.places import count_rows
from reliability.data.outcomes import Outcomes
from reliability.data.ratings import Ratings
from reliability.data.source import reading_notes
from reliability.errors import RatingsError
from reliability.messages import Text
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.wording.sentences import about_groups, group_name
from reliability.words import counted

_MOST_GROUP_NOTES = 20


def check_design(outcomes: Outcomes, settings: Settings) -> tuple[Ratings | None, list[Text]]:
    """Faults that every outcome shares are errors, not statuses.

    Returns the ratings of a group that can be analysed, and the notes on the data.
    """
    shared = len(reading_notes(outcomes.table.frame))
    by_level: dict[int, tuple[Text, ...]] = {}
    failure, example, left_out = None, None, 0
    for level, table, scores in outcomes.by_group():
        rated = np.where(np.isnan(scores).all(axis=0), np.nan, 0.0)
        if np.isnan(rated).all():
            continue
        ratings = table.ratings(rated)
        left_out += len(rated) - len(ratings)
        by_level[level] = tuple(_of_each(note, outcomes) for note in ratings.notes[shared:])
        if example is None:
            try:
                study = Study(ratings, ratings.scores[None], settings)
                study.form(settings.form or study.forms[0].name)
                example = ratings
            except RatingsError as error:
                failure = failure or error
    if failure and example is None:
        raise failure
    notes = _group_notes(outcomes, by_level, left_out)
    return example, [*reading_notes(outcomes.table.frame), *notes]


def _of_each(note: Text, outcomes: Outcomes) -> Text:
    """Gaps that all the measures share are counted once, which is not the number of blanks."""
    if outcomes.names[1:] and isinstance(note, str) and note.endswith(" with no score."):
        return note.replace("Left out:", "Left out of each measure:")
    return note


def _group_notes(
    outcomes: Outcomes, by_level: dict[int, tuple[Text, ...]], left_out: int
) -> Iterator[Text]:
    if (groups := outcomes.groups) is None:
        yield from by_level.get(0, ())
        return
    if lost := count_rows(outcomes.table.frame, groups.column, groups.codes < 0):
        yield f"Left out: {counted(lost, 'row')} with no {groups.column}."
    notes = [(level, note) for level in sorted(by_level) for note in by_level[level]]
    for level, note in notes[:_MOST_GROUP_NOTES]:
        yield about_groups(group_name(groups.column, groups.label(level)), note)
    if (hidden := len(notes) - _MOST_GROUP_NOTES) > 0:
        yield (
            f"Not shown: {counted(hidden, 'more note')} on single groups. Left out of all groups "
            f"together: {counted(left_out, 'rating')}, blank ones included."
        )
