"""The part of the methods that names an ICC, its model, its errors and its verdict's bands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import NormalDist

from reliability.data.design.structure import Structure
from reliability.document import Reference
from reliability.document.references import MCGRAW_WONG, SCALE_WORKS
from reliability.messages import Message, Text
from reliability.models.forms import FIXED, ONE_WAY, RANDOM, Form
from reliability.models.outline import Outline
from reliability.models.protocol import Model
from reliability.models.verdict import SCALES
from reliability.wording.design import ROLES, counts_range, spss_options
from reliability.wording.names import Nouns, description, printed_name, purpose
from reliability.words import listed

SHROUT_FLEISS = Reference(
    "Shrout and Fleiss (1979)",
    "Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing rater reliability. "
    "Psychol Bull 1979;86:420-428.",
)
NOTATION = Message("The notation is that of {work}.", work=MCGRAW_WONG)
MODELS = {
    ONE_WAY: "one-way random-effects",
    RANDOM: "two-way random-effects",
    FIXED: "two-way mixed-effects",
}
_POPULATIONS = {
    RANDOM: "The {0} were treated as a random sample, so the result extends to similar {1}.",
    FIXED: "The {0} were treated as fixed, so the result applies to these {1} only.",
}
_SCOPES = {
    "within centre": "The ICC therefore describes reliability within a {centre}.",
    "across centres": "The ICC therefore describes reliability across {centres}.",
}


def model(study: Model, nouns: Nouns) -> Iterator[Text]:
    """The headline, what was taken as fixed or random, and how variances were estimated."""
    outline = Outline.of(study)
    yield from coefficient(outline, nouns)
    yield from treatment(outline, nouns)
    if not outline.structure.plain:
        yield extension(outline, nouns)
        yield signal_and_error(outline, outline.form, nouns)
        yield scope(outline.form, nouns)
    yield from inseparable(outline, nouns)
    yield estimation(outline)


def several_models(outlines: Sequence[Outline], nouns: Nouns) -> Iterator[str]:
    """The same in brief, for ICCs side by side whose designs may differ a little."""
    models = listed(sorted({_model_words(outline, nouns) for outline in outlines}), last="or")
    counts = counts_range([outline.structure for outline in outlines], nouns)
    yield f"Each came from {models} with {counts}, fitted to every available rating."
    yield estimation(outlines[0])


def _model_words(outline: Outline, nouns: Nouns) -> str:
    """'a two-way mixed-effects model (readers fixed)'."""
    structure, kind = outline.structure, outline.form.model
    roles = [role for role in ROLES if role in structure.sizes]
    if kind == ONE_WAY:
        roles = [role for role in roles if role not in structure.facets]
    words = f"a mixed model of {listed(map(nouns.many, roles))}"
    if len(roles) == (1 if kind == ONE_WAY else 2):
        words = f"a {MODELS[kind]} model"
    return words if kind == ONE_WAY else f"{words} ({nouns.many(structure.facets[0])} {kind})"


def meaning(forms: Sequence[Form], structure: Structure, nouns: Nouns) -> str:
    """Of forms with one name, whose means may be of different numbers of ratings."""
    uneven = any(form.uneven or form.k != forms[0].k for form in forms)
    return description(replace(forms[0], uneven=uneven), structure, nouns)


def fixed_words(structure: Structure, nouns: Nouns) -> str:
    return f"fixed {listed(map(nouns.many, structure.facets), last='or')}"


def coefficient(outline: Outline, nouns: Nouns) -> Iterator[Text]:
    form = outline.form
    yield Message(
        "The intraclass correlation coefficient (ICC) was that for {purpose} in a {model} model: "
        "the {name}{source}.",
        name=printed_name(form),
        source=Message(", in the notation of {work}", work=MCGRAW_WONG) if form.classic else "",
        purpose=purpose(form, outline.structure, nouns) + "," * (form.family != "basic"),
        model=MODELS[form.model],
    )
    yield _counterpart(outline)


def _counterpart(outline: Outline) -> Text:
    """What Shrout and Fleiss, and SPSS, call the headline."""
    form = outline.form
    if not (outline.estimator.in_spss and (options := spss_options(form))):
        return ""
    exact = outline.structure.plain and not outline.adjusted
    theirs = Message("{name} of {work} and ", name=form.shrout_fleiss, work=SHROUT_FLEISS)
    return Message(
        "It {relation} {theirs}“{options}” in SPSS.",
        relation="corresponds to" if exact else "is nearest to",
        theirs=theirs if form.shrout_fleiss else "",
        options=options,
    )


def treatment(outline: Outline, nouns: Nouns, *, counted: bool = True) -> Iterator[str]:
    """Which facets were fixed. Without `counted`, the number of raters is left unsaid."""
    structure, form = outline.structure, outline.form
    if form.model == ONE_WAY:
        return
    role = structure.facets[0]
    levels = nouns.counted(structure.sizes[role], role) if counted else nouns.many(role)
    yield _POPULATIONS[form.model].format(levels, nouns.many(role))
    if "occasion" in structure.facets[1:]:
        kind = "fixed" if "occasion" in outline.fixed_terms else "random"
        yield f"The {nouns.many('occasion')} were treated as {kind}."


def sides(outline: Outline, form: Form) -> tuple[list[str], list[str]]:
    """The fitted terms that `form` counts as signal, and those that it counts as error."""
    fitted = {*outline.terms, *outline.merged}
    signal, error = form.ratio.signal, form.ratio.error
    return [term for term in signal if term in fitted], [term for term in error if term in fitted]


def terms_words(terms: Sequence[str], nouns: Nouns) -> str:
    interactions = [nouns.term(term) for term in terms if ":" in term]
    if len(interactions) < 2:
        return listed(map(nouns.term_in_prose, terms))
    main = [nouns.term(term) for term in terms if ":" not in term and term != "residual"]
    residual = ["the residual"] * ("residual" in terms)
    return listed([*main, f"interactions ({', '.join(interactions)})", *residual])


def extension(outline: Outline, nouns: Nouns) -> str:
    terms = terms_words(sorted(outline.terms, key=lambda name: name != "subject"), nouns)
    return f"The model was extended to this design, with variance components for {terms}."


def signal_and_error(outline: Outline, form: Form, nouns: Nouns, opening: str = "Variance") -> str:
    signal, error = sides(outline, form)
    rest = len(error) > 3 and {*signal, *error} >= set(outline.terms)
    return (
        f"{opening} for {terms_words(signal, nouns)} counted as signal, and variance for "
        f"{'all the other components' if rest else terms_words(error, nouns)} as error."
    )


def scope(form: Form, nouns: Nouns) -> str:
    return nouns.fill(_SCOPES.get(form.scope, ""))


def inseparable(outline: Outline, nouns: Nouns) -> Iterator[str]:
    for term, host in outline.merged.items():
        if host in outline.terms:
            yield (
                f"The variance for {nouns.term_in_prose(term)} could not be separated from that "
                f"for {nouns.term_in_prose(host)}, and is included in it."
            )


def estimation(outline: Outline) -> str:
    return f"Variance components were estimated {outline.estimator.how}."


def errors(tail: float, *, logs: bool, short: str = "") -> Iterator[str]:
    """`short` is the abbreviation that a table has for the minimal detectable change."""
    change = "minimal detectable change" + f" ({short})" * bool(short)
    yield (
        "The standard error of measurement (SEM) is the square root of the error variance, and the "
        f"{change} is {NormalDist().inv_cdf(1 - tail):.2f} × SEM × the square "
        "root of 2."
    )
    if logs:
        yield (
            "The SEM was transformed back to a coefficient of variation (CV), and the minimal "
            "detectable change to a ratio."
        )


def grading(scale_name: str) -> Message:
    scale = SCALES[scale_name]
    limits = [f"{limit:.2f}" for limit in scale.limits]
    inclusive = scale.word(float(limits[0])) == scale.words[0]
    spans = [
        f"{'up to' if inclusive else 'below'} {limits[0]}",
        *(f"{low} to {high}" for low, high in pairwise(limits)),
        f"above {limits[-1]}",
    ]
    return Message(
        "Reliability was graded from the confidence interval, after {work}: {bands}.",
        work=SCALE_WORKS[scale_name],
        bands="; ".join(f"{span}, {word}" for span, word in zip(spans, scale.words, strict=True)),
    )
