"""Each argument once: its type, choices, default and help. Importing this loads no library.

The command's options are built from `CALLS`, and a test holds the public signatures to it.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any


class Type(Enum):
    TEXT = auto()
    COLUMN = auto()
    COLUMNS = auto()
    COLUMN_OR_COLUMNS = auto()
    PATTERNS = auto()  # one, or one for each row of column names
    NAMES = auto()  # a list of labels or terms
    CODES = auto()  # a list whose items may hold commas
    PATH = auto()
    PATHS = auto()
    NUMBER = auto()
    NUMBERS = auto()
    COUNT = auto()
    COUNTS = auto()
    COUNT_OR_NAMES = auto()
    NAMED_NUMBERS = auto()
    FLAG = auto()


@dataclass(frozen=True)
class Option:
    name: str
    type: Type
    help: str
    default: Any = None
    choices: tuple[str, ...] = ()
    required: bool = False
    keyword: tuple[str, Any] | None = None  # a word that stands for a whole list, and its value
    opposite: str = ""  # the name for False, where None means "not said"

    def but(self, **changes: Any) -> "Option":
        return replace(self, **changes)


class Group(tuple[Option, ...]):
    """Options that go together. A public call passes them on as `READING(sheet, sep, ...)`."""

    def __call__(self, *values: Any) -> dict[str, Any]:
        return {option.name: value for option, value in zip(self, values, strict=True)}


def _group(*options: Option) -> Group:
    return Group(options)


def _choice(name: str, help: str, *choices: str, default: str | None = None) -> Option:
    return Option(name, Type.TEXT, help, default, choices)


# The data.

_ALL = ("all", "all")
SCORE = Option("score", Type.COLUMN, "The ratings, with a row a rating.")
SUBJECT = Option(
    "subject", Type.COLUMN_OR_COLUMNS, "Who or what was rated: a column, or several together."
)
PATTERNS = Option(
    "columns",
    Type.PATTERNS,
    'What the column names say, such as "{measure}_{rater}_{occasion}". Repeat for each row of '
    "names.",
)
TABLE = _group(
    SUBJECT,
    Option("rater", Type.COLUMN, "Who rated."),
    SCORE,
    Option(
        "ratings", Type.COLUMNS, "With a column a rater: those columns, or 'all'.", keyword=_ALL
    ),
    Option("occasion", Type.COLUMN, "Visits, for test-retest."),
    PATTERNS,
)
REPLICATES = Option("replicates", Type.FLAG, "A rater may rate a subject repeatedly.", False)
DESIGN = _group(
    REPLICATES,
    Option("centre", Type.COLUMN, "The site."),
    Option("cluster", Type.COLUMN, "The unit that holds several subjects, such as a person."),
    Option(
        "nested",
        Type.NAMES,
        "Roles whose labels restart in each centre or cluster, or 'none'.",
        keyword=("none", []),
    ),
)
TRANSFORM = _choice("transform", "The scale to analyse.", "log", "sqrt", "log1p", "rank")
# Differences between methods can be transformed back only from logs.
LOGS = TRANSFORM.but(help="Analyse logs.", choices=("log",))
ADJUSTMENT = _group(
    Option("covariates", Type.COLUMNS, "Numeric columns to adjust for."),
    Option("factors", Type.COLUMNS, "Categorical columns to adjust for."),
    Option("formula", Type.TEXT, "A patsy right-hand side, such as 'bs(age, df=3) + sex'."),
    TRANSFORM,
)
READING = _group(
    Option("sheet", Type.TEXT, 'The workbook\'s sheet, or a pattern such as "{rater}".'),
    Option("sep", Type.TEXT, "The character between cells."),
    Option("decimal", Type.TEXT, "The decimal mark: a point or a comma."),
    Option("encoding", Type.TEXT, "The text encoding, such as cp949."),
    Option("missing", Type.CODES, "A code for a missing value, such as -99. Repeat for more."),
)
CATEGORIES = Option("categories", Type.NAMES, "Every category, from lowest to highest.")
FAMILY = _choice("family", "For yes/no findings, or ordered grades.", "binary", "ordinal")
LINK = _choice("link", "The family's link; probit if not given.", "probit", "logit")
RESPONSE = _group(
    FAMILY,
    CATEGORIES,
    LINK,
    Option("censored_below", Type.NUMBER, "Scores at or below this limit are censored."),
    Option("censored_above", Type.NUMBER, "Scores at or above this limit are censored."),
)
LIKELIHOOD = _choice(
    "method",
    "The likelihood: restricted, or full as in Stata.",
    "reml",
    "ml",
    default="reml",
)
STUDY = (*TABLE, *DESIGN, *ADJUSTMENT, *READING)

# Intraclass correlations.

FORM = Option("form", Type.TEXT, "The coefficient, such as 'ICC(A,k)' or 'ICC(3,1)'.")
K = Option("k", Type.NUMBER, "The number of ratings in a mean.")
CONFIDENCE_LEVEL = Option("confidence_level", Type.NUMBER, "The level of the intervals.", 0.95)
TEST_VALUE = Option("test_value", Type.NUMBER, "Test for an ICC above this.", 0)
INTERVAL = _choice(
    "interval", "The interval's method.", "auto", "mls", "f", "robust", default="auto"
)
SCALE = _choice("scale", "The verdict's words.", "koo-li", "shrout", default="koo-li")
SETTINGS = _group(FORM, K, CONFIDENCE_LEVEL, TEST_VALUE, INTERVAL, SCALE)
# These have no `choices`, because the words of SPSS's dialog are taken too.
SPSS_FORM = _group(
    Option("model", Type.TEXT, "SPSS's MODEL, in place of the form: mixed, random or oneway."),
    Option("type", Type.TEXT, "SPSS's TYPE, in place of the form: absolute or consistency."),
)
SPSS_NAMES = _group(
    *SPSS_FORM,
    Option("cin", Type.NUMBER, "SPSS's CIN: the confidence level as a percentage."),
    Option("testval", Type.NUMBER, "SPSS's TESTVAL: the same as the test value."),
)
_ANOVA = (FORM, K, CONFIDENCE_LEVEL, TEST_VALUE, INTERVAL.but(default="f"), SCALE, *SPSS_NAMES)
BY = Option("by", Type.COLUMN, "Analyse each group of this column separately.")
SCORES = Option(
    "scores", Type.COLUMNS, "The outcomes' columns, or 'all' that have no other role.", keyword=_ALL
)
_WORKERS = Option("workers", Type.COUNT, "Processes to use; -1 for every core.", 1)
ADJUST = _choice(
    "adjust",
    "How p-values allow for many tests.",
    *("fdr_bh", "fdr_by", "holm", "bonferroni"),
    default="fdr_bh",
)

WEIGHTS = _choice("weights", "Part credit for near misses.", "linear", "quadratic")
TIME = Option("time", Type.COLUMN, "The date or day of each rating, for reliability by time gap.")
DEATTENUATE = (
    Option("estimate", Type.NUMBER, "The coefficient, such as a log hazard ratio.", required=True),
    Option("se", Type.NUMBER, "Its standard error.", required=True),
    K.but(help="The number of measurements in the exposure's mean.", default=1),
)
PLANNED_CLUSTERS = _group(
    Option("cluster_size", Type.NUMBER, "The mean size of a planned study's clusters."),
    Option("size_cv", Type.NUMBER, "The SD of the planned sizes over their mean; 0 if not given."),
)

CALLS: dict[str, tuple[Option, ...]] = {
    "icc": (*STUDY, TIME, *RESPONSE, *SETTINGS, *SPSS_NAMES),
    "icc_anova": (*TABLE, TRANSFORM, *READING, *_ANOVA),
    "icc_many": (
        SCORES,
        BY,
        *STUDY,
        *SETTINGS,
        *SPSS_FORM,
        ADJUST,
        _WORKERS,
    ),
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

PAIR = Option("pair", Type.NAMES, "The two raters to compare, in order.")
LEVEL = _choice(
    "level",
    "The level of measurement.",
    *("nominal", "ordinal", "interval", "ratio"),
    default="nominal",
)
METHOD = _choice("method", "The coefficient.", "spearman", "kendall", default="spearman")
AS_ELSEWHERE = ("classical", "wald")  # either asks for the interval that other programs print
CLASSICAL_INTERVAL = INTERVAL.but(
    choices=("auto", *AS_ELSEWHERE),
    help="The interval's method: classical or wald gives what other programs print.",
)
LIMITS_INTERVAL = CLASSICAL_INTERVAL.but(
    choices=("auto", "exact", "approximate", "mover", *AS_ELSEWHERE)
)
LIMITS = _choice(
    "limits",
    "Whether they follow the measurement's size.",
    "constant",
    "regression",
    default="constant",
)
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
KAPPA_INTERVAL = CLASSICAL_INTERVAL.but(choices=("auto", "score", "wald", "classical"))
GROUPED = _group(
    *(option for option in DESIGN if option != REPLICATES),
    Option("counts", Type.FLAG, "The data are a table of counts or a cross table.", False),
)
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
        LOGS,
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

# Saving a result.

DOCUMENT = _group(
    Option("full", Type.FLAG, "Put every table and figure in a Word or HTML file.", False),
    Option("label", Type.TEXT, "The measure's name, such as 'lesion diameter'."),
    Option("units", Type.TEXT, "The measure's units, such as mm."),
)
