import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reliability as rel
from reliability.errors import TooLargeError
from reliability.latent.fit import LatentFit
from reliability.latent.profiles import _Side
from tests.latent.test_fit import WINE
from tests.studies import LONG, factorial, long, table

SCORES = table(3, n=60, k=4, missing=0.15)
GRADES = np.where(np.isnan(SCORES), np.nan, np.digitize(SCORES, [49, 50.5, 52]))
FINDINGS = 1 * (table(4, n=80, k=2) > 50)
WORDS = ["none", "mild", "moderate", "severe"]


def figures(estimate):
    return estimate.value, estimate.low, estimate.high


def kinds(result):
    return {message.kind for message in result.messages}


def test_words_in_their_order_give_what_numbers_give():
    frame = long(GRADES)
    worded = frame.assign(score=np.array(WORDS)[frame.score.astype(int)])
    result = rel.icc(worded, **LONG, family="ordinal", categories=WORDS)
    expected = rel.icc(GRADES, family="ordinal")
    assert figures(result.headline) == pytest.approx(figures(expected.headline), abs=1e-6)
    assert list(result.thresholds.index) == ["none | mild", "mild | moderate", "moderate | severe"]
    for arguments in ({}, {"family": "ordinal"}):
        with pytest.raises(rel.RatingsError, match="categories="):
            rel.icc(worded, **LONG, **arguments)


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_reversing_the_scale_changes_only_the_signs_of_effects(seed):
    grades = np.digitize(table(seed, n=30, k=4), [49, 51])
    up, down = (rel.icc(scores, family="ordinal") for scores in (grades, -grades))
    assert figures(up["kappa"]) == pytest.approx(figures(down["kappa"]), abs=2e-3)
    assert list(up.raters["bias"]) == pytest.approx(list(-down.raters["bias"]), abs=2e-3)


def test_the_observed_scale_is_near_what_can_be_counted():
    result = rel.icc(FINDINGS, family="binary")
    agreeing = np.mean(FINDINGS[:, 0] == FINDINGS[:, 1])
    # Two raters' 2 x 2 table saturates the model, which REML then shifts only a little.
    assert result["kappa"].value == pytest.approx(rel.cohen_kappa(FINDINGS).value, abs=0.02)
    assert result["agreement"].value == pytest.approx(agreeing, abs=0.01)
    assert f"{agreeing:.1%} of 80 such pairs" in " ".join(result.summary().split())
    shares = result.shares.set_index(["ratings", "category"]).loc[1, "1"]
    assert list(shares) == pytest.approx([FINDINGS[:, 0].mean()] * 2, abs=0.01)


def test_pairs_are_counted_for_the_kind_of_ratings_in_the_headline():
    frame = factorial(2, {"subject": 25, "rater": 3, "repeat": 2}, {"subject": 2}, missing=0.1)
    frame["score"] = 1 * (frame.score > 50)
    pairs = frame.reset_index().merge(frame.reset_index(), on="subject").query("index_x < index_y")
    for form, same in (("ICC(A,1)", False), ("intra-rater", True)):
        chosen = pairs[(pairs.rater_x == pairs.rater_y) == same]
        result = rel.icc(frame, **LONG, replicates=True, family="binary", form=form)
        share = np.mean(chosen.score_x == chosen.score_y)
        assert f"{share:.1%} of {len(chosen)} such pairs" in result.report().results


def test_both_scales_are_always_shown_and_no_error_or_verdict():
    result = rel.icc(GRADES, family="ordinal", form="ICC(C,k)")
    assert result.error.empty and result.verdict == ""
    assert result["kappa"].value == rel.icc(GRADES, family="ordinal")["kappa"].value
    for text in (result.summary(), result.report()):
        assert "atent ICC(C,k)" in text and "appa" in text and "chance that" in text
        assert not any(word in text for word in ("SEM", "detectable", "SPSS", "Koo"))
    assert "nobody sees" in result.headline.note


