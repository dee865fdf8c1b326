"""Which random terms are integrated by quadrature (inner), and which by Laplace (outer)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.errors import NotEstimableError
from reliability.messages import Message
from reliability.words import listed

# Laplace's approximation needs this many ratings a level, on average, of a term that crosses the
# subjects, and this many subjects a level of one that holds them.
FEWEST_RATINGS, FEWEST_SUBJECTS = 5, 8


@dataclass(frozen=True, eq=False)
class Layout:
    """One way to integrate the inner terms: `levels` are nested, from the coarsest.

    One more term may be `crossed` with some of them, as a subject's visits are with its raters.
    The mean of its effects joins the effect of its `host`, and their contrasts are integrated too.
    """

    levels: dict[str, Grouping]
    places: Grouping  # each rating's level of the crossed term, counted within its host
    crossed: str = ""
    host: str = ""
    within_crossed: tuple[str, ...] = ()

    @cached_property
    def loadings(self) -> Floats:
        """(place, contrast). Like the mean, each has a mean square of 1."""
        size = self.places.size
        return np.linalg.qr(np.tri(size))[0][:, 1:] * np.sqrt(size)

    @cached_property
    def most_members(self) -> dict[str, int]:
        """Of the next level, or ratings, in one group of each level."""
        groups = list(self.levels.values())
        inside = [*(fine.parents(coarse) for coarse, fine in pairwise(groups)), groups[-1]]
        return {name: int(g.counts.max()) for name, g in zip(self.levels, inside, strict=True)}


@dataclass(frozen=True, eq=False)
class Nesting:
    """Terms are in order from the fewest levels to the most."""

    inner: dict[str, Grouping]
    outer: dict[str, Grouping]
    layouts: list[Layout]


def arrange(terms: Mapping[str, Grouping], subject: str | None) -> Nesting:
    """Without a `subject`, the term with the most levels takes its part."""
    ordered = dict(sorted(terms.items(), key=lambda item: (item[1].size, item[0])))
    anchor = terms[subject or list(ordered)[-1]]
    inner = {name: term for name, term in ordered.items() if _needs_quadrature(term, anchor)}
    outer = {name: term for name, term in ordered.items() if name not in inner}
    if layouts := list(_layouts(inner, subject)):
        return Nesting(inner, outer, layouts)
    crossed = [
        name
        for name, term in inner.items()
        if not all(term.within(other) or other.within(term) for other in inner.values())
    ]
    raise NotEstimableError(
        Message(
            "The terms {names} cross each other and have few ratings a level, so their variances "
            "cannot be estimated accurately from categories or censored scores. Leave one out.",
            kind="cannot integrate",
            names=listed(crossed),
            terms=crossed,
        )
    )


def require_enough_ratings(name: str, fixed: Grouping) -> None:
    """Fixed levels rely on Laplace's approximation too."""
    if len(fixed.codes) < FEWEST_RATINGS * fixed.size:
        raise NotEstimableError(
            Message(
                "Each {name} has fewer than {fewest} ratings on average, which is too few to "
                "estimate its own effect from categories or censored scores.",
                kind="cannot integrate",
                name=name,
                fewest=FEWEST_RATINGS,
                terms=[name],
            )
        )


def _needs_quadrature(term: Grouping, anchor: Grouping) -> bool:
    if anchor.within(term):
        return anchor.size < FEWEST_SUBJECTS * term.size
    return term.within(anchor) or len(term.codes) < FEWEST_RATINGS * term.size


def _are_nested(terms: dict[str, Grouping]) -> bool:
    return all(fine.within(coarse) for coarse, fine in pairwise(terms.values()))


def _layouts(inner: dict[str, Grouping], subject: str | None) -> Iterator[Layout]:
    if _are_nested(inner):
        yield Layout(inner, Grouping.whole(len(next(iter(inner.values())).codes)))
        return
    for name, term in inner.items():
        levels = {other: groups for other, groups in inner.items() if other != name}
        hosts = [other for other, groups in levels.items() if term.within(groups)]
        if not hosts or not _are_nested(levels):
            continue
        parents = term.parents(levels[hosts[-1]])
        # A third level adds a dimension, which a cluster's term is not worth.
        if parents.counts.max() <= (3 if subject in (None, hosts[-1]) else 2):
            ranks = parents.codes.argsort(kind="stable").argsort()
            places = ranks - (parents.counts.cumsum() - parents.counts)[parents.codes]
            within = tuple(other for other, groups in levels.items() if groups.within(term))
            yield Layout(levels, Grouping.of(places[term.codes]), name, hosts[-1], within)
