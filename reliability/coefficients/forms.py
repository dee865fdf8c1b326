"""The reliability coefficients as data: which variances are signal, and which are error."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from reliability.errors import RatingsError
from reliability.inference.components import Ratio
from reliability.ratings.structure import REPLICATE, Structure
from reliability.words import counted, did_you_mean, listed

ONE_WAY, RANDOM, FIXED = "one-way", "random", "fixed"
_SUBJECTS = ("subject", "cluster")
_SHROUT_FLEISS = {"ICC(A,{})": "ICC(2,{})", "ICC(C,{}) fixed": "ICC(3,{})"}
FACET_NOUNS = {"rater": "raters", "occasion": "visits", "centre": "centres"}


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
        for term, own in roles.items()
        if own & varying and (definition == "agreement" or "subject" in own)
    ]
    signal = {term: 1.0 for term in _SUBJECTS if term in roles}
    return Ratio(signal, averaged(roles, error, counts))


def forms(structure: Structure, k: float | None = None, *, adjusted: bool = False) -> list[Form]:
    """Every coefficient of a design, with the default headline first."""
    basic = list(_mcgraw_wong(structure, k))
    first = {(): "ICC(1,1)", ("occasion",): "ICC(A,1) fixed"}.get(structure.facets, "ICC(A,1)")
    headline = next(form for form in basic if form.name == first)
    result = [headline, *(form for form in basic if form is not headline)]
    if structure.q:
        result.append(_ranking(structure))
    result += _repeats(structure)
    result += _other_scopes(structure, headline)
    if adjusted:
        result.append(_short_alias(unadjusted(headline), "unadjusted"))
    return result


def form_name(model: str, definition: str, size: str = "1") -> str:
    letter = "1" if model == ONE_WAY else "A" if definition == "agreement" else "C"
    return f"ICC({letter},{size})" + (" fixed" if model == FIXED else "")


def unadjusted(form: Form) -> Form:
    return replace(
        form,
        name=f"{form.name} unadjusted",
        description=f"{form.description}, not adjusted",
        adjusted=False,
        aliases=(),
    )


def find_form(available: list[Form], name: str, *, adjusted: bool = False) -> Form:
    """By name or alias, whatever the case and spacing. ICC2k is ICC(2,k)."""
    by_key = {_key(a): form for form in available for a in (*form.aliases, form.name)}
    if adjusted:
        by_key = {f"{key}unadjusted": unadjusted(f) for key, f in by_key.items()} | by_key
    key = _key(name)
    if found := by_key.get(key) or by_key.get(key.replace("icc1", "icc11", 1)):
        return found
    if key in ("icc2", "icc3"):
        return find_form(available, f"{name}1")
    names = [form.name for form in available]
    why = (
        " ICC(Q,k) is for incomplete designs only." if key == "iccqk" else did_you_mean(name, names)
    )
    raise RatingsError(f"This design has no {name!r}.{why}\nIt has {listed(names)}.")


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, str(name))).lower()


def _base_scope(structure: Structure) -> str:
    if "centre" in structure.facets:
        return "across centres"
    return "within centre" if structure.nested_in_centres else "overall"


def _mcgraw_wong(structure: Structure, k: float | None) -> Iterator[Form]:
    kinds = [(RANDOM, "A"), (RANDOM, "C"), (FIXED, "A"), (FIXED, "C")] if structure.facets else []
    for model, letter in [*kinds, (ONE_WAY, "1")]:
        own = structure.one_way() if model == ONE_WAY else structure
        definition = "consistency" if letter == "C" else "agreement"
        pattern = form_name(model, definition, "{}")
        noun = FACET_NOUNS.get(own.primary or "")
        words = "absolute agreement" if letter == "A" else "consistency"
        words = {
            ONE_WAY: "one-way model",
            RANDOM: f"{words}, any such {noun}",
            FIXED: f"{words}, these {noun} only",
        }[model]
        for size, count in (("1", 1), ("k", k or own.k)):
            unit = "one rating" if size == "1" else f"mean of {counted(count, 'rating')}"
            aliases = [_SHROUT_FLEISS[pattern].format(size)] if pattern in _SHROUT_FLEISS else []
            if (letter, size) == ("A", "1") and len(structure.facets) == 1:
                same = {("rater", RANDOM): ["inter-rater"], ("occasion", FIXED): ["test-retest"]}
                aliases += same.get((structure.facets[0], model), [])
            yield Form(
                name=pattern.format(size),
                model=model,
                definition=definition,
                ratio=reliability(own, definition, {own.primary or REPLICATE: count}),
                description=f"{unit}, {words}",
                k=count,
                average=size == "k",
                scope=_base_scope(structure),
                aliases=tuple(aliases),
            )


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
        scope=_base_scope(structure),
    )


def _sharing(structure: Structure, same: Iterable[str]) -> Ratio:
    """The correlation of two ratings of a subject that share the facets in `same`."""
    roles = structure.term_roles
    overall = reliability(structure, "agreement", {})
    shared = structure.closure(["subject", *same]) | (set(structure.sizes) - set(structure.facets))
    gained = {term: 1.0 for term in overall.error if roles[term] <= shared}
    error = {term: 1.0 for term in overall.error if term not in gained}
    return Ratio({**overall.signal, **gained}, error)


def _repeats(structure: Structure) -> Iterator[Form]:
    def form(name: str, same: Iterable[str], words: str, *aliases: str) -> Form:
        ratio, scope = _sharing(structure, same), _base_scope(structure)
        return Form(name, RANDOM, "agreement", ratio, words, scope=scope, aliases=aliases)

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
        own = Form(f"{base} {scope}", model, "agreement", ratio, words, scope=scope)
        return _short_alias(own, scope)

    roles, signal, error = structure.term_roles, headline.ratio.signal, headline.ratio.error
    if structure.nested_in_centres:
        words = "differences between centres count as signal"
        yield form("total", Ratio({**signal, "centre": 1}, error), words)
        yield Form(
            "ICC centre",
            RANDOM if structure.facets else ONE_WAY,
            "share",
            Ratio({"centre": 1}, {**signal, **error}),
            "share of all variance that lies between centres",
            scope="between centres",
            aliases=("centre", "centre-level", "ICC(centre)"),
        )
    elif "centre" in structure.facets and (
        structure.replicated or set(structure.facets) - structure.closure(["centre"])
    ):
        ratio, constant = _sharing(structure, ["centre"]), structure.closure(["centre"])
        varying = {term: 1.0 for term in ratio.signal if not roles[term] <= constant}
        words = "both ratings made at the same centre"
        yield form("within centre", Ratio(varying, ratio.error), words, RANDOM)
    if "cluster" in structure.sizes:
        words = "telling apart the subjects of one cluster"
        yield form("within cluster", Ratio({"subject": 1}, error), words)


def _short_alias(form: Form, suffix: str) -> Form:
    """Whatever the headline is, "ICC(A,1) total" and the like find its companion."""
    return replace(form, aliases=(f"ICC(A,1) {suffix}", f"ICC(2,1) {suffix}", suffix))
