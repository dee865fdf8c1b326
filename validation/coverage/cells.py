"""The cells of the study: a design, true variances and a kind of score."""

from dataclasses import dataclass
from itertools import product

from validation.coverage import designs as d
from validation.coverage.designs import Design

# Subject, rater and residual variance: ICCs from 0.1 to 0.98, with small and large rater shares.
VARIANCES = [
    (0.1, 0.1, 0.8),
    (0.2, 0.2, 0.6),
    (0.6, 0.2, 0.2),
    (0.75, 0.05, 0.2),
    (0.95, 0.03, 0.02),
    (0.98, 0.002, 0.018),
]


@dataclass(frozen=True)
class Cell:
    design: Design
    variances: tuple[float, float, float]
    scores: str = "normal"  # or "skewed" subject effects, "5-point", "dropout"

    def true_variances(self) -> dict[str, float]:
        """By term. A design uses those of its own terms; a one-way residual includes raters."""
        s, r, e = self.variances
        if self.design.kind == "one-way":
            return {"subject": s, "residual": r + e}
        extra = {"centre": 0.15, "centre:rater": r / 2, "subject:centre": e / 2}
        return {"subject": s, "rater": r, "residual": e, "subject:rater": e / 2} | extra


DESIGNS = [
    *(d.complete(n, k) for n, k in [(10, 2), (10, 5), (30, 4), (50, 2), (150, 3), (500, 10)]),
    *(d.missing(*size) for size in [(15, 4, 0.2), (30, 3, 0.3), (100, 6, 0.5), (20, 40, 0.7)]),
    *(
        d.planned(*size)
        for size in [
            (12, 2, 2, 4),
            (15, 2, 2, 25),
            (60, 2, 2, 12),
            (100, 2, 3, 40),
            (500, 2, 6, 20),
        ]
    ),
    *(d.mostly_once(*size) for size in [(50, 15, 3), (200, 30, 8), (500, 50, 20)]),
    *(
        d.one_way(*size)
        for size in [(10, 2, 2), (50, 1, 4), (10, 1, 100), (30, 1, 100), (200, 2, 10)]
    ),
    d.lopsided(25, 3),
    d.multicentre(3, 10, 2, 0.1, ["subject", "rater"]),
    d.multicentre(12, 15, 3, 0.3, ["subject", "rater"]),
    d.multicentre(6, 15, 4, 0.3, ["subject"]),
    d.multicentre(5, 12, 2, 0.2, ["rater"]),
    *(d.replicated(*size) for size in [(10, 3, 2, 0.0), (30, 2, 3, 0.2), (50, 6, 2, 0.4)]),
    d.adjusted(d.missing(20, 3, 0.15)),
    d.adjusted(d.planned(80, 2, 3, 10)),
]

_AWKWARD = [d.complete(30, 3), d.complete(100, 4), d.planned(100, 2, 3, 10)]

CELLS = [
    *(Cell(design, variances) for design, variances in product(DESIGNS, VARIANCES)),
    Cell(d.lopsided(25, 3), (0.3, 0.0, 0.7)),
    Cell(d.planned(15, 2, 2, 25), (0.5, 0.45, 0.05)),
    *(Cell(*choice) for choice in product(_AWKWARD, VARIANCES[2:4], ["skewed", "5-point"])),
    *(Cell(*choice, "dropout") for choice in product(_AWKWARD[:2], VARIANCES[2:4])),
]
