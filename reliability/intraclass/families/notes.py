"""The notes on ICCs of categories and of censored scores."""

from collections.abc import Iterator

import numpy as np

from reliability.data.ratings import Ratings
from reliability.intraclass import notes
from reliability.intraclass.coefficients import Coefficients
from reliability.intraclass.design_notes import design_notes, rater_notes
from reliability.messages import Message, as_message
from reliability.models.forms import ONE_WAY
from reliability.models.latent_study import LatentStudy
from reliability.wording import latent
from reliability.wording.names import Nouns
from reliability.words import listed

_FEW_SUBJECTS = 10  # outside the commonest category
_FEWEST_CONSTANT = 10  # ratings, for it to be odd that they are all the same
THESE_RATERS_ONLY = Message(
    "The interval is for these raters only. For other raters like them, {pass} {form='ICC(A,1)'}; "
    "with so few, it may then be much wider.",
    kind="these raters only",
)


def latent_notes(result: Coefficients, study: LatentStudy) -> Iterator[Message]:
    ratings, nouns = study.ratings, Nouns(study.ratings)
    yield from notes.codes(result)
    yield from map(as_message, ratings.notes)
    yield from latent.notes(ratings)
    yield from design_notes(study, nouns)
    yield from _left_out(study, nouns)
    for note in notes.boundaries(result, nouns):
        yield _no_residual(study, nouns) if note.kind == "zero residual" else note
    if study.structure.primary:
        yield from rater_notes(study, nouns)
        yield from _constant(ratings, study.structure.facets[0], nouns)
    if ratings.grades:
        yield from _rare(ratings, nouns)


def _left_out(study: LatentStudy, nouns: Nouns) -> Iterator[Message]:
    form = study.headline
    components = study.components(form)
    fitted = {*components.names, *components.merged}
    lost = [
        t for t in study.models.identified.terms if t.startswith("cluster:") and t not in fitted
    ]
    if lost and form.model != ONE_WAY:
        yield Message(
            "The model leaves out {terms}, which cannot be estimated accurately in this design. "
            "Any such variance counts as error, and the intervals may be a little narrow.",
            kind="left out term",
            terms=listed(map(nouns.term_in_prose, lost)),
        )


def _no_residual(study: LatentStudy, nouns: Nouns) -> Message:
    ratings = study.ratings
    subject = ratings.factors["subject"]
    if (ratings.scores[subject.representatives][subject.codes] == ratings.scores).all():
        text = nouns.fill(
            "No two ratings of a {subject} differ, so agreement is estimated as perfect. The lower "
            "limit shows how far short of that it could be. Check that no ratings were copied."
        )
    elif study.structure.replicated or study.structure.facets[1:]:
        text = "The residual variance is estimated at zero: the other terms explain every rating."
    else:
        text = nouns.fill(
            "The ratings never put two {subjects} in opposite orders, so the residual variance is "
            "estimated at zero, and all disagreement is put down to steady shifts."
        )
    return Message("{text}", kind="zero residual", text=text)


def _constant(ratings: Ratings, role: str, nouns: Nouns) -> Iterator[Message]:
    factor = ratings.factors[role]
    kinds = ratings.scores if ratings.sides is None else ratings.sides
    first = kinds[factor.representatives]
    same = (factor.sums(1.0 * (kinds != first[factor.codes])) == 0) & (
        factor.counts >= _FEWEST_CONSTANT
    )
    if len(levels := np.flatnonzero(same if ratings.grades else same & (first != 0))):
        yield Message(
            "Every rating of {noun} {names} is {where}, so the data set no limit on how far "
            "{whose} from the others. Read the intervals with care.",
            kind="constant rater",
            noun=nouns.many(role) if len(levels) > 1 else nouns.one(role),
            names=listed((factor.label(int(level)) for level in levels), most=5),
            where="in one category" if ratings.grades else "beyond a limit",
            whose="they lie" if len(levels) > 1 else f"that {nouns.one(role)} lies",
        )


def _rare(ratings: Ratings, nouns: Nouns) -> Iterator[Message]:
    assert ratings.grades is not None
    usual = np.bincount(ratings.scores.astype(np.intp)).argmax()
    subject = ratings.factors["subject"]
    count = len(np.unique(subject.codes[ratings.scores != usual]))
    if count < min(_FEW_SUBJECTS, subject.size / 2):
        yield Message(
            "Only {subjects} had any rating other than {label!r}, so these data say little about "
            "the ICC or kappa.",
            kind="rare finding",
            subjects=nouns.counted(count, "subject"),
            label=ratings.grades.labels[usual],
        )