def test_two_values_without_a_family_keep_their_value_and_lose_the_mdc():
    result = rel.icc(FINDINGS)
    anova = rel.icc_anova(FINDINGS, form=result.headline.name)
    assert result.headline.value == pytest.approx(anova.headline.value, abs=1e-6)
    latent = rel.icc(FINDINGS, family="binary").headline
    assert figures(result.latent_icc) == pytest.approx(figures(latent), abs=1e-9)
    for each in (result, anova):
        assert "MDC" not in each.error.index and "two values" in kinds(each)
    assert f"{latent.value:.2f} (95% CI" in " ".join(result.summary().split())


@pytest.mark.parametrize("raters", [2, 5])
def test_perfect_agreement_is_one_with_a_lower_limit(raters):
    result = rel.icc(np.tile(FINDINGS[:30, :1], raters), family="binary")
    for estimate in (result.headline, result["kappa"], result["agreement"]):
        assert estimate.value == pytest.approx(1, abs=1e-9) and 0.5 < estimate.low < 0.9995
    assert result.variances["residual"] == 0 and "zero residual" in kinds(result)


@pytest.mark.parametrize(
    ("scores", "arguments", "kind"),
    [
        (np.c_[FINDINGS, np.zeros(80)], {}, "constant rater"),
        (FINDINGS * (np.arange(80) < 8)[:, None], {}, "rare finding"),
        (np.c_[FINDINGS[:, 0], 1 - FINDINGS[:, 0]], {}, "misfit"),
        (GRADES, {"categories": range(-1, 5)}, "unused category"),
        (np.where(np.isnan(GRADES), 9, GRADES), {}, "suspected code"),
    ],
)
def test_awkward_ratings_get_an_answer_and_a_note(scores, arguments, kind):
    result = rel.icc(scores, family="ordinal", **arguments)
    assert kind in kinds(result)
    assert 0 <= result.headline.low <= result.headline.value <= result.headline.high <= 1


def test_leniency_stays_well_estimated_when_agreement_is_nearly_perfect():
    one_score = table(5, n=60, k=1)
    raters = rel.icc(1 * (one_score > [50, 51]), family="binary").raters
    assert 0 < raters["bias_low"].iloc[0] < raters["bias_high"].iloc[0] < 1


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"subject": 20, "rater": 4, "visit": 4}, "Analyse two visits"),
        ({"subject": 4, "rater": 1, "visit": 2}, "each visit.*leave out occasion="),
    ],
)
def test_a_design_that_cannot_be_integrated_is_refused_with_a_way_out(sizes, message):
    frame = factorial(1, sizes, {"subject": 1}).assign(score=lambda f: f.score > f.score.median())
    with pytest.raises(rel.RatingsError, match=message):
        rel.icc(frame, **LONG, occasion="visit", family="binary")
    assert rel.icc(frame, **LONG, occasion="visit").latent_icc is None


@pytest.mark.parametrize("slips", [0, 2])
def test_near_perfect_grades_at_two_visits_are_answered(slips):
    frame = factorial(1, {"subject": 40, "rater": 2, "visit": 2}, {"subject": 1})
    frame["score"] = np.repeat(np.arange(40) % 4, 4)
    frame.loc[[0, 1][:slips], "score"] += 1
    result = rel.icc(frame, **LONG, occasion="visit", family="ordinal", form="ICC(A,1) fixed")
    assert 0.97 < result.headline.low < result.headline.value
    assert (result["kappa"].value == 1) == (slips == 0)


def test_replicates_that_never_differ_add_nothing():
    once = long(np.digitize(table(5, n=150, k=3), [49, 50.5, 52]))
    twice = rel.icc(pd.concat([once, once]), **LONG, replicates=True, family="ordinal")
    expected = rel.icc(once, **LONG, family="ordinal")
    # The search stops at a residual of 1e-4, a little short of none.
    assert figures(twice.headline) == pytest.approx(figures(expected.headline), abs=0.01)


def test_a_rater_variance_of_zero_is_explained_under_the_leniencies():
    grades = np.digitize(table(3, n=15, k=4), [50, 52])
    alike = np.vstack([np.roll(grades, shift, axis=1) for shift in range(4)])
    words = " ".join(rel.icc(alike, family="ordinal", form="ICC(A,1)").summary().split())
    assert "every leniency is predicted as zero and has no interval" in words


