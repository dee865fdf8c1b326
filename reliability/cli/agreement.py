"""The commands for agreement on categories, ranks, items and methods."""

from typing import Any

import click

from reliability.cli import options
from reliability.cli.running import run

_categories = options.names("--categories", "Every category, from lowest to highest.")
_pair = options.names("--pair", "The two raters to compare, in order.", "A,B")
_weights = click.option(
    "--weights", type=click.Choice(["linear", "quadratic"]), help="Part credit for near misses."
)
_occasion = options.column("--occasion", "Visits, to compare in place of raters.")
_LONG = "--subject patient --rater reader --score grade"


def _command(call: str, purpose: str, example: str, *own: options.Decorator) -> click.Command:
    name = call.replace("_", "-")
    shared = options.confidence_level, options.reading, options.output

    @click.command(name, help=f"{purpose}\n\n\b\nExample:\n  reliability {name} {example}")
    @options.together(options.file, options.table, *own, *shared)
    def command(**given: Any) -> None:
        run(call, given)

    return command


COMMANDS = [
    _command(
        "bland_altman",
        "Bias and limits of agreement of two methods.\n\nThe methods take the rater's part.",
        "flow.csv --ratings wright,mini --output plot.png",
        options.repeats,
        _pair,
        options.transform,
        click.option("--multiplier", type=float, help="SDs from bias to limit. Default: 1.96."),
        click.option(
            "--interval",
            type=click.Choice(["auto", "exact", "approximate", "mover"]),
            help="The method for the limits' intervals.",
        ),
    ),
    _command(
        "cohen_kappa",
        "Agreement of two raters on categories.",
        "grades.csv --ratings Kim,Lee --weights linear --categories low,mid,high",
        *(_occasion, _pair, _weights, _categories),
    ),
    _command(
        "fleiss_kappa",
        "Agreement of any number of raters on categories.",
        f"grades.csv {_LONG}",
        *(_occasion, _weights, _categories),
    ),
    _command(
        "krippendorff_alpha",
        "Agreement at any level of measurement, with gaps.",
        "grades.csv --subject id --ratings all --level ordinal",
        _occasion,
        click.option(
            "--level",
            type=click.Choice(["nominal", "ordinal", "interval", "ratio"]),
            help="The level of measurement. Default: nominal.",
        ),
        _categories,
    ),
    _command(
        "kendall_w",
        "Concordance of several raters' rankings.",
        f"grades.csv {_LONG}",
        *(_occasion, _categories),
    ),
    _command(
        "rank_correlation",
        "Spearman's rho or Kendall's tau-b of two raters.",
        "grades.csv --ratings Kim,Lee --method kendall",
        *(_occasion, _pair, _categories),
        click.option(
            "--method", type=click.Choice(["spearman", "kendall"]), help="Default: spearman."
        ),
    ),
    _command(
        "cronbach_alpha",
        "Internal consistency of a sum of items.\n\nThe items take the rater's part.",
        "survey.sav --ratings q1,q2,q3,q4",
        *(_occasion, options.transform),
    ),
    _command(
        "fisher_icc",
        "Correlation within unordered pairs, such as twins.",
        "twins.csv --subject family --score height",
        *(_occasion, _pair, options.transform),
    ),
]
