"""`icc`: intraclass correlations by REML."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.components import blocks
from reliability.data.arguments import Data, Names
from reliability.data.design.times import timed_ratings
from reliability.data.predictors.fixed import FixedEffects
from reliability.data.ratings import Ratings
from reliability.data.scores.transforms import TransformName
from reliability.data.table import Table
from reliability.document import FULL, SCREEN, Block, Quantity
from reliability.document.files import FilePath
from reliability.errors import RatingsError
from reliability.intervals.estimate import Estimate
from reliability.intraclass import lag_words, raters, tables
from reliability.intraclass import notes as icc_notes
from reliability.intraclass.as_in_spss import AsInSpss, as_in_spss
from reliability.intraclass.lags import Lags
from reliability.intraclass.misplaced import pointing_elsewhere
from reliability.intraclass.precision import error_sds
from reliability.intraclass.result import CoefficientsResult
from reliability.intraclass.spss_mixed import headline_model
from reliability.intraclass.spss_reliability import Cases, Reliability
from reliability.intraclass.two_values import latent_icc, two_values
from reliability.messages import Message
from reliability.models.closed_form import ClosedForm, mean_squares
from reliability.models.families import is_quick, read_scores
from reliability.models.forms import FIXED, ONE_WAY
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.models.sway import Sway, greatest_sways
from reliability.models.tables import fixed_effects_table
from reliability.options import ADJUSTMENT, DESIGN, READING, RESPONSE, SETTINGS, TABLE
from reliability.spss.export import SpssFiles
from reliability.spss.layout import SpssTables
from reliability.spss.names import with_spss_options

if TYPE_CHECKING:
    from reliability.intraclass.families.result import LatentResult

_DISCREPANT_SHOWN = 10


@pointing_elsewhere
def icc(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    time: str | None = None,
    replicates: bool = False,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    covariates: Names | None = None,
    factors: Names | None = None,
    formula: str | None = None,
    transform: TransformName | None = None,
    family: str | None = None,
    categories: Iterable[Any] | None = None,
    link: str | None = None,
    censored_below: float | None = None,
    censored_above: float | None = None,
    form: str | None = None,
    k: float | None = None,
    confidence_level: float = 0.95,
    test_value: float = 0,
    interval: str = "auto",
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
) -> "IccResult | LatentResult":
    """Intraclass correlations by REML, from every rating that has its score and covariates.

    Args:
        data: A DataFrame, a 2-D array of subjects by raters, or a file's path.
        subject, rater, score: Columns of long data. Without rater or occasion: one-way.
        ratings: Columns of wide data, one a rater; or "all" that have no other role.
        occasion: Visits. With no rater, or one, this is a test-retest study.
        time: The date or day of each rating. It gives `by_lag`, and tells repeats apart.
        replicates: Whether a subject may be rated repeatedly by one rater at one visit.
        centre, cluster: The site; and the unit that holds several subjects, such as a person.
        nested: The roles whose labels restart in each centre or cluster; [] if none do.
        covariates, factors, formula: Numeric columns, categorical columns, or a patsy
            right-hand side to adjust for.
        transform: "log" analyses logs, and gives errors as CVs and ratios. "sqrt", "log1p" and
            "rank" take zeros too.
        family: "binary" for yes/no findings, or "ordinal" for grades. The ICCs are then latent,
            and `result["kappa"]` and `result["agreement"]` are for the categories themselves.
        categories, link: Every category from lowest to highest; "probit" (the default) or "logit".
        censored_below, censored_above: Limits at or beyond which a score is not known exactly.
            Cells such as "<1.0" and ">500" are censored without them.
        form: The headline, such as "ICC(A,k)" or "ICC(3,1)". By default it follows the design.
        k: The number of ratings in a mean. By default, the harmonic mean over subjects.
        confidence_level, test_value: For intervals, and for one-sided tests.
        interval: "robust" (which "auto" means), "mls" for normal scores, or "f" as in SPSS.
        scale: The words of the verdict: "koo-li" or "shrout".
        model, type, cin, testval: SPSS's names, in place of `form`, `confidence_level` and
            `test_value`: "mixed", "random" or "oneway"; "absolute" or "consistency"; a percentage.
        sheet, sep, decimal, encoding, missing: As for `read_ratings`.
    """
    settings = Settings(**SETTINGS(form, k, confidence_level, test_value, interval, scale))
    settings = with_spss_options(settings, model, type, cin, testval)
    arguments = (
        TABLE(subject, rater, score, ratings, occasion, columns)
        | DESIGN(replicates, centre, cluster, nested)
        | ADJUSTMENT(covariates, factors, formula, transform)
        | RESPONSE(family, categories, link, censored_below, censored_above)
        | READING(sheet, sep, decimal, encoding, missing)
        | {"time": time}
    )
    table = Table.load(data, arguments, reserved=[] if time is None else [time])
    loaded = read_scores(table) if time is None else timed_ratings(table, time, read_scores)
    return result_of(loaded, settings, arguments)


def result_of(
    ratings: Ratings, settings: Settings, arguments: Mapping[str, Any]
) -> "IccResult | LatentResult":
    """The result by REML for exact scores, or by a latent model for the others."""
    if ratings.exact:
        return IccResult.of(ratings, settings, arguments)
    from reliability.intraclass.families.categorical import CategoricalResult
    from reliability.intraclass.families.result import LatentResult

    return (CategoricalResult if ratings.grades else LatentResult).of(ratings, settings, arguments)


@dataclass(frozen=True, eq=False, repr=False)
class IccResult(CoefficientsResult):
    study: Study
    ratings: Ratings
    arguments: Mapping[str, Any]

    @classmethod
    def of(cls, ratings: Ratings, settings: Settings, arguments: Mapping[str, Any]) -> "IccResult":
        study = Study(ratings, ratings.scores[None], settings)
        result = cls(study, ratings, {**arguments, **asdict(settings)})
        if np.isnan(result.headline.value):
            raise RatingsError(repr(result.headline))
        return result

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        return tuple(icc_notes.reml_notes(self, self.study))

    @cached_property
    def as_in_spss(self) -> AsInSpss | None:
        return as_in_spss(self.study)

    @cached_property
    def sway(self) -> Sway | None:
        """The subject that moves the headline by over 0.1, or the few that swamp the others."""
        return greatest_sways(self.study, self.study.headline).get(0)

    @cached_property
    def latent_icc(self) -> Estimate | None:
        wanted = two_values(self.ratings) and is_quick(self.ratings)
        return latent_icc(self.study) if wanted else None

    @property
    def reml_criterion(self) -> float:
        """-2 restricted log likelihood of the fit in which every term is random."""
        return float(self.study.main.fit.criterion[0])

    @property
    def fixed_effects(self) -> pd.DataFrame:
        """Estimate, SE, Satterthwaite df, t, p and interval for the intercept and covariates."""
        return fixed_effects_table(self.study.fullest, self._covariates, self.study.settings.tail)

    @cached_property
    def _covariates(self) -> FixedEffects:
        return self.ratings.fixed.independent(self.study.fullest.fit.design.fixed_factor)

    @property
    def raters(self) -> pd.DataFrame:
        """Each rater's (or visit's) count, mean, bias, error SD and own repeatability.

        `plot("bias")` draws the biases and error SDs.
        """
        return pd.DataFrame(self._rater_columns, index=self._rater_index, copy=True)

    @property
    def _rater_index(self) -> pd.Index:
        role = self.structure.primary
        labels = self.ratings.factors[role].labels if role else []
        return pd.Index(labels, name=role or "rater")

    @cached_property
    def _rater_columns(self) -> dict[str, Any]:
        if self.structure.primary is None:
            return {name: [] for name in ("n", "mean", "bias", "bias_low", "bias_high")}
        factor = self.ratings.factors[self.structure.primary]
        bias, kind = self.biases
        repeats = raters.own_repeatability(self.study)
        counts = {"n": factor.counts, "mean": factor.means(self.ratings.scores)}
        return counts | bias | {"bias_kind": kind} | self.error_sds | repeats

    @cached_property
    def error_sds(self) -> dict[str, Floats]:
        return {} if two_values(self.ratings) else error_sds(self.study)

    @property
    def reports_error_sds(self) -> bool:
        return self.checks.doubts[0].unequal_raters is not None and self.has_error_sds

    @cached_property
    def lags(self) -> Lags | None:
        return Lags.of(self.study)

    @property
    def discrepant(self) -> pd.DataFrame:
        """The ratings furthest from what the subject's other ratings suggest, for re-reading."""
        checks, ratings = self.checks, self.ratings
        shown = min(max(_DISCREPANT_SHOWN, len(checks.doubts[0].outliers)), 100)
        # Rounded, so that ties keep the order of the rows.
        sizes = np.abs(checks.residuals[0, checks.rows]).round(9)
        rows = checks.rows[np.argsort(-sizes, kind="stable")[:shown]]
        place = ratings.origin.table(ratings.positions[rows])
        place = place if ratings.origin.layout else place[["row"]]
        expected = ratings.in_units(ratings.scores[rows] - checks.deviations[0, rows])
        return pd.DataFrame(
            place.to_dict("list")
            | {role: [f.label_of_row(row) for row in rows] for role, f in ratings.factors.items()}
            | {"score": ratings.as_typed[rows], "expected": expected}
            | {"z": checks.residuals[0, rows]}
        )

    def cross_check(self) -> pd.DataFrame:
        """Refit with statsmodels' MixedLM, and tabulate the differences."""
        from reliability.components.cross_check import cross_check

        main = self.study.main
        ratios = {
            form.name: form.ratio
            for form in self.study.forms
            if (form.model == ONE_WAY) != bool(self.structure.facets)
            and form.model != FIXED
            and form.adjusted
            and not form.average
            and not np.isnan(self.estimate(form).value)
        }
        return cross_check(main, ratios)

    def spss(self) -> SpssTables:
        """The tables of SPSS MIXED, for the fit behind the headline."""
        return headline_model(self.study).tables()

    def export_spss(self, path: FilePath, *, mixed: bool = False) -> SpssFiles:
        """Write `path`.sav, `path`.sps and, in `path`-expected.txt, what SPSS should print.

        The syntax is RELIABILITY where that gives the same headline, unless `mixed`; else MIXED.
        """
        structure, settings = self.structure, self.study.settings
        if mixed or settings.k is not None or not self.closed_form_agrees:
            return headline_model(self.study).export(path)
        squares = mean_squares(self.ratings, structure.primary)
        anova = ClosedForm(squares, structure, settings, self.ratings)
        return Reliability(anova, Cases.of(self.ratings), settings).export(path)

    def _more_tables(self, quantity: Quantity) -> Iterator[Block]:
        if self.structure.primary:
            yield tables.raters(self, lambda: self.raters, quantity)
        if self.study.adjusted:
            level = self.headline.level
            yield blocks.fixed_effects_table(
                lambda: self.fixed_effects, self._covariates, level, SCREEN | FULL
            )
        yield from lag_words.blocks(self.lags) if self.lags else ()
        yield tables.discrepant(self.ratings, lambda: self.discrepant, quantity)
