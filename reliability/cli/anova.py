"""The command for the closed form."""

from typing import Any

import click

from reliability.cli import options, spss


@click.command()
@options.file
@options.table
@options.column("--occasion", "Visits, for test-retest.")
@spss.names
@options.transform
@options.coefficient
@options.verdict
@click.option("--summary", is_flag=True, help="Print the summary in words, not the tables.")
@options.reading
@options.output
@spss.export
def anova(summary: bool, all_forms: bool, **given: Any) -> None:
    """ICCs by ANOVA on complete subjects, laid out as SPSS RELIABILITY does.

    The default is Two-Way Random, Absolute Agreement. Given only one of --model and --type, the
    other has SPSS's default: mixed, and consistency.

    \b
    Examples:
      reliability anova wide.sav --ratings Kim,Lee,Park --model mixed --type absolute
      reliability anova long.csv --subject id --rater reader --score volume \\
          --model oneway --cin 90 --testval 0.7 --export-spss check
    """

    def text(result: Any) -> str:
        return result.summary(all_forms=all_forms) if summary or all_forms else result.spss()

    spss.run("icc_anova", given, text)


COMMANDS = [anova]
