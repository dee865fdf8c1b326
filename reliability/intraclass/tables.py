"""The tables of an ICC's document."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reliability.data.ratings import Ratings
from reliability.document import (
    FULL,
    PAPER,
    SCREEN,
    Column,
    Estimated,
    Label,
    Number,
    Quantity,
    Remarks,
    Stub,
    Table,
)
from reliability.document.blocks import Lazy
from reliability.document.columns import like, p_value, text_rows, whole
from reliability.document.numbers import coefficient, df_text, measure, percent
from reliability.document.places import place_columns
from reliability.intervals.components import F
from reliability.intraclass import error_words
from reliability.intraclass.coefficients import Coefficients
from reliability.intraclass.measurement_error import has_units, is_cv
from reliability.intraclass.precision import FEWEST_RATERS, FEWEST_SHARED, MOST_RATERS
from reliability.models.biases import (
    NOT_ESTIMABLE,
    PREDICTED,
    shrunk_to_zero,
)
from reliability.models.forms import FIXED, ONE_WAY, Form
from reliability.wording.intervals import STEP_NAMES
from reliability.wording.names import Nouns, capitalised, description, printed_name, question, unit

_FIGURES = ["value", "low", "high"]
_BIAS_KINDS = {
    PREDICTED: "Biases are predicted by the model, and so shrunk towards zero.",
    NOT_ESTIMABLE: "This design cannot estimate the biases.",
}


def all_zero(noun: str, effect: str = "bias") -> str:
    return (
        f"The {noun} variance was estimated as zero, so every {effect} is predicted as zero "
        f"and has no interval. This does not show that the {noun}s have no bias."
    )


def other_questions(result: Coefficients, *, all_forms: bool = False) -> Table:
    """The screen's table: what belongs beside the headline, or else every other form."""
    headline = result.study.headline

    def frame() -> pd.DataFrame:
        rows = {}
        for form in result.study.forms if all_forms else result.companions:
            estimate = result.untested(form)
            note = estimate.note if all_forms or math.isnan(estimate.value) else ""
            figures = estimate.value, estimate.low, estimate.high
            rows[form.name] = (_asked(result, form, all_forms), printed_name(form), *figures, note)
        rows.pop(headline.name, None)
        return text_rows(list(rows.values()), ["question", "form", *_FIGURES, "note"])

    columns = [Label("question", "Other questions"), Label("form", "")]
    figures = Estimated("value", "ICC", result.headline.level)
    return Table("Other questions", frame, [*columns, figures, Remarks("note")], SCREEN)


def _asked(result: Coefficients, form: Form, in_full: bool) -> str:
    """How `form` differs from the headline, in few words."""
    headline, structure, nouns = result.study.headline, result.structure, Nouns(result.ratings)
    if not form.classic:
        return question(form, structure, nouns)
    size = "Mean" if form.average else "One rating"
    if form.model == ONE_WAY:
        return f"{size}, one-way model" if in_full else capitalised(unit(form, structure, nouns))
    noun = nouns.many(structure.facets[0])
    if in_full or form.model != headline.model or not headline.classic:
        who = "these" if form.model == FIXED else "any"
        return f"{size}, {form.definition}, {who} {noun}"
    if form.definition == headline.definition:
        if form.average and (structure.replicated or structure.facets[1:]):
            return f"Mean over {noun}, one rating each"
        return capitalised(unit(form, structure, nouns))
    return f"{'Ignoring' if form.definition == 'consistency' else 'Counting'} shifts between {noun}"


def for_the_paper(result: Coefficients, quantity: Quantity, title: str) -> Table:
    """The reported coefficients, then the error in the score's units."""
    nouns = Nouns(result.ratings)

    def frame() -> pd.DataFrame:
        rows: list[tuple] = []
        for form in (result.study.headline, *result.companions):
            estimate = result.estimate(form)
            name = f"{question(form, result.structure, nouns)}: {printed_name(form)}"
            note = estimate.note if math.isnan(estimate.value) else ""
            rows.append((name, estimate.value, estimate.low, estimate.high, coefficient, note))
        rows += [(r.name, *r.figures, r.shown, "") for r in error_words.rows(result, quantity)]
        return pd.DataFrame(rows, columns=["measure", *_FIGURES, "shown", "note"])

    def columns(rows: pd.DataFrame) -> Sequence[Column]:
        figures = Estimated("value", "Estimate", result.headline.level, list(rows["shown"]))
        return [Label("measure", "Measure"), figures, Remarks("note")]

    return Table(title, frame, columns, PAPER, footnotes=lambda: _paper_legend(result, nouns))


def _paper_legend(result: Coefficients, nouns: Nouns) -> Iterator[str]:
    terms = ["CI, confidence interval", "ICC, intraclass correlation coefficient"]
    if kinds := error_words.kinds(result):
        cv, sem = "CV, coefficient of variation", "SEM, standard error of measurement"
        terms.append(cv if result.on_logs else sem)
    sentences = [f"{'; '.join(sorted(terms))}."]
    if result.study.headline.model == FIXED:
        sentences.append(f"“Fixed” means for these {nouns.many(result.structure.facets[0])} only.")
    if result.study.adjusted:
        sentences.append("ICCs are adjusted for the covariates unless stated.")
    if kinds:
        sentences.append(f"Errors are for {', and for '.join(kind.of for kind in kinds)}.")
    yield " ".join(sentences)
    yield error_words.caveat(result)


