"""Limits of agreement that follow the size of the measurement (Bland and Altman 1999)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import exprel, stdtrit

from reliability.arrays import Floats
from reliability.errors import RatingsError
from reliability.messages import Message

_SD_PER_MEAN_DEVIATION = math.sqrt(math.pi / 2)
_RELATIVE_VARIANCE = math.pi / 2 - 1  # of a normal deviation's size
_NO_SCATTER = Message(
    "The differences lie exactly on a line, so they have no limits. Check that one method's values "
    "were not copied or calculated from the other's."
)
_NEGATIVE_SD = Message(
    "A straight line for the SD of the differences falls to zero within these data, so it gives no "
    "limits there. Leave out {limits='regression'} and look at the plot: a few extreme subjects "
    "may set the line, or the range may need dividing."
)


@dataclass(frozen=True, eq=False)
class SizeLines:
    """The bias and the SD as lines in the average: a height at `centre`, and a slope."""

    centre: float
    bias: Floats
    sd: Floats
    bias_covariance: Floats
    sd_covariance: Floats
    sd_skew: Floats  # half the derivative of `sd_covariance` with respect to `sd`
    proportional: bool  # the SD's line was put through zero, to keep it positive
    multiplier: float
    df: int
    tail: float

    @classmethod
    def fit(cls, averages: Floats, apart: Floats, multiplier: float, tail: float) -> "SizeLines":
        """Least squares, with the covariances that normal differences with the fitted SDs give."""
        centre, n = float(averages.mean()), len(averages)
        design = np.c_[np.ones(n), averages - centre]
        weights = sd_weights = (design / (design**2).sum(axis=0)).T
        bias = weights @ apart
        deviations = _SD_PER_MEAN_DEVIATION * np.abs(apart - design @ bias)
        if deviations.max() <= 1e-12 * np.abs(averages).max():
            raise RatingsError(_NO_SCATTER)
        lowest_sd = (design @ (weights @ deviations)).min()
        if proportional := bool(lowest_sd <= 1e-12 * deviations.max()):  # zero, rounding apart
            if weights[1] @ deviations <= 0 or averages.min() <= 0:
                raise RatingsError(_NEGATIVE_SD)
            sd_weights = np.outer([centre, 1], np.ones(n) / averages.sum())
        sd = sd_weights @ deviations
        sds, scale = design @ sd, n / (n - 2)
        of_bias, of_sd = (scale * (w * sds**2) @ w.T for w in (weights, sd_weights))
        skew = scale * np.einsum("ji,ki,il->jkl", sd_weights * sds, sd_weights, design)
        spreads = of_bias, _RELATIVE_VARIANCE * of_sd, _RELATIVE_VARIANCE * skew
        return cls(centre, bias, sd, *spreads, proportional, multiplier, n - 2, tail)

    @property
    def equations(self) -> pd.DataFrame:
        """Each line's intercept, and its slope on the average."""
        half = self.multiplier * self.sd
        height, slope = np.array([self.bias, self.bias - half, self.bias + half, self.sd]).T
        intercept = height - slope * self.centre
        intercept[-1] *= not self.proportional
        names = pd.Index(["bias", "lower limit", "upper limit", "SD"], name="name")
        return pd.DataFrame({"intercept": intercept, "slope": slope}, index=names)

    def at(self, averages: ArrayLike) -> pd.DataFrame:
        """The bias, limits and SD at these sizes, each with its `_low` and `_high`."""
        sizes = np.atleast_1d(np.asarray(averages, dtype=float))
        design = np.c_[np.ones(len(sizes)), sizes - self.centre]
        bias, sd = design @ self.bias, design @ self.sd
        sd[sd <= 0] = np.nan  # only beyond the data
        of_bias, down, up = self._margins(design)
        down = np.minimum(down, sd)
        half = self.multiplier * sd
        inwards, outwards = (np.hypot(of_bias, self.multiplier * m) for m in (down, up))
        figures = {
            "bias": (bias, of_bias, of_bias),
            "lower": (bias - half, outwards, inwards),
            "upper": (bias + half, inwards, outwards),
            "sd": (sd, down, up),
        }
        columns: dict[str, Floats] = {}
        for name, (value, below, above) in figures.items():
            columns |= {name: value, f"{name}_low": value - below, f"{name}_high": value + above}
        return pd.DataFrame(columns, index=pd.Index(sizes, name="average"))

    def _margins(self, design: Floats) -> tuple[Floats, Floats, Floats]:
        """Of the bias, and of the SD downwards and upwards.

        An SD that came out too small has too small an SE. `growth` is how fast the SE grows with
        the SD, and bends the interval upwards as the chi-square interval is bent.
        """
        towards = design @ self.sd_covariance
        se = np.sqrt((towards * design).sum(axis=1))
        growth = np.einsum("jkl,ij,ik,il->i", self.sd_skew, design, design, towards) / se**3
        t = -stdtrit(self.df, self.tail)
        df = 1 / np.clip(2 * growth**2, 1 / self.df, 1)  # Satterthwaite's
        bias_se = np.sqrt((design @ self.bias_covariance * design).sum(axis=1))
        down, up = (t * se * exprel(2 * side * t * growth) for side in (-1, 1))
        # Residuals are smaller than errors, which the published SD does not allow for.
        shortfall = design @ self.sd * (math.sqrt(1 + 2 / self.df) - 1)
        return -stdtrit(df, self.tail) * bias_se, down - shortfall, up + shortfall
