"""The data arguments that every analysis takes, and the columns that they name."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeGuard

import pandas as pd
from numpy.typing import ArrayLike

from reliability.data.cells.spelling import spelling_key
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, joined
from reliability.options import READING
from reliability.words import did_you_mean, listed

Data = pd.DataFrame | ArrayLike | str | PathLike[str]
Names = str | Sequence[str]

ROLES = ("subject", "rater", "occasion", "centre", "cluster")
# The kinds of error that another reading of the column names may settle.
REPEATED_NAME, NO_MATCH = "repeated column name", "no column matches"
LONGEST_LIST = 40  # of names, that a message offers for pasting


def as_list(names: Any) -> list[Any]:
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def is_all(names: Any) -> bool:
    return isinstance(names, str) and names == "all"


def is_list(names: Any) -> bool:
    """Whether an argument such as `ratings` picks columns by name."""
    return names is not None and not is_all(names)


def is_path(data: Any) -> TypeGuard[str | PathLike[str]]:
    return isinstance(data, str | PathLike)


def is_header(data: Any, name: Any) -> bool:
    """Whether `name` is a column's several rows of names, and not a list of columns."""
    return isinstance(name, tuple) and name in list(getattr(data, "columns", ()))


def reading_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `arguments` that say how to read a file, and were given."""
    given = {option.name: arguments.get(option.name) for option in READING}
    return {name: value for name, value in given.items() if value is not None}


def reserved_by(arguments: Mapping[str, Any]) -> str:
    """The argument that names a call's reserved column, for messages."""
    return "by" if arguments.get("time") is None else "time"


def list_argument(argument: str, names: Iterable[Any]) -> Argument:
    """An argument to paste, with each of `names` once, unless they are too many to print."""
    distinct = list(dict.fromkeys(names))
    return Argument(argument, distinct if len(distinct) <= LONGEST_LIST else [...])


def other_columns(frame: pd.DataFrame, taken: Iterable[Any]) -> list[Any]:
    keys = name_keys(taken)
    return [name for name in frame.columns.tolist() if name_key(name) not in keys]


def find_column(frame: pd.DataFrame, name: Any, argument: str) -> Any:
    """The column called `name`; failing that, the one that differs only by case or spaces."""
    if not isinstance(name, Hashable) or isinstance(name, bool):
        raise RatingsError(
            Message(
                "{argument} takes the name of one column, not a {given}. For several columns of "
                "scores, a column a rater, use {ratings=[...]}.",
                argument=Argument(argument),
                given=type(name).__name__,
            )
        )
    columns = frame.columns
    if name in columns and columns.is_unique:
        return name
    matches = [column for column in columns if column == name] or [
        column for column in columns if name_key(column) == name_key(name)
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise RatingsError(
            Message(
                "{given} matches {count} columns: {matches}. Give each column a name of its own.",
                given=Argument(argument, name),
                count=len(matches),
                matches=listed(map(repr, matches)),
            )
        )
    absent = Message(
        "There is no column {name!r} for {argument}.{suggestion}\nThe columns are {columns}.",
        name=name,
        argument=Argument(argument),
        suggestion=did_you_mean(name, columns),
        columns=column_list(frame),
    )
    raise RatingsError(joined([absent, *frame.attrs.get("notes", ())], "\n"))


def column_list(frame: pd.DataFrame) -> str:
    return listed(map(repr, frame.columns), most=12)


def name_key(name: object) -> str:
    """A name without what matching ignores: letter case, spare spaces and Unicode form."""
    return spelling_key(str(name)).casefold()


def name_keys(names: Iterable[object]) -> set[str]:
    return set(map(name_key, names))


def two_roles_error(column: Any) -> RatingsError:
    return RatingsError(f"Column {column!r} is given two roles. Each needs its own column.")
