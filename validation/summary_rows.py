"""How often plain tables are harmed, and summary rows missed: python -m validation.summary_rows"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from reliability.data.files import read_table
from reliability.errors import RatingsError
from validation import sheets

N_SHEETS = {"plain": 10_000, "typed": 4_000, "formulas": 1_000, "last ID a word": 1_000}
SEED = 2027


def write_sheet(rng, stem, kind):
    """A sheet's group, its path, its columns of IDs, and the numbers of its subjects' rows."""
    style = "numbered" if kind == "last ID a word" or rng.random() < 0.5 else None
    style = style or rng.choice(["names", "no IDs"])
    scale = rng.choice(["grades", "measurements"])
    n = rng.choice([4, 5, 6, 8, 10, 15, 20, 30, 30, 60])
    columns = sheets.subject_columns(rng, style, scale, n)
    if kind == "last ID a word":
        word, last = sheets.random_word(rng), columns["id"][-1]
        columns["id"] = [word if label == last else label for label in columns["id"]]
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    if kind == "plain" and n >= 10 and rng.random() < 0.1:  # a second group
        rows.insert(int(len(rows) * rng.uniform(0.4, 0.65)), [])
    subjects = [number for number, row in enumerate(rows, start=1) if row][1:]
    if kind in ("typed", "formulas"):
        rows += [[]] * (rng.random() < 0.3) + sheets.summary_rows(rng, columns, kind == "formulas")
    if kind == "formulas":
        sheets.write_workbook(path := stem.with_suffix(".xlsx"), rows)
    else:
        sheets.write_text(path := stem.with_suffix(".csv"), rows, rng.choice([",", ",", ";"]))
    labels = ["id", "rater"] * (rng.random() < 0.7)
    return kind if kind == "plain" else f"{kind}, {style}, {scale}", path, labels, subjects


def outcome(path, labels, subjects):
    try:
        frame = read_table(path, labels=labels)
    except RatingsError as error:
        return "refused" if "as a summary" in str(error) else "refused for another cause"
    if not set(subjects) <= set(frame.index):
        return "lost a subject"
    others = frame.drop(index=subjects)
    if len(others) and labels and "id" in frame and others["id"].isna().all():
        return "left out later, for its blank ID"
    return "read as data" if len(others) else "right"


def main():
    """Four numbers on the command line replace those in N_SHEETS. A shorter run starts a longer."""
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for at, n_sheets in enumerate(sys.argv[1:] or N_SHEETS.values()):
            rng = np.random.default_rng([SEED, at])
            for _ in range(int(n_sheets)):
                group, *sheet = write_sheet(rng, Path(folder, "sheet"), list(N_SHEETS)[at])
                counts[group][outcome(*sheet)] += 1
    for group, outcomes in sorted(counts.items()):
        shares = (f"{name} {n} ({n / outcomes.total():.1%})" for name, n in outcomes.most_common())
        print(f"{group}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
