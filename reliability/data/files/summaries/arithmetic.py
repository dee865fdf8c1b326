"""Which statistic of other rows a row holds, and how unlikely that is for a real subject."""

import math
from typing import NamedTuple

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.data.files.summaries.cells import Scores

_RANKED = ("median", "minimum", "maximum", "lower quartile", "upper quartile")
MINOR = ("variance", "standard error", "coefficient of variation", "range", "interquartile range")
# A real subject has several statistics to match by chance. Sheets seldom hold the minor ones.
_CHANCES, _CHANCES_IF_MINOR = 4, 100
_FEWEST_TO_JUDGE = 4
# The median and extremes, then the quartiles by the inclusive and the exclusive rule.
_SHARES = np.array([[0.5, 0, 1, 0.25, 0.25, 0.75, 0.75]]).T
_SHIFTS = np.array([[0, 0, 0, 0, -0.5, 0, 0.5]]).T


class Finding(NamedTuple):
    """What the arithmetic says of one row."""

    statistic: str
    surprise: float  # 3 if one subject in 1,000 would match as well by chance
    n_numbers: int
    n_matched: int
    n_unlike: int  # numbers with more digits than any rating, or far from them all
    is_stray: bool  # no match, yet no ratings either: an ICC, or a mean that is out of date

    @property
    def is_exact(self) -> bool:
        return 0 < self.n_matched == self.n_numbers

    @property
    def is_unlike(self) -> bool:
        return 2 * self.n_unlike > self.n_numbers

    @property
    def is_ranked(self) -> bool:
        """Medians and extremes are scores that subjects do have, above all with grades."""
        return self.statistic in _RANKED and not self.n_unlike


def statistics(values: Floats) -> dict[str, Floats]:
    """The columns' usual summaries, likeliest first, with a row for each way to compute one."""
    present = ~np.isnan(values)
    count, total = present.sum(axis=0), values.sum(axis=0, where=present)
    mean = total / count
    variances = ((values - mean) ** 2).sum(axis=0, where=present) / [count - 1, count]
    sds = np.sqrt(variances)
    ranks = np.maximum(np.minimum(_SHARES * (count - 1) + _SHIFTS, count - 1), 0)
    neighbours = np.array([np.floor(ranks), np.ceil(ranks)], dtype=int)
    below, above = np.sort(values, axis=0)[neighbours, np.arange(len(count))]
    quantiles = below + ranks % 1 * (above - below)
    return {
        "mean": mean[None],
        "sum": total[None],
        "SD": sds,
        "median": quantiles[:1],
        "minimum": quantiles[1:2],
        "maximum": quantiles[2:3],
        "lower quartile": quantiles[3:5],
        "upper quartile": quantiles[5:],
        "count": count[None],
        "variance": variances,
        "standard error": sds / np.sqrt(count),
        "coefficient of variation": np.concatenate([sds, 100 * sds]) / mean,
        "range": quantiles[2:3] - quantiles[1],
        "interquartile range": quantiles[5:] - quantiles[3:5],
    }


