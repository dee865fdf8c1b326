"""What the checks found: footnotes for the paper, which name no subject, and notes, which do."""

from collections.abc import Callable, Iterator, Sequence

from reliability.document.columns import label
from reliability.document.numbers import coefficient
from reliability.intervals.components import OUTLIERS, ROBUST
from reliability.messages import Message, Text
from reliability.outcomes.headlines import OK
from reliability.outcomes.table.rows import Row
from reliability.outcomes.table.view import View
from reliability.outcomes.wording import STATUSES, codes_note, codes_sentence, status_words
from reliability.wording.names import printed_name
from reliability.wording.oddities import units_text
from reliability.wording.sentences import about_groups
from reliability.words import counted, listed

_MOST_NOTES = 8


def _status(view: View, row: Row) -> str:
    return STATUSES.get(str(row.status), "No ICC could be estimated.")


def _other_model(view: View, row: Row) -> str:
    if not row.details or not (outline := row.outline):
        return ""
    facets, nouns = outline.structure.facets, view.nouns
    if lost := [role for role in view.usual.structure.facets if role not in facets]:
        return f"Only {listed(f'one {nouns.one(role)}' for role in lost)} had scores."
    if outline.form.name != view.usual.form.name:
        return f"From another model: the {printed_name(outline.form)} ({outline.form.description})."
    if row.entries.keys() < view.forms.keys():
        return "The ratings were too incomplete for every kind of ICC."
    return ""


def _codes(view: View, row: Row) -> str:
    return codes_sentence(row.flags.codes) if row.flags else ""


def _sway(view: View, row: Row) -> str:
    if row.flags and (sway := row.flags.sway):
        nouns, count = view.nouns, len(sway.units)
        who = nouns.counted(count, sway.unit) if count > 1 else f"one {nouns.one(sway.unit)}"
        kind = view.adjective(next(iter(row.entries)))
        return f"Without {who}, the {kind}ICC would be {coefficient(sway.without)}."
    return ""


def _widened(view: View, row: Row) -> str:
    widened = any(OUTLIERS in entry.steps for entry in row.entries.values())
    return "Intervals were widened, as a few outlying scores outweigh the others." * widened


def _shape(view: View, row: Row) -> str:
    doubts = row.doubts
    if not doubts or _yes_no(view, row) or not (doubts.subject_shape or doubts.residual_shape):
        return ""
    robust = view.settings.method == ROBUST
    effect = "allow for that" if robust else "assume normal scores, and may be too narrow"
    return f"The scores are skewed or heavy-tailed; the intervals {effect}."


def _trend(view: View, row: Row) -> str:
    if not row.doubts or row.doubts.error_trend is None:
        return ""
    return (
        f"The error grows with the score, so the {view.errors} are too large for low scores and "
        "too small for high ones."
    )


def _unequal(view: View, row: Row) -> str:
    if not row.doubts or not row.doubts.unequal_raters:
        return ""
    worst, best, ratio = row.doubts.unequal_raters
    first, second = (rater_name(view, row.factors["rater"].label(r)) for r in (worst, best))
    return f"The errors of {first} are about {ratio:.1f} times those of {second}."


def _piles(view: View, row: Row) -> str:
    shares = row.flags.piles if row.flags else (0, 0)
    ends = [end for end, share in zip(("lowest", "highest"), shares, strict=True) if share]
    return (
        f"Many ratings are at the {listed(ends)} score, so the SEM may understate the error of "
        "the others."
    ) * bool(ends)


def _discrepant(view: View, row: Row) -> str:
    has_some = bool(row.details and len(row.details.discrepant))
    return "One or more ratings were unusually discrepant; all were kept." * has_some


def _yes_no(view: View, row: Row) -> str:
    entry = row.details and row.details.headline
    if not entry or row.inexact or entry.form.family == "share" or "sem" in entry.figures:
        return ""
    return "The scores are yes/no, so the ICC is close to a kappa, and no SEM or MDC applies."


def _exact(view: View, row: Row) -> str:
    entries = [*row.entries.values(), *row.by_rater.values()]
    exact = any(entry.figures["icc"][1] > 1 - 1e-9 for entry in entries)
    return "Some sets of ratings agree exactly; an interval of no width is not certainty." * exact


FOOTNOTES: Sequence[Callable[[View, Row], str]] = (
    *(_status, _other_model, _codes, _sway, _widened, _shape),
    *(_trend, _unequal, _piles, _discrepant, _yes_no, _exact),
)


def rater_name(view: View, rater: object) -> str:
    """'reader R1', but 'Reader 1' as it stands."""
    noun, name = view.nouns.one("rater"), label(rater)
    return name if name.casefold().startswith(noun) else f"{noun} {name}"


def notes(view: View) -> Iterator[Text]:
    """What the author should look into before submitting."""
    failed: dict[Text, list[str]] = {}
    for row in view.rows:
        if row.status != OK:
            failed.setdefault(status_words(row.status), []).append(view.name(row))
    yield from _first_few(
        [
            Message("No ICC for {rows}. {why}", rows=listed(names, most=5), why=why)
            for why, names in failed.items()
        ]
    )
    by_row = [(row, note) for row in view.fitted if row.details for note in row.details.notes]
    yield from _first_few([about_groups(view.name(row), note) for row, note in by_row])
    yield from codes_note({code for row in view.rows if row.flags for code in row.flags.codes})
    yield from _first_few([note for row in view.fitted if (note := _to_check(view, row))])
    if growing := [
        view.name(row) for row in view.fitted if _trend(view, row) and not view.example.transform
    ]:
        yield Message(
            "The error grows with the score for {rows}. If the scores are positive, consider "
            "{transform='log'}, which gives errors as percentages and ratios.",
            rows=listed(growing, most=5),
        )


def _to_check(view: View, row: Row) -> str:
    assert row.details is not None
    suspects = {"subject": row.details.discrepant.tolist()}
    if row.flags and (sway := row.flags.sway):
        suspects[sway.unit] = [*sway.units, *suspects.get(sway.unit, ())]
    named = []
    for role, levels in suspects.items():
        if labels := [label(row.factors[role].label(level)) for level in dict.fromkeys(levels)]:
            named.append(units_text(role, labels, view.nouns))
    if not named:
        return ""
    return f"For {view.name(row)}, check the scores of {listed(named)} against the source."


def _first_few(texts: Sequence[Text]) -> Iterator[Text]:
    yield from texts[:_MOST_NOTES]
    if (hidden := len(texts) - _MOST_NOTES) > 0:
        yield f"Not shown: {counted(hidden, 'more such note')}."
