"""What the page calls each argument and analysis, in its controls and in messages."""

from typing import Any

from reliability.messages import Voice
from reliability.words import listed, spelt

# Any other argument goes by its own name.
_TITLES = {
    "data": "Each file is",
    "score": "Ratings",
    "scores": "Ratings",
    "occasion": "Visit",
    "by": "Group",
    "covariates": "Adjust for (number)",
    "factors": "Adjust for (category)",
    "columns": "Pattern of the names",
    "replicates": "Repeat measurements",
    "nested": "Labels that start again",
    "counts": "Table of counts",
    "sep": "Separator",
    "decimal": "Decimal mark",
    "encoding": "Text encoding",
    "missing": "Codes for a missing value",
    "form": "Coefficient",
    "k": "Ratings in the mean",
    "interval": "Method of the interval",
    "scale": "Words of the verdict",
    "categories": "Categories in order",
    "weights": "Credit for near misses",
    "family": "Kind of rating",
    "pair": "The two to compare",
    "paired": "Same subjects in every group",
    "percent": "Differences in per cent",
    "acceptable": "Acceptable difference",
    "adjust": "Allowance for many tests",
    "label": "Name in print",
    "full": "Word, in full",
    "icc": "Expected ICC",
    "raters": "Ratings of each subject",
    "width": "Width of the interval",
    "minimum": "Lowest acceptable ICC",
}
ANALYSES = {
    "icc": ("A single ICC", "With its interval and the measurement error"),
    "reliability_table": ("The paper's table", "ICCs, SEM and MDC for every measure"),
    "categorical_agreement": ("Kappa", "With per cent agreement and Gwet's AC1"),
    "icc_anova": ("SPSS's table", "As Reliability Analysis lays it out"),
    "compare": ("Compare groups", "The difference in reliability, with its test"),
    "icc_many": ("Many measures", "One ICC each, as for radiomics"),
    "methods": ("Two methods", "Compared by Bland-Altman and others"),
    "bland_altman": ("Bland-Altman", ""),
    "concordance": ("Lin's concordance", ""),
    "deming": ("Deming regression", ""),
    "passing_bablok": ("Passing-Bablok regression", ""),
}
_VALUES = {
    "auto": "Automatic",
    "mls": "Modified large-sample",
    "f": "F, as in SPSS",
    "mover": "MOVER",
    "koo-li": "Koo and Li",
    "sqrt": "Square root",
    "log1p": "Log of 1 + score",
    "fdr_bh": "Benjamini-Hochberg",
    "fdr_by": "Benjamini-Yekutieli",
}
# These are rows of the table of categorical agreement.
_WITHIN = dict.fromkeys(
    ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha"), "categorical_agreement"
)
FIELDS = {
    "rater": "a rater or method",
    "occasion": "a visit or session",
    "measure": "a measure",
    "replicate": "a repeat",
    "centre": "a centre",
}
_BRACED = {f"{{{field}}}": words for field, words in FIELDS.items()}


class PageVoice(Voice):
    verb = "choose"

    def argument(self, name: str, value: Any) -> str:
        return f"“{setting(name, value)}”"

    def call(self, name: str) -> str:
        known = ANALYSES.get(analysis_for(name))
        return f"“{known[0]}”" if known else f"{name} (in Python)"


def title(name: str) -> str:
    return _TITLES.get(name, name.replace("_", " ").capitalize())


def choice_title(value: str) -> str:
    return _VALUES.get(value, value.capitalize())


def analysis_for(call: str) -> str:
    return _WITHIN.get(call, call)


def setting(name: str, value: Any) -> str:
    """'Sheet: Kim', or the control's name alone where the value says no more."""
    if is_open(value) or value is True:
        return title(name)
    if name == "sheet" and (field := _BRACED.get(value)):
        return f"Each sheet is {field}"
    if name == "nested" and isinstance(value, list):
        return f"The {listed(value)} labels start again" if value else "No label starts again"
    if value is False or value is None:
        return f"{title(name)}: no"
    items = value if isinstance(value, list | tuple) else [value]
    return f"{title(name)}: {listed(map(spelt, items), most=8) or 'none'}"


def is_open(value: Any) -> bool:
    """Whether a message leaves the value to the user."""
    return value is ... or (isinstance(value, list | tuple) and any(v is ... for v in value))
