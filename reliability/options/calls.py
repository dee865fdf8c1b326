"""The arguments of each public call.

The command and the page are built from `CALLS`, and a test holds the signatures to it.
"""

from reliability.options import (
    ADJUSTMENT,
    BY,
    CATEGORIES,
    CLASSICAL_INTERVAL,
    CONFIDENCE_LEVEL,
    FORM,
    GROUPED,
    INTERVAL,
    KAPPA_INTERVAL,
    LEVEL,
    LIKELIHOOD,
    LIMITS,
    LIMITS_INTERVAL,
    METHOD,
    PAIR,
    PATTERNS,
    PLANNED_CLUSTERS,
    READING,
    REPLICATES,
    RESPONSE,
    SCALE,
    SCORE,
    SCORES,
    SETTINGS,
    SPSS_FORM,
    SPSS_NAMES,
    STUDY,
    SUBJECT,
    TABLE,
    TEST_VALUE,
    TIME,
    TRANSFORM,
    WEIGHTS,
    K,
    Option,
    Type,
)

# Intraclass correlations.

_ANOVA = (FORM, K, CONFIDENCE_LEVEL, TEST_VALUE, INTERVAL.but(default="f"), SCALE, *SPSS_NAMES)
_ADJUST = Option(
    "adjust",
    Type.TEXT,
    "How p-values allow for many tests.",
    "fdr_bh",
    ("fdr_bh", "fdr_by", "holm", "bonferroni"),
)
_WORKERS = Option("workers", Type.COUNT, "Processes to use; -1 for every core.", 1)

CALLS: dict[str, tuple[Option, ...]] = {
    "icc": (*STUDY, TIME, *RESPONSE, *SETTINGS, *SPSS_NAMES),
    "icc_anova": (*TABLE, TRANSFORM, *READING, *_ANOVA),
    "icc_many": (SCORES, BY, *STUDY, *SETTINGS, *SPSS_FORM, _ADJUST, _WORKERS),
    "reliability_table": (
        SCORES.but(help="The measures' columns, or 'all' that have no other role."),
        BY,
        *STUDY,
        *RESPONSE,
        *(FORM, K, CONFIDENCE_LEVEL, INTERVAL, SCALE),
        *SPSS_FORM,
        _WORKERS,
    ),
    "compare": (
        BY.but(help="The groups to compare.", required=True),
        Option(
            "paired",
            Type.FLAG,
            "Whether a label means the same subject in every group. Needed if labels recur.",
            opposite="unpaired",
        ),
        Option(
            "measure",
            Type.TEXT,
            "In place of an ICC: kappa, Cohen, Fleiss, Gwet, Brennan-Prediger, Krippendorff or "
            "percent.",
        ),
        *(WEIGHTS, CATEGORIES, *STUDY, FORM, K, CONFIDENCE_LEVEL, SCALE),
        INTERVAL.but(choices=(*INTERVAL.choices, "score", "wald", "classical")),
        *SPSS_FORM,
    ),
    "variance_components": (
        SCORE.but(help="The outcome.", required=True),
        Option("random", Type.NAMES, "Columns, and interactions such as a:b.", required=True),
        *ADJUSTMENT,
        *RESPONSE,
        LIKELIHOOD,
        *READING,
        CONFIDENCE_LEVEL,
    ),
    "cluster_icc": (
        Option("cluster", Type.COLUMNS, "The clusters; several if labels restart.", required=True),
        SCORE.but(help="The outcome, continuous or binary, with a row a person.", required=True),
        *ADJUSTMENT,
        *RESPONSE,
        *PLANNED_CLUSTERS,
        CONFIDENCE_LEVEL,
        *READING,
    ),
    "read_ratings": (SUBJECT, PATTERNS, *READING),
}

# Agreement on categories, ranks, items and methods.

# Differences between methods can be transformed back only from logs.
_LOGS = TRANSFORM.but(help="Analyse logs.", choices=("log",))
_DIFFERENCES = (
    Option("percent", Type.FLAG, "Differences as a percentage of the average.", False),
    LIMITS,
    Option("acceptable", Type.NUMBERS, "The largest acceptable difference, or lowest,highest."),
)
_REFERENCE_FIRST = PAIR.but(help="The reference method, then the test method.")
_ERROR_RATIO = Option(
    "error_ratio", Type.NUMBER, "The reference's error variance divided by the test's.", 1
)
_MULTIPLIER = Option("multiplier", Type.NUMBER, "SDs from the bias to each limit.", 1.96)
_AGREEMENT = (*TABLE, *READING, CONFIDENCE_LEVEL)
_KAPPA = (*_AGREEMENT, *GROUPED, CATEGORIES, KAPPA_INTERVAL)

