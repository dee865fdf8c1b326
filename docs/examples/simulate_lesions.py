"""Writes lesions.csv, a simulated study: 60 patients, each read by 2 to 4 of 6 readers."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(12)
true_diameter, reader_bias = rng.normal(32, 8, size=60), rng.normal(0, 1.6, size=6)
rows = [
    (f"P{patient + 1:02}", "ABCDEF"[reader], diameter + reader_bias[reader] + rng.normal(0, 2.6))
    for patient, diameter in enumerate(true_diameter)
    for reader in sorted(rng.choice(6, size=rng.integers(2, 5), replace=False))
]
study = pd.DataFrame(rows, columns=["patient", "reader", "diameter"]).round(1)
study.to_csv(Path(__file__).with_name("lesions.csv"), index=False)
