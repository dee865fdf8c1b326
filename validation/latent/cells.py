"""The simulated studies, and the true value of everything that is estimated from them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.intervals.quantities import Ratio
from reliability.latent.fit import FixedFactor, LatentFit, fit
from reliability.latent.responses import categories, censored


@dataclass(frozen=True)
class Cell:
    """Variances add up to 1 over the terms of the agreement ICC. A centre's is beside them."""

    subjects: int
    raters: int
    icc: float
    each: int = 0  # raters a subject; 0 for all
    prevalence: float = 0.5
    grades: int = 2
    censored: float = 0.0  # the share below a limit; scores are then continuous
    rater_share: float = 0.2  # of the error variance
    fixed: bool = False
    one_way: bool = False
    centres: int = 0
    cluster: int = 0  # subjects a cluster, which has half of the signal
    repeats: str = ""  # "replicates" or "visits": two of them
    covariate: bool = False
    link: str = "probit"

    def __str__(self) -> str:
        kind = f"binary {self.prevalence:.0%}" if self.grades == 2 else f"{self.grades} grades"
        parts = [
            f"censored {self.censored:.0%}" if self.censored else kind,
            f"{self.subjects} x {f'{self.each} of ' * bool(self.each)}{self.raters}",
            f"ICC {self.icc}",
            "fixed" * self.fixed + "one-way" * self.one_way,
            f"{self.centres} centres" * bool(self.centres),
            f"clusters of {self.cluster}" * bool(self.cluster),
            self.repeats,
            "covariate" * self.covariate,
            "logit" * (self.link == "logit"),
            f"rater share {self.rater_share}" * (self.rater_share != 0.2),
        ]
        return "; ".join(filter(None, parts))

    @property
    def variances(self) -> dict[str, float]:
        error = 1 - self.icc
        terms = {"subject": self.icc}
        if self.cluster:
            terms = {"cluster": self.icc / 2, "subject": self.icc / 2}
        if not self.one_way:
            terms["rater"] = error * self.rater_share
        if self.repeats:
            terms["subject:rater"] = error * 0.3
        if self.repeats == "visits":
            terms["subject:occasion"] = error * 0.1
        terms["residual"] = 1 - sum(terms.values())
        return terms | ({"centre": 0.15} if self.centres else {})

    @property
    def ratios(self) -> dict[str, Ratio]:
        names = [name for name in self.variances if name != "centre"]
        signal = {name: 1.0 for name in names if name in ("subject", "cluster")}
        error = {name: 1.0 for name in names if name not in signal}
        ratios = {"agreement": Ratio(signal, error)}
        if not self.one_way:
            ratios["consistency"] = Ratio(signal, error | {"rater": 0.0})
        if self.repeats:
            shared = {"rater": 1.0, "subject:rater": 1.0}
            ratios["intra-rater"] = Ratio(signal | shared, error | dict.fromkeys(shared, 0.0))
        if self.centres:
            ratios["total"] = Ratio(signal | {"centre": 1.0}, error)
        return ratios

    @property
    def thresholds(self) -> Floats:
        below = np.arange(1, self.grades) / self.grades
        shares = [self.censored or 1 - self.prevalence] if self.grades == 2 else below
        return ndtri(shares) * np.sqrt(sum(self.variances.values()))

    def truth(self, ratio: Ratio) -> float:
        signal, error = (
            sum(self.variances[name] * weight for name, weight in side.items())
            for side in (ratio.signal, ratio.error)
        )
        return signal / (signal + error)

    @property
    def fixed_effects(self) -> Floats:
        steps = np.arange(self.raters) - (self.raters - 1) / 2
        return steps * np.sqrt(self.variances["rater"] / steps.var(ddof=1))

    def residuals(self, random: np.random.Generator, size: int) -> Floats:
        sd = np.sqrt(self.variances["residual"])
        if self.link == "logit":
            return random.logistic(0, sd * np.sqrt(3) / np.pi, size)
        return random.normal(0, sd, size)

    def draw(self, random: np.random.Generator) -> "Sample":
        terms = self._terms(random)
        size, variances = len(terms["subject"].codes), self.variances
        latent = self.residuals(random, size)
        for name, term in terms.items():
            effects = random.normal(0, np.sqrt(variances[name]), term.size)
            latent += (self.fixed_effects if name == "rater" and self.fixed else effects)[
                term.codes
            ]
        covariates = np.empty((size, 0))
        if self.covariate:
            covariates = random.standard_normal((self.subjects, 1))[terms["subject"].codes]
        return Sample(self, terms, latent + 0.5 * covariates.sum(axis=1), covariates)

    def _terms(self, random: np.random.Generator) -> dict[str, Grouping]:
        each, repeats = self.each or self.raters, 2 if self.repeats else 1
        chosen = random.random((self.subjects, self.raters)).argsort(axis=1)[:, :each]
        subject = Grouping.of(np.repeat(np.arange(self.subjects), each * repeats))
        rater = Grouping.of(np.repeat(chosen.ravel(), repeats))
        every = {
            "subject": subject,
            "rater": rater,
            "cluster": Grouping.of(subject.codes // max(self.cluster, 1)),
            "centre": Grouping.of(subject.codes % max(self.centres, 1)),
            "subject:rater": subject.cross(rater),
            "subject:occasion": subject.cross(Grouping.of(np.arange(len(rater.codes)) % repeats)),
        }
        return {name: every[name] for name in self.variances if name in every}


@dataclass(frozen=True, eq=False)
class Sample:
    cell: Cell
    terms: dict[str, Grouping]
    latent: Floats
    covariates: Floats

    @property
    def grades(self) -> Floats:
        return np.searchsorted(self.cell.thresholds, self.latent)

    def fit(self, method: str = "reml") -> LatentFit:
        cell, terms = self.cell, dict(self.terms)
        if cell.censored:
            response = censored(np.maximum(self.latent, cell.thresholds[0]), self.grades - 1)
        else:
            response = categories(self.grades, cell.link)
        factor = FixedFactor.of("rater", terms.pop("rater")) if cell.fixed else None
        return fit(
            response, terms, self.covariates, factor=factor, subject="subject", method=method
        )


CELLS = [
    Cell(30, 2, 0.5, fixed=True),
    Cell(30, 5, 0.8),
    Cell(50, 3, 0.2, fixed=True),
    Cell(50, 3, 0.95, fixed=True),
    Cell(60, 2, 0.8, fixed=True),
    Cell(60, 2, 0.8),
    Cell(60, 2, 0.5, one_way=True),
    Cell(100, 2, 0.95, fixed=True),
    Cell(100, 6, 0.8, each=3),
    Cell(100, 12, 0.5, each=2),
    Cell(100, 25, 0.7, each=3),
    Cell(100, 5, 0.6, rater_share=0.6),
    Cell(100, 5, 0.6, rater_share=0.0),
    Cell(100, 3, 0.6, rater_share=0.6, fixed=True),
    Cell(100, 4, 0.6, prevalence=0.05),
    Cell(150, 4, 0.3, each=3, prevalence=0.1),
    Cell(200, 2, 0.8, prevalence=0.1, fixed=True),
    Cell(500, 2, 0.5, prevalence=0.05, fixed=True),
    Cell(500, 10, 0.95, each=3, prevalence=0.2),
    Cell(50, 25, 0.2, prevalence=0.2),
    Cell(60, 8, 0.6, each=2, prevalence=0.15, rater_share=0.4, fixed=True),
    Cell(50, 3, 0.6, prevalence=0.1, rater_share=0.6, fixed=True),
    Cell(100, 4, 0.7, link="logit"),
    Cell(100, 4, 0.6, prevalence=0.3, covariate=True),
    Cell(200, 6, 0.6, each=3, centres=8),
    Cell(120, 3, 0.7, cluster=2, fixed=True),
    Cell(80, 4, 0.6, repeats="replicates"),
    Cell(80, 2, 0.6, repeats="visits", fixed=True),
    Cell(30, 3, 0.7, grades=4, fixed=True),
    Cell(40, 5, 0.9, grades=4),
    Cell(50, 3, 0.6, each=2, grades=4),
    Cell(50, 2, 0.95, grades=5, fixed=True),
    Cell(80, 25, 0.7, each=3, grades=3),
    Cell(100, 8, 0.2, each=4, grades=5),
    Cell(500, 4, 0.8, each=2, grades=3),
    Cell(60, 4, 0.8, grades=4, link="logit"),
    Cell(150, 10, 0.8, each=2, grades=4, centres=5),
    Cell(100, 2, 0.8, grades=3, cluster=2, fixed=True),
    Cell(50, 2, 0.7, grades=3, repeats="visits", fixed=True),
    Cell(50, 2, 0.95, grades=4, repeats="visits", fixed=True),
    Cell(30, 2, 0.8, censored=0.1, fixed=True),
    Cell(50, 2, 0.95, censored=0.3, one_way=True),
    Cell(50, 3, 0.5, censored=0.5, fixed=True),
    Cell(60, 5, 0.8, each=3, censored=0.3),
    Cell(100, 2, 0.2, censored=0.5, one_way=True),
    Cell(100, 4, 0.7, each=2, censored=0.2, centres=6),
    Cell(60, 2, 0.8, censored=0.3, covariate=True, fixed=True),
    Cell(60, 2, 0.7, censored=0.2, cluster=2, fixed=True),
]
