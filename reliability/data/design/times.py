"""When each rating was made, and what that says about repeated ratings of a subject."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.data.arguments import find_column, two_roles_error
from reliability.data.cells.numbers import MISSING_MARKERS, as_numbers, first_cells, is_date
from reliability.data.design.identity import refuse_repeats
from reliability.data.labels import Factor, code_labels
from reliability.data.ratings import Ratings
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Message

_DAY = pd.Timedelta(days=1)
_MONTH_NAME = re.compile(r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d\d")
_LAST_SHORT_YEAR = 2050
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_SAME_TIME = Message(
    "They were made at the same time. If they are repeat measurements, {pass} {replicates=True}."
)


def timed_ratings(table: Table, time: Any, read: Callable[[Table], Ratings]) -> Ratings:
    """The table's ratings with their times. Those with no time are left out, and counted."""
    name = find_column(table.frame, time, "time")
    taken = {f.column for role, f in table.factors.items() if role != "occasion"}
    if str(name) in taken or name in table.score_columns:
        raise two_roles_error(name)
    values, units = _read(table.frame[name], table.decimal)
    codes, distinct = pd.factorize(values, sort=True)
    factor = Factor(np.tile(codes, len(table.score_columns)), len(distinct), str(name), distinct)
    arguments = {**table.arguments, "replicates": True}  # repeats are judged below
    loaded = read(replace(table, factors={**table.factors, "time": factor}, arguments=arguments))
    factors = dict(loaded.factors)
    times, replicates = factors.pop("time"), bool(table.arguments.get("replicates"))
    ratings = replace(loaded, factors=factors, time=times, time_units=units, replicates=replicates)
    if "occasion" in factors:
        refuse_repeats(ratings, table.frame)
        return ratings
    ratings = _with_repeats_settled(ratings, times)
    refuse_repeats(ratings, table.frame, _SAME_TIME)
    return ratings


def _with_repeats_settled(ratings: Ratings, times: Factor) -> Ratings:
    """Ratings at times of their own are plain repeats. Those that share a time share a visit."""
    subject = ratings.factors["subject"]
    if ratings.cells("subject", "rater", "centre").size == len(ratings):
        return ratings
    sittings = subject.cross(times)  # numbered by subject, then by time
    if ratings.replicates and sittings.size == subject.size:
        return ratings
    if sittings.size == len(ratings):
        return replace(ratings, replicates=True)
    owners = sittings.parents(subject)
    firsts = np.cumsum(owners.counts) - owners.counts
    visits = Grouping.of((np.arange(sittings.size) - firsts[owners.codes])[sittings.codes])
    factor = Factor(visits.codes, visits.size, "visit", np.arange(1, visits.size + 1))
    note = f"Ratings of a subject with the same {times.column} were taken as one visit, and each "
    note += "subject's visits were numbered in order."
    notes = (*ratings.notes, note)
    return replace(ratings, factors={**ratings.factors, "occasion": factor}, notes=notes)


def _read(column: pd.Series, decimal: str) -> tuple[Floats, str]:
    """Numbers, and their units. Dates become days."""
    if column.dtype.kind in "mM":
        return _days(column), "days"
    labels = code_labels(column, {}, sort=False) if column.dtype.kind not in "fiu" else None
    if labels is not None and any(map(_is_date, map(str, labels.values[:100]))):
        return np.append(_days(_dates(column, labels)), np.nan)[labels.codes], "days"
    try:
        numbers = as_numbers(column, decimal=decimal)
    except RatingsError as error:
        wanted = "{time=} takes dates, or numbers such as days since enrolment. {fault}"
        raise RatingsError(Message(wanted, fault=str(error).partition("\n")[0])) from error
    if 19e6 < np.fmax.reduce(numbers) < 22e6:  # such as 20240328
        dates = pd.to_datetime(np.char.mod("%.9g", numbers), format="%Y%m%d", errors="coerce")
        if (dates.isna() == np.isnan(numbers)).all():
            return _days(pd.Series(dates)), "days"
    word = str(column.name).lower().removesuffix("s")
    return numbers, f"{word}s" if word in _UNITS else f"units of {column.name}"


def _is_date(text: str) -> bool:
    return is_date(text) or _MONTH_NAME.search(text) is not None


def _days(times: pd.Series) -> Floats:
    return ((times - times.min()) / _DAY).to_numpy(dtype=float, na_value=np.nan)


def _dates(column: pd.Series, labels: Factor) -> pd.Series:
    """Each distinct label as a date, if the labels can be read in only one way."""
    texts = pd.Series(labels.values).astype(str)
    readings, given = list(_readings(texts)), ~texts.isin(MISSING_MARKERS)
    whole = [dates for dates in readings if not dates[given].hasnans]
    if whole and all(dates.equals(whole[0]) for dates in whole):
        return whole[0]
    if whole:
        other = next(dates for dates in whole if not dates.equals(whole[0]))
        row = (given & (whole[0] != other)).idxmax()
        either = " or ".join(f"{dates[row].day} {dates[row]:%B %Y}" for dates in (whole[0], other))
        fault = f"can be read in two ways: {texts[row]!r} could be {either}"
    else:
        unread = np.append(max(readings, key=pd.Series.count).isna() & given, False)[labels.codes]
        fault = f"could not be read: {first_cells(column, unread)}"
    raise RatingsError(
        f"Dates in column {column.name!r} {fault}.\nWrite every date as year-month-day, such as "
        "2024-03-28, or give numbers, such as days or minutes since the first rating."
    )


def _readings(texts: pd.Series) -> Iterator[pd.Series]:
    slashed = texts.str.replace(r"[-./]\s*", "/", regex=True).str.removesuffix("/")
    yield pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    for named in ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d%b%Y"):
        yield from _with_either_year(texts, named)
    for date in ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y"):
        for clock in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"):
            yield from _with_either_year(slashed, date + clock)


def _with_either_year(texts: pd.Series, layout: str) -> Iterator[pd.Series]:
    """With four digits, and with two. pandas would put 68 a century after 69."""
    yield pd.to_datetime(texts, format=layout, errors="coerce", utc=True)
    short = pd.to_datetime(texts, format=layout.replace("Y", "y"), errors="coerce", utc=True)
    yield short.where(short.dt.year <= _LAST_SHORT_YEAR)
