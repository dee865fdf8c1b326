"""`icc_anova` and `icc_from_mean_squares`: the closed form that SPSS RELIABILITY uses."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import Data, Names
from reliability.data.design.exclusions import complete_subjects
from reliability.data.design.structure import Structure, describe
from reliability.data.ratings import Ratings
from reliability.data.scores.transforms import TransformName
from reliability.data.table import Table
from reliability.document import Block, Quantity
from reliability.document.files import FilePath
from reliability.errors import NO_VARIATION, RatingsError
from reliability.intervals.components import F
from reliability.intervals.estimate import Estimate
from reliability.intraclass import notes as icc_notes
from reliability.intraclass import tables
from reliability.intraclass.as_in_spss import AsInSpss, has_spss_twin
from reliability.intraclass.misplaced import pointing_elsewhere
from reliability.intraclass.result import CoefficientsResult
from reliability.intraclass.spss_reliability import Cases, Reliability
from reliability.messages import Argument, Message, require_choice
from reliability.models.closed_form import ClosedForm, mean_squares
from reliability.models.forms import FIXED, RANDOM, Form, form_name
from reliability.models.mean_squares import MeanSquares
from reliability.models.settings import Settings
from reliability.models.tables import anova_table
from reliability.options import READING, TABLE
from reliability.spss.export import SpssFiles
from reliability.spss.layout import SpssTables
from reliability.spss.names import override, with_spss_options


@pointing_elsewhere
def icc_anova(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    transform: TransformName | None = None,
    form: str | None = None,
    k: float | None = None,
    confidence_level: float = 0.95,
    test_value: float = 0,
    interval: str = "f",
    scale: str = "koo-li",
    model: str | None = None,
    type: str | None = None,
    cin: float | None = None,
    testval: float | None = None,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> "AnovaResult":
    """ICCs from ANOVA mean squares, on the subjects that every rater rated.

    Negative values are kept, and the interval is McGraw and Wong's. The arguments are `icc`'s,
    and `.spss()` lays the result out as SPSS RELIABILITY does.
    """
    settings = _settings(form, k, confidence_level, test_value, interval, scale)
    settings = with_spss_options(settings, model, type, cin, testval)
    arguments = TABLE(subject, rater, score, ratings, occasion, columns) | {"transform": transform}
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    table = Table.load(data, arguments)
    advice = Message("If they are repeat measurements or visits, use {icc()}.")
    cases = Cases.of(table.ratings(if_repeated=advice), table.factors["subject"])
    study = _closed_form(cases.ratings, settings)
    return AnovaResult(study, study.ratings, arguments | asdict(settings), cases)


def _closed_form(ratings: Ratings, settings: Settings) -> ClosedForm:
    structure = describe(ratings)
    if structure.replicated or len(structure.facets) > 1:
        raise RatingsError(
            Message(
                "The closed form needs one rating from each rater, without replicates or visits "
                "besides. Use {icc()}."
            )
        )
    if structure.primary and not structure.complete:
        ratings = complete_subjects(ratings, structure.primary, "icc")
        structure = describe(ratings)
    if not np.ptp(ratings.scores):
        raise RatingsError(NO_VARIATION)
    return ClosedForm(mean_squares(ratings, structure.primary), structure, settings, ratings)


def icc_from_mean_squares(
    *,
    subjects: float,
    error: float,
    n: int,
    k: int,
    raters: float | None = None,
    form: str | None = None,
    confidence_level: float = 0.95,
    test_value: float = 0,
    interval: str = "f",
    scale: str = "koo-li",
    model: str | None = None,
    type: str | None = None,
    cin: float | None = None,
    testval: float | None = None,
) -> "AnovaResult":
    """ICCs from a published ANOVA table of `n` subjects and `k` raters.

    Without `raters` the table is one-way, and `error` is the mean square within subjects.
    """
    settings = _settings(form, None, confidence_level, test_value, interval, scale)
    settings = with_spss_options(settings, model, type, cin, testval)
    squares = {"subjects": subjects, "raters": raters, "error": error}
    for name, value in squares.items():
        usable = isinstance(value, Real) and 0 <= float(value) < math.inf
        if not usable and not (name == "raters" and value is None):
            raise RatingsError(
                Message(
                    "{given} must be a mean square: a number of at least 0.",
                    given=Argument(name, value),
                )
            )
    for name, count in (("n", n), ("k", k)):
        if not isinstance(count, Integral) or count < 2:
            raise RatingsError(
                Message(
                    "{given} must be a whole number of at least 2.", given=Argument(name, count)
                )
            )
    if not any(squares.values()):
        raise RatingsError("Every mean square is zero, so there is no variation to analyse.")
    structure = Structure.of_table(n, k)
    study = ClosedForm(
        MeanSquares.published(subjects, raters, error, n, k),
        structure.one_way() if raters is None else structure,
        settings,
    )
    return AnovaResult(study, None, {**asdict(settings), **squares, "n": n, "k": k})


def _settings(*values: Any) -> Settings:
    settings = Settings(*values)
    require_choice("interval", settings.interval, ["auto", "f", "mls"])
    return replace(settings, interval="f") if settings.interval == "auto" else settings


@dataclass(frozen=True, eq=False, repr=False)
class AnovaResult(CoefficientsResult):
    study: ClosedForm
    ratings: Ratings | None
    arguments: Mapping[str, Any]
    cases: Cases | None = None

    def __post_init__(self) -> None:
        _ = self.study.headline  # an unknown form is an error now, not at printing

    def _compute(self, form: Form, method: str) -> Estimate:
        if (twin := self._twin(form, method)) is None:
            return super()._compute(form, method)
        note = twin.note if math.isnan(twin.value) else ""
        return replace(twin, name=form.name, description=form.description, note=note)

    def _twin(self, form: Form, method: str) -> Estimate | None:
        """By SPSS's method, fixed and random raters differ only in what the number means."""
        if form.model != FIXED or method != F:
            return None
        name = form_name(RANDOM, form.definition, "k" if form.average else "1")
        return self.estimate(next(f for f in self.study.forms if f.name == name), method)

    @property
    def as_in_spss(self) -> AsInSpss | None:
        settings, form, structure = self.study.settings, self.study.headline, self.structure
        if (
            settings.method == F
            or not has_spss_twin(form, structure, settings)
            or not structure.complete
        ):
            return None
        return AsInSpss(self.estimate(form, F), left_out=0)

    @property
    def closed_form(self) -> None:
        """There is no second estimate to check this one against."""

    @property
    def anova(self) -> pd.DataFrame:
        """Sums of squares, df, mean squares and F tests."""
        return anova_table(self.study.squares)

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        return tuple(icc_notes.anova_notes(self, self.study.squares.k))

    def _more_tables(self, quantity: Quantity) -> Iterator[Block]:
        yield tables.anova(lambda: self.anova)

    def spss(
        self,
        *,
        model: str | None = None,
        type: str | None = None,
        cin: float | None = None,
        testval: float | None = None,
    ) -> SpssTables:
        """The tables of SPSS RELIABILITY: for the headline's model and type, or for others."""
        settings = override(self.study.settings, model, type, cin, testval)
        return Reliability(self.study, self.cases, settings).tables()

    def export_spss(self, path: FilePath) -> SpssFiles:
        """Write `path`.sav, `path`.sps and, in `path`-expected.txt, what SPSS should print."""
        return Reliability(self.study, self.cases, self.study.settings).export(path)
