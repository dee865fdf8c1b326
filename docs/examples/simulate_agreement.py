"""Writes grades.csv, a simulated study: 50 scans, each graded by three readers."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(6)
severity = rng.normal(size=(50, 1)) + rng.normal(0, 0.4, size=(50, 3))
grades = np.array(["none", "mild", "moderate", "severe"])[np.digitize(severity, [-0.6, 0.3, 1.1])]
study = pd.DataFrame(grades, index=pd.RangeIndex(1, 51, name="scan"), columns=["A", "B", "C"])
study.to_csv(Path(__file__).with_name("grades.csv"))
