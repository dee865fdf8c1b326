"""The commands for intraclass correlations and variance components."""

from typing import Any

import click

from reliability.cli import options
from reliability.cli.running import run


@click.command()
@options.file
@options.table
@options.repeats
@options.grouping
@options.adjustment
@options.transform
@options.coefficient
@options.verdict
@options.reading
@options.output
def icc(all_forms: bool, **given: Any) -> None:
    """Intraclass correlations by REML, with any pattern of gaps.

    FILE is CSV, TSV, Excel, SPSS, Stata or SAS.

    \b
    Examples:
      reliability icc long.csv --subject patient --rater reader --score volume
      reliability icc wide.xlsx --subject id --ratings Kim,Lee,Park --all-forms
      reliability icc visits.sav --subject id --occasion visit --score systolic
      reliability icc trial.csv --subject id --rater reader --score volume \\
          --centre site --nested subject,rater --covariates age --format json
    """
    run("icc", given, lambda result: result.summary(all_forms=all_forms))


@click.command()
@options.file
@options.column("--score", "The outcome.", required=True)
@options.names("--random", "Random terms: columns, and interactions such as a:b.", required=True)
@options.adjustment
@options.transform
@options.confidence_level
@options.reading
@options.output
def variance_components(**given: Any) -> None:
    """Any model with random intercepts, by REML.

    \b
    Example:
      reliability variance-components assay.csv --score result --random site,site:day
    """
    run("variance_components", given)


COMMANDS = [icc, variance_components]
