"""The ICC's sister measures: agreement on categories, ranks, items and methods."""

from reliability.analysis.agreement.categorical import cohen_kappa, fleiss_kappa, krippendorff_alpha
from reliability.analysis.agreement.continuous import cronbach_alpha, fisher_icc
from reliability.analysis.agreement.methods import bland_altman
from reliability.analysis.agreement.ranked import kendall_w, rank_correlation

__all__ = [
    "bland_altman",
    "cohen_kappa",
    "cronbach_alpha",
    "fisher_icc",
    "fleiss_kappa",
    "kendall_w",
    "krippendorff_alpha",
    "rank_correlation",
]
