"""From the data arguments to the ratings that a measure of agreement can use."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.data.arguments import Data, Names, as_list
from reliability.data.design.exclusions import complete_subjects
from reliability.data.design.structure import describe
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import Categories, code_categories
from reliability.data.scores.counts import load_counts
from reliability.data.screening.likeness import Likeness
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Call, Message, require_choice
from reliability.models.forms import FACET_NOUNS
from reliability.words import counted, listed

_SAME_RATERS = Message(
    "A rater's name was taken to mean the same rater at every centre. If each centre has its own "
    "raters under those names, {pass} {nested=['rater']}."
)


def measured(
    call: str, data: Data, arguments: Mapping[str, Any], likeness: Likeness = "scores"
) -> Ratings:
    """Ratings whose scores are numbers."""
    table = Table.load(data, arguments, likeness=likeness).for_call(call)
    return table.ratings(if_repeated=_if_repeated(call))


def categorised(
    call: str,
    data: Data,
    arguments: Mapping[str, Any],
    categories: Iterable[Any] | None,
    likeness: Likeness = "scores",
    *,
    two_raters: bool = False,
    ordered: bool = False,
) -> tuple[Ratings, Categories]:
    """Ratings whose scores are codes into the categories. The flags help to read counts."""
    counts = arguments.get("counts", False)
    require_choice("counts", counts, [False, True])
    if counts:
        table, codes, scale = load_counts(
            data, arguments, categories, two_raters=two_raters, ordered=ordered
        )
    else:
        # Most coefficients do not ask who rated, and the others are usually pooled over centres.
        table = Table.load(data, arguments, likeness=likeness, central_raters=True)
        codes, scale = code_categories(table, categories)
    return coded_ratings(call, table, codes), scale


def coded_ratings(call: str, table: Table, codes: Floats, among: Booleans | None = None) -> Ratings:
    ratings = table.ratings(codes, among, _if_repeated(call))
    centre = ratings.factors.get("centre")
    for role in ("subject", "cluster"):
        if centre and role in ratings.factors and not ratings.factors[role].within(centre):
            raise RatingsError(
                Message(
                    "{call} takes its interval over centres, so each {role} must be in one centre, "
                    "and here some are in several. If the centres rated the same subjects, name "
                    "their column with {rater=}; otherwise leave out {centre=}.",
                    call=Call(call),
                    role=role,
                )
            )
    rater = ratings.factors.get("rater")
    if centre and rater and table.arguments.get("nested") is None and not rater.within(centre):
        return replace(ratings, notes=(*ratings.notes, _SAME_RATERS))
    return ratings


def rater_role(call: str, ratings: Ratings) -> str | None:
    """What takes the rater's part: raters, or else visits."""
    facets = describe(ratings).facets
    if len(facets) > 1:
        raise RatingsError(
            Message(
                "{call} compares raters or visits, and these data have several of both. Keep the "
                "rows of one visit to compare raters, or those of one rater to compare visits."
                "{how}",
                call=Call(call),
                how=" In a pattern, write its name in place of the field."
                if ratings.origin.layout
                else "",
            )
        )
    return facets[0] if facets else None


def required_role(call: str, ratings: Ratings, instead: str) -> str:
    role = rater_role(call, ratings)
    if role is None:
        raise RatingsError(
            Message(
                "{call} needs to know who gave each rating, among at least two raters. Name that "
                "column with {rater=} (or {occasion=}, for visits), or use {instead}.",
                call=Call(call),
                instead=Call(instead),
            )
        )
    centre = ratings.factors.get("centre")
    if centre and centre.size > 1 and ratings.factors[role].within(centre):
        raise RatingsError(
            Message(
                "{call} needs the same {noun} for every subject, and here each centre has its own. "
                "Use {categorical_agreement()} or {krippendorff_alpha()}.",
                call=Call(call),
                noun=FACET_NOUNS[role],
            )
        )
    return role


def complete_pairs(
    call: str, ratings: Ratings, pair: Names | None, instead: str
) -> tuple[Ratings, str]:
    """The subjects that both of two raters rated, and the raters' role."""
    role = required_role(call, ratings, instead)
    ratings = two_raters(call, ratings, role, pair, instead)
    return complete_subjects(ratings, role), role


def two_raters(call: str, ratings: Ratings, role: str, pair: Names | None, instead: str) -> Ratings:
    """Keep the raters of `pair`, and put them in its order."""
    factor, noun = ratings.factors[role], FACET_NOUNS[role]
    if pair is None and factor.size == 2:
        return ratings
    labels, wanted = [str(label) for label in factor.labels], [str(x) for x in as_list(pair)]
    if len(set(wanted)) != 2 or len(wanted) != 2:
        raise RatingsError(
            Message(
                "{call} compares two {noun}, and these data have {labels}.\n"
                "Choose two, as in {pair=example}, or use {instead}.",
                call=Call(call),
                noun=noun,
                labels=listed(map(repr, labels), most=6),
                example=labels[:2],
                instead=Call(instead),
            )
        )
    for name in wanted:
        require_choice("pair", name, labels)
    first, second = map(labels.index, wanted)
    chosen = np.isin(factor.codes, [first, second])
    ratings = keep(ratings, chosen, f"not in the pair of {noun}", f"of the other {noun}")
    if first < second:
        return ratings
    factor = ratings.factors[role]
    swapped = replace(factor, codes=1 - factor.codes, values=factor.values[::-1])
    return replace(ratings, factors={**ratings.factors, role: swapped})


def rated_twice(ratings: Ratings) -> Ratings:
    subject = ratings.factors["subject"]
    paired = (subject.counts > 1)[subject.codes]
    return keep(ratings, paired, "subject rated once", "of subjects that were rated only once")


def keep(ratings: Ratings, wanted: Booleans, reason: str, which: str) -> Ratings:
    """Leave out the other ratings, with a count in the notes."""
    if wanted.all():
        return ratings
    if not wanted.any():
        raise RatingsError(f"No rating can be used: all {len(ratings):,} are {which}.")
    kept = ratings.take(np.flatnonzero(wanted), left_out=reason)
    note = Message(
        "Left out: {count} {which}.",
        kind="left out",
        routine=True,  # the Results count them
        count=counted(len(ratings) - len(kept), "rating"),
        which=which,
    )
    return replace(kept, notes=(*kept.notes, note))


def require_subjects(call: str, ratings: Ratings, fewest: int) -> None:
    if (n := ratings.factors["subject"].size) < fewest:
        raise RatingsError(
            Message(
                "{call} needs at least {fewest} usable subjects; these data have {n}.",
                call=Call(call),
                fewest=fewest,
                n=n,
            )
        )


def constant_raters(ratings: Ratings, role: str) -> list[str]:
    """The quoted labels of those who gave every subject the same score."""
    factor, scores = ratings.factors[role], ratings.scores
    varies = factor.sums(1.0 * (scores != scores[factor.representatives][factor.codes]))
    return [repr(factor.label(int(level))) for level in np.flatnonzero(varies == 0)]


def _if_repeated(call: str) -> Message:
    return Message(
        "{call} needs one rating of a subject from each rater. If a label was mistyped or a row "
        "entered twice, correct it. If they are repeats, compare raters by keeping each one's "
        "first rating of a subject; or compare one rater's repeats by keeping that rater's rows "
        "and naming the column that numbers them with {occasion=}.",
        call=Call(call),
    )
