"""The random terms that a design calls for, and those that its data can tell apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from reliability.codes import Grouping
from reliability.ratings.structure import REPLICATE, Structure
from reliability.reml.design import RESIDUAL

# Each term with everything that must be the same for two ratings to share its effect.
TermRoles = dict[str, frozenset[str]]


def term_roles(structure: Structure) -> TermRoles:
    """Subjects crossed with every facet, with any centres and clusters around them."""
    facets = structure.facets
    parts: list[tuple[str, ...]] = [(role,) for role in ("subject", *facets)]
    parts += [(role,) for role in ("cluster", "centre") if role in structure.sizes]
    if structure.nested_in_centres:
        parts += [("centre", facet) for facet in facets]
    for size in range(2, len(facets) + 2):
        parts += combinations(sorted(("subject", *facets), key=_NAMING_ORDER.index), size)
    cell = frozenset(("subject", *facets))
    roles: TermRoles = {}
    for part in parts:
        closed = structure.closure(part)
        distinct = closed not in roles.values() and (structure.replicated or closed != cell)
        if len(part) == 1 or distinct:
            roles[":".join(part)] = closed
    return roles | {RESIDUAL: cell | {REPLICATE}}


_NAMING_ORDER = ("subject", "centre", "rater", "occasion")


@dataclass(frozen=True)
class Identified:
    """`merged` terms are estimated together with a host; `absorbed` ones only repeat a host."""

    terms: dict[str, Grouping]
    merged: dict[str, str]
    absorbed: dict[str, str]


def identify(candidates: Mapping[str, Grouping], *, absorb: bool) -> Identified:
    """Keep one of each set of terms that group the ratings in the same way.

    With `absorb`, an interaction that adds nothing to one of its own parts is left out: where
    each subject has one rater, subject:rater is just the subject.
    """
    found = Identified({}, {}, {})
    for name, term in candidates.items():
        host = next((kept for kept, other in found.terms.items() if term.same_as(other)), None)
        parts = set(name.split(":"))
        twins = [host, *(m for m, h in found.merged.items() if h == host)] if host else []
        if term.size == len(term.codes):
            twins, host = [m for m, h in found.merged.items() if h == RESIDUAL], RESIDUAL
        if host is None:
            found.terms[name] = term
        elif absorb and any(parts > set(twin.split(":")) for twin in twins):
            found.absorbed[name] = host
        else:
            found.merged[name] = host
    return found
