"""The reliability coefficients as data: which variances are signal, and which are error."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from reliability.data.design.structure import REPLICATE, Structure
from reliability.errors import RatingsError
from reliability.intervals.quantities import Ratio
from reliability.words import counted, did_you_mean, listed

ONE_WAY, RANDOM, FIXED = "one-way", "random", "fixed"
UNADJUSTED = " unadjusted"
_SUBJECTS = ("subject", "cluster")
_SHROUT_FLEISS = {"ICC(A,{})": "ICC(2,{})", "ICC(C,{}) fixed": "ICC(3,{})"}
_SOLE_FACET_ALIASES: dict[tuple[str, ...], str] = {
    ("rater",): "inter-rater",
    ("occasion",): "test-retest",
}
FACET_NOUNS = {"rater": "raters", "occasion": "visits", "centre": "centres"}
NO_LATENT_MEAN = (
    "These ICCs are latent: they are for the continuous score behind the categories, which nobody "
    "can average. Projecting them to more raters would overstate the reliability of a mean or a "
    "majority of the categories."
)
# McGraw and Wong's; ICC(Q,k); test-retest and the like; a basic form in another scope; a share.
Family = Literal["basic", "ranking", "repeats", "scope", "share"]


@dataclass(frozen=True)
class Form:
    name: str
    model: str  # which fit: ONE_WAY, RANDOM or FIXED
    definition: str
    ratio: Ratio
    description: str
    k: float = 1
    average: bool = False
    scope: str = "overall"
    adjusted: bool = True  # for whatever covariates there are
    aliases: tuple[str, ...] = ()
    classic: bool = False  # one of McGraw and Wong's ten, adjusted if there are covariates
    single: str = ""  # for a mean: the name of its counterpart for one rating
    family: Family = "basic"
    unit: str = "one rating"  # or "mean of 3 ratings"
    shrout_fleiss: str = ""  # their name for it
    uneven: bool = False  # subjects have unequal numbers of ratings, and k is their harmonic mean
    latent: bool = False  # of the continuous score that is taken to lie behind categories

    @property
    def stem(self) -> str:
        """The name, whether adjusted or not."""
        return self.name.removesuffix(UNADJUSTED)

    @property
    def title(self) -> str:
        """The name in print, which a lookup takes too."""
        name = f"{self.name} ICC" if self.family == "repeats" else self.name
        name = f"latent {name}" if self.latent else name
        unsaid = self.scope == "within centre" and self.family != "scope"
        return f"within-centre {name}" if unsaid else name


def averaged(
    roles: Mapping[str, frozenset[str]], terms: Iterable[str], counts: Mapping[str, float]
) -> dict[str, float]:
    """Weights of `terms` in a mean over `counts` levels of each facet."""
    return {t: 1 / math.prod(counts.get(role, 1) for role in roles[t]) for t in terms}


def reliability(structure: Structure, definition: str, counts: Mapping[str, float]) -> Ratio:
    """Agreement counts every facet as error; consistency only its interactions with subjects."""
    roles = structure.term_roles
    varying = {*structure.facets, REPLICATE}
    error = [
        term
        for term, shared in roles.items()
        if shared & varying and (definition == "agreement" or shared.intersection(_SUBJECTS))
    ]
    signal = {term: 1.0 for term in _SUBJECTS if term in roles}
    return Ratio(signal, averaged(roles, error, counts))


def forms(
    structure: Structure,
    default: str,
    chosen: str | None = None,
    k: float | None = None,
    *,
    adjusted: bool = False,
) -> list[Form]:
    """Every coefficient of a design, beginning with agreement in the `default` model.

    Those that name no model of their own, such as "test-retest", follow the `chosen` form.
    """
    basic = {form.name: form for form in _mcgraw_wong(structure, k)}
    if structure.q:
        basic["ICC(Q,k)"] = _ranking(structure)
    first = basic[form_name(default if structure.facets else ONE_WAY, "agreement")]
    wanted = _key(str(chosen)).removesuffix("unadjusted")
    lead = (None if chosen is None else _lookup(basic.values(), wanted)) or first
    lead = first if lead.model == ONE_WAY else lead
    definition = "consistency" if lead.definition == "consistency" else "agreement"
    if alias := _SOLE_FACET_ALIASES.get(structure.facets):
        single = basic[form_name(lead.model, definition)]
        basic[single.name] = replace(single, aliases=(*single.aliases, alias))
    agreement = basic[form_name(lead.model, "agreement")]
    result = [basic.pop(first.name), *basic.values()]
    result += _repeats(structure, lead.model, definition)
    result += _other_scopes(structure, agreement)
    if adjusted:
        result.append(_short_alias(unadjusted(agreement), "unadjusted"))
    return result


def form_name(model: str, definition: str, size: str = "1") -> str:
    letter = "1" if model == ONE_WAY else "A" if definition == "agreement" else "C"
    return f"ICC({letter},{size})" + (" fixed" if model == FIXED else "")


def unadjusted(form: Form) -> Form:
    return replace(
        form,
        name=form.name + UNADJUSTED,
        description=f"{form.description}, not adjusted",
        adjusted=False,
        aliases=(),
        classic=False,
        single=form.single and form.single + UNADJUSTED,
    )


def find_form(available: list[Form], name: str, *, adjusted: bool = False) -> Form:
    """By name or alias, whatever the case and spacing. ICC2k is ICC(2,k)."""
    key = _key(str(name))
    if form := _lookup(available, key):
        return form
    if adjusted and (form := _lookup(available, key.removesuffix("unadjusted"))):
        return unadjusted(form)
    names = [form.name for form in available]
    why = (
        " ICC(Q,k) is for incomplete designs only." if key == "iccqk" else did_you_mean(name, names)
    )
    raise RatingsError(f"This design has no {name!r}.{why}\nIt has {listed(names)}.")


def _lookup(available: Iterable[Form], key: str) -> Form | None:
    by_key = {_key(a): form for form in available for a in (*form.aliases, form.title, form.name)}
    key += "1" * (key in ("icc2", "icc3"))
    return by_key.get(key) or by_key.get(key.replace("icc1", "icc11", 1))


@lru_cache
def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _base_scope(structure: Structure) -> str:
    if "centre" in structure.facets:
        return "across centres"
    return "within centre" if structure.nested_in_centres else "overall"


def _mcgraw_wong(structure: Structure, k: float | None) -> Iterator[Form]:
    kinds = [(RANDOM, "A"), (RANDOM, "C"), (FIXED, "A"), (FIXED, "C")] if structure.facets else []
    for model, letter in [*kinds, (ONE_WAY, "1")]:
        design = structure.one_way() if model == ONE_WAY else structure
        definition = "consistency" if letter == "C" else "agreement"
        pattern = form_name(model, definition, "{}")
        noun = FACET_NOUNS.get(design.primary or "", "")
        words, uneven = kind_words(model, definition, noun), k is None and _is_uneven(design)
        for size, count in (("1", 1), ("k", k or design.k)):
            unit = "one rating" if size == "1" else mean_words(design, None if uneven else count)
            aliases = [_SHROUT_FLEISS[pattern].format(size)] if pattern in _SHROUT_FLEISS else []
            yield Form(
                name=pattern.format(size),
                model=model,
                definition=definition,
                ratio=reliability(design, definition, {design.primary or REPLICATE: count}),
                description=f"{unit}, {words}",
                k=count,
                average=size == "k",
                scope=_base_scope(structure),
                aliases=tuple(aliases),
                classic=True,
                single=pattern.format(1) if size == "k" else "",
                unit=unit,
                shrout_fleiss="".join(aliases),
                uneven=uneven and size == "k",
            )


def _is_uneven(structure: Structure) -> bool:
    return bool(round(structure.k, 9) % 1)


def kind_words(model: str, definition: str, raters: str) -> str:
    words = "absolute agreement" if definition == "agreement" else "consistency"
    return {
        ONE_WAY: "one-way model",
        RANDOM: f"{words}, any such {raters}",
        FIXED: f"{words}, these {raters} only",
    }[model]


def mean_words(
    structure: Structure, k: float | None, subject: str = "subject", raters: Sequence[str] = ()
) -> str:
    """`k` is None if it differs between subjects. `raters` are the words for one and for many."""
    if not structure.replicated and not structure.facets[1:]:
        return f"mean of {counted(k, 'rating')}" if k else f"mean of each {subject}'s ratings"
    plural = FACET_NOUNS[structure.facets[0]]
    one, many = raters or (plural[:-1], plural)
    levels = f"of {counted(k, one, many)}" if k else f"over each {subject}'s {many}"
    return f"mean {levels} (one rating each)"


def _ranking(structure: Structure) -> Form:
    counts = {structure.facets[0]: structure.k}
    consistency = reliability(structure, "consistency", counts)
    shifts = dict.fromkeys(reliability(structure, "agreement", counts).error, structure.q)
    return Form(
        "ICC(Q,k)",
        RANDOM,
        "ranking",
        Ratio(consistency.signal, {**shifts, **consistency.error}),
        "how well the observed means rank subjects",
        k=structure.k,
        average=True,
        single=form_name(RANDOM, "agreement"),
        scope=_base_scope(structure),
        family="ranking",
        unit=mean_words(structure, None if _is_uneven(structure) else structure.k),
        uneven=_is_uneven(structure),
    )


def _sharing(structure: Structure, same: Iterable[str], definition: str = "agreement") -> Ratio:
    """The correlation of two ratings of a subject that share the facets in `same`."""
    roles = structure.term_roles
    overall = reliability(structure, definition, {})
    shared = structure.closure(["subject", *same]) | (set(structure.sizes) - set(structure.facets))
    gained = {term: 1.0 for term in overall.error if roles[term] <= shared}
    error = {term: 1.0 for term in overall.error if term not in gained}
    return Ratio({**overall.signal, **gained}, error)


def _repeats(structure: Structure, model: str, definition: str) -> Iterator[Form]:
    def form(name: str, same: Iterable[str], words: str, *aliases: str) -> Form:
        ratio, scope = _sharing(structure, same, definition), _base_scope(structure)
        words += ", ignoring steady shifts" * (definition == "consistency")
        return Form(
            name, model, definition, ratio, words, scope=scope, aliases=aliases, family="repeats"
        )

    if {"rater", "occasion"} <= set(structure.facets):
        if "rater" not in structure.closure(["occasion"]):
            yield form("inter-rater", ["occasion"], "different raters at the same visit")
        if "occasion" not in structure.closure(["rater"]):
            aliases = () if structure.replicated else ("intra-rater",)
            yield form("test-retest", ["rater"], "the same rater at different visits", *aliases)
    if structure.replicated:
        words = "repeats by the same rater" if "rater" in structure.facets else "immediate repeats"
        if "occasion" in structure.facets:
            words += " within a visit"
        yield form("intra-rater", structure.facets, words, "within-visit", "repeatability")


def _other_scopes(structure: Structure, headline: Form) -> Iterator[Form]:
    def form(scope: str, ratio: Ratio, words: str, model: str = headline.model) -> Form:
        base = headline.name if model == headline.model else "ICC(A,1)"
        scoped = Form(
            f"{base} {scope}", model, "agreement", ratio, words, scope=scope, family="scope"
        )
        return _short_alias(scoped, scope)

    roles, signal, error = structure.term_roles, headline.ratio.signal, headline.ratio.error
    # Fixed raters who each work at one centre would take up the differences between centres.
    local = headline.model == FIXED and structure.local
    with_centres = RANDOM if local else headline.model
    if structure.nested_in_centres:
        words = "differences between centres count as signal"
        yield form("total", Ratio({**signal, "centre": 1}, error), words)
        yield Form(
            "ICC centre",
            with_centres,
            "share",
            Ratio({"centre": 1}, {**signal, **error}),
            "share of all variance that lies between centres",
            scope="between centres",
            aliases=("centre", "centre-level", "ICC(centre)"),
            family="share",
        )
    elif "centre" in structure.facets and (
        structure.replicated or set(structure.facets) - structure.closure(["centre"])
    ):
        ratio, constant = _sharing(structure, ["centre"]), structure.closure(["centre"])
        varying = {term: 1.0 for term in ratio.signal if not roles[term] <= constant}
        words = "both ratings made at the same centre"
        yield form("within centre", Ratio(varying, ratio.error), words, with_centres)
    if "cluster" in structure.sizes:
        words = "telling apart the subjects of one cluster"
        yield form("within cluster", Ratio({"subject": 1}, error), words)


def _short_alias(form: Form, suffix: str) -> Form:
    """Whatever the headline is, "ICC(A,1) total" and the like find its companion."""
    return replace(form, aliases=(f"ICC(A,1) {suffix}", f"ICC(2,1) {suffix}", suffix))
