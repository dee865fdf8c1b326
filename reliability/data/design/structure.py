"""The facts of a rating design: what is crossed with what, and how complete it is."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from reliability.codes import Grouping, connected_groups
from reliability.data.ratings import Ratings
from reliability.errors import RatingsError
from reliability.messages import Message
from reliability.words import counted

REPLICATE = "replicate"
_NAMING_ORDER = ("subject", "centre", "rater", "occasion")


@dataclass(frozen=True)
class Structure:
    """A facet is a way in which two ratings of one subject differ: rater, occasion or centre."""

    sizes: Mapping[str, int]  # levels by role
    n_ratings: int
    facets: tuple[str, ...]
    k: float  # harmonic mean, over subjects, of the first facet's levels
    ratings_per_subject: float  # harmonic mean
    complete: bool
    q: float = 0.0
    replicated: bool = False
    containers: Mapping[str, frozenset[str]] = field(default_factory=dict)  # facets lying in others
    local: bool = False  # whether each level of the first facet lies within one centre

    @classmethod
    def of_table(cls, n: int, k: int) -> "Structure":
        return cls({"subject": n, "rater": k}, n * k, ("rater",), k, k, complete=True)

    @property
    def primary(self) -> str | None:
        """The facet that takes the rater's part."""
        return self.facets[0] if self.facets else None

    @property
    def plain(self) -> bool:
        """Subjects by at most one facet, with no centres, clusters or replicates around them."""
        return set(self.sizes) == {"subject", *self.facets[:1]} and not self.replicated

    @property
    def nested_in_centres(self) -> bool:
        return "centre" in self.sizes and "centre" not in self.facets

    @cached_property
    def term_roles(self) -> dict[str, frozenset[str]]:
        """The design's random terms, each with all that two ratings must share to share its effect.

        Subjects are crossed with every facet, with any centres and clusters around them.
        """
        facets = self.facets
        parts: list[tuple[str, ...]] = [(role,) for role in ("subject", *facets)]
        parts += [(role,) for role in ("cluster", "centre") if role in self.sizes]
        if self.nested_in_centres:
            parts += [("centre", facet) for facet in facets]
        for size in range(2, len(facets) + 2):
            parts += combinations(sorted(("subject", *facets), key=_NAMING_ORDER.index), size)
        if "cluster" in self.sizes:
            parts += [("cluster", *part[1:]) for part in parts if part[0] == "subject" and part[1:]]
        cell = frozenset(("subject", *facets))
        roles: dict[str, frozenset[str]] = {}
        for part in parts:
            closed = self.closure(part)
            distinct = closed not in roles.values() and (self.replicated or closed != cell)
            if len(part) == 1 or distinct:
                roles[":".join(part)] = closed
        return roles | {"residual": cell | {REPLICATE}}

    def closure(self, roles: Iterable[str]) -> frozenset[str]:
        """`roles`, and every facet that is settled once they are."""
        return frozenset(roles).union(*(self.containers.get(role, ()) for role in roles))

    def one_way(self) -> "Structure":
        """The same ratings, with no record of who gave them."""
        sizes = {role: size for role, size in self.sizes.items() if role not in self.facets}
        return replace(
            self, sizes=sizes, facets=(), k=self.ratings_per_subject, q=0.0, replicated=False
        )


def describe(ratings: Ratings) -> Structure:
    factors = {role: factor for role, factor in ratings.factors.items() if factor.size > 1}
    subject, n = ratings.factors["subject"], len(ratings)
    if subject.size < 2:
        raise RatingsError("Reliability needs at least two subjects; these data have one.")
    if subject.size == n:
        raise RatingsError(
            Message(
                "Each of the {subjects} has only one rating, so differences between subjects "
                "cannot be separated from measurement error. At least some subjects must be rated "
                "twice; check that {subject=} names the right column.",
                subjects=counted(n, "subject"),
            )
        )
    facets: list[str] = [role for role in ("rater", "centre", "occasion") if role in factors]
    if "centre" in facets and subject.within(factors["centre"]):
        facets.remove("centre")
    sizes = {role: factor.size for role, factor in factors.items()}
    per_subject = _harmonic_mean(subject.counts)
    if not facets:
        return Structure(sizes, n, (), per_subject, per_subject, not np.ptp(subject.counts))

    containers = {
        inner: frozenset(f for f in facets if f != inner and factors[inner].within(factors[f]))
        for inner in facets
    }
    primary = facets[0]
    sittings = ratings.cells("subject", *(f for f in facets[1:] if primary not in containers[f]))
    cells = sittings.cross(factors[primary]) if ratings.replicates or facets[1:] else None
    counts = sittings.counts if cells is None else cells.parents(sittings).counts
    replicated = cells is not None and cells.size < n
    complete = not replicated and n == math.prod(sizes[role] for role in ("subject", *facets))
    q = 0.0
    if len(facets) == 1 and not complete:
        rows = cells.representatives if cells is not None else slice(None)
        centre = factors["centre"] if "centre" in factors.keys() - facets else Grouping.whole(n)
        q = _rater_share(
            *(Grouping(g.codes[rows], g.size) for g in (subject, factors[primary], centre))
        )
    return Structure(
        sizes,
        n,
        tuple(facets),
        _harmonic_mean(counts),
        per_subject,
        complete,
        q,
        replicated,
        containers,
        primary != "centre" and "centre" in factors and factors[primary].within(factors["centre"]),
    )


def linked_groups(ratings: Ratings, role: str) -> Grouping:
    """Groups of ratings that share no subject and no level of `role`."""
    return connected_groups(ratings.factors["subject"], ratings.factors[role])


def _harmonic_mean(counts: np.ndarray) -> float:
    return float(counts[0] if not np.ptp(counts) else 1 / np.mean(1 / counts))


def _rater_share(subject: Grouping, rater: Grouping, centre: Grouping) -> float:
    """q of Putka et al. (2008): how much rater variance enters differences of subjects' means."""
    weights = (1 / subject.counts)[subject.codes]
    local = rater if centre.size == 1 else centre.cross(rater)
    subjects_in_centre = subject.parents(centre).counts[local.parents(centre).codes]
    squares = weights @ weights - (local.sums(weights) ** 2 / subjects_in_centre).sum()
    q = float(squares) / max(subject.size - centre.size, 1)
    return q if q > 1e-10 else 0.0


def sampled_unit(roles: Container[str]) -> str:
    """The role that is sampled independently: clusters if there are any, or else subjects."""
    return "cluster" if "cluster" in roles else "subject"
