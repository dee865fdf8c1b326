"""Stata's, NIST's and journals' figures, against `icc_anova`."""

import math

import reliability as rel
from validation.reference.case import Case, Figures

_CERTIFIED_DIGITS = 15


def stata(case: Case) -> Figures:
    result = rel.icc_anova(case.data, **case.roles)
    table = result.table
    return {
        "estimate_lower_upper": {name: list(row[:3]) for name, row in table.iterrows()},
        "one_way_F_test": table.loc["ICC(1,1)", ["F", "df1", "df2", "p"]].to_dict(),
    }


def shrout_fleiss(case: Case) -> Figures:
    result = rel.icc_anova(case.data, **case.roles)
    squares = result.anova["mean_square"]
    return {
        "MS_between_targets": squares["subjects"],
        "MS_within_target": squares["within subjects"],
        "MS_between_judges": squares["raters"],
        "MS_residual": squares["error"],
    } | {name: result[name.replace("4", "k")].value for name in case.values if "ICC" in name}


def mcgraw_wong(case: Case) -> Figures:
    return {
        str(example): rel.icc_anova(rows, **case.roles).table["value"].to_dict()
        for example, rows in case.data.groupby(case.design["by"])
    }


def weir(case: Case) -> Figures:
    """The errors of estimation and of prediction follow from the ICC and the scores' SD."""
    result = rel.icc_anova(case.data, form="ICC(3,1)", **case.roles)
    icc, sd = result.headline.value, case.data[case.roles["score"]].std()
    return {
        "SEM": result.error.loc["SEM", "value"],
        "SEE": sd * math.sqrt(icc * (1 - icc)),
        "SEP": sd * math.sqrt(1 - icc**2),
    }


def nist(case: Case) -> Figures:
    table = rel.icc_anova(case.data, **case.roles).anova
    table = table.rename(columns={"sum_of_squares": "SS", "mean_square": "MS"})
    between, within = table.loc["subjects"], table.loc["within subjects"]
    return {
        "between": between.to_dict(),
        "within": within.to_dict(),
        "R2": between["SS"] / (between["SS"] + within["SS"]),
        "residual_sd": math.sqrt(within["MS"]),
    }


def scipy_digits(case: Case) -> int:
    """The significant digits of the certified F that SciPy's `f_oneway` gets right."""
    from scipy.stats import f_oneway

    groups = case.data.groupby(case.roles["subject"])[case.roles["score"]]
    found = f_oneway(*(scores.to_numpy() for _, scores in groups)).statistic
    error = abs(found / float(case.values["between"]["F"]) - 1)
    return math.floor(-math.log10(max(error, 10.0**-_CERTIFIED_DIGITS)))


RUNNERS = {
    "stata-*": stata,
    "paper-shrout-fleiss-*": shrout_fleiss,
    "paper-mcgraw-wong-*": mcgraw_wong,
    "paper-weir-*": weir,
    "nist-*": nist,
}
