"""The part of the methods that says who rated whom, and what became of the gaps."""

from collections.abc import Iterator

import numpy as np

from reliability.data.design.structure import Structure
from reliability.data.ratings import Ratings
from reliability.wording.design import ratings_each
from reliability.wording.names import Nouns
from reliability.wording.sentences import RETEST_INTERVAL, exclusions, transformation
from reliability.words import counted, listed

AT_RANDOM = "Absent ratings were assumed to be missing at random."
_OPENINGS = {
    None: "{study} was assessed from {ratings} of {sample}, not tied to particular raters.",
    "rater": "{study} was assessed from {ratings} of {sample} by {levels}.",
    "occasion": "{study} was assessed from {ratings} of {sample} at {levels}.",
    "centre": "{study} was assessed from {ratings} of {sample} at {levels}.",
}
_COMPLETE = {
    ("rater",): "Every {rater} rated every {subject} once.",
    ("occasion",): "Every {subject} was measured once at every {occasion}.",
    ("centre",): "Every {subject} was measured once at every {centre}.",
    ("rater", "occasion"): "Every {rater} rated every {subject} once at every {occasion}.",
}
_FURTHER_FACETS = {
    "occasion": "Ratings were made at {levels}.",
    "centre": "The {subjects} were measured at more than one {centre}, with {levels} in all.",
}


def design(
    study: str, structure: Structure, ratings: Ratings | None, *, by_likelihood: bool = True
) -> Iterator[str]:
    """`study` opens the first sentence, as in "Inter-rater reliability of diameter"."""
    nouns, role = Nouns(ratings), structure.primary
    yield _OPENINGS[role].format(
        study=study,
        ratings=counted(structure.n_ratings, "rating"),
        sample=nouns.counted(structure.sizes["subject"], "subject"),
        levels=role and nouns.counted(structure.sizes[role], role),
    )
    if ratings is None:
        yield "The analysis started from the mean squares of an analysis of variance."
        return
    for facet in structure.facets[1:]:
        levels = nouns.counted(structure.sizes[facet], facet)
        yield nouns.fill(_FURTHER_FACETS[facet], levels=levels)
    yield from groupings(structure, ratings, nouns)
    yield from _gaps(structure, ratings, nouns, by_likelihood)
    yield transformation(ratings)


def groupings(structure: Structure, ratings: Ratings, nouns: Nouns) -> Iterator[str]:
    sizes, factors = structure.sizes, ratings.factors
    if structure.nested_in_centres:
        yield nouns.fill("Each {subject} belonged to one of {n:,} {centres}.", n=sizes["centre"])
    if "centre" in sizes and "rater" in structure.facets:
        yield nouns.fill(
            "Each {centre} had its own {raters}."
            if structure.local
            else "Some or all {raters} served more than one {centre}."
        )
    if "cluster" in sizes:
        yield nouns.fill(
            "The {subjects} were grouped in {n:,} clusters, defined by {column}.",
            n=sizes["cluster"],
            column=factors["cluster"].column,
        )
    if structure.replicated:
        yield f"Ratings were repeated with the same {listed(map(nouns.one, structure.facets))}."


def completeness(structure: Structure, nouns: Nouns) -> str:
    return nouns.fill(_COMPLETE.get(structure.facets, "")) * structure.complete


def _gaps(
    structure: Structure, ratings: Ratings, nouns: Nouns, by_likelihood: bool
) -> Iterator[str]:
    listwise = "incomplete subject" in ratings.excluded
    if listwise:
        yield nouns.fill(
            "Only {subjects} with a complete set of ratings were analysed (listwise deletion)."
        )
    elif (complete := completeness(structure, nouns)) and not ratings.excluded:
        yield complete
    else:
        yield f"Each {nouns.one('subject')} contributed {ratings_each(ratings)}."
    yield exclusions(ratings)
    if not listwise and (not structure.complete or ratings.excluded):
        which = "remaining" if ratings.excluded else "available"
        yield f"All {which} ratings were used, and none was imputed."
        unequal = structure.facets and np.ptp(ratings.factors["subject"].counts)
        if by_likelihood and (ratings.excluded or unequal):
            yield AT_RANDOM


def to_add(structure: Structure, ratings: Ratings | None) -> Iterator[str]:
    """The items of the GRRAS guideline that no table of ratings can supply."""
    yield "How subjects were sampled, their characteristics, and how the sample size was chosen."
    yield "The measuring instrument or scale, and its units."
    yield "How raters were chosen, and their training and experience."
    yield "Whether raters were blinded to other ratings and to clinical information."
    untimed = ratings is None or ratings.time is None
    if untimed and "occasion" in structure.facets:
        yield RETEST_INTERVAL
    if untimed and (structure.replicated or not structure.facets):
        yield "The time between repeated ratings of a subject, and their order."
    if "centre" in structure.sizes:
        yield "How centres were chosen, and how they were calibrated."
    if ratings is None:
        yield "The source of the mean squares, and how it handled missing ratings."
    elif ratings.excluded or not structure.complete:
        yield "How ratings were allocated, and the reasons for any that are missing."
