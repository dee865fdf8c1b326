import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reliability as rel
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.planning.complete import CompleteTables
from reliability.planning.plan import Plan
from reliability.planning.simulation import Simulation
from tests import studies

VARIANCES = {"subject": 6, "rater": 1, "residual": 3}
DESIGN = {"subjects": 40, "raters": 6, "raters_per_subject": 2, "variances": VARIANCES}


def test_a_one_way_design_gives_the_exact_figures():
    plan = rel.subjects_needed(0.6, 3, minimum=0.4, power=0.8)
    row = rel.simulate_design(
        subjects=plan,
        raters_per_subject=3,
        variances=VARIANCES,
        minimum=0.4,
        interval="mls",
        simulations=4000,
    ).table.iloc[0]
    exact = plan.goal.study(int(plan))
    assert abs(row["power"] - plan.achieved) < 3 * row["power_se"]
    assert abs(row["assurance"] - exact.power(0.4, 0.025)) < 3 * row["assurance_se"]
    assert abs(row["width"] - exact.widths(0.025).mean()) < 3 * row["width_se"]
    assert row["power_se"] == pytest.approx((row["power"] * (1 - row["power"]) / 3999) ** 0.5)


def test_it_matches_icc_on_one_study_at_a_time():
    rng, table, widths = np.random.default_rng(1), rel.allocate_raters(40, 6), []
    for _ in range(100):
        scores = rng.normal(0, 6**0.5, 41)[table["subject"]] + rng.normal(size=7)[table["rater"]]
        data = table.assign(score=scores + rng.normal(0, 3**0.5, 80))[rng.random(80) >= 0.2]
        outcome = rel.icc(data, **studies.LONG).headline
        widths.append(outcome.high - outcome.low)
    row = rel.simulate_design(**DESIGN, gaps=0.2, simulations=400).table.iloc[0]
    error = np.hypot(row["width_se"], np.std(widths) / 10)
    assert abs(row["width"] - np.mean(widths)) < 3 * error
    assert rel.simulate_design(**DESIGN, simulations=400).width < row["width"] - 3 * error


@pytest.mark.parametrize(
    "design, extra, truth",
    [
        ({"form": "ICC(C,k)"}, {}, 6 / 7.5),
        ({"form": "ICC(A,1) fixed"}, {}, 0.6),
        ({}, {"subject:rater": 2}, 0.5),
        ({"replicates": 2, "form": "intra-rater"}, {"subject:rater": 2}, 0.75),
        ({"centres": 4}, {"centre": 5, "centre:rater": 2}, 0.5),
        ({"centres": 2, "local_raters": True}, {"centre": 5}, 0.6),
    ],
)
def test_estimates_centre_on_the_true_value(design, extra, truth):
    arguments = DESIGN | design | {"subjects": 120, "variances": VARIANCES | extra}
    row = rel.simulate_design(**arguments, simulations=200).table.iloc[0]
    assert row["icc"] == pytest.approx(truth)
    assert row["estimate"] == pytest.approx(truth, abs=0.02)  # 3 errors, and a small bias
    assert row["coverage"] > 0.9


def test_a_pilot_supplies_variances_and_form():
    pilot = rel.icc(studies.table(1), form="ICC(C,1)")
    design = {"subjects": [60, 30], "raters": 4, "simulations": 50}
    outcome = rel.simulate_design(pilot, **design)
    same = rel.simulate_design(variances=pilot.components["variance"], form="ICC(C,1)", **design)
    pd.testing.assert_frame_equal(outcome.table, same.table, rtol=1e-9)
    assert outcome.table["icc"].tolist() == pytest.approx([pilot.headline.value] * 2)
    assert outcome.width[60] < outcome.width[30]
    assert not outcome.table.equals(rel.simulate_design(pilot, **design, rng=1).table)
    with pytest.raises(rel.RatingsError, match="centre variance, which the pilot lacks"):
        rel.simulate_design(pilot, **design, centres=2)


def test_studies_that_cannot_be_analysed_are_counted():
    outcome = rel.simulate_design(
        subjects=4, raters=2, variances=VARIANCES, gaps=0.6, simulations=20
    )
    failed = outcome.table["failed"].iloc[0]
    assert failed > 0 and outcome.power <= 1 - failed / 20 + 1e-12
    assert f"{failed} of 20" in outcome.notes[0] and outcome.notes[0] in outcome.report()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"variances": None}, "subject, rater and residual"),
        ({"variances": VARIANCES | {"raters": 1}}, "Did you mean 'rater'"),
        ({"variances": VARIANCES | {"rater": -1}}, "0 or more"),
        ({"variances": VARIANCES | {"residual": 0}}, "above 0"),
        ({"variances": VARIANCES | {"centre": 1}}, "centres="),
        ({"form": "ICC(Z,1)"}, "has no"),
        ({"gaps": 10}, "gaps=10"),
        ({"subjects": []}, "subjects="),
        ({"subjects": 5000, "simulations": 10**6}, "at most"),
        ({"pilot": 0.8}, "result of icc"),
    ],
)
def test_bad_designs(arguments, message):
    with pytest.raises(rel.RatingsError, match=message):
        rel.simulate_design(**DESIGN | arguments)