def test_separation_is_refused_by_name():
    frame = long(1.0 * FINDINGS).assign(implant=lambda f: (f.subject < 20) & (f.score == 0))
    with pytest.raises(rel.RatingsError, match="perfectly by 'implant'"):
        rel.icc(frame, **LONG, factors="implant", family="binary")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"family": "binary"}, "there are 4"),
        ({"family": "poisson"}, "not one of"),
        ({"link": "logit"}, "is for categories"),
        ({"categories": [0, 1, 2, 3]}, "is for categories"),
        ({"family": "ordinal", "transform": "sqrt"}, "is for measurements"),
        ({"family": "ordinal", "censored_below": 0}, "is for measurements"),
        ({"family": "ordinal", "interval": "f"}, "one interval"),
        ({"family": "ordinal", "scale": "shrout"}, "no verdict"),
    ],
)
def test_arguments_that_do_not_apply_are_refused(arguments, message):
    with pytest.raises(rel.RatingsError, match=message):
        rel.icc(GRADES, **arguments)


@pytest.mark.parametrize(
    "use",
    [
        lambda result: result.spss(),
        lambda result: result.export_spss("never written"),
        lambda result: result.cross_check(),
        lambda result: result.discrepant,
        lambda result: result.project(raters=3),
        lambda result: result.deattenuate(1, 0.1),
        rel.raters_needed,
        lambda result: rel.spearman_brown(result.headline, 2),
        lambda result: rel.spearman_brown(result["kappa"], 2),
        lambda result: rel.simulate_design(result, subjects=20, raters=2),
    ],
)
def test_what_needs_measurements_is_refused(use):
    with pytest.raises(rel.RatingsError, match="categories"):
        use(rel.icc(FINDINGS, family="binary"))


def test_variance_components_by_ml_are_those_of_the_clmm2_tutorial():
    sizes = {"judge": 9, "warm": 2, "contact": 2, "bottle": 2}
    wine = factorial(0, sizes, {}).assign(score=pd.Series([*WINE]).astype(int))
    model = {"score": "score", "random": "judge", "factors": ["warm", "contact"], "method": "ml"}
    result = rel.variance_components(wine, **model, family="ordinal", link="logit")
    found = [result.variances["judge"], *result.fixed_effects["estimate"], result.log_likelihood]
    assert found == pytest.approx([1.287741, 3.0619, 1.8334, -81.53246], abs=1e-3)
    assert result.ratio("judge").value == pytest.approx(1.2877 / (1.2877 + np.pi**2 / 3), abs=1e-3)
    with pytest.raises(rel.RatingsError, match="latent"):
        rel.d_study(result, subject="judge")


def test_words_are_in_alphabetical_order_whatever_their_case():
    words = pd.DataFrame(np.where(np.asarray(FINDINGS) == 1, "Yes", "no"))
    result = rel.icc(words, ratings="all", family="binary")
    assert list(result.thresholds.index) == ["no | Yes"]


def test_a_profile_that_grows_too_fine_past_its_limit_is_extended(monkeypatch):
    wide = {"family": "binary", "confidence_level": 0.98}
    expected = rel.icc(FINDINGS, **wide).headline
    stepped = _Side._stepped

    def only_so_far(self, walk, further):
        walk = stepped(self, walk, further)
        if walk.found[-1][1] > 2.4:
            raise TooLargeError("The grid is too fine.")
        return walk

    monkeypatch.setattr(_Side, "_stepped", only_so_far)
    assert rel.icc(FINDINGS, **wide).headline.low == pytest.approx(expected.low, abs=0.005)


def test_a_slow_fit_is_not_repeated_for_other_raters(monkeypatch):
    arguments = {"data": np.asarray(FINDINGS)[:, :3], "family": "binary"}
    assert "For other raters like these, the" in rel.icc(**arguments).summary()
    monkeypatch.setattr(LatentFit, "is_slow", True)
    result = rel.icc(**arguments)
    assert 'form="ICC(A,1)"' in result.summary() and result.report()
    assert len(result.study._fits) == 1
