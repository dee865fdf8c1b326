"""The methods paragraph and the legend of the paper's table."""

from collections.abc import Iterator

import numpy as np

from reliability.data.design.structure import sampled_unit
from reliability.document.references import MCGRAW_WONG
from reliability.messages import Message, Text
from reliability.models.forms import FIXED, Form
from reliability.models.outline import Outline
from reliability.outcomes.table.reading import INTRA
from reliability.outcomes.table.view import View
from reliability.wording import intervals, latent, methods, model, sentences
from reliability.wording.design import counts_range, spss_options
from reliability.wording.names import (
    capitalised,
    compared,
    definition_words,
    unit_words,
)
from reliability.words import counted, listed


def counts(view: View) -> str:
    return counts_range([outline.structure for outline in view.outlines], view.nouns)


def _meaning(view: View, kind: str) -> str:
    """Which ratings the ICC of this kind compares."""
    form, structure, nouns = view.forms[kind], view.usual.structure, view.nouns
    if form.family != "basic":
        return compared(form, structure, nouns)
    if not structure.facets:
        return f"repeated ratings of one {nouns.one('subject')}"
    words = f"different {listed(map(nouns.many, structure.facets))}"
    return (
        f"{words}, as {unit_words(form, structure, nouns)}"
        if form.average and len(view.forms) > 1
        else words
    )


def _model(view: View) -> str:
    first, *others = view.forms.values()
    unit = unit_words(first, view.usual.structure, view.nouns)
    if first.average and others:
        unit = "a single rating or, where stated, of a mean"
    elif first.average and len({outline.form.unit for outline in view.outlines}) > 1:
        unit = f"the mean of each {view.nouns.one('subject')}'s ratings"
    return f"{definition_words(first)} of {unit}"


def legend(view: View, raters: bool) -> Iterator[str]:
    """What the ICCs are for, so that the table can be read without the methods."""
    form, nouns = view.usual.form, view.nouns
    fixed = form.model == FIXED and view.usual.structure.primary != "occasion"
    only = f", for these {nouns.many(view.usual.structure.facets[0])} only" if fixed else ""
    terms = list(view.example.fixed.term_columns()) * form.adjusted
    adjusted = f", adjusted for {listed(terms)}" * bool(terms)
    adjusted += f", within a {nouns.one('centre')}" * (form.scope == "within centre")
    if form.family != "share":
        yield f"ICCs are for {_model(view)} ({model.MODELS[form.model]} model{only}){adjusted}."
    if len(view.forms) == 1:
        kind = min(view.forms)
        which = f"ICC, {view.errors} compare" if view.has_errors else "ICC compares"
        yield f"The {view.adjective(kind)}{which} {_meaning(view, kind)}."
        return
    for kind in view.forms:
        rater = nouns.one("rater") + " (absolute agreement)" * (form.definition == "consistency")
        pooled = f", pooled and for each {rater}" * (raters and kind == INTRA)
        yield f"{capitalised(view.kind(kind))}: {_meaning(view, kind)}{pooled}."
    if view.has_errors:
        yield f"The {view.errors} go with the ICC on the same line."


def analysis(view: View, raters: bool) -> Iterator[Text]:
    yield from _inexact(view)
    yield from _coefficients(view, raters)
    if view.has_errors:
        yield from model.errors(view.settings.tail, logs=view.logs, short="MDC")
        if len(view.forms) > 1:
            yield "Each ICC has its own SEM and MDC, from the variance that it counts as error."


def inference(view: View, raters: bool) -> Iterator[Text]:
    yield from _intervals(view, raters)
    if view.latent:
        yield latent.observed_scale(
            "two ratings", latent.chance_among(view.usual, view.usual.form, view.nouns)
        )
    elif view.usual.form.family != "share":
        yield model.grading(view.settings.scale)
    yield sentences.SOFTWARE


def _inexact(view: View) -> Iterator[Text]:
    if not view.inexact:
        return
    if not view.latent:
        yield "Scores beyond a limit were analysed as censored; the table gives their shares."
    yield from latent.model(max(view.inexact, key=lambda ratings: np.ptp(ratings.scores)))


