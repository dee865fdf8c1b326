"""The words in and about a table of many ICCs."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Self

import pandas as pd

from reliability.arrays import Booleans
from reliability.data.design.structure import sampled_unit
from reliability.data.labels import Factor, plain
from reliability.data.ratings import Ratings
from reliability.document.columns import label
from reliability.document.numbers import coefficient, percent
from reliability.messages import Message, Text
from reliability.outcomes.headlines import (
    CONSTANT,
    EMPTY,
    OK,
    UNCONVERGED,
    UNDEFINED,
    Flags,
    Headlines,
)
from reliability.wording import model
from reliability.wording.design import counts_range, kind_of_study
from reliability.wording.names import Nouns, printed_name
from reliability.wording.oddities import code_text, units_text
from reliability.wording.sentences import group_name
from reliability.words import counted, listed

STATUSES = {
    OK: "",
    EMPTY: "There are no scores.",
    CONSTANT: "The scores are constant.",
    UNDEFINED: "The ICC is undefined for these scores.",
    UNCONVERGED: "The fit did not converge.",
}


def status_words(status: Text) -> Text:
    """Why there is no ICC. A status that is not one of the usual few says so itself."""
    return STATUSES.get(str(status), status)


@dataclass(frozen=True)
class About:
    """What a document needs beyond the table. It lives in `attrs`, which must stay fit for JSON."""

    kind: str = "Reliability"
    label: str = ""
    counts: str = ""  # "38 to 40 patients and 3 readers"
    taken: list[str] = field(default_factory=list)  # who was taken for a rater
    names: dict[str, str] = field(default_factory=dict)  # each form's name in print
    meanings: dict[str, str] = field(default_factory=dict)  # by name in print
    models: list[str] = field(default_factory=list)  # sentences that cite nothing
    classic: bool = False  # whether the forms are among McGraw and Wong's
    terms: list[str] = field(default_factory=list)  # adjusted for
    subjects: str = "subjects"
    sampled: str = "subjects"  # or the clusters
    fixed: str = "fixed raters"
    steps: dict[str, int] = field(default_factory=dict)  # how many intervals took each

    @property
    def name(self) -> str:
        """The coefficient's, if all rows have the same."""
        return min(self.names.values()) if len(self.names) == 1 else "ICC"

    @classmethod
    def of(cls, headlines: Headlines, ratings: Ratings) -> Self:
        """`ratings` are those of any one group."""
        designs = list(filter(None, dict.fromkeys(headlines.designs)))
        if not designs:
            return cls()
        nouns, terms = Nouns(ratings), list(ratings.fixed.term_columns())
        names = {d.form.name: printed_name(d.form, adjusted=bool(terms)) for d in designs}
        kinds = {kind_of_study(d.structure, d.form) for d in designs}
        alike = {names[name]: [d for d in designs if d.form.name == name] for name in names}
        return cls(
            kind=cls.kind if len(kinds) > 1 else kinds.pop(),
            counts=counts_range([design.structure for design in designs], nouns),
            names=names,
            meanings={
                name: model.meaning([d.form for d in same], same[0].structure, nouns)
                for name, same in alike.items()
            },
            models=list(model.several_models(designs, nouns)),
            classic=all(design.form.classic for design in designs),
            terms=terms,
            subjects=nouns.many("subject"),
            sampled=nouns.many(sampled_unit(ratings.factors)),
            fixed=model.fixed_words(designs[0].structure, nouns),
            steps=dict(Counter(chain.from_iterable(filter(None, headlines.steps)))),
        )


def row_names(index: pd.Index, chosen: Booleans | None = None) -> list[str]:
    """'volume'; with groups 'volume (site A)', or 'site A' if there is no other outcome."""
    keys = index if chosen is None else index[chosen]
    if index.nlevels != 2:
        return list(map(label, keys))
    groups = [group_name(index.names[1], group) for _, group in keys]
    if not has_several_outcomes(index):
        return groups
    return [f"{label(key[0])} ({group})" for key, group in zip(keys, groups, strict=True)]


def has_several_outcomes(index: pd.Index) -> bool:
    return index.get_level_values(0).nunique() > 1


def rows_counted(index: pd.Index) -> str:
    """'12 outcomes', '4 groups', or where both vary '48 analyses'."""
    if index.nlevels == 1:
        return counted(len(index), "outcome")
    noun = ("analysis", "analyses") if has_several_outcomes(index) else ("group", "groups")
    return counted(len(index), *noun)


def codes_sentence(codes: Sequence[float]) -> str:
    scores = listed(map(code_text, codes), last="or")
    return scores and f"A score of {scores} looks like a code for a missing value."


def codes_note(codes: Collection[float]) -> Iterator[Message]:
    if typed := list(map(plain, sorted(codes))):
        yield Message(
            "Scores that look like a code for a missing value were analysed as scores, so their "
            "ICCs get no verdict. If they are codes, {pass} {missing=codes}.",
            kind="suspected code",
            codes=typed if typed[1:] else typed[0],
        )


def flags_text(flags: Flags, factors: Mapping[str, Factor], nouns: Nouns) -> str:
    sentences = [codes_sentence(flags.codes)] * bool(flags.codes)
    if sway := flags.sway:
        labels = list(map(factors[sway.unit].label, sway.units))
        sentences.append(
            f"Without {units_text(sway.unit, labels, nouns)}, the ICC would be "
            f"{coefficient(sway.without)}."
        )
    elif flags.widened:
        sentences.append("The interval was widened, as a few outlying scores outweigh the others.")
    limits = (("floor", "lowest"), ("ceiling", "highest"))
    for (limit, end), share in zip(limits, flags.piles, strict=True):
        if share:
            sentences.append(
                f"Possible {limit}: {percent(share)} of ratings are at the {end} score."
            )
    return " ".join(sentences)


def table_notes(table: pd.DataFrame, codes: list[float]) -> Iterator[Text]:
    """`codes` are all the scores that look like codes for a missing value."""

    def some(chosen: pd.Series) -> str:
        names = row_names(table.index, chosen.to_numpy())
        return f"{len(names):,} of {rows_counted(table.index)}: {listed(names, most=5)}"

    if (failed := table["status"] != OK).any():
        yield f"No ICC could be estimated for {some(failed)}."
    if (flagged := table["flags"] != "").any():
        yield f"Check the flagged scores of {some(flagged)}."
    yield from codes_note(codes)
    used = table["ratings"].dropna()
    if used.nunique() > 1:
        yield Message(
            "The ICCs rest on different numbers of ratings, from {fewest:,} to {most:,}.",
            routine=True,
            fewest=used.min(),
            most=used.max(),
        )
