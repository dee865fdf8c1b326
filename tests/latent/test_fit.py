import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reliability.codes import Grouping
from reliability.errors import NotEstimableError, RatingsError, TooLargeError, UsedUpError
from reliability.intervals.quantities import Ratio
from reliability.latent import rules
from reliability.latent.fit import FixedFactor, fit
from reliability.latent.responses import categories, censored
from reliability.messages import as_message
from reliability.models.fitted import Fitted
from reliability.models.protocol import Variances
from reliability.reml.design import Design
from reliability.reml.fit import fit as fit_reml
from tests.latent.studies import AGREEMENT, CONSISTENCY, crossed, fit_table, graded, limits
from validation.latent.cells import Cell

# Randall's (1989) bitterness of wine: nine judges, and two bottles for each of four treatments.
WINE = "233444551213235423325544323232532343333332322454112223232223333412323244"


def test_wine_as_in_the_clmm2_tutorial():
    judge, warm, contact, _ = crossed(9, 2, 2, 2)
    response = categories(np.array([*WINE], dtype=int), "logit")
    result = fit(response, {"judge": judge}, np.c_[warm.codes, contact.codes], method="ml")
    assert result.components.variances[0, 0] == pytest.approx(1.287741, abs=1e-3)
    assert result.slopes.values == pytest.approx([3.0619, 1.8334], abs=1e-3)
    assert result.thresholds.values == pytest.approx([-1.6235, 1.5128, 4.2271, 6.0862], abs=1e-3)
    assert result.log_likelihood == pytest.approx(-81.53246, abs=1e-3)
    profile = result.components.sd({"judge": 1}, "", 0.025).first()[1:]
    assert profile == pytest.approx((0.5048597, 2.272327), abs=1e-3)


def twins(*counts):
    """The pairs with each of four patterns, from section 5.4 of mixor's vignette."""
    ratings = np.repeat([[0, 0], [1, 0], [0, 1], [1, 1]] * len(counts), np.ravel(counts), axis=0)
    return categories(ratings.ravel()), {"pair": crossed(len(ratings), 2)[0]}


def test_twins_as_in_mixor():
    identical, fraternal = (203, 310, 323, 1275), (153, 303, 285, 964)
    group = np.repeat([1.0, 0], [2 * sum(identical), 2 * sum(fraternal)])[:, None]
    common = fit(*twins(identical, fraternal), group, method="ml")
    components = common.components
    found = [components.variances[0, 0], components.standard_errors[0, 0], common.log_likelihood]
    assert found == pytest.approx([0.364533, 0.051840, -4274.644], abs=1e-3)
    assert [*common.intercept.values, *common.slopes.values] == pytest.approx(
        [0.741619, 0.062575], abs=1e-3
    )
    apart = [fit(*twins(counts), method="ml") for counts in (identical, fraternal)]
    assert [f.components.variances[0, 0] for f in apart] == pytest.approx(
        [0.49175, 0.23464], abs=1e-3
    )
    assert sum(f.log_likelihood for f in apart) == pytest.approx(-4271.536, abs=1e-3)


@pytest.mark.parametrize(
    "cell",
    [
        Cell(40, 5, 0.7, each=3, covariate=True),
        Cell(60, 4, 0.7, each=2, centres=5),
        Cell(30, 3, 0.8, fixed=True, rater_share=0.5),
        Cell(30, 2, 0.6, cluster=2, fixed=True),
        Cell(20, 4, 0.6, repeats="replicates"),
    ],
    ids=str,
)
def test_with_no_censored_score_the_fit_is_reml(cell):
    sample = cell.draw(np.random.default_rng(2))
    scores, terms, x = 50 + 10 * sample.latent, dict(sample.terms), sample.covariates
    factor = FixedFactor.of("rater", terms.pop("rater")) if cell.fixed else None
    ours = fit(censored(scores, 0 * scores), terms, x, factor=factor, subject="subject").components
    design = Design(len(scores), terms, x, factor and factor.cells)
    unit = "cluster" if cell.cluster else "subject"
    reml = Fitted(
        fit_reml(design, scores[None]), {}, unit, factor and (factor.terms, factor.groups)
    )
    for name in reml.components.names:
        expected = reml.components.total({name: 1})
        assert ours.total({name: 1}) == pytest.approx(expected, rel=3e-3, abs=0.02)
    errors = [
        dict(zip(c.names, c.standard_errors[0], strict=True)) for c in (ours, reml.components)
    ]
    assert errors[0] == pytest.approx(errors[1], rel=0.15, nan_ok=True)
    # The limits are built in another way, so they are only alike.
    ratio = cell.ratios["agreement"]
    expected = reml.components.coefficient(ratio, "mls", 0.025).first()
    assert ours.coefficient(ratio, "", 0.025).first() == pytest.approx(expected, abs=0.04)
    expected = reml.components.sd({"residual": 1}, "mls", 0.025).first()
    assert ours.sd({"residual": 1}, "", 0.025).first() == pytest.approx(expected, rel=0.03)


