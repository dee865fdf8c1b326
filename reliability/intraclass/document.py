"""The document of an ICC result."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from reliability.components.blocks import components_table, variance_units
from reliability.components.residual_plots import residual_plots
from reliability.components.variance_plot import variance_plot
from reliability.document import (
    FULL,
    PAPER,
    Block,
    Document,
    Figure,
    Headline,
    Lines,
    Methods,
    Paragraph,
    Quantity,
    Results,
    ToAdd,
)
from reliability.document.figures.plot import Plot
from reliability.document.numbers import measure, percent, test_text
from reliability.intraclass import error_words, lag_words, prose, tables, two_values
from reliability.intraclass.coefficients import Coefficients
from reliability.intraclass.plots.bias import bias_plot
from reliability.intraclass.plots.design import design_plot
from reliability.intraclass.plots.forest import forest_plot
from reliability.intraclass.plots.raters import raters_plot
from reliability.intraclass.plots.ratings import ratings_plot
from reliability.models.outline import Outline
from reliability.models.verdict import SCALES
from reliability.wording import design
from reliability.wording.methods import to_add
from reliability.wording.model import sides
from reliability.wording.names import Nouns, capitalised, description, printed_name
from reliability.words import listed

_ROOM_FOR_SOURCE = 22  # after a longer name, the scale's source would break the headline's line


def icc_document(result: Coefficients, quantity: Quantity, more: Iterable[Block]) -> Document:
    """`more` are the tables that only this engine has."""
    structure, ratings, nouns = result.structure, result.ratings, Nouns(result.ratings)
    main_figure, *figures = _figures(result, quantity, nouns)
    blocks = [
        _headline(result, nouns),
        Lines(lambda: two_values.beside(result.latent_icc, "is")),
        tables.other_questions(result),
        Lines(lambda: [*error_words.screen(result, quantity), variance_line(result, nouns)]),
        Paragraph(partial(prose.finding, result, quantity), PAPER),
        Methods(partial(prose.design, result, quantity)),
        Methods(partial(prose.analysis, result)),
        Methods(partial(prose.inference, result)),
        Results(partial(prose.results, result, quantity)),
        ToAdd(partial(to_add, structure, ratings)),
        tables.for_the_paper(result, quantity, prose.title(result, quantity)),
        tables.coefficients(result),
        components(result, quantity, nouns),
        tables.errors(result, quantity),
        main_figure,
        *more,
        *figures,
    ]
    return titled(result, quantity, blocks)


def titled(result: Coefficients, quantity: Quantity, blocks: Iterable[Block]) -> Document:
    """Under the title stands what was taken for what."""
    structure, ratings = result.structure, result.ratings
    title, counts = prose.title(result, quantity), design.counts_text(structure, Nouns(ratings))
    if ratings is None:
        return Document(title, [f"{counts}; from published mean squares"], blocks)
    taken = " ".join(design.design_sentences(structure, ratings))
    subtitle = [f"{counts}; {design.used_text(ratings)}", taken]
    doubt = Paragraph(design.if_visits(ratings))
    return Document(title + ratings.scale.in_title, subtitle, [doubt, *blocks])


def _headline(result: Coefficients, nouns: Nouns) -> Block:
    study, estimate = result.study, result.headline
    if math.isnan(estimate.value):
        return Paragraph(repr(estimate))
    name = capitalised(printed_name(study.headline, adjusted=study.adjusted))
    source = f" ({SCALES[study.settings.scale].source})" * (len(name) <= _ROOM_FOR_SOURCE)
    verdict = result.verdict + source if result.verdict else "no verdict: see the notes"
    return Headline(
        name,
        estimate,
        "" if study.headline.family == "share" else verdict,
        details=list(details(result, nouns)),
    )


def details(result: Coefficients, nouns: Nouns) -> Iterator[str]:
    study, form, structure = result.study, result.study.headline, result.structure
    across = ", across centres" * (
        "centre" in structure.facets[1:] and form.scope == "across centres"
    )
    agrees = "; closed form agrees" * result.closed_form_agrees
    words = capitalised(description(form, structure, nouns))
    yield f"{words}{across}. {study.estimator.name}{agrees}."
    yield prose.other_raters(result, "is")
    yield lag_words.scope(result.lags)
    if not structure.plain:
        signal, error = (listed(map(nouns.term, s)) for s in sides(Outline.of(study), form))
        yield f"Signal: {signal}. Error: {error}."
    elif (options := design.spss_options(form)) and study.estimator.in_spss and not study.adjusted:
        yield f"SPSS: {options}" if structure.complete else f"In SPSS's terms: {options}"
    if study.settings.test_value and result.headline.test:
        yield f"Test of an ICC above {study.settings.test_value:g}: {test_text(result.headline)}"


def variance_line(result: Coefficients, nouns: Nouns, title: str = "Variance") -> str:
    variances, merged = result.variances, result.study.components(result.study.headline).merged
    total = sum(variances.values())
    as_shares = total and min(variances.values()) >= 0
    parts = []
    for name in sorted(variances, key=lambda name: name != "subject"):
        included = [term for term, host in merged.items() if host == name]
        size = percent(variances[name] / total) if as_shares else measure(variances[name])
        parts.append(f"{' + '.join(map(nouns.term, [*included, name]))} {size}")
    return f"{title}: {', '.join(parts)}"


def components(result: Coefficients, quantity: Quantity, nouns: Nouns) -> Block:
    return components_table(
        lambda: result.components,
        result.headline.level,
        nouns.term,
        merged=result.study.components(result.study.headline).merged,
        units=variance_units(quantity, result.transform),
    )


def _figures(result: Coefficients, quantity: Quantity, nouns: Nouns) -> list[Figure]:
    study, structure, ratings = result.study, result.structure, result.ratings
    plots: dict[str, Callable[[], Plot]] = {}
    if ratings is not None:
        plots["ratings"] = partial(ratings_plot, ratings, structure, quantity)
        plots["design"] = partial(design_plot, ratings, structure)
    merged = study.components(study.headline).merged
    plots["forest"] = partial(forest_plot, result)
    plots["variance"] = lambda: variance_plot(result.components, merged, nouns.term)
    plots["raters"] = partial(raters_plot, result)
    if ratings is not None and structure.primary:
        plots["bias"] = partial(bias_plot, result, quantity.on(result.transform))
    if study.effects is not None:
        plots["residuals"] = lambda: residual_plots(result.checks, quantity.units)["residuals"]
        plots["normality"] = lambda: residual_plots(result.checks)["normality"]
    # Where the correlation decays, the paper has that figure instead.
    main = None if result.lags and result.lags.decay else next(iter(plots))
    return [Figure(kind, plot, PAPER if kind == main else FULL) for kind, plot in plots.items()]
