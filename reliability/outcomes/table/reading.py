"""What the table takes from a batch's fit, beyond the headline."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.data.ratings import Ratings
from reliability.errors import NotEstimableError, RatingsError
from reliability.intraclass.measurement_error import from_sem
from reliability.intraclass.raters import each_alone, repeats_form
from reliability.messages import Message
from reliability.models.batches import read_together
from reliability.models.checks import Checks, Doubts
from reliability.models.forms import ONE_WAY, Form
from reliability.models.gaps import varies, without_gaps
from reliability.models.oddities import two_valued
from reliability.models.study import BaseStudy, Study
from reliability.outcomes.headlines import OK, Headlines, read_headlines, routes

KINDS = OVERALL, INTER, INTRA, RETEST = "icc", "inter_rater", "intra_rater", "test_retest"
MOST_RATERS = 4  # whose own repeatability is given
_ERRORS = {"SEM": "sem", "MDC": "mdc", "CV": "cv", "MDC ratio": "mdc_ratio"}
Figures = tuple[float, float, float]  # value, low, high


@dataclass(frozen=True)
class Entry:
    """One ICC of one outcome, with the errors that go with it."""

    form: Form
    n: int
    mean: float
    sd: float
    figures: Mapping[str, Figures]  # "icc", and those of _ERRORS that apply
    steps: tuple[str, ...]
    summary: str = ""  # of scores whose `mean` and `sd` serve only to choose decimals


@dataclass(frozen=True)
class Details:
    headline: Entry
    entries: Mapping[str, Entry]  # by kind
    by_rater: Mapping[int, Entry]  # by level
    doubts: Doubts | None
    discrepant: Integers  # the levels of the subjects who have outlying ratings
    inexact: Ratings | None = None  # if they are categories or censored
    notes: Sequence[Message] = ()  # on those


def read_details(study: Study, unranked: Floats, *, several_raters: bool) -> Headlines:
    """`several_raters` is of the whole data, of which this batch may have only one."""
    forms = forms_of(study, several_raters)
    headlines = read_headlines(study, unranked, watched=next(iter(forms.values())))
    typed = study.ratings.scale.inverse(unranked)
    headline = entries_of(study, typed, study.headline)
    entries = {
        kind: headline
        if form is study.headline
        else entries_of(study, typed, form, repeated(study, kind))
        for kind, form in forms.items()
    }
    by_rater = []
    if INTRA in forms and 1 < study.structure.sizes.get("rater", 0) <= MOST_RATERS:
        raters = study.ratings.factors["rater"].codes
        alone = enumerate(each_alone(study))
        by_rater = [_own_entries(of_rater, typed[:, raters == level]) for level, of_rater in alone]
    subjects = study.ratings.factors["subject"].codes
    for row, doubts in enumerate(_doubts(study)):
        if headlines.statuses[row] == OK:
            headlines.details[row] = Details(
                headline[row],
                {kind: theirs[row] for kind, theirs in entries.items()},
                {level: theirs[row] for level, theirs in enumerate(by_rater) if theirs[row]},
                doubts,
                subjects[doubts.outliers] if doubts else subjects[:0],
            )
    return headlines


def forms_of(study: BaseStudy, several_raters: bool) -> dict[str, Form]:
    return _estimable(study, _forms(study, several_raters)) or {OVERALL: study.headline}


def _forms(study: BaseStudy, several_raters: bool) -> dict[str, Form]:
    """The coefficients that a paper reports of this design, by kind."""
    headline, facets = study.headline, study.structure.facets
    repeats = {form.name: form for form in study.forms if form.family == "repeats"}
    lead = study.forms[0] if headline.family == "repeats" else headline
    one_rater = study.ratings.replicates or "rater" in study.ratings.factors
    sole: dict[tuple[str, ...], str] = {
        (): INTRA if one_rater else OVERALL,
        ("rater",): INTER,
        ("occasion",): INTRA if several_raters and not repeats else RETEST,
    }
    forms = {OVERALL if lead.family == "share" else sole.get(facets, OVERALL): lead}
    if lead.model == ONE_WAY or not lead.adjusted:
        return forms
    if "inter-rater" in repeats:
        is_usual = lead.family == "basic" and not lead.average and "centre" not in facets
        forms = ({} if is_usual else forms) | {INTER: repeats["inter-rater"]}
    elif facets == ("rater", "centre") and lead.family == "basic":
        within = [form for form in study.forms if form.scope == "within centre"]
        forms |= zip([INTER], within, strict=False)
    if "intra-rater" in repeats:
        forms[INTRA] = repeats["intra-rater"]
    if "test-retest" in repeats:
        forms[RETEST if INTRA in forms else INTRA] = repeats["test-retest"]
    return forms


def _estimable(model: BaseStudy, forms: Mapping[str, Form]) -> dict[str, Form]:
    kept = {}
    for kind, form in forms.items():
        with suppress(NotEstimableError):
            for side in (form.ratio.signal, form.ratio.error):
                model.components(form).total(side)
            kept[kind] = form
    return kept


def repeated(study: BaseStudy, kind: str) -> Sequence[str] | None:
    """The facets that stay the same between the repeats that `kind` is about."""
    if kind not in (INTRA, RETEST):
        return None
    return study.structure.facets if kind == INTRA and study.structure.replicated else ["rater"]


def entries_of(
    study: BaseStudy, typed: Floats, form: Form, same: Sequence[str] | None = None
) -> list[Entry]:
    """With `same`, n counts only the subjects who were rated again with those facets the same."""
    ratings, present = study.ratings, ~np.isnan(study.scores)
    logs, subject = ratings.scale.gives_ratios, ratings.factors["subject"]
    cells = ratings.cells("subject", *same or ())
    counted = cells.parents(subject).sums(cells.sums(present) > (same is not None))
    described = np.count_nonzero(counted, axis=1), np.nanmean(typed, 1), np.nanstd(typed, 1, ddof=1)
    return [
        Entry(form, n, mean, sd, figures, steps)
        for n, mean, sd, (figures, steps) in zip(
            *(column.tolist() for column in described), _figures(study, form, logs), strict=True
        )
    ]


def _figures(
    model: BaseStudy, form: Form, logs: bool
) -> Iterator[tuple[dict[str, Figures], tuple[str, ...]]]:
    variances, method, tail = model.components(form), model.settings.method, model.settings.tail
    intervals = {"icc": variances.coefficient(form.ratio, method, tail)}
    if form.family != "share" and not form.latent:
        errors = from_sem(variances.sd(form.ratio.error, method, tail), tail, mean=None, logs=logs)
        intervals |= {key: errors[name] for name, key in _ERRORS.items() if name in errors}
    columns = [np.array([i.value, i.low, i.high]).T.tolist() for i in intervals.values()]
    taken = [routes(interval) for interval in list(intervals.values())[:2]]
    yes_no = two_valued(model.scores)
    for row, figures in enumerate(zip(*columns, strict=True)):
        steps = dict.fromkeys(step for by_row in taken for step in by_row[row])
        named = dict(zip(intervals, map(tuple, figures), strict=True))
        yield {"icc": named["icc"]} if yes_no[row] else named, tuple(steps)


def _own_entries(alone: Study, typed: Floats) -> np.ndarray:
    """By outcome, from one rater's ratings. An outcome with too few repeats has None."""

    def read(study: Study, rows: Integers) -> np.ndarray:
        form = repeats_form(study)
        same = study.structure.facets if study.structure.replicated else ()
        theirs = np.fromiter(entries_of(study, typed[rows], form, same), dtype=object)
        theirs[~study.fitted(form.model, form.adjusted).fit.converged] = None
        return theirs

    entries = np.full(len(typed), None)
    for rows in read_together(alone, read, entries):
        if len(varying := rows[varies(alone.scores[rows])]):
            with suppress(RatingsError):
                study = Study(*without_gaps(alone.ratings, alone.scores[varying]), alone.settings)
                entries[varying] = read(study, varying)
    return entries


def _doubts(study: Study) -> Sequence[Doubts | None]:
    try:
        return Checks(study).doubts
    except RatingsError:
        return [None] * len(study.scores)
