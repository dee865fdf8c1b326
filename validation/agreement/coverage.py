"""Coverage of the 95% intervals at 50 subjects: python -m validation.agreement.coverage

A coefficient's true value is its value on 200,000 subjects; those of Bland-Altman are exact.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri

import reliability as rel

SHARES = {"2 even": [0.5, 0.5], "10% rare": [0.9, 0.1], "5 grades": [0.1, 0.2, 0.4, 0.2, 0.1]}


def normal(rng, n, raters, strength, scale=None, missing=0.0):
    """Scores with correlation `strength`, cut into grades if there is a `scale`."""
    shared, own = rng.normal(size=(n, 1)), rng.normal(size=(n, raters))
    scores = np.sqrt(strength) * shared + np.sqrt(1 - strength) * own
    if scale:
        scores = np.digitize(scores, ndtri(np.cumsum(SHARES[scale])[:-1])) + 1.0
    return np.where(rng.random(scores.shape) < missing, np.nan, scores)


def opposed(rng, n, raters, strength, scale=None):
    """The second rater's scale runs the other way."""
    return normal(rng, n, raters, strength, scale) * [1, -1]


def guessing(rng, n, raters, strength, scale):
    """Raters know the category or else guess, so errors can be gross. Kappa is `strength`."""
    draws = 1 + rng.choice(len(SHARES[scale]), (n, raters + 1), p=SHARES[scale])
    return np.where(rng.random((n, raters)) < np.sqrt(strength), draws[:, :1], draws[:, 1:])


def methods(rng, n, most=1, visits=False):
    """Bias 1. Subject by method SD 1 each; repeatability SDs 1 and 2; 1 to `most` repeats."""
    counts = rng.integers(1, most + 1, size=(n, 1 if visits else 2)) * np.ones((n, 2), int)
    subject, rater, repeat = np.nonzero(np.arange(most) < counts[..., None])
    level = rng.normal(50, 100, (n, 1)) + rng.normal(size=(n, 2)) + [1, 0]
    score = level[subject, rater] + (1 + rater) * rng.normal(size=len(rater))
    return pd.DataFrame({"subject": subject, "rater": rater, "visit": repeat, "score": score})


_LONG = {"subject": "subject", "rater": "rater", "score": "score"}
_GRADES = [
    (normal, 2, 0.8, "5 grades"),
    (normal, 2, 0.3, "5 grades"),
    (guessing, 2, 0.8, "5 grades"),
]
_PAIRS = [(normal, 2, 0.9), (normal, 2, 0.3), (normal, 2, 0.8, "5 grades")]
_RANKED = [*_PAIRS, (normal, 2, 0.0), (opposed, 2, 0.9)]
_GAPS = [(normal, 4, 0.8, "5 grades", 0.3), (normal, 2, 0.4, "5 grades")]
_BINARY = [
    (guessing, 2, 0.6, "2 even"),
    (guessing, 2, 0.9, "2 even"),
    (guessing, 2, 0.6, "10% rare"),
]
_SEVERAL = [(guessing, 4, 0.5, "10% rare"), (guessing, 4, 0.9, "2 even"), _GAPS[0]]
CELLS = [
    ("cohen_kappa", {}, [*_BINARY, _GRADES[0]]),
    ("cohen_kappa", {"weights": "linear"}, _GRADES),
    ("cohen_kappa", {"weights": "quadratic"}, _GRADES),
    ("fleiss_kappa", {}, _SEVERAL),
    ("krippendorff_alpha", {"level": "nominal"}, _SEVERAL),
    ("krippendorff_alpha", {"level": "ordinal"}, _GAPS),
    ("krippendorff_alpha", {"level": "interval"}, [(normal, 2, 0.9), (normal, 6, 0.2), _GAPS[0]]),
    ("krippendorff_alpha", {"level": "ratio"}, _GAPS),
    ("kendall_w", {}, [(normal, 4, 0.7), (normal, 5, 0.3, "5 grades"), (normal, 3, 0.9)]),
    ("rank_correlation", {"method": "spearman"}, _RANKED),
    ("rank_correlation", {"method": "kendall"}, _RANKED),
    ("cronbach_alpha", {}, [(normal, 3, 0.7), (normal, 8, 0.3, "5 grades")]),
    ("fisher_icc", {}, _PAIRS[:2]),
    ("bland_altman", _LONG, [(methods, 1)]),
    ("bland_altman", _LONG | {"replicates": True}, [(methods, 4)]),
    ("bland_altman", _LONG | {"occasion": "visit"}, [(methods, 4, True)]),
]


def estimates(result):
    if isinstance(result, rel.Estimate):
        return [result, *result.companions]
    return [result.bias, result.lower, result.upper, result.sd, result.proportional_bias]


def coverage(call, arguments, design, studies, seed, subjects=50):
    """The percentage covered for each estimate, and how many studies were refused."""
    rng, analyse = np.random.default_rng(seed), partial(getattr(rel, call), **arguments)
    draw, *settings = design
    if draw is methods:
        sd = np.sqrt(7)
        truth = [1, 1 - 1.96 * sd, 1 + 1.96 * sd, sd, 0]  # the slope is within 0.0002 of zero
    else:
        truth = [found.value for found in estimates(analyse(draw(rng, 200_000, *settings)))]
    hits = []
    for _ in range(studies):
        try:
            found = estimates(analyse(draw(rng, subjects, *settings)))
        except rel.RatingsError:  # a rare category did not turn up at all
            continue
        hits.append({e.name: e.low <= true <= e.high for e, true in zip(found, truth, strict=True)})
    return 100 * pd.DataFrame(hits).mean(), studies - len(hits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    # The unseen subjects were sized on seed 6, so that seed would flatter them.
    parser.add_argument("--seed", type=int, default=70_241)
    parser.add_argument("calls", nargs="*", help="Default: all of them.")
    given, misses = parser.parse_args(), 0
    for call, arguments, designs in CELLS:
        for design in designs if call in (given.calls or [call]) else ():
            shares, refused = coverage(call, arguments, design, given.studies, given.seed)
            misses += (~shares.round(6).between(92, 98)).sum()
            options = [f"{k}={v}" for k, v in arguments.items() if k not in _LONG]
            figures = ", ".join(f"{name} {share:.1f}" for name, share in shares.items())
            setting = f"{design[0].__name__}{design[1:]}"
            print(call, *options, f"{setting}: {figures}; {refused} refused", flush=True)
    print(f"{misses} outside 92 to 98%")
    raise SystemExit(bool(misses))


if __name__ == "__main__":
    main()
