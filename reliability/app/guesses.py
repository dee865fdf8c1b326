"""The roles that the page proposes. It shows them all, so that the user can correct any."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from reliability.app.reading import Column
from reliability.data.arguments import name_key
from reliability.data.screening.arithmetic import is_serial
from reliability.data.screening.likeness import numeric_measures
from reliability.data.screening.profiles import Profile
from reliability.data.screening.raters import require_raters
from reliability.errors import RatingsError
from reliability.messages import as_message

# Words only help: a table in any language is still told by its repeats and its numbers.
_WORDS = {
    "subject": "id|subject|patient|participant|person|child|case|sample|lesion|scan|film|image",
    "rater": "rater|reader|observer|judge|examiner|assessor|grader|therapist|radiologist"
    "|pathologist|sonographer|operator|method|meth|device|평가자|판독자",
    "occasion": "visit|session|occasion|time|time ?point|day|week|month",
    "centre": "centre|center|site|hospital|clinic",
    "side": "eye|side|knee|hip|limb",
}
_MOST_GRADES = 7
_MOST_PAIRED = 5  # columns, from the left
_MOST_COMPARED = 60
_FEWEST_LONG_ROWS = 10


def guess_labels(columns: Sequence[Column], fields: Collection[str]) -> dict[Column, str]:
    """Who was rated, by whom, when and where. The names of sheets or files give `fields`."""
    n_rows = len(columns[0].values)
    columns = [column for column in columns if len(column.values) == n_rows]
    labels = [column for column in columns if _is_label(column)]
    named = {
        role: column
        for role in _WORDS
        for column in reversed(labels)
        if role not in fields and is_named(column, role)
    }
    if "occasion" in named and named["occasion"].n_levels > n_rows / 2:
        del named["occasion"]  # a time that was measured
    if "rater" in named and named["rater"].n_levels == n_rows:
        if "subject" not in named:
            return {named["rater"]: "rater"}
        del named["rater"]
    if "subject" not in named:
        spare = [column for column in labels if column not in named.values()]
        found = _unnamed(spare, named, n_rows)
        named |= {} if "rater" in found and _has_raters(columns, found.values()) else found
    subject, side = named.get("subject"), named.pop("side", None)
    if subject is None or subject.n_levels == subject.values.count():
        # With a row a subject, these can only describe the subject.
        named = {role: named[role] for role in ("subject", "centre") if role in named}
    elif side is not None:
        named |= {"cluster": subject, "subject": side}
    elif not named.keys() & {"rater", "occasion"} and "rater" not in fields:
        spare = [column for column in labels if column not in named.values()]
        crossed = (column for column in spare[:_MOST_PAIRED] if _are_crossed(subject, column))
        if (rater := next(crossed, None)) and not _has_raters(columns, [*named.values(), rater]):
            named["rater"] = rater
    return {column: role for role, column in named.items()}


def is_named(column: Column, role: str) -> bool:
    words = f"({_WORDS[role]})s?([ _.]?(id|no|number|name|code))?"
    return bool(re.fullmatch(words, name_key(column.name)))


def guess_ratings(
    spare: Sequence[Column], labels: dict[Column, str], fields: Collection[str]
) -> list[Column]:
    """Among the columns that have no other role."""
    roles = set(labels.values())
    filled = [c for c in spare if c.is_everywhere and c.profile.kind in ("numbers", "text")]
    if "rater" in roles and "subject" not in roles:
        return filled
    if "rater" in fields:
        return _if_most(_finest(filled), filled)
    units = [column for column, role in labels.items() if role in ("subject", "cluster", "centre")]
    if "subject" in roles and _table(units).duplicated().any():
        varying = _varying(filled, units)
        finest = _finest(varying)
        if not _table(list(labels)).duplicated().any():  # so the others are not labels
            finest = _if_most(finest, varying)
        return finest if "rater" in roles else _alike(varying) or finest * (len(finest) == 1)
    return _finest(filled) if "rater" in roles or len(filled) == 1 else _alike(filled)


def guess_kind(columns: Sequence[Profile]) -> str:
    """Whether ratings are measurements, ordered grades, yes or no, or categories."""
    profiles = [profile for profile in columns if profile.kind != "empty"]
    n_values = len({value for profile in profiles for value in profile.shares})
    if n_values == 2:
        return "binary"
    if any(profile.kind == "text" for profile in profiles):
        return "nominal"
    is_whole = all(profile.step == 1 for profile in profiles)
    return "ordinal" if profiles and is_whole and n_values <= _MOST_GRADES else "continuous"


def _is_label(column: Column) -> bool:
    profile = column.profile
    return profile.kind == "text" or (profile.kind == "numbers" and profile.step == 1)


def _unnamed(spare: list[Column], named: dict[str, Column], n_rows: int) -> dict[str, Column]:
    first = spare[:_MOST_PAIRED]
    if facet := named.get("rater") or named.get("occasion"):
        repeated = [column for column in first if 1 < column.n_levels <= 0.75 * n_rows]
        crossed = [column for column in repeated if _are_crossed(column, facet)]
        return {"subject": (crossed or repeated)[0]} if repeated else {}
    for at, one in enumerate(first):
        for other in first[at + 1 :]:
            rater, subject = sorted((other, one), key=lambda column: column.n_levels)
            if n_rows >= _FEWEST_LONG_ROWS and _are_crossed(subject, rater) and at < 2:
                return {"subject": subject, "rater": rater}
    for column in first:
        others = [c.profile for c in first if c is not column and len(c.profile.present)]
        is_text = column.profile.kind == "text"
        if column.n_levels >= 0.9 * n_rows and (is_text or is_serial(column.profile, others)):
            return {"subject": column}
    return {}


def _are_crossed(subject: Column, rater: Column) -> bool:
    """Whether each pair of labels comes once, and most subjects come with several raters."""
    n_rows = len(subject.values)
    is_dense = subject.n_levels * 1.8 <= n_rows and rater.n_levels * 3 <= n_rows
    return is_dense and not _table([subject, rater]).duplicated().any()


def _table(columns: Sequence[Column]) -> pd.DataFrame:
    return pd.DataFrame({column.name: column.values for column in columns})


def _varying(columns: Sequence[Column], units: Sequence[Column]) -> list[Column]:
    """Those that differ between a subject's rows, as age does not, and do not number the rows."""
    if not columns:
        return []
    most = _table(columns).groupby([unit.values for unit in units]).nunique().max()
    return [column for column in columns if most[column.name] > 1 and not _counts_rows(column)]


