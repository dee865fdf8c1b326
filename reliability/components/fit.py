"""`variance_components`: any model with random intercepts and fixed effects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from reliability.codes import Grouping
from reliability.components.document import Wording
from reliability.components.result import TermColumns, VariancesResult
from reliability.components.words import TermWords
from reliability.data.arguments import Data, Names, as_list, find_column
from reliability.data.ratings import Ratings
from reliability.data.scores.transforms import TransformName
from reliability.data.source import open_frame
from reliability.data.table import Table
from reliability.document import Document, Quantity
from reliability.document.files import FilePath
from reliability.errors import RatingsError
from reliability.intervals.components import ROBUST
from reliability.intervals.estimate import tail_of
from reliability.messages import Message, Text, require_choice
from reliability.models.families import read_scores
from reliability.models.fitted import Fitted
from reliability.models.protocol import Variances
from reliability.models.specification import fit_terms
from reliability.models.tables import components_table, fixed_effects_table
from reliability.models.terms import Identified, identify
from reliability.options import ADJUSTMENT, LIKELIHOOD, READING, RESPONSE
from reliability.reml.design import RESIDUAL
from reliability.spss.export import SpssFiles
from reliability.spss.layout import SpssTables
from reliability.spss.mixed import Mixed
from reliability.words import listed

if TYPE_CHECKING:
    from reliability.components.latent import LatentComponentsResult

_ENOUGH_UNITS = 15


def variance_components(
    data: Data,
    *,
    score: str,
    random: Names,
    covariates: Names | None = None,
    factors: Names | None = None,
    formula: str | None = None,
    transform: TransformName | None = None,
    family: str | None = None,
    categories: Iterable[Any] | None = None,
    link: str | None = None,
    censored_below: float | None = None,
    censored_above: float | None = None,
    method: str = "reml",
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
    confidence_level: float = 0.95,
) -> "ComponentsResult | LatentComponentsResult":
    """Fit random intercepts by REML. `random` lists columns, and interactions such as "a:b".

    `method="ml"` maximises the full likelihood, as Stata does by default, and R for categories.
    The other arguments are `icc`'s.
    """
    require_choice("method", method, LIKELIHOOD.choices)
    tail_of(confidence_level)
    names = [str(name) for name in as_list(random)]
    if not names or score is None:
        fault = "Name the outcome with {score=}, and at least one term with {random=}."
        raise RatingsError(Message(fault))
    if RESIDUAL in names or len(set(names)) < len(names):
        raise RatingsError(
            Message("{random=} must list each term once, and 'residual' not at all.")
        )
    arguments = {
        "score": score,
        "random": names,
        **ADJUSTMENT(covariates, factors, formula, transform),
        **RESPONSE(family, categories, link, censored_below, censored_above),
        "method": method,
        **READING(sheet, sep, decimal, encoding, missing),
        "confidence_level": confidence_level,
    }
    ratings, term_columns = _read(data, names, arguments)
    identified = _identify(ratings, term_columns)
    if not ratings.exact or method == "ml":
        from reliability.components.latent import LatentComponentsResult

        return LatentComponentsResult.of(ratings, identified, term_columns, arguments)
    fit = fit_terms(ratings.scores[None], identified.terms, ratings.fixed)
    fitted = Fitted(fit, identified.merged, _unit(identified.terms))
    return ComponentsResult(fitted, ratings, term_columns, arguments)


def _read(
    data: Data, terms: list[str], arguments: Mapping[str, Any]
) -> tuple[Ratings, TermColumns]:
    labels = [part for term in terms for part in (term, *term.split(":"))]
    frame = open_frame(data, arguments, labels)
    columns = {
        term: [
            find_column(frame, part, "random")
            for part in ([term] if term in frame.columns else term.split(":"))
        ]
        for term in terms
    }
    used = list(dict.fromkeys(column for parts in columns.values() for column in parts))
    ratings = read_scores(Table.of_groupings(frame, arguments, used))
    return ratings, {term: tuple(map(str, parts)) for term, parts in columns.items()}


def _identify(ratings: Ratings, term_columns: TermColumns) -> Identified:
    candidates = {name: ratings.cells(*columns) for name, columns in term_columns.items()}
    if single := [name for name, term in candidates.items() if term.size == 1]:
        raise RatingsError(
            Message(
                "Random term {term!r} has only one level, so it has no variance to estimate. "
                "Remove it from {random=}.",
                term=single[0],
            )
        )
    identified = identify(candidates, absorb=False)
    if not identified.terms:
        raise RatingsError(
            f"Each level of {listed(term_columns)} has only one score, so its variance cannot be "
            "separated from the residual variance."
        )
    return identified


def _unit(terms: Mapping[str, Grouping]) -> str:
    """The term to jackknife: of those with enough levels, the one that holds most of the others."""
    enough = min(_ENOUGH_UNITS, max(term.size for term in terms.values()))

    def reach(name: str) -> tuple[int, int]:
        return sum(other.within(terms[name]) for other in terms.values()), terms[name].size

    return max((name for name, term in terms.items() if term.size >= enough), key=reach)


@dataclass(frozen=True, eq=False, repr=False)
class ComponentsResult(VariancesResult):
    fitted: Fitted
    ratings: Ratings
    term_columns: TermColumns
    arguments: Mapping[str, Any]

    @property
    def estimates(self) -> Variances:
        return self.fitted.components

    @property
    def components(self) -> pd.DataFrame:
        """Variance, SE, interval and share for each term as given, and the residual."""
        tail = tail_of(self.confidence_level)
        table = components_table(self.fitted.components, ROBUST, tail)
        return table.loc[[*self.term_columns, RESIDUAL]]

    @property
    def variances(self) -> dict[str, float]:
        """The estimates alone, without the work of their intervals."""
        return self.fitted.variances

    @property
    def reml_criterion(self) -> float:
        """-2 restricted log likelihood."""
        return float(self.fitted.fit.criterion[0])

    @property
    def fixed_effects(self) -> pd.DataFrame:
        return fixed_effects_table(self.fitted, self.ratings.fixed, tail_of(self.confidence_level))

    def cross_check(self) -> pd.DataFrame:
        """Refit with statsmodels' MixedLM, and tabulate the differences."""
        from reliability.components.cross_check import cross_check

        return cross_check(self.fitted, {})

    def spss(self) -> SpssTables:
        """The tables of SPSS MIXED."""
        return self._mixed.tables()

    def export_spss(self, path: FilePath) -> SpssFiles:
        """Write `path`.sav, `path`.sps and, in `path`-expected.txt, what SPSS should print."""
        return self._mixed.export(path)

    @property
    def _mixed(self) -> Mixed:
        ratings = self.ratings
        random = {
            term: [ratings.factors[column] for column in self.term_columns[term]]
            for term in self.fitted.fit.design.terms
        }
        return Mixed(
            self.fitted, ratings, ratings.fixed, random, self.confidence_level, self.messages
        )

    @property
    def _wording(self) -> Wording:
        terms = TermWords(self.term_columns, self.fitted.fit.design.terms, self.fitted.merged)
        return Wording(self.fitted, self.ratings, terms, self.confidence_level)

    @property
    def messages(self) -> list[Text]:
        return [*self.ratings.notes, *self._wording.terms.notes(self.variances)]

    def _document(self, quantity: Quantity) -> Document:
        return self._wording.document(quantity, lambda: self.components, lambda: self.fixed_effects)

    def facts(self) -> dict[str, Any]:
        return {"ratings": len(self.ratings), "reml_criterion": self.reml_criterion}