CALLS |= {
    "categorical_agreement": (*_KAPPA, WEIGHTS),
    "cohen_kappa": (*_KAPPA, PAIR, WEIGHTS),
    "fleiss_kappa": (*_KAPPA, WEIGHTS),
    "krippendorff_alpha": (*_KAPPA, LEVEL),
    "kendall_w": (*_AGREEMENT, *GROUPED, CATEGORIES),
    "rank_correlation": (*_AGREEMENT, *GROUPED, PAIR, METHOD, CATEGORIES),
    "cronbach_alpha": (*_AGREEMENT, TRANSFORM.but(choices=("log", "sqrt", "log1p"))),
    "fisher_icc": (*_AGREEMENT, PAIR, TRANSFORM),
    "bland_altman": (
        *_AGREEMENT,
        REPLICATES,
        PAIR,
        _LOGS,
        *_DIFFERENCES,
        _MULTIPLIER,
        LIMITS_INTERVAL,
    ),
    "concordance": (*_AGREEMENT, _REFERENCE_FIRST, CLASSICAL_INTERVAL),
    "deming": (*_AGREEMENT, _REFERENCE_FIRST, _ERROR_RATIO, CLASSICAL_INTERVAL),
    "passing_bablok": (*_AGREEMENT, _REFERENCE_FIRST, CLASSICAL_INTERVAL),
}

# Planning.

_ICC = Option("icc", Type.NUMBER, "The reliability of one rating.", required=True)
_MINIMUM = Option("minimum", Type.NUMBER, "The lowest acceptable ICC.")
_WIDTH = Option("width", Type.NUMBER, "The greatest full width wanted of the interval.")
_ALPHA = Option("alpha", Type.NUMBER, "The one-sided level of the test.", 0.05)
_EACH = Option("raters_per_subject", Type.COUNT, "The raters of each subject.")
_ALLOCATION = (
    Option("local_raters", Type.FLAG, "Share out the raters among the centres.", False),
    Option("rng", Type.COUNT, "The random seed.", 0),
)

CALLS |= {
    "spearman_brown": (
        _ICC,
        Option("k", Type.NUMBERS, "Numbers of ratings in the mean.", required=True),
    ),
    "raters_needed": (
        _ICC,
        Option("target", Type.NUMBER, "The lowest acceptable reliability of the mean.", 0.8),
    ),
    "subjects_needed": (
        _ICC.but(help="The expected ICC of one rating."),
        Option("raters", Type.COUNT, "Ratings of each subject.", required=True),
        _WIDTH,
        _MINIMUM,
        Option("power", Type.NUMBER, "The chance that a test shows an ICC above the minimum."),
        Option("assurance", Type.NUMBER, "The chance that the interval meets the goal."),
        Option("dropout", Type.NUMBER, "The share of subjects expected to be lost.", 0),
        CONFIDENCE_LEVEL.but(default=None, help="The level of the interval; 0.95 if not given."),
        _ALPHA.but(default=None, help="The one-sided level of the test; 0.05 if not given."),
    ),
    "simulate_design": (
        Option("subjects", Type.COUNTS, "The number of subjects, or several.", required=True),
        Option("raters", Type.COUNT, "The raters in all. Without it the design is one-way."),
        _EACH.but(help="The raters of each subject; every one available if not given."),
        Option("variances", Type.NAMED_NUMBERS, "Such as subject=6,rater=1,residual=3."),
        Option("centres", Type.COUNT, "The number of centres."),
        *_ALLOCATION,
        Option("replicates", Type.COUNT, "Ratings of a subject by each of its raters.", 1),
        Option("gaps", Type.NUMBER, "The chance that any one rating is lost.", 0),
        *(FORM, _MINIMUM.but(default=0), _WIDTH, CONFIDENCE_LEVEL, _ALPHA, INTERVAL),
        Option("simulations", Type.COUNT, "Studies at each size.", 1000),
    ),
    "allocate_raters": (
        Option("subjects", Type.COUNT_OR_NAMES, "A count, or names.", required=True),
        Option("raters", Type.COUNT_OR_NAMES, "A count, or names.", required=True),
        _EACH.but(default=2),
        Option("centres", Type.COUNT_OR_NAMES, "A count, or names."),
        *_ALLOCATION,
    ),
}