def test_a_vast_range_of_sizes_is_refused():
    with pytest.raises(rel.RatingsError, match="up to 20"):
        rel.simulate_design(subjects=range(10, 10**12), raters=2, variances=VARIANCES)


@pytest.mark.parametrize(
    "pilot_raters, raters, form", [(2, 6, "ICC(A,1)"), (6, 3, "ICC(A,1) fixed")]
)
def test_the_default_form_is_the_headline_of_the_planned_design(pilot_raters, raters, form):
    pilot = rel.icc(studies.table(1, k=pilot_raters))
    design = rel.simulate_design(pilot, subjects=20, raters=raters, simulations=10)
    assert design.form.name == form == rel.icc(studies.table(1, k=raters)).headline.name


def test_fixed_raters_with_unequal_work_have_the_spread_that_is_estimated():
    """With almost no error, the analysis recovers the raters' spread in each single study."""
    rng = np.random.default_rng(0)
    planned = Plan.checked(3, None, None, False, 1).ratings(40, rng)
    simulation = Simulation(planned, {"subject": 1, "rater": 2, "residual": 1e-6}, Settings(), 0)
    present = rng.random((5, 120)) < np.array([0.2, 0.9, 0.9])[planned.factors["rater"].codes]
    scores = simulation._scores(simulation._study(planned), simulation.form, present, rng)
    study = Study(planned, np.where(present, scores, np.nan), Settings())
    spreads = study.components(simulation.form).total({"rater": 1})
    assert spreads == pytest.approx([2 / 3] * 5, rel=0.01)


@pytest.mark.parametrize(
    "plan, gaps, form",
    [
        ((3, None, None, False, 1), 0.2, None),
        ((6, 3, None, False, 1), 0.15, None),
        ((4, None, None, False, 2), 0.2, "intra-rater"),
        ((None, 3, None, False, 1), 0.2, None),
        ((2, None, None, False, 1), 0, None),
        ((5, None, None, False, 1), 0, "ICC(C,k)"),
    ],
)
def test_each_study_gets_what_icc_gives_it(plan, gaps, form, monkeypatch):
    drawn, draw = [], Simulation._scores

    def recorded(self, layout, form, present, rng):
        scores = draw(self, layout, form, present, rng)
        drawn.extend(np.where(present, scores, np.nan))
        return scores

    monkeypatch.setattr(Simulation, "_scores", recorded)
    rng, plan = np.random.default_rng(2), Plan.checked(*plan)
    planned, variances = plan.ratings(24, rng), plan.variances({}, VARIANCES)
    simulated = Simulation(planned, variances, Settings(form, test_value=0.3), gaps).run(8, rng)
    assert len(drawn) == len(set(simulated.pattern)) == 8
    assert len({np.isnan(scores).tobytes() for scores in drawn}) == (8 if gaps else 1)
    frame = pd.DataFrame({role: factor.codes for role, factor in planned.factors.items()})
    roles = {role: role for role in frame} | {"form": form, "replicates": planned.replicates}
    for scores, *figures in zip(drawn, *simulated[1:5], strict=True):
        icc = rel.icc(frame.assign(y=scores), score="y", test_value=0.3, **roles).headline
        # Each search stops within about 1e-8 of its optimum.
        assert figures == pytest.approx([icc.value, icc.low, icc.high, icc.test.p], abs=1e-6)


def test_studies_whose_gaps_change_the_design_share_a_few_patterns():
    rng = np.random.default_rng(3)
    planned = Plan.checked(2, None, None, False, 1).ratings(6, rng)
    simulated = Simulation(planned, VARIANCES, Settings(), 0.25).run(500, rng)
    sizes = np.bincount(simulated.pattern)
    assert 0 < np.count_nonzero(sizes > 1) <= 50 < np.count_nonzero(sizes == 1)


@settings(max_examples=15)
@given(st.integers(2, 25), st.integers(2, 6), st.booleans(), st.sampled_from(["auto", "mls", "f"]))
def test_the_closed_form_of_complete_tables_is_reml(subjects, raters, fixed, interval):
    """Heavy tails give outliers, and small effects give variances of zero."""
    rng = np.random.default_rng(subjects)
    tables = rng.standard_t(2, (30, 1, subjects)) + rng.standard_t(3, (30, raters, subjects))
    tables += rng.normal(0, 0.4, (30, raters, 1))
    planned = Plan.checked(raters, None, None, False, 1).ratings(subjects, rng)
    scores = tables[:, planned.factors["rater"].codes, planned.factors["subject"].codes]
    study = Study(planned, scores, Settings("ICC(A,1)" + " fixed" * fixed, interval=interval))
    closed = CompleteTables(tables, fixed).components.coefficient(
        study.headline.ratio, study.settings.method, 0.025
    )
    reml = study.interval(study.headline)
    for name in ("value", "low", "high"):
        assert getattr(closed, name) == pytest.approx(getattr(reml, name), abs=1e-6)


@pytest.mark.parametrize("interval", ["auto", "f"])
def test_only_the_f_test_is_said_to_reject_too_often(interval):
    design = rel.simulate_design(**DESIGN, minimum=0.4, interval=interval, simulations=10)
    assert any("too often" in note for note in design.notes) == (interval == "f")
