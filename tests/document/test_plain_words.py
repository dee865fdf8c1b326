"""Sentences and tables that could be misread."""

import numpy as np
import pandas as pd

import reliability as rel
from reliability.document import Remarks, Stub, Table
from reliability.document.grid import grid


def flat(text):
    return " ".join(str(text).split())


def scores(subjects=30, errors=(1, 1), seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(50, 10, (subjects, 1)) + rng.normal(size=(subjects, len(errors))) * errors
    return pd.DataFrame(values, columns=list("ABCD")[: len(errors)])


def test_a_remark_on_every_row_does_not_follow_a_lettered_one():
    frame = pd.DataFrame({"some": ["One.", ""], "all": ["Both.", "Both."]})
    table = Table("Scores", frame, [Stub(), Remarks("some"), Remarks("all")])
    assert grid(table, 2).footnotes == [("", "Both."), ("a", "One.")]


def test_each_difference_says_which_group_is_subtracted():
    data = scores(45).assign(dose=["low", "mid", "high"] * 15)
    assert "mid minus low" in str(rel.compare(data, ratings=["A", "B"], by="dose"))


def test_regression_limits_do_not_use_a_letter_that_may_name_a_method():
    printed = flat(rel.bland_altman(scores(), ratings=["A", "B"], limits="regression"))
    assert printed.count("× average") == 3 and "× A" not in printed


def test_proportional_bias_is_not_a_slope_on_average():
    printed = flat(rel.bland_altman(scores(), ratings=["A", "B"]))
    assert "the slope of the differences against the averages was" in printed
    assert "an approximate interval for the upper limit" in printed


def test_the_least_precise_rater_is_called_by_the_users_word():
    long = scores(60, (1, 1, 1, 6)).reset_index().melt("index", var_name="lab")
    notes = flat(rel.icc(long, subject="index", rater="lab", score="value").notes)
    assert "lab D has the largest error SD" in notes


def test_a_reversed_scale_is_offered_as_the_cause_of_an_interval_at_zero():
    data = scores(200).assign(B=lambda sheet: 100 - sheet["B"])
    assert "scale is reversed" in flat(rel.icc(data, ratings=["A", "B"]).notes)


def test_discrepant_ratings_point_to_a_file_that_lists_them():
    data = scores(40, (1, 1, 1))
    data.loc[3, "B"] += 15
    result = rel.icc(data, ratings=["A", "B", "C"])
    assert "were found for 1 subject, and kept" in flat(result.notes)
    assert ".xlsx" in flat(result.notes) and "discrepant" in result.tables()


def test_the_tables_methods_are_three_paragraphs():
    report = rel.reliability_table(scores(), ratings=["A", "B"]).report()
    assert len(report.methods.split("\n\n")) == 3


def test_a_centre_column_is_named_as_a_column():
    data = (scores(40) > 50).astype(int).assign(centre=np.arange(40) % 4)
    printed = flat(rel.cohen_kappa(data, ratings=["A", "B"], centre="centre"))
    assert "Centres are defined by 'centre'." in printed


def test_two_ratings_are_twice():
    assert "rated twice" in flat(rel.subjects_needed(0.9, 2, minimum=0.5))


def test_a_wider_interval_of_spss_is_not_called_too_narrow():
    # Shrout and Fleiss (1979): SPSS's formula gives 0.02 to 0.76, and ours 0.03 to 0.75.
    judges = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    notes = flat(rel.icc(judges).notes)
    assert "is 0.02 to 0.76" in notes and "too narrow" not in notes