def test_censoring_is_undone():
    cell = Cell(600, 2, 0.8, censored=0.5, one_way=True)
    result = cell.draw(np.random.default_rng(0)).fit()
    assert result.components.variances[0] == pytest.approx([0.8, 0.2], rel=0.15)
    assert result.intercept.values == pytest.approx([0], abs=3 * result.intercept.errors[0])


def test_two_readers_at_two_visits():
    cell = Cell(1500, 2, 0.5, repeats="visits", fixed=True)
    components = cell.draw(np.random.default_rng(0)).fit().components
    for ratio in cell.ratios.values():
        assert components.value(ratio)[0] == pytest.approx(cell.truth(ratio), abs=0.05)


def test_fixed_raters_and_visits_each_have_a_spread():
    subject, rater, visit = crossed(1500, 2, 2)
    random, cells = np.random.default_rng(0), rater.cross(visit)
    latent = random.normal(size=1500)[subject.codes] + random.normal(size=6000) + 0.8 * rater.codes
    terms = {"rater": cells.parents(rater), "occasion": cells.parents(visit)}
    factor = FixedFactor(cells, terms, Grouping.whole(4))
    result = fit(categories(latent > 0), {"subject": subject}, factor=factor)
    assert result.components.fixed_names == ["rater", "occasion"]
    for name, truth in {"rater": 0.32, "occasion": 0, "subject": 1}.items():
        _, low, high = result.components.variance({name: 1}, "", 0.025).first()
        assert low <= truth <= high < low + 0.4
    assert result.levels("rater").values == pytest.approx([-0.4, 0.4], abs=0.06)


def test_errors_of_effects_match_their_spread():
    fits = [fit_table(graded(80, 3, (0, 1), seed), fixed=True) for seed in range(60)]
    for estimates in ([f.levels("rater") for f in fits], [f.thresholds for f in fits]):
        spread = np.std([e.values for e in estimates], axis=0)
        assert np.mean([e.errors for e in estimates], axis=0) == pytest.approx(spread, rel=0.25)


def test_the_protocol_is_answered():
    components = fit_table(graded(40, 4)).components
    assert all(hasattr(components, name) for name in vars(Variances) if name[0] != "_")


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("tail", [0.005, 0.025, 0.2])
def test_the_test_agrees_with_the_interval(fixed, tail):
    result = fit_table(graded(60, 4, (-1, 1)), fixed)
    _, low, high = limits(result, tail=tail)
    found = [result.components.test(AGREEMENT, null, "")[3][0] for null in (low, high)]
    assert found == pytest.approx([tail, 1 - tail], abs=2e-4)


def test_the_test_of_zero_is_the_limit_of_tests_near_zero():
    components = fit_table(graded(20, 3, seed=2)).components
    at_zero, near = (components.test(AGREEMENT, null, "")[3][0] for null in (0, 1e-7))
    assert 1e-5 < at_zero < 0.2 and at_zero == pytest.approx(near, rel=0.01)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.booleans())
def test_order_and_labels_do_not_matter(seed, fixed):
    table, random = graded(30, 4, (-1, 0.5), seed), np.random.default_rng(seed)
    table[random.random(table.shape) < 0.15] = -1
    shuffled = random.permutation(random.permutation(table), axis=1)
    mirrored = np.where(shuffled < 0, -1, 2 - shuffled)
    assert limits(fit_table(mirrored, fixed)) == pytest.approx(
        limits(fit_table(table, fixed)), abs=1e-6
    )


@pytest.mark.parametrize("fixed", [False, True])
def test_perfect_agreement_is_one_with_a_lower_limit(fixed):
    table = np.repeat([[0, 0, -1], [1, 1, -1], [-1, 0, 0], [1, -1, 1]], [10, 5, 12, 8], axis=0)
    few, many = fit_table(table, fixed), fit_table(np.tile(table, (4, 1)), fixed)
    value, low, high = limits(few)
    assert few.at_limit and (value, high) == pytest.approx((1, 1), abs=1e-12)
    assert 0.8 < low < limits(many)[1] < 1
    assert few.agreement(AGREEMENT, 0.025).kappa.first()[::2] == pytest.approx((1, 1), abs=1e-7)


@pytest.mark.parametrize(
    "cell", [Cell(20, 8, 0.999, censored=0.4), Cell(100, 2, 0.999, grades=4, fixed=True)], ids=str
)
def test_a_fit_at_near_perfect_agreement_does_not_depend_on_the_grid(cell, monkeypatch):
    sample = cell.draw(np.random.default_rng(0))
    usual = sample.fit()
    errors = 1 - np.array(limits(usual))
    monkeypatch.setattr(rules, "STEP", 0.7)
    finer = sample.fit()
    assert errors == pytest.approx(1 - np.array(limits(finer)), rel=0.01, abs=1e-7)
    # Second differences magnify errors. The search takes any curvature under 0.02 as that.
    curvatures = [fit.profiles.summit.curvature.diagonal() for fit in (usual, finer)]
    assert curvatures[0] == pytest.approx(curvatures[1], rel=0.05, abs=0.02)


