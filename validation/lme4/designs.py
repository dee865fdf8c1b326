"""Seeded random studies of every kind of design, all with gaps.

    python -m validation.lme4.designs FOLDER    # writes the files that reference.R reads

Only NumPy's legacy RandomState is used, whose stream is frozen, and every number is rounded. So
the data are the same everywhere, and the checksums in reference.json confirm it.
"""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

VISITS_TRIALS = Path(__file__).parents[2] / "tests" / "data" / "visits_trials.csv"
EACH = 12

# The roles that each kind has, and the terms that its scores are drawn from.
_WITH_VISITS = "subject rater visit subject:rater subject:visit rater:visit"
KINDS = {
    "one-way": ("", "subject"),
    "crossed": ("rater", "subject rater"),
    "sparse": ("rater", "subject rater"),
    "retest": ("visit", "subject visit"),
    "replicates": ("rater trial", "subject rater subject:rater"),
    "occasions": ("rater visit", _WITH_VISITS),
    "occasions-replicates": ("rater visit trial", f"{_WITH_VISITS} subject:rater:visit"),
    "centres-one-way": ("site", "subject site"),
    "local": ("site rater", "subject site site:rater"),
    "central": ("site rater", "subject rater site site:rater"),
    "local-replicates": ("site rater trial", "subject site site:rater subject:rater"),
    "central-replicates": ("site rater trial", "subject rater site site:rater subject:rater"),
    "travelling": ("lab", "subject lab"),
    "travelling-replicates": ("lab trial", "subject lab subject:lab"),
    "travelling-local": ("lab rater", "subject lab subject:lab lab:rater"),
    "clusters": ("person rater", "subject person rater"),
    "clusters-replicates": ("person rater trial", "subject person rater subject:rater"),
    "clusters-local": ("site person rater", "subject person site site:rater"),
}
ADJUSTMENTS = {
    "none": {},
    "covariates": {"covariates": ["age", "quality"]},
    "factors": {"covariates": ["age"], "factors": ["stage"]},
    "spline": {"formula": "bs(age, df=4)"},
    "interaction": {"formula": "quality * stage"},
    "both": {"covariates": ["quality"], "factors": ["stage"], "formula": "age + I(age ** 2 / 100)"},
}
_ROLES = {"rater": "rater", "visit": "occasion", "site": "centre", "lab": "centre"}
_ROLES |= {"person": "cluster"}


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    adjustment: str
    data: pd.DataFrame

    @property
    def arguments(self) -> dict[str, Any]:
        """For `icc`."""
        columns = KINDS[self.kind][0].split()
        arguments: dict[str, Any] = {_ROLES[name]: name for name in columns if name in _ROLES}
        if "centre" in arguments:
            arguments["nested"] = ["rater"] if "local" in self.kind else []
        arguments |= {"subject": "subject", "score": "score", "replicates": "trial" in columns}
        return arguments | ADJUSTMENTS[self.adjustment]

    @property
    def checksum(self) -> str:
        numbers = self.data.select_dtypes("number").fillna(-1).to_numpy(dtype=float)
        return hashlib.sha256(np.rint(1000 * numbers).astype("<i8").tobytes()).hexdigest()[:12]


def cases() -> Iterator[Case]:
    for seed, (kind, index) in enumerate(product(KINDS, range(EACH))):
        adjustment = list(ADJUSTMENTS)[index % len(ADJUSTMENTS)]
        rng = np.random.RandomState(seed)
        yield Case(f"{kind}-{index}", kind, adjustment, _scored(kind, _layout(kind, rng), rng))
    yield Case("visits-trials", "occasions-replicates", "none", pd.read_csv(VISITS_TRIALS))


def _layout(kind: str, rng: np.random.RandomState) -> pd.DataFrame:
    columns = KINDS[kind][0].split()
    ranges = {"rater": (12, 26) if kind == "sparse" else (2, 6), "visit": (2, 5), "lab": (3, 7)}
    sizes = {"subject": rng.randint(24, 50)}
    sizes |= {name: rng.randint(*ranges[name]) for name in columns if name in ranges}
    if "trial" in columns or len(sizes) == 1:
        sizes["trial"] = rng.randint(2, 4)
    frame = pd.DataFrame(product(*map(range, sizes.values())), columns=list(sizes))
    holder = np.arange(sizes["subject"])
    if "person" in columns:
        holder = np.cumsum(rng.random_sample(len(holder)) < 0.55)
        frame["person"] = holder[frame["subject"]]
    if "site" in columns:
        frame["site"] = (holder % rng.randint(3, 7))[frame["subject"]]
    lost = 0.8 if kind == "sparse" else rng.uniform(0.05, 0.3)
    return frame[rng.random_sample(len(frame)) >= lost].reset_index(drop=True)


def _scored(kind: str, frame: pd.DataFrame, rng: np.random.RandomState) -> pd.DataFrame:
    n, subject = len(frame), frame["subject"].to_numpy()
    age = rng.uniform(20, 80, subject.max() + 1).round(1)[subject]
    stage = (rng.permutation(subject.max() + 1) % 3)[subject]
    quality = rng.normal(5, 1, n).round(2)
    score = 50 + 0.04 * age + 0.5 * stage + 0.3 * quality + rng.normal(size=n)
    for term in KINDS[kind][1].split():
        codes = frame.groupby(term.split(":")).ngroup().to_numpy()
        # From absent to dominant, so that many fits end on a boundary.
        sds = [0.5, 1, 3, 10] if term == "subject" else [0, 0.3, 0.7, 1.5, 4]
        score += sds[rng.randint(len(sds))] * rng.normal(size=codes.max() + 1)[codes]
    score[rng.randint(n)] = quality[rng.randint(n)] = np.nan
    stages = np.array(["a", "b", "c"])[stage]
    return frame.assign(age=age, quality=quality, stage=stages, score=score.round(3))


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    for case in cases():
        case.data.to_csv(folder / f"{case.name}.csv", index=False)
        index.append((case.name, case.kind, case.adjustment, case.checksum))
    columns = ["name", "kind", "adjustment", "checksum"]
    pd.DataFrame(index, columns=columns).to_csv(folder / "index.csv", index=False)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
