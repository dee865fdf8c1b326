"""Copied or shifted scores leave only rounding error, which must not be printed as a figure."""

import re

import numpy as np
import pandas as pd
import pytest

import reliability as rel
from reliability.document.numbers import df_text

ROLES = {"subject": "patient", "rater": "reader"}
NOISE = re.compile(r"\de-\d\d|\d{8}|<0\.1%|\binf\b")


def study(shifts=(0, 0, 0), *, by_reader=0.0, error=0.0, gaps=()):
    rng = np.random.default_rng(1)
    patient, reader, visit = np.indices((12, 3, 2)).reshape(3, -1)
    size = rng.normal(30, 5, 12).round(1)[patient] + np.array(shifts)[reader]
    size += by_reader * rng.normal(size=(12, 3)).round(1)[patient, reader]
    size += error * rng.normal(size=72)
    columns = {"patient": patient, "reader": reader, "visit": visit, "size": size}
    return pd.DataFrame(columns).drop(list(gaps))


@pytest.mark.parametrize("gaps", [(), (3, 20)])
@pytest.mark.parametrize(
    "kind", [{}, {"shifts": (0, 0.3, -1.1)}, {"by_reader": 1}], ids=["same", "shifted", "copied"]
)
def test_rounding_error_is_not_printed(kind, gaps):
    data = study(**kind, gaps=gaps)
    results = [
        rel.icc(data, **ROLES, score="size", occasion="visit"),
        rel.icc(data[data["visit"] == 0], **ROLES, score="size"),
        rel.reliability_table(data, **ROLES, scores="size", occasion="visit"),
        rel.ManyResult(rel.icc_many(data, **ROLES, scores="size", occasion="visit")),
    ]
    assert [NOISE.findall(f"{result}{result.report()}") for result in results] == [[]] * 4


def test_a_tiny_real_error_is_kept():
    data = study(error=1e-6)
    result = rel.icc(data, **ROLES, score="size", replicates=True)
    within = data.groupby(["patient", "reader"])["size"].var().mean() ** 0.5
    # REML pools in the interaction if that is estimated at zero.
    assert result.error.loc["SEM repeatability", "value"] == pytest.approx(within, rel=0.2)


def test_a_copied_visit_is_queried_though_the_headline_has_width():
    result = rel.icc(study(by_reader=1), **ROLES, score="size", occasion="visit")
    assert result.headline.low < result.headline.high
    assert any("copied" in note for note in result.notes)


def test_an_exact_fit_has_no_likelihood():
    model = rel.variance_components(study(), score="size", random=["patient", "reader"])
    assert "undefined, as the fit is exact" in str(model) and not NOISE.search(str(model))


def test_an_exact_line_has_no_standard_error():
    data = study((0, 0.3, 0)).query("visit == 0")
    assert not NOISE.search(str(rel.deming(data, **ROLES, score="size", pair=[0, 1])))


def test_a_huge_f_or_df_is_a_power_of_ten():
    data = study(error=1e-4).query("visit == 0")
    tables = rel.icc_anova(data, **ROLES, score="size").spss()
    alpha = rel.cronbach_alpha(data, **ROLES, score="size")
    assert re.search(r"\d\.\d{3}E\+\d\d +11 +22", tables) and not re.search(r"\d{8}", tables)
    assert re.search(r"F\(11, 22\) = \d\.\d\de\+\d\d, p", str(alpha))
    assert [df_text(df) for df in (163.84, 999_998, 2.9e12)] == ["163.8", "999998", "2.90e+12"]
