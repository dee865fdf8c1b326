"""The document of a model of variance components."""

import math
from dataclasses import dataclass

import pandas as pd

from reliability.components.blocks import components_table, fixed_effects_table, variance_units
from reliability.components.residual_plots import fitted_plot
from reliability.components.variance_plot import variance_plot
from reliability.components.words import TO_ADD, TermWords
from reliability.data.ratings import Ratings
from reliability.document import (
    FULL,
    PAPER,
    SCREEN,
    Block,
    Document,
    Figure,
    Lines,
    Methods,
    Paragraph,
    Quantity,
    Results,
    ToAdd,
)
from reliability.document.blocks import Lazy
from reliability.intervals.components import ROBUST, SMALLER_SUM
from reliability.intervals.estimate import tail_of
from reliability.intervals.quantities import with_merged
from reliability.messages import Text
from reliability.models.fitted import Fitted
from reliability.wording import intervals, sentences
from reliability.words import counted


@dataclass(frozen=True, eq=False)
class Wording:
    fitted: Fitted
    ratings: Ratings
    terms: TermWords
    level: float

    def document(
        self, quantity: Quantity, components: Lazy[pd.DataFrame], effects: Lazy[pd.DataFrame]
    ) -> Document:
        fitted, ratings, level = self.fitted, self.ratings, self.level
        units = variance_units(quantity, ratings.scale)
        table = components_table(
            components, level, self.terms.name, SCREEN | PAPER, merged=fitted.merged, units=units
        )
        scaled = quantity.on(ratings.scale)
        criterion = f"-2 restricted log likelihood: {_criterion(fitted.fit.criterion[0])}"
        blocks: list[Block] = [
            Paragraph(lambda: self.terms.finding(ratings, quantity, table.frame), PAPER),
            Methods(lambda: self._methods(quantity)),
            Results(lambda: self.terms.results(ratings, table.frame, level, units)),
            ToAdd(TO_ADD),
            table,
            fixed_effects_table(effects, ratings.fixed, level, SCREEN | FULL),
            Lines(criterion, SCREEN | FULL),
            Figure(
                "variance",
                lambda: variance_plot(table.frame, fitted.merged, self.terms.name),
                PAPER,
            ),
            Figure("residuals", lambda: fitted_plot(fitted, ratings.scores, scaled)),
        ]
        title = quantity.of("Variance components") + ratings.scale.in_title
        return Document(f"{title}, by REML", [self.terms.subtitle(ratings)], blocks)

    def _methods(self, quantity: Quantity) -> list[Text]:
        ratings, variances, tail = self.ratings, self.fitted.components, tail_of(self.level)
        steps = {}
        for term in variances.names:
            taken = variances.variance(with_merged(term, variances.merged), ROBUST, tail).steps_of()
            # One variance has no smaller part, so that step leaves its limits as they were.
            steps[f"the {self.terms.name(term)} variance"] = [s for s in taken if s != SMALLER_SUM]
        units = f"the levels of {self.terms.name(self.fitted.unit)}"
        return [
            f"{quantity.of('Variance components')} were estimated from "
            f"{counted(len(ratings), 'measurement')} by restricted maximum likelihood (REML), in a "
            f"linear mixed model with random intercepts for {self.terms.sizes}.",
            sentences.transformation(ratings),
            sentences.adjustment(ratings),
            sentences.exclusions(ratings),
            "No value was imputed.",
            *intervals.methods(steps, self.level, units=units),
            sentences.SOFTWARE,
        ]


def _criterion(value: float) -> str:
    return f"{value:.3f}" if math.isfinite(value) else "undefined, as the fit is exact"
