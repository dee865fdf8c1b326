"""The command line. Nothing here imports the numerical libraries until a command runs."""

import click

from reliability.cli import agreement, anova, compare, icc, many, planning
from reliability.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="reliability")
def main() -> None:
    """Intraclass correlation and rater reliability.

    \b
    Examples:
      reliability icc study.csv --subject patient --rater reader --score volume
      reliability icc study.xlsx --subject id --ratings all
      reliability icc --help
    """


for module in (icc, anova, many, compare, agreement, planning):
    for command in module.COMMANDS:
        main.add_command(command)