def test_no_disagreement_has_the_mid_p_limit():
    subject = crossed(40, 2)[0]
    result = fit(categories(subject.codes % 2), {"subject": subject})
    disagreement = np.arccos(limits(result, CONSISTENCY)[1]) / np.pi
    assert (1 - disagreement) ** 40 / 2 == pytest.approx(0.025, abs=0.003)


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize(
    "table",
    [
        np.c_[graded(40, 2), np.zeros(40, dtype=int)],
        [[0, 0, 0]] * 200 + [[0, 1, 0]],
        [[0, 1]] * 20,
        [[0, 2], [1, 3]] * 10,
        [[0, 0]] * 20 + [[1, 1]] * 15 + [[0, 1]] * 8,
    ],
    ids=["never varies", "very rare", "opposite", "no grade shared", "one-sided"],
)
def test_boundaries_are_answers(table, fixed):
    result = fit_table(table, fixed)
    value, low, high = limits(result)
    assert 0 <= low <= value <= high <= 1 and value < 0.95
    scale = np.sqrt(result.components.total({"subject": 1, "residual": 1}))
    assert np.abs(result.levels("rater").values / scale).max() < 10


def test_an_unused_grade_changes_nothing():
    table = graded(40, 3, (-1, 1))
    skipping = fit_table(2 * table)
    assert limits(skipping) == pytest.approx(limits(fit_table(table)), abs=1e-12)
    assert not skipping.shares()[0, 1::2].any()


@pytest.mark.parametrize("kind", ["probit", "logit", "censored"])
def test_separation_is_refused_by_name(kind):
    subject, random = crossed(60, 3)[0], np.random.default_rng(0)
    latent = random.normal(size=60)[subject.codes] + random.normal(size=180)
    x = np.c_[random.normal(size=180), subject.codes < 6]
    latent[subject.codes < 6] = -1
    if kind == "censored":
        response = censored(np.maximum(latent, 0), -1 * (latent < 0))
    else:
        response = categories(latent > 0, kind)
    with pytest.raises(RatingsError, match="predicted perfectly by 'scanner',"):
        fit(response, {"subject": subject}, x, names=["age", "scanner"])


def test_four_readers_at_four_visits_are_refused():
    subject, rater, visit = crossed(20, 4, 4)
    terms = {"subject": subject, "by rater": subject.cross(rater), "by visit": subject.cross(visit)}
    with pytest.raises(NotEstimableError) as caught:
        fit(categories(graded(20, 16).ravel()), terms, subject="subject")
    assert as_message(caught.value).values["terms"] == ["by rater", "by visit"]


@pytest.mark.parametrize("fixed", [False, True])
def test_raters_with_few_ratings_are_refused(fixed):
    table = np.where(np.eye(30) + np.roll(np.eye(30), 1, axis=1), graded(30, 30), -1)
    with pytest.raises(NotEstimableError, match=r"few"):
        fit_table(table, fixed)


def test_other_refusals():
    with pytest.raises(TooLargeError, match="limit"):
        fit_table(graded(6, 600))
    with pytest.raises(TooLargeError, match="points of integration"):
        Cell(20_000, 2, 0.8, censored=0.2, repeats="visits").draw(np.random.default_rng(0)).fit()
    with pytest.raises(RatingsError, match="same category"):
        categories(np.ones(6, dtype=int))
    with pytest.raises(RatingsError, match="within the limits"):
        censored(np.array([1, 1, 2]), np.array([-1, -1, 0]))
    with pytest.raises(UsedUpError):
        fit_table(graded(30, 2), covariates=crossed(30, 2)[1].codes[:, None])
    merged = fit_table(graded(30, 4), merged={"centre": "rater"}).components
    with pytest.raises(NotEstimableError, match="cannot separate"):
        merged.coefficient(Ratio({"subject": 1}, {"rater": 1}), "", 0.025)


def test_limits_for_raters_who_differ_much_are_as_wide_as_the_estimates_vary():
    """Their spread and the subject variance are then far from independent."""
    cell, random = Cell(400, 3, 0.6, rater_share=0.7, fixed=True), np.random.default_rng(0)
    value, low, high = np.transpose([limits(cell.draw(random).fit()) for _ in range(300)])
    assert np.mean(high - low) / (2 * 1.96) == pytest.approx(value.std(), rel=0.08)


def test_a_rater_who_never_says_yes_cannot_agree_well():
    table = np.c_[graded(40, 2), np.zeros(40, dtype=int)]
    result = fit_table(table, fixed=True)
    seen = ((table[:, :, None] == table[:, None]).mean() * 3 - 1) / 2
    assert limits(result)[2] < 0.7
    assert result.agreement(AGREEMENT, 0.025).probability.value[0] == pytest.approx(seen, abs=0.04)


def test_a_grid_that_outgrows_its_allowance_during_the_search_is_refused(monkeypatch):
    subject = Grouping.of(np.repeat(np.arange(40), 2))
    response = categories(subject.codes % 4)
    search = fit(response, {"subject": subject}).profiles.search
    work = search.start().mode.quadratic.expansion.work
    monkeypatch.setattr(type(search), "most_work", work)
    with pytest.raises(TooLargeError, match="nears perfect"):
        fit(response, {"subject": subject})
