"""Step 3: plain questions, and the call and arguments that their answers come to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

from reliability.app.coefficient import ask_form
from reliability.app.form import Changes, Choice, Form, key_of, written
from reliability.app.grades import Grade, ask_order
from reliability.app.guesses import guess_kind
from reliability.app.understanding import Understood
from reliability.app.wording import ANALYSES, title
from reliability.data.screening.profiles import Profile
from reliability.data.table import Table
from reliability.messages import Argument, Call, Message
from reliability.options import (
    CATEGORIES,
    DOCUMENT,
    FAMILY,
    FORM,
    LINK,
    PAIR,
    SPSS_NAMES,
    WEIGHTS,
    K,
    Option,
)
from reliability.options.calls import CALLS

_KINDS = [
    Choice("continuous", "Measurements"),
    Choice("ordinal", "Grades in order"),
    Choice("binary", "Yes or no"),
    Choice("nominal", "Categories with no order"),
]
_WHY_GRADES = (
    "A few whole numbers are proposed as grades. If they are only codes, such as 1 for cyst and 2 "
    "for tumour, choose “Categories with no order”."
)
_PLAN_HELP = {
    "icc": "Of one rating, such as 0.8.",
    "raters": "Usually the number of raters.",
    "width": "From end to end: 0.2 for an interval such as 0.70 to 0.90.",
    "minimum": "The ICC that the study should rule out, such as 0.6.",
}
_OF_ALL_MEASURES = ("reliability_table", "icc_many")
_OF_MEASUREMENTS = {"transform", "censored_below", "censored_above"}
_METHODS = "methods"
_OF_TWO_METHODS = ("bland_altman", "concordance", "deming", "passing_bablok")
_MOST_NAMED, _MOST_PROFILED = 12, 30
_FEWEST_SCREENED = 10


@dataclass
class Request:
    """A call of the library. `naming` is for its documents."""

    call: str
    arguments: dict[str, Any]
    naming: dict[str, str] = field(default_factory=dict)
    order: list[Grade] = field(default_factory=list)


def ask_analysis(form: Form, layout: Mapping[str, Any], understood: Understood | None) -> Request:
    """Without `understood`, the data are counts or were refused, and fewer questions are asked."""
    measures = understood.measures if understood else []
    measure = next((m for m in (form.answers.get("measure-name"), *measures) if m in measures), "")
    table = understood.table_of(str(measure)) if understood else None
    guess = _kind_of(table) if table else "nominal" if layout.get("counts") else None
    label, help = "What are the ratings?", _WHY_GRADES * (guess == "ordinal")
    kind = form.choose("kind", "question", _KINDS, guess, label=label, style="radio", help=help)
    call = _ask_call(form, kind, layout, understood)
    request = Request(call, dict(layout))
    if measures and call not in _OF_ALL_MEASURES:
        choices = [Choice(name, name) for name in measures]
        request.arguments.pop("scores", None)
        request.arguments["score"] = form.choose(
            "measure-name", "question", choices, label="Which measure?"
        )
    if kind != "continuous":
        _ask_categories(form, request, kind)
    if kind == "ordinal" and understood and table:
        with form.step("run"):
            given = request.arguments.get(CATEGORIES.name)
            request.order = ask_order(form, table, understood.ratings, given)
    declared = {option.name: option for option in CALLS[call]}
    if "form" in declared and understood and "measure" not in request.arguments:
        request.arguments |= ask_form(form, call, understood)
    if call in _OF_TWO_METHODS and understood and understood.raters:
        request.arguments |= _ask_pair(form, call, understood.raters)
    _refuse_unused(form, request)
    request.arguments |= form.ask(_remaining(form, call, kind), "more options")
    request.naming = _ask_naming(form, measures if call in _OF_ALL_MEASURES else [])
    return request


def ask_plan(form: Form) -> Request:
    declared = {option.name: option for option in CALLS["subjects_needed"]}
    goals = [
        Choice("width", "Estimate the ICC precisely"),
        Choice("minimum", "Show that the ICC is above a minimum"),
    ]
    goal = form.choose("goal", "question", goals, label="What should the study do?", style="radio")
    names = ("icc", "raters", goal)
    main = [declared.pop(name).but(required=True, help=_PLAN_HELP[name]) for name in names]
    unwanted = ("minimum", "power", "alpha") if goal == "width" else ("width",)
    others = [option for name, option in declared.items() if name not in unwanted]
    return Request("subjects_needed", form.ask(main, "fields") | form.ask(others, "more options"))


def _kind_of(table: Table) -> str:
    names = table.score_columns[:_MOST_PROFILED]
    return guess_kind([Profile.of(table.frame[name], table.decimal) for name in names])


def _ask_call(
    form: Form, kind: str, layout: Mapping[str, Any], understood: Understood | None
) -> str:
    n_measures = len(understood.measures) if understood else 0
    n_facets = len(understood.structure.facets) if understood else 1
    offered = {k.value: _calls(k.value, "by" in layout, n_measures) for k in _KINDS}
    is_table = kind == "continuous" and (n_measures or n_facets > 1 or "by" in layout)
    default = "reliability_table" if is_table else None
    if kind != "continuous":
        default = "compare" if "by" in layout else "icc" if n_facets > 1 else None
    choices = [Choice(call, *ANALYSES[call]) for call in offered[kind]]
    call = form.choose(
        "analysis", "question", choices, default, label="What do you need?", style="cards"
    )

    if call == _METHODS:
        choices = [Choice(method, *ANALYSES[method]) for method in _OF_TWO_METHODS]
        call = form.choose("comparison", "question", choices, label="In what way?", style="radio")

    def switching(wanted: str) -> Changes | None:
        if wanted in _OF_TWO_METHODS:
            return {"kind": "continuous", "analysis": _METHODS, "comparison": wanted}
        kinds = [own for own in (kind, *offered) if wanted in offered[own]]
        return {"kind": kinds[0], "analysis": wanted} if kinds else None

    form.settlers["analysis"] = ("analysis", switching)
    form.settlers[FAMILY.name] = ("kind", lambda family: {"kind": family or "continuous"})
    return call


def _calls(kind: str, has_groups: bool, n_measures: int) -> list[str]:
    if kind == "continuous":
        calls = ["icc", "reliability_table", "icc_anova", _METHODS]
        calls += ["icc_many"] * (n_measures >= _FEWEST_SCREENED)
    else:
        calls = ["categorical_agreement", *["icc", "reliability_table"] * (kind in FAMILY.choices)]
    return calls + ["compare"] * has_groups


def _ask_categories(form: Form, request: Request, kind: str) -> None:
    if FAMILY in CALLS[request.call]:
        request.arguments[FAMILY.name] = kind
    elif kind == "ordinal":
        choices = [*(Choice(w, w.capitalize()) for w in WEIGHTS.choices), Choice("none", "None")]
        label = "How much credit for a near miss?"
        weights = form.choose(WEIGHTS.name, "question", choices, label=label, style="radio")
        request.arguments |= {} if weights == "none" else {WEIGHTS.name: weights}
    else:
        form.settlers[WEIGHTS.name] = ("kind", lambda w: {"kind": "ordinal", WEIGHTS.name: w})
    if request.call == "compare":
        request.arguments["measure"] = "kappa"
    request.arguments |= form.ask([CATEGORIES], "more options", is_live=True)


def _ask_pair(form: Form, call: str, raters: list[str]) -> dict[str, Any]:
    words = "{} minus {}" if call == "bland_altman" else "{} is the reference for {}"
    pairs = {written(pair): list(pair) for pair in permutations(raters, 2)}
    choices = [Choice(value, words.format(*pair)) for value, pair in pairs.items()]
    style = "select" if raters[2:] else "radio"
    value = form.choose(
        PAIR.name, "question", choices, label="Which is compared with which?", style=style
    )
    form.settlers[PAIR.name] = (PAIR.name, lambda pair: {PAIR.name: written(pair)})
    return {PAIR.name: pairs[value]}


def _remaining(form: Form, call: str, kind: str) -> list[Option]:
    """The call's options that no question has settled, and that suit this kind of rating."""
    settled = {*form.settlers, "sheet", "nested", "measure", FORM.name, K.name, WEIGHTS.name}
    settled |= {option.name for option in SPSS_NAMES}
    settled |= {CATEGORIES.name, LINK.name} if kind == "continuous" else _OF_MEASUREMENTS
    return [option for option in CALLS[call] if option.name not in settled]


def _refuse_unused(form: Form, request: Request) -> None:
    """A role that the analysis has no use for is never dropped in silence."""
    declared = {option.name for option in CALLS[request.call]}
    for name in request.arguments.keys() - declared:
        fault = "{call} has no use for {role}. Take that back, or choose another analysis."
        form.refuse(Message(fault, call=Call(request.call), role=Argument(name)), "run")


def _ask_naming(form: Form, measures: list[str]) -> dict[str, str]:
    options = [option for option in DOCUMENT if option.name in ("label", "units")]
    if not measures:
        return form.ask(options, "naming")
    if len(measures) > _MOST_NAMED or not set(",=").isdisjoint("".join(measures)):
        return {}
    pairs: dict[str, list[str]] = {option.name: [] for option in options}
    for measure in measures:
        for option in options:
            own = option.but(name=f"{option.name}-{key_of(measure)}", help="")
            pairs[option.name] += [
                f"{measure}={text}" for text in form.ask([own], "naming").values()
            ]
            form.add(replace(form.controls[own.name], label=f"{title(option.name)}: {measure}"))
    return {name: ",".join(texts) for name, texts in pairs.items() if texts}
