"""The commands for intraclass correlations and variance components."""

from typing import Any

import click

from reliability.cli import options
from reliability.cli import spss as for_spss


@click.command()
@options.file
@options.table
@options.repeats
@options.grouping
@options.adjustment
@options.transform
@options.coefficient
@for_spss.names
@options.verdict
@options.reading
@options.output
@for_spss.tables
@for_spss.export
def icc(all_forms: bool, spss: bool, **given: Any) -> None:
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

    def text(result: Any) -> str:
        return result.spss() if spss else result.summary(all_forms=all_forms)

    for_spss.run("icc", given, text, mixed=spss)


@click.command()
@options.file
@options.column("--score", "The outcome.", required=True)
@options.names("--random", "Random terms: columns, and interactions such as a:b.", required=True)
@options.adjustment
@options.transform
@options.confidence_level
@options.reading
@options.output
@for_spss.tables
@for_spss.export
def variance_components(spss: bool, **given: Any) -> None:
    """Any model with random intercepts, by REML.

    \b
    Example:
      reliability variance-components assay.csv --score result --random site,site:day
    """
    for_spss.run(
        "variance_components", given, lambda result: result.spss() if spss else str(result)
    )


COMMANDS = [icc, variance_components]
