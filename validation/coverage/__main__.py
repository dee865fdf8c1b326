"""Run the coverage study, and print the tables of docs/validation.md."""

from concurrent.futures import ProcessPoolExecutor

import click
import pandas as pd

from validation.coverage import summary
from validation.coverage.cells import CELLS
from validation.coverage.simulate import run


def _run_numbered(index: int) -> pd.DataFrame:
    return run(CELLS[index])  # a cell holds a closure, which cannot be sent to a process


@click.command(help=__doc__)
@click.option("--workers", default=1, help="Processes. Set OPENBLAS_NUM_THREADS=1 with several.")
@click.option("--table", help="Save every cell's figures to this CSV.")
@click.option("--figure", help="Save the figure to this PNG.")
def main(workers: int, table: str | None, figure: str | None) -> None:
    with ProcessPoolExecutor(workers) as pool:
        results = pd.concat(pool.map(_run_numbered, range(len(CELLS))), ignore_index=True)
    if table:
        results.round(4).to_csv(table, index=False)
    if figure:
        summary.figure(results).savefig(figure, dpi=130)
    click.echo(f"{len(CELLS)} cells\n\n{summary.tables(results)}")


if __name__ == "__main__":
    main()
