"""Weighs a block's marks and arithmetic: it is certainly a summary, unclear, or data."""

from collections.abc import Iterable

from reliability.data.files.summaries.arithmetic import MINOR, Finding
from reliability.data.files.summaries.marks import Mark

# Levels of `Finding.surprise`.
NOTABLE, RARE, SUSPECT, CERTAIN, BEYOND_DOUBT = 1.3, 2.2, 3.5, 5.0, 8.0
FEWEST_SUBJECTS, _FEWEST_FOR_STRAYS = 5, 8
_LARGEST_APART = 3  # more rows than this after a blank one are a second group of subjects


class Block:
    """Consecutive rows, with what the arithmetic and the marks say of each."""

    def __init__(self, findings: dict[int, Finding], marks: list[int], n_subjects: int) -> None:
        self.findings, self.marks, self.n_subjects = findings, marks, n_subjects
        self.start, self.first = next(iter(findings.items()))
        self.opening = next((mark for mark in marks if mark != Mark.CONTINUES), Mark.CONTINUES)
        rows = zip(findings.values(), marks, strict=True)
        scored = [(finding, mark) for finding, mark in rows if finding.n_numbers]
        self.unnumbered = [finding for finding, mark in scored if mark != Mark.CONTINUES]
        self.telling = [finding for finding in self.unnumbered if finding.surprise]
        self.is_ranked = all(finding.is_ranked for finding in self.telling)
        self.exact = {finding.statistic for finding in self.unnumbered if finding.is_exact}
        # Each statistic counts once, and each further row that looks like a subject has a price.
        surprises = _by_statistic(self.telling)
        prices = [((not f.is_exact) + (not f.n_unlike)) / 2 * (m < Mark.BLANK) for f, m in scored]
        self.evidence = sum(surprises.values()) - sum(prices) + min(prices, default=0.0)

    def is_certain(self, surcharge: float = 0.0) -> bool:
        """`surcharge` is for a block that had more chances than the one at the foot."""
        if self.opening < Mark.BLANK:
            is_usual = any(finding.statistic not in MINOR for finding in self.telling)
            return self.evidence >= CERTAIN + surcharge and is_usual and not self.is_ranked
        # A word among numbered IDs may be a subject's too, so it never excuses a weak match.
        needed = NOTABLE if any(finding.n_unlike for finding in self.telling) else SUSPECT
        needed += surcharge + min(sum(not (f.is_exact or f.n_unlike) for f in self.unnumbered), 2)
        return self.evidence >= needed and (len(self.exact) > 1 or not self.is_ranked)

    def is_unclear(self) -> bool:
        """Whether rows that are not certainly a summary are still too odd to pass for subjects."""
        if not self.unnumbered:
            # An average subject stays, even one whose scores were filled in with the means.
            surprises = _by_statistic(f for f in self.findings.values() if not f.is_ranked)
            atypical = sum(surprises[name] for name in surprises.keys() - {"mean", "median"})
            return sum(surprises.values()) >= BEYOND_DOUBT and atypical >= NOTABLE
        if self.opening >= Mark.BLANK:
            needed = NOTABLE
        elif self.is_ranked:
            needed = RARE if {"minimum", "maximum"} <= self.exact else float("inf")
        else:
            is_odd = any(1 < f.n_unlike == f.n_matched == f.n_numbers for f in self.telling)
            needed = RARE if is_odd else SUSPECT
        return self.evidence >= needed or self._stands_apart()

    def _stands_apart(self) -> bool:
        """With no surprising match: an ICC, a mean that is out of date, a median of grades."""
        rows = self.unnumbered
        has_few_subjects = self.n_subjects < FEWEST_SUBJECTS and not rows[0].n_unlike
        if has_few_subjects or Mark.CONTINUES in self.marks:
            return False
        odd = [f.is_unlike or (f.is_exact and f.statistic not in MINOR) for f in rows]
        if self.opening == Mark.FOREIGN:
            return all(odd) or (odd[0] and rows[0].n_numbers > 1)
        if self.opening == Mark.APART and len(rows) <= _LARGEST_APART:
            return all(odd)
        return self.n_subjects >= _FEWEST_FOR_STRAYS and all(finding.is_stray for finding in rows)

    def fits_as_well(self, other: "Block") -> bool:
        """Whether the rows that are in both match as many numbers here as there."""
        shared = self.findings.keys() & other.findings.keys()
        return all(self.findings[row].n_matched >= other.findings[row].n_matched for row in shared)

    def opens_oddly(self) -> bool:
        return self.marks[0] >= Mark.BLANK or self.first.is_stray

    def may_start_at(self, shorter: "Block") -> bool:
        """Whether the first row could be a subject, whom the rest of this block summarises."""
        has_only_ranks = all(finding.is_ranked for finding in shorter.unnumbered)
        if self.opening >= Mark.BLANK and self.first.is_exact and has_only_ranks:
            return False  # extremes come out the same with or without most rows
        is_open = self.marks[0] != Mark.CONTINUES and _is_ordinary(self.first)
        return is_open and shorter.fits_as_well(self)

    def summary_rows(self) -> dict[int, Finding] | None:
        """Those of a certain block, less subjects added later. None if a row may be either."""
        summary: dict[int, Finding] = {}
        for (row, finding), mark in zip(self.findings.items(), self.marks, strict=True):
            if mark == Mark.CONTINUES:  # but a percentile's label, P25, can pass for a patient's
                is_telling = finding.n_unlike or (summary and finding.surprise >= NOTABLE)
                if finding.is_exact and is_telling:
                    return None
                continue
            # A summary may be older than the last subjects, so leaving a row out proves little.
            is_open = mark == Mark.NONE or self.marks[0] == Mark.CONTINUES
            is_backed = finding.is_exact and (summary or max(self.marks) < Mark.BLANK)
            if mark == Mark.NONE and Mark.FOREIGN in self.marks:  # 28b among numbered subjects
                is_backed = is_backed and finding.surprise >= NOTABLE
            if is_open and _is_ordinary(finding) and not is_backed:
                return None
            summary[row] = finding
        return summary


def _by_statistic(findings: Iterable[Finding]) -> dict[str, float]:
    """The greatest surprise of each."""
    return {finding.statistic: finding.surprise for finding in sorted(findings)}


def _is_ordinary(finding: Finding) -> bool:
    """Whether a subject could well have the row's numbers."""
    is_rare = finding.surprise >= RARE and not finding.is_ranked
    is_odd = finding.is_unlike or (finding.is_exact and finding.n_unlike)
    return finding.n_numbers > 0 and not is_odd and not is_rare
