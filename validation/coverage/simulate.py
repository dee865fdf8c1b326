"""Draw a cell's data sets and put them through the package's own fitting and intervals."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from reliability.anova.mean_squares import two_way
from reliability.coefficients.closed_form import anova_components
from reliability.coefficients.forms import Form
from reliability.coefficients.settings import Settings
from reliability.coefficients.study import Study
from reliability.errors import NotEstimableError
from reliability.inference.components import Components, Interval
from reliability.inference.strata import Strata
from reliability.ratings.table import Table
from validation.coverage.cells import Cell

FORMS = (
    *("ICC(A,1)", "ICC(A,k)", "ICC(C,1)", "ICC(Q,k)", "ICC(A,1) fixed"),
    *("intra-rater", "ICC(A,1) total", "ICC(A,1) within centre"),
)
USUAL = "ICC(A,1), F with full-table df"
_PATTERNS = 10
_TAIL = 0.025
_CUTS = np.array([-1.2, -0.4, 0.4, 1.2])

Rng = np.random.Generator
Finding = tuple[str, Interval, np.ndarray]  # a measure, its intervals and its true values


def run(cell: Cell, size: int = 2_000) -> pd.DataFrame:
    """A row a measure. A data set without an interval counts as a miss."""
    rng = np.random.default_rng(zlib.crc32(f"{cell.design.label}{cell.variances}".encode()))
    found = defaultdict(list)
    batches = size if cell.scores == "dropout" else _PATTERNS
    for _ in range(batches):
        for name, interval, truth in _batch(cell, size // batches, rng):
            truth = np.broadcast_to(truth, interval.value.shape)
            found[name].append(np.stack([interval.value, interval.low, interval.high, truth]))
    rows = []
    for name, parts in found.items():
        value, low, high, truth = np.hstack(parts)
        rows.append(
            {"kind": cell.design.kind, "design": cell.design.label, "scores": cell.scores}
            | dict(zip("sre", cell.variances, strict=True))
            | {"measure": name, "data_sets": len(value)}
            | {"coverage": 100 * np.mean((low <= truth) & (truth <= high))}
            | {"too_high": 100 * np.mean(low > truth), "too_low": 100 * np.mean(high < truth)}
            | {"at_zero": 100 * np.mean(value == 0)}
            | {"width": np.median(high - low), "bias": np.nanmean(value - truth)}
        )
    return pd.DataFrame(rows)


def _batch(cell: Cell, size: int, rng: Rng) -> Iterator[Finding]:
    frame = cell.design.draw(rng)
    study = _study(frame, cell, np.empty((0, 0)))
    variances = {t: v for t, v in cell.true_variances().items() if t in _terms(study)}
    scores = rng.normal(size=(size, len(frame))) * variances["residual"] ** 0.5
    scores += study.ratings.fixed.matrix.sum(axis=1)
    effects = {}
    for name, term in study.identified.terms.items():
        skewed = cell.scores == "skewed" and name == "subject"
        draws = (
            rng.exponential(size=(size, term.size))
            if skewed
            else rng.normal(size=(size, term.size))
        )
        effects[name] = draws * variances[name] ** 0.5
        scores += effects[name][:, term.codes]
    if cell.scores == "dropout":
        yield from _dropout(cell, frame, scores[0], rng)
        return
    if cell.scores == "5-point":
        scores, variances = np.digitize(scores, _CUTS).astype(float), _graded(*cell.variances)
    yield from _findings(replace(study, scores=scores), variances, effects, cell.scores != "normal")


def _study(frame: pd.DataFrame, cell: Cell, scores: np.ndarray) -> Study:
    ratings = Table.load(frame.assign(score=0.0), cell.design.roles | {"score": "score"}).ratings()
    return Study(ratings, scores, Settings())


def _terms(study: Study) -> list[str]:
    return [*study.identified.terms, "residual"]


def _findings(study: Study, variances: dict, effects: dict, awkward: bool) -> Iterator[Finding]:
    def total(weights: dict, true: dict) -> np.ndarray:
        return np.asarray(sum(weight * true.get(term, 0) for term, weight in weights.items()))

    def truth(form: Form, true: dict = variances) -> np.ndarray:
        signal = total(form.ratio.signal, true)
        return signal / (signal + total(form.ratio.error, true))

    headline, two_way = study.headline, bool(study.structure.facets)
    if not study.main.fit.converged.all():
        raise RuntimeError("A fit did not converge.")
    wanted = (FORMS[:1] if awkward else FORMS) if two_way else ("ICC(1,1)", "ICC(1,k)")
    for form in (form for form in study.forms if form.name in wanted):
        true = variances
        try:
            interval = study.interval(form)
        except NotEstimableError:
            continue
        if form.model == "fixed":
            if "centre" in study.structure.facets or "centre:rater" in variances:
                continue  # the fixed raters' spread then includes other terms
            groups = study.ratings.factors["rater"].parents(study.comparison_groups)
            squares = (groups.centred(effects["rater"]) ** 2).sum(axis=1)
            true = variances | {"rater": squares / (len(groups.codes) - groups.size)}
            sem = study.components(form).sd(form.ratio.error, "auto", _TAIL)
            yield "SEM fixed", sem, total(form.ratio.error, true) ** 0.5
        if form.name == "ICC(C,1)":
            sem = study.components(form).sd(form.ratio.error, "auto", _TAIL)
            yield "SEM consistency", sem, total(form.ratio.error, true) ** 0.5
        yield form.name, interval, truth(form, true)
    sem = study.components(headline).sd(headline.ratio.error, "auto", _TAIL)
    yield "SEM", sem, total(headline.ratio.error, variances) ** 0.5
    if awkward:
        yield "ICC(A,1), robust", study.interval(headline, "robust"), truth(headline)
    if _terms(study) == ["subject", "rater", "residual"]:
        yield USUAL, _as_if_complete(study).coefficient(headline.ratio, "f", _TAIL), truth(headline)


def _as_if_complete(study: Study) -> Components:
    """The usual shortcut: REML variances put into the ANOVA of a table without gaps."""
    n, k = study.structure.sizes["subject"], study.structure.sizes["rater"]
    variances = study.main.fit.variances
    expected = np.array([[k, 0, 1], [0, n, 1], [0, 0, 1.0]])
    df = np.tile([n - 1.0, k - 1, (n - 1) * (k - 1)], (len(variances), 1))
    loadings = np.tile(np.linalg.inv(expected), (len(variances), 1, 1))
    return Components(variances, Strata(_terms(study), loadings, variances @ expected.T, df), True)


def _graded(s: float, r: float, e: float) -> dict[str, float]:
    """The variance components of the 5-point grades, by quadrature over the latent effects."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    weights /= weights.sum()

    def variance_given(shared: float) -> float:
        grade = ndtr((shared**0.5 * nodes[:, None] - _CUTS) / (s + r + e - shared) ** 0.5).sum(1)
        return float(weights @ grade**2 - (weights @ grade) ** 2)

    shares = np.diff([0, *ndtr(_CUTS / (s + r + e) ** 0.5), 1])
    overall = shares @ np.arange(5) ** 2 - (shares @ np.arange(5)) ** 2
    subject, rater = variance_given(s), variance_given(r)
    return {"subject": subject, "rater": rater, "residual": overall - subject - rater}


def _dropout(cell: Cell, frame: pd.DataFrame, scores: np.ndarray, rng: Rng) -> Iterator[Finding]:
    """Each later rating is more often missing when the first rater's score was low."""
    table = scores.reshape(frame["subject"].nunique(), -1)
    first = table[:, :1] - table[:, 0].mean()
    kept = rng.random(table.shape) > ndtr(-0.6 - 1.5 * first)
    kept[:, 0] = True
    study = _study(frame[kept.ravel()], cell, table[kept][None])
    truth = np.array(cell.variances[0] / sum(cell.variances))
    yield "ICC(A,1)", study.interval(study.headline), truth
    listwise = anova_components(two_way(table[kept.all(axis=1)]), "rater")
    yield "ICC(A,1), listwise", listwise.coefficient(study.headline.ratio, "f", _TAIL), truth
