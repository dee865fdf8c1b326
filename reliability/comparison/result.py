"""`compare`: the difference between groups' intraclass correlations, or their kappas."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from reliability.comparison.comparison import Comparison
from reliability.comparison.document import document
from reliability.comparison.groups import (
    Labels,
    each_group,
    group_column,
    rows_by_group,
    settle_pairing,
)
from reliability.comparison.kappas import KappaComparison, compare_kappas
from reliability.data.arguments import Data, Names
from reliability.data.cells.numbers import CategoriesError
from reliability.data.labels import Factor
from reliability.data.scores.transforms import TransformName
from reliability.data.table import Table
from reliability.document import Document, Quantity
from reliability.errors import RatingsError
from reliability.intraclass.by_reml import IccResult
from reliability.intraclass.misplaced import pointing_elsewhere
from reliability.messages import Argument, Message
from reliability.models.forms import FIXED, RANDOM
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.options import ADJUSTMENT, DESIGN, READING, TABLE
from reliability.spss.names import with_spss_options
from reliability.wording.names import Nouns
from reliability.words import listed

_NOT_NUMBERS = Message(
    "The ratings are text categories, and an ICC needs numbers. To compare agreement on them, "
    "{pass} {measure='kappa'} or {measure='Gwet'}."
)


@pointing_elsewhere
def compare(
    data: Data,
    *,
    by: str,
    paired: bool | None = None,
    measure: str | None = None,
    weights: Literal["linear", "quadratic"] | None = None,
    categories: Iterable[Any] | None = None,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    replicates: bool = False,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    covariates: Names | None = None,
    factors: Names | None = None,
    formula: str | None = None,
    transform: TransformName | None = None,
    form: str | None = None,
    k: float | None = None,
    confidence_level: float = 0.95,
    interval: str = "auto",
    scale: str = "koo-li",
    model: str | None = None,
    type: str | None = None,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> "ComparisonResult | KappaComparison":
    """The difference between groups' ICCs or kappas, each later group less each earlier one.

    Args:
        by: The column of groups. Text keeps the order of the data; numbers and categories theirs.
        paired: Whether a subject's label means the same subject in every group. It must be given
            if labels recur across groups.
        measure: In place of an ICC, "kappa" or any coefficient of `categorical_agreement`, such as
            "Gwet". `weights`, `categories` and `interval` are then as for that call.

    The other arguments are `icc`'s, and apply to each group.
    """
    arguments = (
        TABLE(subject, rater, score, ratings, occasion, columns)
        | DESIGN(replicates, centre, cluster, nested)
        | ADJUSTMENT(covariates, factors, formula, transform)
        | READING(sheet, sep, decimal, encoding, missing)
    )
    if measure is not None and str(measure).casefold() != "icc":
        of_icc = {"form": form, "k": k, "model": model, "type": type}
        of_icc |= {"replicates": replicates or None, "scale": None if scale == "koo-li" else scale}
        of_icc |= ADJUSTMENT(covariates, factors, formula, transform)
        _refuse(of_icc, "{given} is for an ICC, and not for {measure=chosen}.", chosen=measure)
        options = weights, categories, interval, confidence_level
        return compare_kappas(data, arguments, by, paired, measure, *options)
    _refuse(
        {"weights": weights, "categories": categories},
        "{given} is for ratings in categories. Say which coefficient to compare, as in "
        "{measure='kappa'}.",
    )
    settings = Settings(form, k, confidence_level, interval=interval, scale=scale)
    settings = with_spss_options(settings, model, type, None, None)
    table = Table.load(data, arguments, reserved=[by])
    column = group_column(table, by)
    try:
        groups = _analyse_groups(table, column, settings, arguments)
    except CategoriesError:
        raise RatingsError(_NOT_NUMBERS) from None
    groups, model_note = _on_one_model(groups)
    _require_one_form(groups)
    labels = Labels(table)
    paired, pairing_note = settle_pairing(
        labels, [group.ratings for group in groups.values()], paired
    )
    given = {**arguments, "by": by, "paired": paired, **asdict(settings)}
    del given["test_value"]
    return ComparisonResult(groups, column, paired, labels, (pairing_note, model_note), given)


def _refuse(unwanted: Mapping[str, Any], template: str, **values: Any) -> None:
    for name, value in unwanted.items():
        if value is not None:
            raise RatingsError(Message(template, given=Argument(name), **values))


def _analyse_groups(
    table: Table, column: Factor, settings: Settings, arguments: Mapping[str, Any]
) -> dict[Any, IccResult]:
    scores = table.numbers()
    return each_group(
        column,
        rows_by_group(column),
        lambda rows: IccResult.of(table.ratings(scores, among=rows), settings, arguments),
    )


class _RandomRaters(Study):
    """Takes even a few raters as random, unless the form says otherwise."""

    @property
    def prefers_fixed(self) -> bool:
        return False


def _on_one_model(groups: dict[Any, IccResult]) -> tuple[dict[Any, IccResult], str]:
    """Raters are fixed in every group or in none. The note says if that changed a headline."""
    if {group.study.headline.model for group in groups.values()} != {FIXED, RANDOM}:
        return groups, ""
    alike = {
        label: replace(
            group, study=_RandomRaters(group.ratings, group.study.scores, group.study.settings)
        )
        for label, group in groups.items()
    }
    first = next(iter(groups.values()))
    raters = Nouns(first.ratings).many(first.structure.primary or "rater")
    return alike, (
        f"The {raters} are taken as random in some groups, and so in all, to make the ICCs "
        "comparable."
    )


def _require_one_form(groups: Mapping[Any, IccResult]) -> None:
    leaders = {group.headline.name: label for label, group in groups.items()}
    if len(leaders) > 1:
        raise RatingsError(
            Message(
                "The groups' designs call for different coefficients: {forms}. "
                "Name one that all have with {form=}.",
                forms=listed(f"{label!r} has {name}" for name, label in leaders.items()),
            )
        )


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(Comparison):
    def _document(self, quantity: Quantity) -> Document:
        return document(self, quantity)
