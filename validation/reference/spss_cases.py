"""Output of SPSS MIXED and RELIABILITY, against the tables of `.spss()`."""

import pandas as pd

import reliability as rel
from validation.reference.case import Case, Figures

_CRITERIA = ("-2RLL", "AIC", "AICC", "CAIC", "BIC")
_SHORT = {
    "Estimate": "estimate",
    "Std. Error": "se",
    "Wald Z": "wald_z",
    "Sig.": "sig",
    "Numerator df": "df1",
    "Denominator df": "df2",
}


def _rows(table: pd.DataFrame) -> list[dict]:
    rows = table.rename(columns=_SHORT).to_dict("records")
    return [row | {"ci95": [row.get("Lower Bound"), row.get("Upper Bound")]} for row in rows]


def mixed(case: Case) -> Figures:
    random = case.design["random"]
    tables = rel.variance_components(
        case.data, random=random, factors=case.design.get("fixed_factors"), **case.roles
    ).spss()
    intercept = _rows(tables["Estimates of Fixed Effects"])[0]
    rows = _rows(tables["Estimates of Covariance Parameters"])
    terms = dict(zip(["residual", *random], rows, strict=True))
    figures = dict(zip(_CRITERIA, tables["Information Criteria"]["Value"], strict=True))
    figures |= terms | {f"var_{term.lower()}": row["estimate"] for term, row in terms.items()}
    whole_row = isinstance(case.values.get("intercept"), dict)
    figures["intercept"] = intercept if whole_row else intercept["estimate"]
    return figures | {"intercept_se": intercept["se"]}


def bioequivalence(case: Case) -> Figures:
    tables = rel.variance_components(
        case.data,
        score="PK",
        transform="log",
        random=["sequence:subject"],
        factors=case.design["fixed_factors"],
    ).spss()
    residual, subject = _rows(tables["Estimates of Covariance Parameters"])
    tests = tables["Type III Tests of Fixed Effects"]
    return {
        "information_criteria": tables["Information Criteria"]["Value"].to_dict(),
        "covariance_parameters": {"Residual": residual, "subject(sequence)": subject},
        "type3_tests": dict(zip(tests.index, _rows(tests), strict=True)),
    }


def alpha(case: Case) -> Figures:
    tables = rel.icc_anova(case.data, **case.roles).spss()
    value, items = tables["Reliability Statistics"].iloc[0]
    return {
        "alpha": value,
        "standardized_alpha": rel.cronbach_alpha(case.data, **case.roles).standardised.value,
        "n": tables["Case Processing Summary"].loc["Valid", "N"],
        "items": items,
    }


RUNNERS = {"spss-mixed-rds*": bioequivalence, "spss-mixed-*": mixed, "spss-alpha-*": alpha}
