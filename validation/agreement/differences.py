"""How often `compare(measure=)` misses the true difference.

    python -m validation.agreement.differences

Each line gives the percent of 95% intervals that missed, for each coefficient.
"""

import argparse
from collections import defaultdict

import numpy as np
from scipy.special import ndtri

from reliability.agreement import kappa
from reliability.agreement.distances import Distances
from reliability.agreement.sampling import Sample
from reliability.codes import Grouping
from reliability.comparison.difference import Difference, Side
from validation.agreement.categories import EVEN, FIVE, RARE, THREE

MEASURES = {"Cohen": kappa.cohen, "Gwet": kappa.gwet}
# Shares, weights, each group's latent correlation, the share of error that recurs, cluster size.
# The groups are unpaired where no share is given.
SETTINGS = [
    (EVEN, "nominal", (0.8, 0.8), None, 1),
    (RARE, "nominal", (0.7, 0.9), None, 1),
    (EVEN, "nominal", (0.8, 0.8), 0.0, 1),
    (THREE, "nominal", (0.7, 0.9), 0.9, 1),
    (RARE, "nominal", (0.85, 0.85), 0.5, 1),
    (FIVE, "quadratic", (0.6, 0.85), 0.5, 1),
    (THREE, "nominal", (0.8, 0.8), 0.5, 8),
]


def sides(setting, n_units, rng):
    """For each coefficient, the two groups. Half of each variance is the cluster's."""
    shares, metric, strengths, recurring, size = setting
    units = Grouping(np.repeat(np.arange(n_units), size), n_units)
    parts = rng.normal(size=(2, n_units, 3))[:, units.codes] + rng.normal(
        size=(2, n_units * size, 3)
    )
    first, second = parts / 2**0.5
    if recurring is not None:
        carried = np.array([1, recurring, recurring]) ** 0.5
        second = carried * first + (1 - carried**2) ** 0.5 * second
    tallies = []
    for part, strength in zip((first, second), strengths, strict=True):
        latent = strength**0.5 * part[:, :1] + (1 - strength) ** 0.5 * part[:, 1:]
        pairs = np.digitize(latent, ndtri(np.cumsum(shares)[:-1]))
        if not np.ptp(pairs):
            return {}
        tallies.append(kappa.Tally.of_pairs(pairs, Distances(metric, np.arange(len(shares)) + 0.0)))
    keys, held = np.arange(n_units), units if size > 1 else None
    return {
        name: [Side.of_kappa(Sample(measure(tally), held), keys) for tally in tallies]
        for name, measure in MEASURES.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=52_817)
    given = parser.parse_args()
    for number, setting in enumerate(SETTINGS):
        rng, paired = np.random.default_rng([given.seed, number]), setting[3] is not None
        whole = sides((*setting[:4], 1), 400_000, rng)
        truth = {name: Difference(*pair, paired).value[0] for name, pair in whole.items()}
        misses = defaultdict(list)
        for _ in range(given.studies):
            for name, pair in sides(setting, 50 if setting[4] == 1 else 20, rng).items():
                _, low, high = Difference(*pair, paired).interval(0.025).first()
                misses[name].append(not low <= truth[name] <= high)
        print(
            setting, *(f"{name} {100 * np.mean(m):.1f}" for name, m in misses.items()), flush=True
        )


if __name__ == "__main__":
    main()