class Comparison:
    """Some rows of a table beside a body of others, which are taken to be data."""

    def __init__(self, scores: Scores, values: Floats, body: Booleans, rows: range) -> None:
        self.rows, self.values = rows, np.asfortranarray(values[body])
        self.statistics = statistics(self.values)
        self.count, self.mean, self.sd, low, high = (
            self.statistics[name][0] for name in ("count", "mean", "SD", "minimum", "maximum")
        )
        self.step = scores.steps[0, body].min(axis=0)
        self.readings = scores.readings[:, rows.start : rows.stop]
        self.steps = scores.steps[:, rows.start : rows.stop]
        self.numbers = numbers = self.readings[0]
        # Under a column of words, a number can only be a count or a proportion.
        self.word_counts = scores.word_counts
        n_read = (~np.isnan(scores.readings[0, body])).sum(axis=0)  # dates too
        self.under_words = (n_read < 2) & list(map(bool, scores.word_counts))
        self.has_number = (numbers == numbers) & ((self.count > 1) | self.under_words)

        margin = np.maximum(high - low, 2 * self.step)
        is_far = (numbers < low - margin) | (numbers > high + margin)
        self.is_far = is_far | ((numbers > 0) & (numbers < low / 3)) | self.under_words
        is_compound = np.isnan(values[rows.start : rows.stop])
        self.is_finer = (self.steps[0] < self.step) | is_compound
        is_odd = (self.is_finer | self.is_far) & (self.count >= _FEWEST_TO_JUDGE)
        self.is_unlike = self.has_number & (is_odd | is_compound | self.under_words)

    def findings(self) -> dict[int, Finding]:
        """For each row, the statistic that explains most of its numbers, and at least half."""
        names = [name for name, ways in self.statistics.items() for _ in ways]
        matches = self._matches(names)
        best = matches.sum(axis=2).argmax(axis=1)
        matched = matches[np.arange(len(best)), best]
        matched[2 * matched.sum(axis=1) < self.has_number.sum(axis=1)] = False
        surprises = self._surprises(matched) if matched.any() else np.zeros(len(best))
        counts = np.sum([self.has_number, matched, self.is_unlike], axis=2).T.tolist()
        findings = {}
        for row, at, surprise, (n_numbers, n_matched, n_unlike), is_stray in zip(
            self.rows, best, surprises.tolist(), counts, self._strays(), strict=True
        ):
            chances = _CHANCES_IF_MINOR if names[at] in MINOR else _CHANCES
            if n_matched < n_numbers:  # as when one column holds a total among means
                chances *= 10 * math.comb(n_numbers, n_matched)
            surprise = max(surprise - math.log10(chances), 0.0)
            name = names[at] if n_matched else ""
            findings[row] = Finding(name, surprise, n_numbers, n_matched, n_unlike, is_stray)
        return findings

    def _matches(self, names: list[str]) -> Booleans:
        """By row, statistic and column: whether the number is that, to the digits shown."""
        # Nobody rounds a mean or SD of grades to a whole grade, so there 3 stands for 3.0.
        is_coarse = (self.sd > 0) & (self.sd < 1.5 * self.steps)
        slack = 2e-7 * np.abs(self.readings)  # some programs store single precision
        allowed = self.steps / np.where(is_coarse, 20, 2) + slack
        targets = np.concatenate(list(self.statistics.values()))
        gaps = np.abs(self.readings[:, :, None] - targets)
        matches = (gaps <= allowed[:, :, None]).any(axis=0) & (self.count > 1)
        # Any 0 or 1 would pass for this ratio.
        ratio = names.index("coefficient of variation")
        matches[:, ratio : ratio + 4] &= (np.abs(self.numbers) >= 10 * self.steps[0])[:, None]
        for at in np.flatnonzero(self.under_words):
            matches[:, names.index("count"), at] = np.isin(
                self.numbers[:, at], self.word_counts[at]
            )
        return matches

    def _surprises(self, matched: Booleans) -> Floats:
        """Minus the logarithm of the chance that a subject would have the matched numbers."""
        width = self.steps[0] + 4e-7 * np.abs(self.numbers)
        ties = (np.abs(self.values[:, None] - self.numbers) <= width / 2).sum(axis=0)
        ties[self.is_finer] = 0
        # Scores may go in fives or tens, and a subject seldom has more digits than all the others.
        stride = np.gcd.reduce(np.rint(np.nan_to_num(self.values[-20:] / self.step)).astype(int))
        stride = np.gcd(stride, np.rint(self.numbers / self.step).astype(int)) * self.step
        width = np.where(self.is_finer, width / (self.count + 1), np.maximum(width, stride))
        # The tails are those of a t distribution, the heavier for knowing few rows.
        degrees = np.minimum(self.count - 1, 3)
        spread = np.sqrt(1 + ((self.numbers - self.mean) / self.sd) ** 2 / degrees)
        chance = np.where(self.sd > 0, width / (2.5 * self.sd) / spread, np.where(ties, 1, 0.1))
        # One rater's score foretells the others', and a value that has occurred can occur again.
        floor = np.maximum((ties - 0.5) / self.count, 1e-30)
        alone = np.fmax(np.where(self.sd > 0, chance / spread**degrees, chance), floor)
        given_others = np.fmax(chance / self._unexplained(), 2 * floor)
        alone[:, self.under_words], given_others[:, self.under_words] = 0.001, 0.01
        alone, given_others = -np.log10(np.minimum([alone, given_others], 1))

        def joint(cells: Booleans) -> Floats:
            lead = np.max(alone - given_others, axis=1, where=cells, initial=0)
            return lead + given_others.sum(axis=1, where=cells)

        # A row of the usual grades, or of zeros, is no surprise however many columns it has.
        return np.minimum(joint(matched & (ties > 1)), 1) + joint(matched & (ties <= 1))

    def _unexplained(self) -> Floats:
        """The share of each column's SD that the column most like it leaves."""
        deviations = np.nan_to_num(self.values - self.mean)
        squares = deviations.T**2 @ (self.values == self.values)
        shared = (deviations.T @ deviations) ** 2 / (squares * squares.T)
        np.fill_diagonal(shared, 0)
        explained = np.fmax.reduce(shared)
        # Until enough rows show otherwise, raters are taken to agree closely but not perfectly.
        explained = np.where(self.count < 8, explained.clip(0.8, 0.9), explained)
        return np.sqrt(np.maximum(1 - explained, 1e-18))

    def _strays(self) -> list[bool]:
        """Rows unlike the scores in both size and digits, or all near the mean, sum or SD."""
        if not self.is_unlike.any():
            return [False] * len(self.numbers)
        total = self.statistics["sum"][0]
        targets, scales = np.array([[self.mean, total, self.sd], [self.sd, abs(total), self.sd]])
        is_near = np.abs(self.numbers - targets[:, None]) < 0.2 * scales[:, None]
        is_near &= self.has_number.sum(axis=1, keepdims=True) > 1
        is_alien = self.is_finer & self.is_far & (self.step >= 0.01)  # else digits say little
        signs = np.array([*is_near, is_alien]) & self.is_unlike
        is_stray = (signs == self.has_number).all(axis=2).any(axis=0) & self.is_unlike.any(axis=1)
        return is_stray.tolist()
