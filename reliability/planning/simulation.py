"""Simulated studies of one design, analysed in batches by the route that `icc` takes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Booleans, Floats, Integers
from reliability.codes import Grouping
from reliability.data.ratings import Ratings
from reliability.errors import ConvergenceError, RatingsError, TooLargeError
from reliability.intervals.components import Components
from reliability.messages import Message, as_message
from reliability.models.batches import read_together
from reliability.models.forms import FIXED, ONE_WAY, Form
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.planning.complete import CompleteTables
from reliability.planning.limits import refusal
from reliability.planning.performance import Studies
from reliability.reml.design import RESIDUAL

GAP_PATTERNS = 50  # the most that are fitted one by one
MOST_WITH_OWN_GAPS = 1_000  # ratings
MOST_WORK = 5_000_000_000  # simulations times the numbers that one fit holds
_NUMBERS_A_DRAW = 2_000_000  # it sets the order of the draws, and so what a seed gives
_N_FIGURES = 5  # those of `Studies`


@dataclass(frozen=True, eq=False)
class Simulation:
    """`gaps` is the chance that any one rating is lost."""

    planned: Ratings
    variances: Mapping[str, float]
    settings: Settings
    gaps: float
    tested: bool = True  # p-values cost more than all the rest

    @cached_property
    def form(self) -> Form:
        """The headline that `icc` gives for the design, whatever the scores are."""
        scores = np.random.default_rng(0).normal(size=(1, len(self.planned)))
        study = Study(self.planned, scores, self.settings)
        # A complete table has every form, so no fit need try the first.
        return study.forms[0] if _is_table(study) and not self.settings.form else study.headline

    def require_feasible(self, count: int, share: float = 1) -> None:
        """`share` is this size's part of a run that compares several."""
        most = int(share * MOST_WORK / self._study(self.planned).numbers_per_outcome)
        if count > most:
            raise TooLargeError(
                Message(
                    "A design of this size can be simulated at most {most:,} times, not {count:,}. "
                    "Lower {simulations=}, or the numbers of subjects or raters.",
                    most=most,
                    count=count,
                )
            )

    def run(self, count: int, rng: np.random.Generator) -> Studies:
        figures, patterns, refusals = np.full((count, _N_FIGURES), np.nan), np.arange(count), []
        for rows, present in self._patterns(figures, rng):
            if self.gaps:
                patterns[rows] = rows[0]
            try:
                if present.any():
                    figures[rows] = np.concatenate(list(self._batches(present, len(rows), rng)))
            except RatingsError as error:
                refusals.append(error)
        if np.isnan(figures).all():
            raise refusal(
                "No simulated study of this design gave {name}. {reason}",
                name=self.form.name,
                reason=as_message(refusals[0]) if refusals else "Too few ratings are left.",
            )
        truth, value, low, high, p = figures.T
        return Studies(truth, value, low, high, p, patterns)

    def _patterns(
        self, figures: Floats, rng: np.random.Generator
    ) -> Iterator[tuple[Integers, Booleans]]:
        """Fill in the studies that can have gaps of their own. Yields the others, and their gaps.

        A fit for each of those would be slow, so several take the gaps that one of them drew.
        """
        count, size = len(figures), len(self.planned)
        # Gaps hardly vary in a large design, and they set the number of ratings in a mean.
        if not self.gaps or size > MOST_WITH_OWN_GAPS or self.form.average:
            for rows in np.array_split(range(count), min(GAP_PATTERNS, count) if self.gaps else 1):
                yield rows, rng.random(size) >= self.gaps
            return
        step = _NUMBERS_A_DRAW // 4 // size
        for start in range(0, count, step):
            block = figures[start : start + step]
            present = rng.random((len(block), size)) >= self.gaps
            if len(left := self._with_own_gaps(present, block, rng)):
                n_patterns = min(math.ceil(GAP_PATTERNS * len(left) / count), len(left))
                for rows in np.array_split(left, n_patterns):
                    yield start + rows, present[rows[0]]

    def _with_own_gaps(
        self, present: Booleans, figures: Floats, rng: np.random.Generator
    ) -> Integers:
        """Returns the studies whose gaps do not suit one batch, in order."""
        with np.errstate(all="ignore"):  # a study that lost a rater has no spread for them all
            scores = self._scores(self._study(self.planned), self.form, present, rng)
        study = Study(self.planned, np.where(present, scores, np.nan), self.settings)
        left = read_together(study, lambda batch, _: self._analysed(batch, self.form), figures)
        return np.sort(np.concatenate([np.empty(0, dtype=np.intp), *left]))

    def _study(self, ratings: Ratings) -> Study:
        return Study(ratings, ratings.scores[None], self.settings)

    def _batches(self, present: Booleans, count: int, rng: np.random.Generator) -> Iterator[Floats]:
        """Of studies with the same gaps."""
        layout = self._study(self.planned.take(np.flatnonzero(present)))
        form, numbers = layout.form(self.form.name), layout.numbers_per_outcome
        size = max(_NUMBERS_A_DRAW // numbers, 4 if numbers <= _NUMBERS_A_DRAW else 1)
        for start in range(0, count, size):
            rated = np.broadcast_to(True, (min(size, count - start), len(layout.ratings)))
            scores = self._scores(layout, form, rated, rng)
            yield self._analysed(Study(layout.ratings, scores, self.settings), form)

    def _analysed(self, study: Study, form: Form) -> Floats:
        settings, figures = self.settings, np.full((len(study.scores), _N_FIGURES), np.nan)
        try:
            components, converged = _fit(study, form)
        except ConvergenceError:  # a batch of one raises; a larger one marks its failures
            return figures
        interval = components.coefficient(form.ratio, settings.method, settings.tail)
        figures[:, 0] = self._truth(study, form)
        figures.T[1:-1] = interval.value, interval.low, interval.high
        usable = converged & np.isfinite(figures[:, :-1]).all(axis=1)
        if self.tested:
            figures[:, -1] = components.test(form.ratio, settings.test_value, settings.method)[-1]
        return np.where(usable[:, None], figures, np.nan)

    def _truth(self, layout: Study, form: Form) -> float:
        """A variance that the form's model has no term for ends up in its residual."""
        one_way = form.model == ONE_WAY
        known = (layout.structure.one_way() if one_way else layout.structure).term_roles
        signal, error = (
            sum(
                variance * weights.get(term if term in known else RESIDUAL, 0)
                for term, variance in self.variances.items()
            )
            for weights in (form.ratio.signal, form.ratio.error)
        )
        return signal / (signal + error)

    def _scores(
        self, layout: Study, form: Form, present: Booleans, rng: np.random.Generator
    ) -> Floats:
        """For each row of `present`, with a score for its gaps too."""
        ratings, total = layout.ratings, sum(self.variances.values())
        scores = rng.standard_normal(present.shape)
        scores *= (self.variances[RESIDUAL] / total) ** 0.5
        for term, variance in self.variances.items():
            if term != RESIDUAL and variance:
                levels = ratings.cells(*term.split(":"))
                effects = rng.standard_normal((len(present), levels.size))
                if term == "rater" and form.model == FIXED:
                    # Fixed raters differ by the stated variance in every study, not on average.
                    groups = levels.parents(layout.models.comparison_groups)
                    if levels.size > groups.size:
                        effects /= np.sqrt(_spread(effects, levels.sums(present), groups))
                scores += (effects * (variance / total) ** 0.5).take(levels.codes, axis=1)
        return scores


def _spread(effects: Floats, counts: Floats, groups: Grouping) -> Floats:
    """What the analysis estimates: fixed raters weigh by their shares of the ratings."""
    weights = counts / counts.sum(axis=1, keepdims=True)
    divisor = 1 - (groups.sums(weights**2) / groups.sums(weights)).sum(axis=1)
    return ((groups.centred(effects, weights) ** 2 * weights).sum(axis=1) / divisor)[:, None]


def _is_table(study: Study) -> bool:
    """Whether every rater rates every subject once, and there is nothing more to the design."""
    structure = study.structure
    full = structure.complete and not np.isnan(study.scores).any()
    return full and structure.plain and bool(structure.facets)


def _fit(study: Study, form: Form) -> tuple[Components, Booleans]:
    """The components, and whether each outcome's converged."""
    if form.model == ONE_WAY or not _is_table(study):
        return study.components(form), study.fitted(form.model).fit.converged
    order = np.argsort(study.ratings.cells("rater", "subject").codes)
    shape = len(study.scores), study.structure.sizes["rater"], -1
    tables = study.scores.take(order, axis=1).reshape(shape)
    return CompleteTables(tables, form.model == FIXED).components, np.ones(len(tables), dtype=bool)