def design(view: View) -> Iterator[Text]:
    nouns, structure = view.nouns, view.usual.structure
    each = f" separately by {view.by}, in each group" if view.by else ""
    verb = "were" if view.kinds[1:] else "was"
    yield f"{view.what} {verb} assessed{each} with {counts(view)}."
    yield from methods.groupings(structure, view.example, nouns)
    if all(outline.structure.complete for outline in view.outlines):
        yield methods.completeness(structure, nouns)
    else:
        fewest, most = (f(int(row.ratings) for row in view.fitted) for f in (min, max))
        used = f"{fewest:,} to " * (fewest < most) + f"{most:,}"
        yield f"Each analysis used all its available ratings ({used}), and none was imputed."
        uneven = structure.facets and (
            np.ptp(view.example.factors["subject"].counts)
            or any(row.ratings % row.details.headline.n for row in view.fitted if row.details)
        )
        has_gaps = uneven or view.example.excluded or _lacks_scores(view)
        if has_gaps and view.usual.estimator.by_likelihood:
            yield methods.AT_RANDOM
    yield sentences.transformation(view.example)
    yield sentences.OWN_RANKING * (view.example.scale.ranks and len(view.rows) > 1)
    if view.usual.form.adjusted:
        yield sentences.each_adjusted(view.example.fixed.term_columns())


def _lacks_scores(view: View) -> bool:
    """Whether one measure has fewer ratings than another in the same group."""
    counts = {(row.group, row.ratings) for row in view.fitted}
    return len(counts) > len({group for group, _ in counts})


def _coefficients(view: View, raters: bool) -> Iterator[Text]:
    usual, nouns, alone = view.usual, view.nouns, list(view.forms.values()) == [view.usual.form]
    if alone:
        yield from model.coefficient(usual, nouns)
    else:
        yield (
            f"Intraclass correlation coefficients (ICC) for {_model(view)} came from a "
            f"{model.MODELS[usual.form.model]} model of all the ratings of a measure."
        )
        yield _classical(usual)
    yield from model.treatment(usual, nouns, counted=False)
    if not usual.structure.plain:
        yield model.extension(usual, nouns)
    if alone and not usual.structure.plain:
        yield model.signal_and_error(usual, usual.form, nouns)
    for kind, form in {} if alone else view.forms.items():
        yield _definition(view, kind, form)
    yield model.scope(usual.form, nouns) if usual.structure.nested_in_centres or alone else ""
    if raters:
        yield nouns.fill(
            "Each {rater}'s own ICC, for absolute agreement, came from that {rater}'s ratings "
            "alone."
        )
    yield from model.inseparable(usual, nouns)
    if others := len(view.fitted) - len(view.usual_rows):
        analyses = counted(others, "analysis", "analyses")
        yield f"The model differed in {analyses}, marked in the table."
    yield model.estimation(usual)


def _classical(usual: Outline) -> Text:
    form = usual.form
    if not form.classic:
        return ""
    return Message(
        "They build on the {name} in the notation of {work}{spss}.",
        name=form.name,
        work=MCGRAW_WONG,
        spss=f", which is “{spss_options(form)}” in SPSS" * usual.estimator.in_spss,
    )


def _definition(view: View, kind: str, form: Form) -> str:
    error = model.terms_words(model.sides(view.usual, form)[1], view.nouns)
    return (
        f"The {view.kind(kind)} ICC was that for {_meaning(view, kind)}, and counted variance for "
        f"{error} as error."
    )


def _intervals(view: View, raters: bool) -> Iterator[Text]:
    routes: dict[str, list[str]] = {}
    for row in view.fitted:
        entries = (*row.entries.values(), *(row.by_rater.values() if raters else ()))
        routes[view.name(row)] = [step for entry in entries for step in entry.steps]
    nouns, usual = view.nouns, view.usual
    fixed = [nouns.many(role) for role in usual.structure.facets if role in usual.fixed_terms]
    yield from intervals.methods(
        routes,
        view.settings.confidence_level,
        units=nouns.many(sampled_unit(usual.structure.sizes)),
        fixed=f"the fixed {listed(fixed) or 'raters or visits'}",
    )
