"""How often `compare` rejects a true null, and how often its interval covers a true difference.

    python -m validation.compare [--studies 2000] [--only TEXT] [--workers 2]

The studies of a cell share their pattern of gaps, so that they can be fitted as one batch.
"""

import argparse
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import cycle, product, repeat

import numpy as np
import pandas as pd

from reliability.analysis.compare_groups import Labels
from reliability.coefficients.settings import Settings
from reliability.coefficients.study import Study
from reliability.inference.difference import Difference
from reliability.ratings.table import Table

# The raters' share of the error variance.
RATER_SHARES = {"none": 0.0, "small": 0.1, "large": 0.5}
# For subjects in both groups: the correlation of their true scores, and of their errors.
PAIRINGS = {"unpaired": (0, 0), "weak": (0.3, 0), "strong": (1, 0), "strong+errors": (0.95, 0.5)}


@dataclass(frozen=True)
class Group:
    subjects: int
    raters: int
    icc: float
    rater_variance: str = "none"
    scale: float = 1

    @property
    def sds(self) -> np.ndarray:
        share, error = RATER_SHARES[self.rater_variance], 1 - self.icc
        return self.scale * np.sqrt([self.icc, share * error, (1 - share) * error])


@dataclass(frozen=True)
class Cell:
    family: str
    first: Group
    second: Group
    pairing: str
    panel: str = "different"  # raters; or the same with the "same" biases, or "fresh" ones
    form: str | None = None
    gaps: float = 0

    def __str__(self) -> str:
        def both(name: str) -> str:
            values = (getattr(group, name) for group in (self.first, self.second))
            return "/".join(dict.fromkeys(map(str, values)))

        return (
            f"{self.family}: {self.pairing}, n {both('subjects')}, k {both('raters')}, ICC "
            f"{both('icc')}, raters {self.panel}, rater variance {both('rater_variance')}, "
            f"gaps {self.gaps:.0%}"
        )


def layout(cell: Cell, rng: np.random.Generator) -> pd.DataFrame:
    parts = []
    for index, group in enumerate((cell.first, cell.second)):
        subject, rater = np.nonzero(rng.random((group.subjects, group.raters)) >= cell.gaps)
        subject += 1000 * index * (cell.pairing == "unpaired")
        rater += 100 * index * (cell.panel == "different")
        parts.append(pd.DataFrame({"group": index, "subject": subject, "rater": rater}))
    return pd.concat(parts, ignore_index=True).assign(score=0.0)


def scores(cell: Cell, studies: int, rng: np.random.Generator) -> list[np.ndarray]:
    """For each group, an array of (study, subject, rater)."""
    groups = cell.first, cell.second
    n, k = max(g.subjects for g in groups), max(g.raters for g in groups)

    def correlated(correlation: float, *shape: int) -> np.ndarray:
        common, *own = rng.normal(size=(3, studies, *shape))
        return correlation**0.5 * common + (1 - correlation) ** 0.5 * np.array(own)

    of_subjects, of_errors = PAIRINGS[cell.pairing]
    subjects, errors = correlated(of_subjects, n, 1), correlated(of_errors, n, k)
    biases = correlated(cell.panel == "same", 1, k)
    if "fixed" in (cell.form or ""):  # these raters' spread is then part of the truth
        biases /= biases.std(axis=-1, ddof=1, keepdims=True)
    return [
        g.sds[0] * subjects[i] + g.sds[1] * biases[i] + g.sds[2] * errors[i]
        for i, g in enumerate(groups)
    ]


def simulate(cell: Cell, studies: int) -> tuple[float, float]:
    """The shares of studies whose interval, and whose cautious one, misses the true difference."""
    rng = np.random.default_rng(zlib.crc32(str(cell).encode()))
    frame = layout(cell, rng)
    roles = ["subject", "score", *["rater"] * (cell.family != "one-way")]
    table = Table.load(frame, {role: role for role in roles})
    labels, sides = Labels(table), []
    for index, values in enumerate(scores(cell, studies, rng)):
        among = (frame["group"] == index).to_numpy()
        own = values[:, frame["subject"][among] % 1000, frame["rater"][among] % 100]
        study = Study(table.ratings(among=among), own, Settings(form=cell.form))
        sides.append(labels.side(study, study.headline))
    difference = Difference(*sides, paired=cell.pairing != "unpaired")
    truth = cell.first.icc - cell.second.icc
    usual, cautious = (
        float(np.mean(~((found.low <= truth) & (truth <= found.high))))
        for found in (difference.interval(0.025), difference.cautious_interval(0.025))
    )
    return usual, cautious


def alike_cells() -> Iterator[Cell]:
    """True nulls. Sizes, ICCs and gaps take turns, in cycles of lengths that share no factor."""
    sizes = cycle(product([20, 50, 200], [0.3, 0.6, 0.9]))
    gaps = cycle([0, 0, 0.15, 0, 0, 0.15, 0])

    def cell(family: str, k: int, share: str, pairing: str, panel: str, form: str | None) -> Cell:
        n, icc = next(sizes)
        group = Group(n, k, icc, share)
        return Cell(family, group, group, pairing, panel, form, next(gaps))

    for _, pairing in product(range(9), PAIRINGS):
        yield cell("one-way", 2, "none", pairing, "different", None)
    panels = ["different", "same", "fresh"]
    for k, share, panel, pairing in product([2, 3, 6], RATER_SHARES, panels, PAIRINGS):
        yield cell("agreement", k, share, pairing, panel, None)
    for family, form in (("consistency", "ICC(C,1)"), ("fixed agreement", "ICC(A,1) fixed")):
        for k, share, pairing in product([2, 3, 6], RATER_SHARES, PAIRINGS):
            yield cell(family, k, share, pairing, "same", form)


def unlike_cells() -> Iterator[Cell]:
    """Groups that differ in size, in units, in their ICC, or in how variable their raters are."""
    for k, pairing, panel in product([2, 3, 6, 12], ["unpaired", "strong"], ["different", "fresh"]):
        group = Group(50, k, 0.7, "small")
        large = replace(group, rater_variance="large")
        others = {
            "other sizes": (group, replace(group, subjects=150, raters=k + 2)),
            "other units": (large, replace(large, scale=10)),
            "other ICC": (group, replace(group, icc=0.85)),
            "other raters": (large, replace(group, rater_variance="none")),
        }
        for family, pair in others.items():
            yield Cell(family, *pair, pairing, panel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--only", default="", help="run the cells whose line has this text")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    cells = [cell for cell in (*alike_cells(), *unlike_cells()) if options.only in str(cell)]
    rows = []
    with ProcessPoolExecutor(options.workers) as pool:
        results = pool.map(simulate, cells, repeat(options.studies))
        for cell, rates in zip(cells, results, strict=True):
            usual, cautious = (round(100 * rate, 2) for rate in rates)
            rows.append((cell.family, usual, cautious, 3 <= usual <= 7))
            print(f"{usual:5.2f}% {cautious:5.2f}% {'' if rows[-1][-1] else 'MISS':4} {cell}")
    found = pd.DataFrame(rows, columns=["family", "usual", "cautious", "in 3-7%"])
    spans = {"in 3-7%": ["sum", "size"], "usual": ["min", "max"], "cautious": ["min", "max"]}
    print(found.groupby("family", sort=False).agg(spans).round(1).to_string())


if __name__ == "__main__":
    main()
