"""Looks for summaries at a table's foot, among its subjects and at its top."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from reliability.arrays import Booleans
from reliability.data.cells.missing import Missing
from reliability.data.files.summaries.arithmetic import Finding
from reliability.data.files.summaries.cells import ROWS_SAMPLED
from reliability.data.files.summaries.marks import LONGEST_BLOCK, Mark
from reliability.data.files.summaries.sheet import Sheet
from reliability.data.files.summaries.verdicts import FEWEST_SUBJECTS, NOTABLE, RARE, SUSPECT, Block
from reliability.data.files.table import Table, named_rows, spell
from reliability.errors import RatingsError
from reliability.words import listed

_FEWEST_IN_ONE_COLUMN, _MOST_INNER_BLOCKS, _LONGEST_OPENING = 9, 40, 4
_MOST_HIDDEN = 5  # rows of a summary that nothing sets off from the subjects

Findings = dict[int, Finding]  # by position in the table


@np.errstate(all="ignore")  # empty and constant columns give NaN, which matches nothing
def drop_summary_rows(table: Table, labels: frozenset[str], missing: Missing) -> None:
    """Remove the summaries from `table`, with a note. Refuse rows that may or may not be one."""
    if (n_rows := len(table.rows)) < 3:
        return
    if n_rows > ROWS_SAMPLED:  # a long table is worked through only if its last rows stand out
        columns = [cells[-ROWS_SAMPLED:] for cells in table.columns]
        end = replace(table, columns=columns, rows=table.rows[-ROWS_SAMPLED:])
        if not Sheet(end, labels, missing).odd_closing_rows():
            return
    sheet = Sheet(table, labels, missing)
    # A fully labelled row's one number is too easily the sum or middle of a few others.
    is_small = sheet.scores.values.shape[1] == 1 and n_rows < _FEWEST_IN_ONE_COLUMN
    if is_small and all(spell(cells[-1]) for cells in sheet.groups):
        return
    summary = {}
    if n_rows <= ROWS_SAMPLED:
        summary = _inner_summaries(sheet)
        _refuse_opening_summary(sheet)
    kept = np.ones(n_rows, dtype=bool)
    kept[list(summary)] = False
    if summary := summary | _closing_summary(sheet, kept):
        kept[list(summary)] = False
        table.notes.append(
            f"Skipped {named_rows(table.rows[~kept])} as a summary of the other rows, with their "
            f"{_statistics_in(summary) or 'statistics'} ({table.preview(min(summary))})."
        )
        table.keep_rows(kept)


def _closing_summary(sheet: Sheet, kept: Booleans) -> Findings:
    """Every start is tried, from the last row up to a little above the first that stands out."""
    n_rows, section = sheet.n_rows, np.flatnonzero(~kept).max(initial=-1) + 1
    earliest = n_rows - (1 if sheet.marks[-1] == Mark.CONTINUES else _MOST_HIDDEN)
    earliest = min([earliest, *(row - _MOST_HIDDEN for row in sheet.odd_closing_rows())])
    blocks = {}
    for start in reversed(range(max(earliest, n_rows - LONGEST_BLOCK, section, 2), n_rows)):
        if sheet.may_start_block(start):
            above = kept & (sheet.positions < start)
            sections = [above & (sheet.positions >= section)] if section else []
            blocks[start] = sheet.block(range(start, n_rows), above, *sections)
    by_evidence = sorted(blocks.values(), key=lambda block: -block.evidence)
    if best := next(filter(Block.is_certain, by_evidence), None):
        # A heading or an ICC may open the block, and the subject just above it may be average.
        longer = takewhile(Block.opens_oddly, (blocks[at] for at in blocks if at < best.start))
        block = [best, *(other for other in longer if other.fits_as_well(best))][-1]
        if (shorter := blocks.get(block.start + 1)) and block.may_start_at(shorter):
            raise _unclear(sheet, block)
        return _summary_rows(sheet, block)
    if unclear := next(filter(Block.is_unclear, by_evidence), None):
        raise _unclear(sheet, unclear)
    if blocks:
        _note_doubt(sheet.table, by_evidence[0], blocks[max(blocks)])
    return {}


def _inner_summaries(sheet: Sheet) -> Findings:
    """Subtotals, and summaries that stand first or were sorted in among the subjects."""
    is_numbered = sheet.marks == Mark.CONTINUES
    marked = ~is_numbered if is_numbered.mean() > 0.5 else sheet.marks >= Mark.BLANK
    foot = sheet.n_rows - (0 if is_numbered.any() else _MOST_HIDDEN)
    limits = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).tolist()
    runs = [range(start, stop) for start, stop in limits if stop < foot]
    if len(runs) > _MOST_INNER_BLOCKS or (sheet.is_subject & ~marked).sum() < FEWEST_SUBJECTS:
        return {}
    summary: Findings = {}
    doubtful = []
    for run in runs:
        above = ~marked & (sheet.positions < run.start)
        bodies = ~marked, above, above & (sheet.positions > max(summary, default=-1))
        block = sheet.block(run, *bodies)
        if block.is_certain(surcharge=1.0) and not block.is_ranked:
            with_next = range(run.start, run.stop + is_numbered[run.stop])
            summary |= _summary_rows(sheet, sheet.block(with_next, *bodies))
        elif Mark.FOREIGN in block.marks and (block.exact or block.first.n_unlike):
            doubtful.append(block)
    if doubtful and (summary or sum(block.evidence for block in doubtful) >= RARE):
        raise _unclear(sheet, max(doubtful, key=lambda block: block.evidence))
    return summary


def _refuse_opening_summary(sheet: Sheet) -> None:
    """Among names, or with no IDs, nothing marks a mean and SD that stand above the subjects."""
    if sheet.marks[0] != Mark.NONE or sheet.n_rows < 2 * FEWEST_SUBJECTS:
        return
    if sheet.odd_rows(range(_LONGEST_OPENING), sheet.positions >= _LONGEST_OPENING):
        for stop in range(1, _LONGEST_OPENING + 1):
            block = sheet.block(range(stop), sheet.positions >= stop)
            if len(block.exact) == stop and block.exact - {"mean", "median"} and block.is_certain():
                raise _unclear(sheet, block)


def _summary_rows(sheet: Sheet, block: Block) -> Findings:
    if (summary := block.summary_rows()) is None:
        raise _unclear(sheet, block)
    return summary


def _note_doubt(table: Table, best: Block, last: Block) -> None:
    if best.evidence >= RARE or last.first.surprise >= SUSPECT:
        findings = best.findings if best.evidence >= RARE else last.findings
        rows = [row for row, finding in findings.items() if finding.surprise]
        statistics = _statistics_in(findings) or "statistics"
        doubt = f"the numbers there equal the {statistics} of the rows above"
    elif last.opening == Mark.FOREIGN and last.unnumbered:
        rows, doubt = [-1], "its label is unlike the others"
    else:
        return
    table.notes.append(
        f"Read {named_rows(table.rows[rows])} ({table.preview(rows[0])}) as data, although "
        f"{doubt}. If this is a summary, delete it."
    )


def _statistics_in(findings: Findings) -> str:
    names = (f.statistic for f in findings.values() if f.is_exact or f.surprise >= NOTABLE)
    return listed(dict.fromkeys(names))


def _unclear(sheet: Sheet, block: Block) -> RatingsError:
    evidence = "The numbers there are unlike the ratings in the other rows"
    if statistics := _statistics_in(block.findings):
        evidence = f"Numbers there equal the {statistics} of the other rows"
    return RatingsError(
        f"It is unclear whether to read {named_rows(sheet.table.rows[list(block.findings)])} "
        f"({sheet.table.preview(block.start)}) as data or as a summary. {evidence}.\n"
        "Delete every summary row, such as a mean or a total. If these are all subjects, give "
        "every subject an ID of one pattern, such as 1, 2, 3, and move them to the middle "
        "of the table."
    )
