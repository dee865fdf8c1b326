"""How often ratings="all" refuses real raters, and how often it takes another column for one.

python -m validation.columns.screening [--tables 300] [--seed 1]
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from reliability.data.screening.raters import require_raters
from reliability.errors import RatingsError

SIZES = (10, 30, 100)
Maker = Callable[[np.random.Generator, int], pd.DataFrame]


def measured(rng, n, icc=(0.7, 0.98), bias=0.3, k=None, skewed=False, last=None):
    """Raters of a measurement of any size. `last` gives the last rater's scores, in SDs."""
    k, icc = k or rng.integers(2, 7), rng.uniform(*icc)
    truth = rng.normal(size=n)
    errors = rng.normal(size=(n, k)) * np.sqrt(1 / icc - 1) * rng.lognormal(0, 0.2, k)
    scores = truth[:, None] + rng.normal(0, bias, k) + errors
    if last:
        scores[:, -1] = last(truth)
    mean = 10 ** rng.uniform(0, 2.5)
    scores = np.exp(0.8 * scores) if skewed else 1 + rng.uniform(0.08, 0.3) * scores
    decimals = 2 if mean < 5 else 1 if mean < 30 else rng.integers(0, 2)
    return pd.DataFrame((mean * scores).round(decimals)).add_prefix("R")


def graded(rng, n, icc=(0.6, 0.95), bias=0.3, levels=None, k=None):
    k, levels = k or rng.integers(2, 7), levels or rng.integers(3, 7)
    icc = rng.uniform(*icc)
    latent = icc**0.5 * rng.normal(size=(n, 1)) + (1 - icc) ** 0.5 * rng.normal(size=(n, k))
    cuts = np.linspace(-1.5, 1.5, levels + 1)[1:-1] + rng.uniform(-0.3, 1.2 if levels == 2 else 0.5)
    grades = np.digitize(latent + rng.normal(0, bias, k), cuts) + rng.integers(0, 2)
    return pd.DataFrame(grades).add_prefix("R")


def worded(rng, n):
    words = np.array(["none", "slight", "mild", "moderate", "marked", "severe", "extreme"])
    return graded(rng, n, icc=(0.2, 0.95)).apply(lambda grades: words[grades])


def with_gaps(rng, n):
    frame = measured(rng, n, k=rng.integers(4, 25))
    return frame.mask(rng.random(frame.shape) < rng.uniform(0.2, 0.7))


def one_odd(scores):
    return lambda rng, n: measured(rng, n, k=rng.integers(2, 7), last=lambda t: scores(rng, t))


def plus(base, column):
    def make(rng, n):
        frame = base(rng, n)
        return frame.assign(extra=column(rng, frame))

    return make


def two_measures(correlation):
    def make(rng, n):
        shared, k = rng.normal(size=(n, 1)), rng.integers(2, 4)
        parts = []
        for name in ("first", "extra"):
            truth = correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=(n, 1))
            scores = truth + rng.uniform(0.15, 0.5) * rng.normal(size=(n, k))
            scores = 10 ** rng.uniform(1, 2) * (1 + rng.uniform(0.1, 0.3) * scores)
            parts.append(pd.DataFrame(scores.round(1)).add_prefix(name))
        return pd.concat(parts, axis=1)

    return make


def counts(rng, n, unequal=False):
    shares = rng.dirichlet(np.full(rng.integers(2, 6), 0.4), n)
    raters = rng.integers(4, 12) - unequal * (rng.random(n) < 0.2)
    return pd.DataFrame(rng.multinomial(raters, shares)).add_prefix("extra")


def noise(rng, truth):
    return rng.normal(size=len(truth))


def age(rng, frame):
    return rng.normal(55, 13, len(frame)).round()


def sex(rng, frame):
    return rng.integers(1, 3, len(frame))


def remarks(rng, frame):
    return rng.choice(["", "", "", "blurred", "read twice", "motion"], len(frame))


RATERS: dict[str, Maker] = {
    "Measurements, ICC 0.7 to 0.98": measured,
    "Measurements, ICC 0.05 to 0.5": lambda rng, n: measured(rng, n, (0.05, 0.5), bias=1),
    "Skewed measurements": lambda rng, n: measured(rng, n, skewed=True),
    "Up to 24 raters, with many gaps": with_gaps,
    "One rater off by 1 to 10 SDs": one_odd(
        lambda rng, t: t + rng.uniform(1, 10) + 0.4 * noise(rng, t)
    ),
    "One rater with errors of 1 to 3 SDs": one_odd(
        lambda rng, t: t + rng.uniform(1, 3) * noise(rng, t)
    ),
    "One rater off by 1 to 2 SDs, with errors as large": one_odd(
        lambda rng, t: t + rng.uniform(1, 2) + rng.uniform(1, 2) * noise(rng, t)
    ),
    "One rater who guesses": one_odd(noise),
    "Grades": lambda rng, n: graded(rng, n, icc=(0.1, 0.95), bias=0.5),
    "Yes or no": lambda rng, n: graded(rng, n, icc=(0.1, 0.95), levels=2),
    "Grades in words": worded,
}
STRANGERS: dict[str, Maker] = {
    "Age beside measurements": plus(measured, age),
    "Age beside grades": plus(graded, age),
    "Sex (1, 2) beside measurements": plus(measured, sex),
    "Sex (1, 2) beside grades": plus(graded, sex),
    "Sex (F, M) beside words": plus(worded, lambda rng, f: rng.choice(["F", "M"], len(f))),
    "A constant 2 beside grades": plus(graded, lambda rng, f: 2),
    "Remarks beside words": plus(worded, remarks),
    "A serial number": plus(measured, lambda rng, f: np.arange(len(f)) + 1),
    "A record number": plus(measured, lambda rng, f: rng.integers(10**4, 10**6, len(f))),
    "A mean of measurements": plus(measured, lambda rng, f: f.mean(axis=1).round(2)),
    "A mean of grades": plus(graded, lambda rng, f: f.mean(axis=1).round(1)),
    "A total of grades": plus(graded, lambda rng, f: f.sum(axis=1)),
    "A second measure, unrelated": two_measures(0),
    "A second measure, correlated 0.7": two_measures(0.7),
    "Counts": counts,
    "Counts with unequal totals": lambda rng, n: counts(rng, n, unequal=True),
}


def refusal(frame: pd.DataFrame) -> str:
    try:
        require_raters([frame[name] for name in frame], ".", "scores", has_subject=False)
    except RatingsError as error:
        return str(error)
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    for title, makers, is_wrong in (
        ("Real raters: refused, %", RATERS, bool),
        ("Another column: missed, %", STRANGERS, lambda message: "extra" not in message),
    ):
        print(f"\n| {title} | {' | '.join(f'{n} subjects' for n in SIZES)} |\n|---|---|---|---|")
        for name, make in makers.items():
            shares = (
                np.mean([is_wrong(refusal(make(rng, n))) for _ in range(options.tables)])
                for n in SIZES
            )
            print(f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |")


if __name__ == "__main__":
    main()
