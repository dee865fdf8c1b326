"""A rating design and its coefficients in words."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from reliability.data.design.structure import Structure
from reliability.data.labels import Factor
from reliability.data.layouts.proposal import is_rater
from reliability.data.origin import Layout
from reliability.data.ratings import Ratings
from reliability.messages import Message, Text
from reliability.models.forms import FIXED, ONE_WAY, RANDOM, Form
from reliability.wording import latent
from reliability.wording.names import Nouns
from reliability.words import counted, listed

_SPSS_MODELS = {ONE_WAY: "One-Way Random", RANDOM: "Two-Way Random", FIXED: "Two-Way Mixed"}
ROLES = ("subject", "cluster", "rater", "occasion", "centre")
_SINGULAR = {"occasion": "visit"}
_MOST_NAMES, _LONGEST_NAME, _MOST_GROUPS = 8, 40, 4


def singular(role: str) -> str:
    return _SINGULAR.get(role, role)


def kind_of_study(structure: Structure, form: Form | None = None) -> str:
    """What the design assesses or, more exactly, what its headline `form` does."""
    if form is not None and form.family == "repeats":
        by_rater = form.stem == "test-retest" or "rater" in structure.facets
        return f"{form.stem.capitalize()} reliability" if by_rater else "Repeatability"
    if structure.facets[1:] or (form is not None and form.family in ("scope", "share")):
        return "Reliability"
    return {
        None: "Reliability",
        "rater": "Inter-rater reliability",
        "occasion": "Test-retest reliability",
        "centre": "Between-centre reliability",
    }[structure.primary]


def counts_text(structure: Structure, nouns: Nouns) -> str:
    """'40 subjects in 4 centres x 6 raters'."""
    sizes = structure.sizes
    subjects = nouns.counted(sizes["subject"], "subject")
    for role in ("cluster", "centre"):
        if role in sizes and role not in structure.facets:
            subjects += f" in {nouns.counted(sizes[role], role)}"
    facets = [nouns.counted(sizes[role], role) for role in structure.facets]
    return (" x " if structure.complete else ", ").join([subjects, *facets])


def counts_range(structures: Sequence[Structure], nouns: Nouns) -> str:
    """'38 to 40 patients and 3 readers'."""
    counts = []
    for role in ROLES:
        if any(role in structure.sizes for structure in structures):
            sizes = {structure.sizes.get(role, 1) for structure in structures}
            counts.append(
                f"{min(sizes):,} to " * (len(sizes) > 1) + nouns.counted(max(sizes), role)
            )
    return listed(counts)


def ratings_each(ratings: Ratings) -> str:
    """'3 ratings', '2 to 4 ratings'."""
    counts = ratings.factors["subject"].counts
    fewest, most = int(counts.min()), int(counts.max())
    if fewest == most:
        return counted(most, "rating")
    return f"{fewest:,} {'or' if most == fewest + 1 else 'to'} {most:,} ratings"


def spss_options(form: Form) -> str:
    """The choices in SPSS's dialog that ask for `form`, if it is one of McGraw and Wong's."""
    if not form.classic:
        return ""
    kind = {"agreement": "Absolute Agreement", "consistency": "Consistency"}[form.definition]
    unit = "Average Measures" if form.average else "Single Measures"
    return ", ".join([_SPSS_MODELS[form.model], *[kind] * (form.model != ONE_WAY), unit])


def names_sentence(title: str, label: Callable[[int], Any], size: int) -> str:
    """'Raters: A, B and C.' Of a long list, only the first names are spelt."""
    shown = size if size <= _MOST_NAMES + 1 else _MOST_NAMES
    names = [" ".join(str(label(level)).split()) for level in range(shown)]
    names = [n if len(n) <= _LONGEST_NAME else f"{n[:25]}...{n[-12:]}" for n in names]
    if any("," in name or " and " in name for name in names):
        names = [f"'{name}'" for name in names]
    names += [f"{size - shown:,} more"] * (size > shown)
    return f"{title}: {listed(names).removesuffix('.')}."


def raters_sentences(factor: Factor | None, noun: str = "rater", plural: str = "") -> list[str]:
    """Who was taken for a rater, if anyone. `noun` is the word for one."""
    if factor is None:
        return []
    title = noun if factor.size == 1 else plural or f"{noun}s"
    return [names_sentence(title.capitalize(), factor.label, factor.size)]


def layout_sentences(layout: Layout | None) -> list[str]:
    """'Layout: 8 measures x 2 raters x 2 visits, in 32 columns.', for data that were rearranged."""
    if layout is None:
        return []
    sizes = [_counted_field(size, *field) for field, size in layout.sizes.items()]
    where = counted(layout.n_columns, "column")
    if layout.n_sheets > layout.n_files:
        where += f" of {counted(layout.n_sheets, 'sheet')}"
    if layout.n_files > 1:
        where += f" of {counted(layout.n_files, 'file')}"
    if layout.is_grid:
        return [f"Layout: {' x '.join(sizes)}, in {where}."]
    return [f"Layout: {listed(sizes)}, in {where}; not every combination has a column."]


def _counted_field(size: int, role: str, name: str) -> str:
    if name in ("measure", "replicate", "subject", "rater", "occasion", "centre", "cluster"):
        return counted(size, singular(name))
    return counted(size, name) if role else f"{counted(size, 'value')} of {name}"


def taken_sentences(ratings: Ratings, role: str | None = "rater", noun: str = "rater") -> list[str]:
    """The raters, or what takes their part, and the unit that the scores were written with."""
    noun = singular(role) if role == "occasion" else noun
    return _taken(ratings, raters_sentences(ratings.factors.get(role or "rater"), noun))


def taken_in_own_words(ratings: Ratings, roles: Sequence[str] = ("rater",)) -> list[str]:
    """The same for each of `roles`, called what their columns are."""
    return _taken(ratings, names_by_role(ratings.factors, roles, Nouns(ratings)))


def names_by_role(
    factors: Mapping[str, Factor], roles: Sequence[str], nouns: Nouns
) -> Iterator[str]:
    for role in roles:
        yield from raters_sentences(factors.get(role), nouns.one(role), nouns.many(role))


def _taken(ratings: Ratings, names: Iterable[str]) -> list[str]:
    unit = [f"Unit: {ratings.unit}."] if ratings.unit else []
    return [*layout_sentences(ratings.origin.layout), *names, *unit]


def taken_by_group(groups: Mapping[Any, Ratings]) -> list[str]:
    """One line if the groups share their raters, or else a line a group."""
    lines = {label: " ".join(taken_in_own_words(ratings)) for label, ratings in groups.items()}
    if len(distinct := set(lines.values())) == 1:
        return list(distinct - {""})
    named = [f"Group {label}. {line}" for label, line in lines.items()]
    hidden = len(named) - _MOST_GROUPS
    return named[:_MOST_GROUPS] + [f"And {counted(hidden, 'more group')}."] * (hidden > 0)


def design_sentences(structure: Structure, ratings: Ratings | None) -> list[str]:
    """What was taken for what, and what was found beyond a plain, complete table."""
    if ratings is None:
        return []
    factors, nouns = ratings.factors, Nouns(ratings)
    named = ["rater", "occasion"] if "occasion" in structure.facets else ["rater"]
    sentences, subjects = taken_in_own_words(ratings, named), nouns.many("subject").capitalize()
    if structure.nested_in_centres:
        sentences.append(f"{subjects} are within {nouns.many('centre')}.")
    elif "centre" in structure.facets:
        sentences.append(f"{subjects} are measured at several {nouns.many('centre')}.")
    if "centre" in structure.sizes and "rater" in structure.facets:
        local = factors["rater"].within(factors["centre"])
        sentences.append(
            nouns.fill(
                "Each {centre} has its own (local) {raters}."
                if local
                else "The {raters} are central: they serve several {centres}."
            )
        )
    if "cluster" in structure.sizes:
        sentences.append(f"{subjects} are clustered within {factors['cluster'].column}.")
    if not structure.facets:
        sentences.append("One-way design: ratings are not tied to particular raters.")
    if structure.replicated:
        same = listed(map(nouns.one, structure.facets))
        sentences.append(f"Ratings are replicated with the same {same}.")
    if not structure.complete:
        sentences.append(f"Each {nouns.one('subject')} has {ratings_each(ratings)}.")
    if terms := list(ratings.fixed.term_columns()):
        sentences.append(f"Adjusted for {listed(terms)}.")
    return [*sentences, *latent.taken(ratings)]


def if_visits(ratings: Ratings) -> Text:
    """For the screen, where columns were taken for raters and their names do not say so."""
    layout, rater = ratings.origin.layout, ratings.factors.get("rater")
    is_assumed = layout.raters_assumed if layout else len(ratings.origin.score_columns) > 1
    if not is_assumed or rater is None or rater.parent or "occasion" in ratings.factors:
        return ""
    if all(not isinstance(name, str) or is_rater(name) for name in rater.values):
        return ""
    return Message(
        "Each column was taken for a different rater. If the columns are visits or repeat "
        "measurements instead, add {columns=pattern} for test-retest reliability.",
        pattern="{occasion}",
    )


def used_text(ratings: Ratings) -> str:
    return f"{len(ratings):,} of {ratings.n_offered:,} ratings used"
