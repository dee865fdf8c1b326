"""What the arguments ask of a layout: its patterns, and the part that each field plays."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from reliability.data.arguments import ROLES, as_list, is_list, name_key, name_keys
from reliability.data.layouts.pattern import Pattern
from reliability.data.layouts.sheets import require_distinct
from reliability.data.screening.likeness import Likeness
from reliability.errors import RatingsError
from reliability.messages import Argument, Message
from reliability.words import did_you_mean

MEASURE, REPLICATE = "measure", "replicate"
_FIELDS = (MEASURE, REPLICATE, *ROLES)
_SYNONYMS = dict.fromkeys(("reader", "observer", "examiner"), "rater")
_SYNONYMS |= dict.fromkeys(("session", "visit"), "occasion")
_MEANT = _SYNONYMS | {"time": "occasion", "site": "centre", "patient": "subject"}
_IN_A_FORMULA = re.compile(r"""["'](.+?)["']|([^\W\d]\w*+)(?!\s*\()""")  # what may name a column


@dataclass(frozen=True, eq=False)
class Plan:
    """`outer` are the fields in the names of files and sheets. `groups` are named by `by`."""

    arguments: Mapping[str, Any]
    groups: Sequence[Any]
    outer: Sequence[str]
    scores: Any  # the measures that an analysis of `many` asks for
    many: bool
    likeness: Likeness | None  # None if the table is only read, when any field will do

    @property
    def analysed(self) -> bool:
        return self.likeness is not None

    @property
    def is_listed(self) -> bool:
        """Whether the user lists the columns of scores, which are then not second-guessed."""
        return is_list(self.arguments.get("ratings"))

    @cached_property
    def asked(self) -> list[Any]:
        """The measures that were picked by name."""
        picked = self.scores if is_list(self.scores) else None
        return as_list(self.arguments.get("score")) or as_list(picked)

    def wants(self, *measures: Any) -> bool:
        """Whether any of these has a part in the analysis."""
        return not self.asked or not self._wanted.isdisjoint(map(name_key, measures))

    @cached_property
    def _wanted(self) -> set[str]:
        return name_keys(self.asked) | self.used

    @cached_property
    def patterns(self) -> list[Pattern]:
        """One for each row of column names."""
        given = [self._implied()] if self.is_implied else as_list(self.arguments["columns"]) or [[]]
        return [Pattern.of(text, "columns") for text in given]

    @property
    def is_implied(self) -> bool:
        return self.arguments.get("columns") is None

    @cached_property
    def inner(self) -> list[str]:
        """The fields in the names of columns."""
        fields = [field for pattern in self.patterns for field in pattern.fields]
        return [] if self.is_implied and MEASURE in self.outer and fields == [MEASURE] else fields

    @property
    def fields(self) -> list[str]:
        return [*self.outer, *self.inner]

    @cached_property
    def has_measures(self) -> bool:
        """Whether each measure gets a column, as it does unless the measures are groups."""
        kept_long = not self.analysed and MEASURE in self.outer
        return MEASURE in self.fields and not kept_long and MEASURE not in name_keys(self.groups)

    @cached_property
    def slots(self) -> list[str]:
        """The fields that become columns of labels."""
        return [field for field in self.fields if field != MEASURE or not self.has_measures]

    @cached_property
    def subjects(self) -> list[Any]:
        """The columns or fields that together name a subject."""
        return as_list(self.arguments.get("subject")) or ["subject"] * ("subject" in self.slots)

    @cached_property
    def identifiers(self) -> list[Any]:
        """The names of all that labels a row, whether it is a column or a field."""
        names = [name for role in ROLES for name in as_list(self.arguments.get(role))]
        return [name for name in (*names, *self.groups) if isinstance(name, Hashable)]

    @cached_property
    def adjusted_for(self) -> list[Any]:
        given = (self.arguments.get("covariates"), self.arguments.get("factors"))
        return [name for names in given for name in as_list(names)]

    @cached_property
    def used(self) -> set[str]:
        """The keys of the names that have a part other than the score's."""
        words = _IN_A_FORMULA.findall(str(self.arguments.get("formula") or ""))
        return name_keys([*self.identifiers, *self.adjusted_for, *map("".join, words)])

    @cached_property
    def roles(self) -> dict[str, str]:
        """The role of each field that has one: that of its name, or as in rater="reader"."""
        roles = {
            name_key(name): role
            for role in ROLES
            for name in as_list(self.arguments.get(role))
            if name_key(name) in self.slots
        }
        free = [field for field in self.slots if field not in self.used]
        return roles | {field: field for field in free if field in self.arguments.keys() & ROLES}

    def checked(self) -> "Plan":
        """With {reader} and {session} in their usual roles, so that those words are printed."""
        named = {
            role: field
            for field, role in _SYNONYMS.items()
            if field in set(self.slots) - self.used and role not in self.slots
            if self.arguments.get(role, True) is None
        }
        plan = replace(self, arguments={**self.arguments, **named})
        plan._check()
        return plan

    def _check(self) -> None:
        require_distinct(self.fields)
        if not self.fields:
            raise RatingsError(
                Message(
                    "{given} has no field in braces. It takes a pattern, such as {example}. To "
                    "list the raters' columns, use {ratings=[...]}.",
                    given=Argument("columns", self.arguments["columns"]),
                    example=Argument("columns", "{measure}_{rater}"),
                )
            )
        for field in self.slots if self.analysed else ():
            self._check_field(field)

    def _check_field(self, field: str) -> None:
        braced = f"{{{field}}}"
        if field not in _FIELDS and field not in self.used:
            meant = _MEANT.get(field)
            raise RatingsError(
                Message(
                    "The field {field} has no part in this analysis.{hint}\nThe fields are "
                    "{known}. Any other makes a column, which an argument must name.",
                    field=braced,
                    hint=f" Did you mean {meant!r}?" if meant else did_you_mean(field, _FIELDS),
                    known="{measure}, {rater}, {occasion}, {replicate}, {centre} and {subject}",
                )
            )
        if field == REPLICATE and field not in self.used and "replicates" not in self.arguments:
            raise RatingsError(
                Message(
                    "This analysis takes one rating from each rater, so it has no use for {field}. "
                    "Use {icc()}, or write the number of one replicate in its place.",
                    field=braced,
                )
            )
        given = self.arguments.get(field)
        if self.roles.get(field) == field and given and field not in name_keys(as_list(given)):
            raise RatingsError(
                Message(
                    "Both {given} and the field {field} say who or what the {role} is. Keep one.",
                    given=Argument(field, given),
                    field=braced,
                    role=field,
                )
            )

    def _implied(self) -> str:
        if self.arguments.get("ratings") is None:
            return "{measure}"
        has_rater = self.arguments.get("rater") is not None or "rater" in self.outer
        if has_rater and self.arguments.get("subject") is not None:
            raise RatingsError(
                Message(
                    "{ratings=} is for a column a rater, but the raters are named elsewhere. Name "
                    "the column of scores with {score=}, or describe the columns with {columns=}."
                )
            )
        return "{subject}" if has_rater else "{rater}"
