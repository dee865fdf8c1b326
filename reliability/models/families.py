"""What kind of score a table holds: measurements, censored ones, or ordered categories."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.data.labels import plain
from reliability.data.ratings import Grades, Ratings
from reliability.data.scores.categories import Categories, code_categories
from reliability.data.scores.censoring import ARGUMENTS, Censored
from reliability.data.scores.transforms import TRANSFORMS
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, require_choice
from reliability.models.oddities import codes_among_grades, suspected_codes
from reliability.options import FAMILY, LINK
from reliability.words import counted, listed

MOST_CATEGORIES = 30
# Covariates give each rating a likelihood of its own, and a fit of more takes seconds.
_MOST_UNASKED = 20_000


def read_scores(table: Table, among: Booleans | None = None) -> Ratings:
    """The ratings, as the table's `family`, limits and cells say that they are."""
    arguments = table.arguments
    require_consistent(arguments)
    if arguments.get("family") is None:
        censored = Censored.read(table)
        ratings = censored.ratings(among)
        if ratings.sides is None:
            return ratings
        written = censored.written[ratings.positions]
        # A zero below the limit is how many laboratories write "none detected".
        moved = written[(written != censored.scores[ratings.positions]) & (written != 0)]
        suspects = suspected_codes(written[None], TRANSFORMS[None]).get(0, [])
        return _with_codes(
            ratings, written, [s for s in suspects if s in moved], "beyond the limit"
        )
    codes, categories = code_categories(table, arguments.get("categories"))
    ratings = table.ratings(codes, among)
    _require_family(arguments["family"], categories)
    grades = Grades(tuple(categories.labels), arguments.get("link") or "probit")
    ratings = replace(ratings, grades=grades, unit=None)
    if categories.order != "numbers":
        return ratings
    written = categories.keys[ratings.scores.astype(np.intp)]
    return _with_codes(ratings, written, codes_among_grades(np.unique(written)), "a category")


def is_quick(ratings: Ratings) -> bool:
    """Whether a latent model of these ratings may be fitted without being asked for."""
    return len(ratings) <= _MOST_UNASKED or not ratings.fixed.names


def require_consistent(arguments: Mapping[str, Any]) -> None:
    family = arguments.get("family")
    for option in (FAMILY, LINK):
        if arguments.get(option.name) is not None:
            require_choice(option.name, arguments[option.name], option.choices)
    if family is None:
        names = ["categories", "link"]
        fault = "{given} is for categories. {Pass} {family='ordinal'} or {family='binary'} with it."
    else:
        names = ["transform", *ARGUMENTS.values()]
        fault = (
            "{given} is for measurements, and {family=chosen} uses only the order of the "
            "categories. Leave one of them out."
        )
    for name in names:
        if arguments.get(name) is not None:
            raise RatingsError(Message(fault, given=Argument(name), chosen=family))


def _require_family(family: str, categories: Categories) -> None:
    if family == "binary" and len(categories) > 2:
        raise RatingsError(
            Message(
                "{family='binary'} needs two categories, and there are {count}: {labels}.\n"
                "If they are ordered grades, {pass} {family='ordinal'}; if they have no order, use "
                "{categorical_agreement()}. Correct any misspelling, and name any code for a "
                "missing value with {missing=}.",
                count=f"{len(categories):,}",
                labels=listed(map(repr, categories.labels), most=8),
            )
        )
    if len(categories) > 2:  # two give the same ICC in either order
        categories.require_order(Argument("family", family))
    if len(categories) > MOST_CATEGORIES:
        raise RatingsError(
            Message(
                "The scores have {count}, and the limit for {family='ordinal'} is {most}. Leave "
                "it out to analyse them as measurements, apart from any grades, and with "
                "{transform='rank'} if only their order counts.",
                count=counted(len(categories), "different value"),
                most=MOST_CATEGORIES,
            )
        )


def _with_codes(ratings: Ratings, written: Floats, suspects: list[float], taken_as: str) -> Ratings:
    """With a note on the `suspects`, which look like codes for a missing value."""
    codes = list(map(plain, suspects))
    if not codes:
        return ratings
    note = Message(
        "A score of {scores}, in {count}, looks like a code for a missing value, but was taken to "
        "be {taken_as}. If it is a code, {pass} {missing=codes}.",
        kind="suspected code",
        scores=listed(codes, last="or"),
        count=counted(np.isin(written, codes).sum(), "rating"),
        taken_as=taken_as,
        codes=codes[0] if len(codes) == 1 else codes,
    )
    return replace(ratings, notes=(note, *ratings.notes))
