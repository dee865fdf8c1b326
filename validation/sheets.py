"""Simulated sheets of ratings, with and without the summary rows that people put under them."""

import csv
import zipfile
from dataclasses import dataclass
from functools import partial

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_range

# How each line is computed, its formula, and what people call it.
LINES = {
    "mean": (np.nanmean, "AVERAGE({})", "Mean|Mittelwert|Moyenne|평균|平均|Среднее|M|Mean (all)"),
    "sum": (np.nansum, "SUM({})", "Total|Summe|Somme|합계|合计|Итого|Σ"),
    "median": (np.nanmedian, "MEDIAN({})", "Median|Médiane|Mediana|중앙값|中位数|Md"),
    "min": (np.nanmin, "MIN({})", "Min|Minimum|Mínimo|최소|最小值"),
    "max": (np.nanmax, "MAX({})", "Max|Maximum|Máximo|최대|最大值"),
    "n": (lambda values: np.isfinite(values).sum(), "COUNT({})", "n|N|Anzahl|개수|例数"),
    "sd": (partial(np.nanstd, ddof=1), "STDEV({})", "SD|Stabw|Écart type|표준편차|标准差|s"),
    "sd_p": (np.nanstd, "STDEVP({})", "SD|σ|DE"),
    "variance": (partial(np.nanvar, ddof=1), "VAR({})", "Var|Varianz|분산"),
    "q1": (partial(np.nanquantile, q=0.25), "QUARTILE({},1)", "Q1|25%|1. Quartil"),
    "q3": (partial(np.nanquantile, q=0.75), "QUARTILE({},3)", "Q3|75%|3. Quartil"),
    "icc": (lambda values: 0.87, None, "ICC|r|Kappa"),
}
BLOCKS = [
    *["mean", "mean", "sum", "sd", "median", "min max", "mean sd", "mean sd", "mean sd_p"],
    *["sum mean", "n mean sd", "mean sd icc", "mean sd min max", "mean median sd"],
    *["median q1 q3", "median min max", "median q1 mean variance"],
]


@dataclass
class Computed:
    """A summary's cell: as it is shown or typed, as it is stored, and its formula if it has one."""

    shown: float
    stored: float
    formula: str | None


def random_word(rng):
    return "".join(rng.choice(list("bdgklmnprst")) + rng.choice(list("aeiou")) for _ in range(3))


def random_labels(rng, style, n):
    if style == "names":
        return [random_word(rng).title() for _ in range(n)]
    patterns = [
        list(range(1, n + 1)),
        [f"P{row + 1:03}" for row in range(n)],
        (10**6 + rng.choice(9 * 10**6, n, replace=False)).tolist(),
        [f"{'Patient' if row < 0.8 * n else 'Control'} {row + 1}" for row in range(n)],
        np.cumsum(rng.choice([1, 1, 1, 2, 3], n)).tolist(),  # some were excluded
    ]
    return patterns[rng.integers(len(patterns))]


def random_scores(rng, scale, n):
    k, icc = rng.choice([2, 2, 3, 4, 8]), rng.uniform(0.3, 0.98)
    latent = icc**0.5 * rng.normal(size=(n, 1)) + (1 - icc) ** 0.5 * rng.normal(size=(n, k))
    if scale == "grades":
        five = (rng.choice([3, 3, 4.3]) + latent * rng.uniform(0.6, 1.4)).round().clip(1, 5)
        kinds = [
            five,
            1.0 * (latent > rng.choice([0.3, 1])),
            (4 + 2.5 * latent).round().clip(0, 10),
        ]
    else:
        kinds = [
            (latent * rng.choice([2, 7, 15]) + rng.choice([10, 50, 130])).round(),
            np.exp(latent + 2).round(1),
            (25 + 5 * latent).round(rng.choice([1, 2])),
            5 * (20 + 4 * latent).round(),  # a goniometer
            np.expm1(2 * latent.clip(0)).round(1),  # a calcium score: half are 0
        ]
    scores = kinds[rng.integers(len(kinds))] + 0.0  # no negative zero
    if rng.random() < 0.2:
        scores[2:, 1:][rng.random((n - 2, k - 1)) < 0.1] = np.nan
    return scores[np.argsort(scores[:, 0])] if rng.random() < 0.15 else scores


def subject_columns(rng, style, scale, n):
    """The columns by name. Raters' start with R; some sheets have others, or a row a rating."""
    scores = random_scores(rng, scale, n)
    columns = {} if style == "no IDs" else {"id": random_labels(rng, style, n)}
    if columns and rng.random() < 0.1:
        raters = list("ABCDEFGH"[: scores.shape[1]])
        labels = [label for label in columns["id"] for _ in raters]
        return {"id": labels, "rater": raters * n, "Rating": scores.ravel().tolist()}
    if columns and rng.random() < 0.2:
        columns |= {"sex": rng.choice(["F", "M"], n).tolist(), "age": rng.integers(20, 90, n)}
    columns |= {f"R{rater + 1}": values.tolist() for rater, values in enumerate(scores.T)}
    if rng.random() < 0.1:
        columns["Row mean"] = np.nanmean(scores, axis=1).round(2).tolist()
    if rng.random() < 0.1:
        columns["remark"] = rng.choice([None, None, None, "moved", "repeated"], n).tolist()
    return columns


def summary_rows(rng, columns, has_formulas):
    """Lines under the raters' columns, labelled in the first column, beside the table or not."""
    digits, is_labelled = rng.choice([1, 2, 2, 3, 12]), rng.random() > 0.2
    is_stale = not has_formulas and rng.random() < 0.05  # typed before the last subject came
    rows = []
    for line in rng.choice(BLOCKS).split():
        function, formula, labels = LINES[line]
        row = [None] * (len(columns) + 1)
        for at, (name, values) in enumerate(columns.items()):
            if name[0] == "R" and (formula or not any(row)):
                value = float(function(np.array(values[: len(values) - is_stale])))
                text = formula and "=" + formula.format(xl_range(1, at, len(values), at))
                row[at] = Computed(round(value, digits), value, text if has_formulas else None)
        if is_labelled:
            row[0 if "id" in columns else -1] = str(rng.choice(labels.split("|")))
        rows.append(row)
    return rows


def write_text(path, rows, separator):
    def spelled(cell):
        cell = cell.shown if isinstance(cell, Computed) else cell
        if cell is None or isinstance(cell, str):
            return cell
        text = "" if np.isnan(cell) else repr(float(cell)).removesuffix(".0")
        return text.replace(".", "," if separator == ";" else ".")

    width = max(at + 1 for row in rows for at, cell in enumerate(row) if cell is not None)
    with path.open("w", encoding="utf-8", newline="") as file:
        padded = ([*row, *[None] * width][:width] for row in rows)
        csv.writer(file, delimiter=separator).writerows(map(spelled, row) for row in padded)


def write_workbook(path, rows):
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        sheet, book.calc_on_load = book.add_worksheet(), False
        for row, cells in enumerate(rows):
            for at, cell in enumerate(cells):
                if isinstance(cell, Computed) and cell.formula:
                    sheet.write_formula(row, at, cell.formula, None, cell.stored)
                elif isinstance(cell, Computed):
                    sheet.write(row, at, cell.shown)
                elif cell == cell:
                    sheet.write(row, at, cell)
    with zipfile.ZipFile(path, "a") as archive:  # by which Excel shows that it has calculated
        archive.writestr("xl/calcChain.xml", "<calcChain/>")
