"""A slice of the coverage study, with the two designs that need the profile-likelihood guard."""

import pytest

from validation.coverage import designs
from validation.coverage.cells import Cell
from validation.coverage.simulate import USUAL, run
from validation.coverage.summary import misses


@pytest.mark.parametrize(
    "cell",
    [
        Cell(designs.complete(150, 3), (0.6, 0.2, 0.2)),
        Cell(designs.planned(60, 2, 2, 12), (0.2, 0.2, 0.6)),
        Cell(designs.lopsided(25, 3), (0.3, 0.0, 0.7)),
        Cell(designs.planned(15, 2, 2, 25), (0.5, 0.45, 0.05)),
        Cell(designs.multicentre(3, 10, 2, 0.1, ["subject", "rater"]), (0.6, 0.2, 0.2)),
    ],
    ids=lambda cell: cell.design.label,
)
def test_default_intervals_cover(cell):
    results = run(cell)
    assert results["data_sets"].max() == 2000
    assert misses(results).empty
    assert (results.loc[results["measure"] == USUAL, "coverage"] < 90).all()


def test_robust_interval_gains_on_skewed_subjects():
    cell = Cell(designs.planned(100, 2, 3, 10), (0.75, 0.05, 0.2), "skewed")
    coverage = run(cell).set_index("measure")["coverage"]
    assert coverage["ICC(A,1)"] < 86 and coverage["ICC(A,1), robust"] > 90