def _finest(columns: Sequence[Column]) -> list[Column]:
    """Measurements if there are any, since a few whole numbers beside them are mostly labels."""
    numbers = [column for column in columns if column.profile.kind == "numbers"]
    return [c for c in numbers if guess_kind([c.profile]) == "continuous"] or list(columns[-1:])


def _if_most(chosen: list[Column], candidates: Sequence[Column]) -> list[Column]:
    """Only the user can tell a grade from the confidence in it, or from the time that it took."""
    return chosen if 2 * len(chosen) > len(candidates) else []


def _counts_rows(column: Column) -> bool:
    """Whether it mostly stays or goes up by one from row to row, as numbered labels do."""
    if column.values.dtype.kind not in "iu" or column.n_levels <= _MOST_GRADES:
        return False
    return bool(column.values.diff().isin([0, 1]).mean() > 0.9)


def _has_raters(columns: Sequence[Column], labels: Collection[Column]) -> bool:
    """Whether the raters have a column each, and so cannot be in one of the `labels`."""
    return bool(_alike([column for column in columns if column not in labels]))


def _alike(columns: Sequence[Column]) -> list[Column]:
    """Those that the library takes, or offers, as ratings of one thing, if that is plain."""
    alike = [column for column in columns if not _counts_rows(column)]
    try:
        if alike[1:]:
            require_raters([c.values for c in alike], alike[0].decimal, "scores", has_subject=True)
    except RatingsError as error:
        offers = [a.value for a in as_message(error).arguments if a.name == "ratings"]
        names = next((offer for offer in offers if isinstance(offer, list)), [])
        alike = [column for column in alike if column.name in names]
    numbers = [c.profile for c in alike[:_MOST_COMPARED] if c.profile.kind == "numbers"]
    is_plain = all(m.agrees or m.shift < 1 for m in numeric_measures(numbers, "scores"))
    return alike if alike[1:] and is_plain else []
