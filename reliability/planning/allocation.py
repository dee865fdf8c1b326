"""`allocate_raters`: counts or names of subjects, raters and centres, to who rates whom."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from reliability.errors import TooLargeError
from reliability.messages import Argument, Message
from reliability.planning.blocks import balanced_blocks, subjects_to_link
from reliability.planning.limits import generator, refusal, whole
from reliability.words import counted, listed

MOST_RATINGS, MOST_RATERS, MOST_CENTRES = 1_000_000, 2_000, 1_000

Members = int | Iterable[Any]  # a count, or names
ByCentre = Members | Mapping[Any, Members]


def allocate_raters(
    subjects: ByCentre,
    raters: ByCentre,
    raters_per_subject: int = 2,
    *,
    centres: Members | None = None,
    local_raters: bool = False,
    rng: int | np.random.Generator | None = 0,
) -> pd.DataFrame:
    """A balanced, connected, random allocation, with a row for each rating to be made.

    Within a pool of raters, workloads differ by at most one subject, pairs meet about equally
    often, and a chain of shared subjects links any two raters.

    Args:
        subjects, raters: A count or names; or a mapping from each centre to its own.
        raters_per_subject: How many raters see each subject.
        centres: A count or names. The subjects are shared out evenly, in order.
        local_raters: Share out the raters too. By default every rater serves every centre.
        rng: A seed or Generator. The same call gives the same table; None gives a fresh one.
    """
    return allocate(subjects, raters, raters_per_subject, centres, local_raters, generator(rng))


def allocate(
    subjects: ByCentre,
    raters: ByCentre,
    per_subject: int | None,
    centres: Members | None,
    local_raters: bool,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A row for each rating. Without `per_subject`, every rater of a pool sees every subject."""
    sites = _centres(centres, subjects, raters)
    local = local_raters or isinstance(raters, Mapping)
    if local and sites == [None]:
        raise refusal(
            "{local_raters=True} gives each centre its own raters. {Pass} {centres=} too."
        )
    groups = _by_centre("subjects", subjects, sites, MOST_RATINGS // 2)
    pools = _by_centre("raters", raters, sites if local else [None], MOST_RATERS)
    if per_subject is not None:
        per_subject = whole("raters_per_subject", per_subject, 2, MOST_RATERS)
    teams = [{site: groups[site]} for site in sites] if local else [groups]
    ks = [per_subject or len(pool) for pool in pools.values()]
    n_ratings = sum(k * len(g) for k, team in zip(ks, teams, strict=True) for g in team.values())
    if n_ratings > MOST_RATINGS:
        raise TooLargeError(
            Message(
                "This design has {count:,} ratings; the limit is {most:,}. Lower {subjects=} or "
                "{raters_per_subject=}.",
                count=n_ratings,
                most=MOST_RATINGS,
            )
        )
    share = 1 / len(pools)
    parts = [_table(*pool, rng, share) for pool in zip(teams, pools.items(), ks, strict=True)]
    table = pd.concat(parts, ignore_index=True).infer_objects()
    return table.drop(columns="centre") if sites == [None] else table


def _table(
    groups: Mapping[Any, Sequence[Any]],
    site_and_pool: tuple[Any, Sequence[Any]],
    k: int,
    rng: np.random.Generator,
    share: float,
) -> pd.DataFrame:
    site, pool = site_and_pool
    sizes = [len(group) for group in groups.values()]
    where = "" if site is None else f" at centre {site!r}"
    if len(pool) < max(k, 2):
        raise refusal(
            "Each subject needs {k} raters, but {raters=} gives {count}{where}. "
            + ("Add raters, or lower {raters_per_subject=}." if len(pool) > 1 else "Add raters."),
            k=max(k, 2),
            count=len(pool),
            where=where,
        )
    if sum(sizes) < (fewest := subjects_to_link(len(pool), k)):
        raise refusal(
            "{fault}; that takes {fewest:,} subjects. Raise {subjects=} or {raters_per_subject=}, "
            "or use fewer raters.",
            fault=f"{counted(sum(sizes), 'subject')} with {k} raters each cannot link "
            f"{len(pool):,} raters{where}",
            fewest=fewest,
        )
    subjects = [subject for group in groups.values() for subject in group]
    return pd.DataFrame(
        {
            "centre": _array(list(groups)).repeat(sizes).repeat(k),
            "subject": _array(subjects).repeat(k),
            "rater": _array(pool)[balanced_blocks(sizes, len(pool), k, rng, share).ravel()],
        }
    )


def _centres(centres: Members | None, subjects: ByCentre, raters: ByCentre) -> list[Any]:
    named = [list(given) for given in (subjects, raters) if isinstance(given, Mapping)]
    given = [_names("centres", c, MOST_CENTRES) for c in [*named, centres] if c is not None]
    for other in given[1:]:
        if set(other) != set(given[0]):
            raise refusal(
                "The centres are given as both {first}, and {second}. Name the same ones in "
                "{subjects=}, {raters=} and {centres=}.",
                first=listed(given[0], most=6),
                second=listed(other, most=6),
            )
    return given[0] if given else [None]


def _by_centre(argument: str, given: ByCentre, sites: list[Any], most: int) -> dict[Any, list[Any]]:
    """A mapping gives each centre its own; anything else is shared out in order."""
    if isinstance(given, Mapping):
        groups, total = {}, 0
        for site in sites:
            groups[site] = _names(argument, given[site], most, first=total + 1)
            total += len(groups[site])
            whole(argument, total, 1, most)
        return groups
    names = _names(argument, given, most)
    if len(names) < len(sites):
        raise refusal(
            "{given} gives {count:,}, too few for {sites:,} centres. Give the total over all "
            "centres.",
            given=Argument(argument),
            count=len(names),
            sites=len(sites),
        )
    shares = np.array_split(_array(names), len(sites))
    return {site: list(share) for site, share in zip(sites, shares, strict=True)}


def _names(argument: str, given: Any, most: int, first: int = 1) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return list(range(first, first + whole(argument, given, 1, most)))
    named = Argument(argument)
    if isinstance(given, pd.DataFrame):
        raise refusal("{named} takes one column of names, not a whole DataFrame.", named=named)
    ordered = sorted(given, key=str) if isinstance(given, set | frozenset) else given
    names = list(islice(ordered, most + 1))
    if not 1 <= len(names) <= most:
        count = "too many" if names else "no"
        raise refusal(
            "{named} has {count} names; it takes 1 to {most:,}.",
            named=named,
            count=count,
            most=most,
        )
    for place, name in enumerate(names, start=1):
        if not pd.api.types.is_scalar(name) or pd.isna(name) or not str(name).strip():
            raise refusal(
                "Name {place:,} in {named} is {name!r}. Give a text or number.",
                place=place,
                named=named,
                name=name,
            )
    if twice := [name for name, count in Counter(map(str, names)).items() if count > 1]:
        raise refusal(
            "{named} repeats {names}. Give each name once.",
            named=named,
            names=listed(twice, most=5),
        )
    return names


def _array(names: Sequence[Any]) -> np.ndarray:
    return np.fromiter(names, dtype=object, count=len(names))