def coefficients(result: Coefficients) -> Table:
    study, nouns = result.study, Nouns(result.ratings)

    def columns(_: pd.DataFrame) -> Sequence[Column]:
        routes = {e.method: e.steps for e in map(result.estimate, study.forms) if e.steps}
        by_f = [Number("F", "F")] if study.settings.method == F else []
        return [
            Stub("Form", lambda name: printed_name(study.form(name))),
            Stub("For", lambda name: description(study.form(name), result.structure, nouns)),
            Estimated("value", "ICC", result.headline.level),
            *by_f,
            Number("p", "p", p_value),
            Remarks("method", lambda method: _route(routes.get(method, ()))),
            Remarks("note"),
        ]

    legend = [f"p is for a one-sided test of an ICC above {study.settings.test_value:g}."]
    caption = "Every intraclass correlation coefficient (ICC) of the design"
    return Table(caption, lambda: result.table, columns, name="coefficients", footnotes=legend)


def _route(steps: Sequence[str]) -> str:
    names = [STEP_NAMES[step] for step in steps if step in STEP_NAMES]
    names = [name for name in names if not any(name != n and name in n for n in names)]
    return f"Interval: {', '.join(names)}." if names else ""


def errors(result: Coefficients, quantity: Quantity) -> Table:
    def columns(rows: pd.DataFrame) -> Sequence[Column]:
        shown = [percent if is_cv(name) else measure for name in rows.index]
        stub = Stub("Measure", lambda name: scale.heading(name) if has_units(name) else name)
        return [stub, Estimated("value", "Estimate", result.headline.level, shown)]

    def legend() -> Iterator[str]:
        yield (
            "SEM, standard error of measurement; MDC, minimal detectable change; CV, "
            "coefficient of variation."
        )
        yield error_words.caveat(result)

    scale = quantity.on(result.transform)
    return Table("Measurement error", lambda: result.error, columns, name="error", footnotes=legend)


def raters(result: Coefficients, frame: Lazy[pd.DataFrame], quantity: Quantity) -> Table:
    noun, level = Nouns(result.ratings).one(result.structure.facets[0]), result.headline.level
    scale = quantity.on(result.transform)

    def columns(rows: pd.DataFrame) -> Sequence[Column]:
        repeats = [
            Estimated("intra_rater", "Own ICC", level, joined=True),
            Estimated("repeatability", scale.heading("Own SEM"), level, measure, joined=True),
        ]
        return [
            Stub(capitalised(noun)),
            Number("n", "Ratings", whole),
            Number("mean", scale.heading("Mean"), like(rows["mean"])),
            Estimated("bias", scale.heading("Bias"), level, measure, joined=True),
            *[Estimated("error_sd", scale.heading("Error SD"), level, measure, joined=True)]
            * result.has_error_sds,
            *(repeats if "intra_rater" in rows else []),
            Remarks("bias_kind", lambda kind: _BIAS_KINDS.get(kind, "")),
        ]

    def legend() -> Iterator[str]:
        if shrunk_to_zero(result.biases):
            yield all_zero(noun)
        if result.has_error_sds:
            yield (
                f"The error SD is a {noun}'s own scatter about the subjects' true scores, apart "
                f"from bias. It assumes that {noun}s err independently, and use the same range."
            )
        if result.error_sds and np.isnan(result.error_sds["error_sd"]).any():
            yield (
                f"An error SD needs at least {FEWEST_SHARED} subjects shared with other {noun}s, "
                f"{FEWEST_RATERS} to {MOST_RATERS} {noun}s who are linked by their subjects, and "
                "some random error in the scores."
            )

    caption, where = "Mean and bias", FULL
    if result.reports_error_sds:
        caption, where = "Mean, bias and error SD", SCREEN | FULL
    return Table(
        f"{caption} of each {noun}", frame, columns, where, name="raters", footnotes=legend
    )


def discrepant(ratings: Ratings, frame: Lazy[pd.DataFrame], quantity: Quantity) -> Table:
    def columns(rows: pd.DataFrame) -> Sequence[Column]:
        nouns, shown = Nouns(ratings), like(rows["score"])
        return [
            *place_columns(rows),
            *(Label(role, capitalised(nouns.one(role))) for role in ratings.factors),
            Number("score", quantity.heading("Score"), shown),
            Number("expected", quantity.heading("Expected"), like(rows["expected"])),
            Number("z", "z", "{:z.1f}".format),
        ]

    legend = [
        f"Expected is what the {Nouns(ratings).one('subject')}'s other ratings suggest; z is the "
        "standardised residual. All were kept in the analysis."
    ]
    return Table("The most discrepant ratings", frame, columns, name="discrepant", footnotes=legend)


def anova(frame: Lazy[pd.DataFrame]) -> Table:
    columns = [
        Stub("Source", capitalised),
        Number("sum_of_squares", "Sum of squares"),
        Number("df", "df", df_text),
        Number("mean_square", "Mean square"),
        Number("F", "F"),
        Number("p", "p", p_value),
    ]
    return Table("Analysis of variance", frame, columns, name="anova")
