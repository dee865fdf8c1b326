"""Options that several commands share. Each is the library's argument of the same name."""

import csv
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def column(name: str, text: str, **settings: Any) -> Decorator:
    return click.option(name, metavar="COLUMN", help=text, **settings)


def names(name: str, text: str, metavar: str = "A,B,...", **settings: Any) -> Decorator:
    """A list, by commas or by repeating the option. Double quotes protect a comma in a name."""
    return click.option(
        name, metavar=metavar, multiple=True, callback=_split, help=text, **settings
    )


def _split(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
    if not values:
        return None
    items = [item.strip() for row in csv.reader(values, skipinitialspace=True) for item in row]
    special: dict[Any, Any] = {("ratings", "all"): "all", ("scores", "all"): "all"}
    special["nested", "none"] = []
    return special.get((option.name, ",".join(items)), items)


file = click.argument("data", metavar="FILE")

reading = together(
    click.option("--sheet", help="The workbook's sheet."),
    click.option("--sep", help="The character between cells."),
    click.option("--decimal", help="The decimal mark: . or ,"),
    click.option("--encoding", help="The text encoding, such as cp949."),
    click.option(
        "--missing",
        multiple=True,
        callback=lambda context, option, codes: list(codes) or None,
        metavar="CODE",
        help="A code for a missing value, such as -99. Repeat for more.",
    ),
)

subject_and_rater = together(
    column("--subject", "Who or what was rated."),
    column("--rater", "Who rated."),
)

table = together(
    subject_and_rater,
    column("--score", "The ratings, with a row a rating."),
    names("--ratings", "With a column a rater: those columns, or 'all'."),
)

repeats = together(
    column("--occasion", "Visits, for test-retest."),
    click.option("--replicates", is_flag=True, help="A rater may rate a subject repeatedly."),
)

grouping = together(
    column("--centre", "The site."),
    column("--cluster", "The unit that holds several subjects, such as a person."),
    names("--nested", "Roles whose labels restart in each centre or cluster, or 'none'.", "ROLES"),
)

adjustment = together(
    names("--covariates", "Numeric columns to adjust for."),
    names("--factors", "Categorical columns to adjust for."),
    click.option("--formula", help="A patsy right-hand side, such as 'bs(age, df=3) + sex'."),
)

transform = click.option("--transform", type=click.Choice(["log"]), help="Analyse logs.")

confidence_level = click.option("--confidence-level", type=float, help="Default: 0.95.")

coefficient = together(
    click.option("--form", help="The headline, such as 'ICC(A,k)' or 'ICC(3,1)'."),
    click.option("--k", type=float, help="The number of ratings in a mean."),
    confidence_level,
    click.option("--test-value", type=float, help="Test for an ICC above this. Default: 0."),
    click.option(
        "--interval", type=click.Choice(["auto", "mls", "f", "robust"]), help="Its method."
    ),
)

scale = click.option(
    "--scale", type=click.Choice(["koo-li", "shrout"]), help="The verdict's words."
)

verdict = together(
    scale,
    click.option("--all-forms", is_flag=True, help="Show every coefficient."),
)

output = together(
    click.option(
        "--format",
        "output_format",
        type=click.Choice(["text", "json", "csv"]),
        default="text",
        help="What to print. Default: text.",
    ),
    click.option(
        "--output",
        multiple=True,
        metavar="PATH",
        help="Also save to .html, .docx, .xlsx, .csv or .json, or a figure to .png, .pdf or .svg. "
        "Repeat for more.",
    ),
    click.option("--plot", metavar="KIND", help="The figure to save. Default: the main one."),
)
