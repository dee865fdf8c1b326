"""Each argument once: its type, choices, default and help. Importing this loads no library.

Here are the arguments that the library refers to. `calls.py` lists those of each call.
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

    def __new__(cls, *options: Option) -> "Group":
        return super().__new__(cls, options)

    def __call__(self, *values: Any) -> dict[str, Any]:
        return {option.name: value for option, value in zip(self, values, strict=True)}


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
TABLE = Group(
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
DESIGN = Group(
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
ADJUSTMENT = Group(
    Option("covariates", Type.COLUMNS, "Numeric columns to adjust for."),
    Option("factors", Type.COLUMNS, "Categorical columns to adjust for."),
    Option("formula", Type.TEXT, "A patsy right-hand side, such as 'bs(age, df=3) + sex'."),
    TRANSFORM,
)
READING = Group(
    Option("sheet", Type.TEXT, 'The workbook\'s sheet, or a pattern such as "{rater}".'),
    Option("sep", Type.TEXT, "The character between cells."),
    Option("decimal", Type.TEXT, "The decimal mark: a point or a comma."),
    Option("encoding", Type.TEXT, "The text encoding, such as cp949."),
    Option("missing", Type.CODES, "A code for a missing value, such as -99. Repeat for more."),
)
CATEGORIES = Option("categories", Type.NAMES, "Every category, from lowest to highest.")
FAMILY = _choice("family", "For yes/no findings, or ordered grades.", "binary", "ordinal")
LINK = _choice("link", "The family's link; probit if not given.", "probit", "logit")
RESPONSE = Group(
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
SETTINGS = Group(FORM, K, CONFIDENCE_LEVEL, TEST_VALUE, INTERVAL, SCALE)
# These have no `choices`, because the words of SPSS's dialog are taken too.
SPSS_FORM = Group(
    Option("model", Type.TEXT, "SPSS's MODEL, in place of the form: mixed, random or oneway."),
    Option("type", Type.TEXT, "SPSS's TYPE, in place of the form: absolute or consistency."),
)
SPSS_NAMES = Group(
    *SPSS_FORM,
    Option("cin", Type.NUMBER, "SPSS's CIN: the confidence level as a percentage."),
    Option("testval", Type.NUMBER, "SPSS's TESTVAL: the same as the test value."),
)
BY = Option("by", Type.COLUMN, "Analyse each group of this column separately.")
SCORES = Option(
    "scores", Type.COLUMNS, "The outcomes' columns, or 'all' that have no other role.", keyword=_ALL
)

WEIGHTS = _choice("weights", "Part credit for near misses.", "linear", "quadratic")
TIME = Option("time", Type.COLUMN, "The date or day of each rating, for reliability by time gap.")
DEATTENUATE = (
    Option("estimate", Type.NUMBER, "The coefficient, such as a log hazard ratio.", required=True),
    Option("se", Type.NUMBER, "Its standard error.", required=True),
    K.but(help="The number of measurements in the exposure's mean.", default=1),
)
PLANNED_CLUSTERS = Group(
    Option("cluster_size", Type.NUMBER, "The mean size of a planned study's clusters."),
    Option("size_cv", Type.NUMBER, "The SD of the planned sizes over their mean; 0 if not given."),
)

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
KAPPA_INTERVAL = CLASSICAL_INTERVAL.but(choices=("auto", "score", "wald", "classical"))
GROUPED = Group(
    *(option for option in DESIGN if option != REPLICATES),
    Option("counts", Type.FLAG, "The data are a table of counts or a cross table.", False),
)
# Saving a result.

DOCUMENT = Group(
    Option("full", Type.FLAG, "Put every table and figure in a Word or HTML file.", False),
    Option("label", Type.TEXT, "The measure's name, such as 'lesion diameter'."),
    Option("units", Type.TEXT, "The measure's units, such as mm."),
)
