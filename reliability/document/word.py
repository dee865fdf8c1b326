"""A Word document, in Word's own styles so that it takes on a journal's template."""

import io
import re
from copy import deepcopy
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph

from reliability.document.blocks import Document
from reliability.document.columns import Cells
from reliability.document.grid import Grid, spanners, typeset
from reliability.document.paper import FOOTER, Passage, Picture, paper
from reliability.document.widths import FONT_SIZE, PADDING, ROWS_A_PAGE, TEXT_WIDTH, fitted

_MOST_ROWS = 100
_FIGURE_SCALE, _TALLEST_FIGURE = 0.85, 8.5  # inches
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Size, and the space before and after, in points.
_STYLES = {
    "Normal": (10, 0, 6),
    "Title": (16, 0, 4),
    "Design": (9, 0, 0),
    "Finding": (10.5, 10, 4),
    "Heading 1": (12, 11, 3),
    "Caption": (9, 10, 4),
    "Table Text": (FONT_SIZE, 1.5, 1.5),
    "Table Note": (8, 3, 0),
    "Bibliography": (8.5, 0, 2),
    "Footer": (8, 0, 0),
}
_PASSAGES = {
    "heading": "Heading 1",
    "finding": "Finding",
    "body": "Normal",
    "detail": "Normal",
    "bullet": "List Bullet",
    "reference": "Bibliography",
}


def as_word(document: Document, full: bool = False) -> bytes:
    file = _blank(_legal(document.title))
    for line in document.subtitle:
        _add_paragraph(file, "Design", line)
    for part in paper(document, full, _MOST_ROWS):
        match part:
            case Passage():
                for text in part.texts:
                    _add_paragraph(file, _PASSAGES[part.style], text)
            case Grid():
                _add_table(file, part)
            case Picture():
                _add_figure(file, part)
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def _legal(text: str) -> str:
    """A Word file cannot hold control characters."""
    return _NOT_XML.sub("\ufffd", text)


def _blank(title: str) -> WordFile:
    file = docx.Document()
    about = file.core_properties
    about.title, about.author, about.comments = title[:255], "", FOOTER
    about.created = about.modified = datetime.now(UTC)
    section = file.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = Pt((Mm(210).pt - TEXT_WIDTH) / 2)
    section.top_margin = section.bottom_margin = Mm(20)
    _set_styles(file.styles)
    footer = section.footer.paragraphs[0]
    footer.text = f"{FOOTER}. Page "
    footer._p.append(_element("fldSimple", instr="PAGE"))
    _add_paragraph(file, "Title", title)
    return file


def _set_styles(styles: Any) -> None:
    for name, (size, before, after) in _STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        font, spacing = styles[name].font, styles[name].paragraph_format
        font.size, font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        font.bold = name in ("Title", "Heading 1", "Finding")
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.1 if name in ("Normal", "Finding") else 1
    styles["Normal"].font.name = "Arial"
    for name in ("Title", "Heading 1"):
        styles[name].element.rPr._remove_rFonts()  # so that they take the body's font
    hanging = styles["Bibliography"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Pt(14), Pt(-14)


def _add_paragraph(file: WordFile, style: str, text: str = "") -> Paragraph:
    paragraph = file.add_paragraph(_legal(text))
    _set_style(paragraph, style)
    return paragraph


def _set_style(paragraph: Paragraph, name: str) -> None:
    """By its ID: given its name, python-docx would search all the styles each time."""
    paragraph._p.style = None if name == "Normal" else name.replace(" ", "")


def _add_caption(file: WordFile, number: str, caption: str) -> Paragraph:
    paragraph = _add_paragraph(file, "Caption")
    paragraph.add_run(f"{number}. ").bold = True
    paragraph.add_run(_legal(caption))
    return paragraph


def _add_figure(file: WordFile, picture: Picture) -> None:
    paragraph, plot = file.add_paragraph(), picture.plot
    paragraph.paragraph_format.keep_with_next = True
    paragraph.paragraph_format.space_before, paragraph.paragraph_format.space_after = Pt(12), Pt(0)
    width, height = plot.size
    scale = min(_FIGURE_SCALE, TEXT_WIDTH / 72 / width, _TALLEST_FIGURE / height)
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png(300)), Inches(scale * width))
    shape._inline.docPr.set("descr", _legal(plot.caption))  # read aloud by screen readers
    _add_caption(file, picture.number, plot.caption).paragraph_format.space_before = Pt(2)


def _add_table(file: WordFile, grid: Grid) -> None:
    for index, (columns, widths) in enumerate(fitted(grid.columns)):
        caption = grid.caption + " (continued)" * bool(index)
        _add_caption(file, grid.number, caption).paragraph_format.keep_with_next = True
        table = _empty_table(file, widths)
        _fill(table, columns, grid.marks)
    above = [cell.paragraphs[0] for cell in table.rows[-1].cells]
    for mark, text in grid.footnotes:
        for paragraph in above:
            paragraph.paragraph_format.keep_with_next = True
        above = [_add_paragraph(file, "Table Note")]
        if mark:
            above[0].add_run(f"{mark} ").font.superscript = True
        above[0].add_run(_legal(text))


def _empty_table(file: WordFile, widths: list[float]) -> Table:
    table = file.add_table(0, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    margins = _element("tblCellMar")
    margins.extend(_element(side, w=str(20 * PADDING), type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    return table


def _fill(table: Table, columns: list[Cells], marks: list[str]) -> None:
    blank = cache(partial(_blank_row, table, columns))

    def add_row(texts: list[str], heading: bool, together: bool) -> list[_Cell]:
        """Copying a row is several times as fast as formatting its cells."""
        table._tbl.append(row := deepcopy(blank(heading, together)))
        for run, text in zip(list(row.iter(qn("w:r"))), texts, strict=True):
            run.text = _legal(text)
        return [_Cell(cell, table) for cell in row.tc_lst]

    if runs := spanners(columns):
        _span(add_row([""] * len(columns), True, True), runs)
    for cell in add_row([column.heading for column in columns], True, True):
        _rule(cell, ["bottom"] if runs else ["top", "bottom"])
        cell._tc.get_or_add_tcPr().append(_element("vAlign", val="bottom"))
    for row, mark in enumerate(marks):
        texts = [typeset(c.texts[row]) if c.numeric else c.texts[row] for c in columns]
        cells = add_row(texts, False, row + 1 < len(marks) <= ROWS_A_PAGE)
        if mark:
            cells[0].paragraphs[0].add_run(mark).font.superscript = True
    for cell in cells:
        _rule(cell, ["bottom"])


def _blank_row(table: Table, columns: list[Cells], heading: bool, together: bool) -> Any:
    row = table.add_row()
    for flag in ("cantSplit", "tblHeader")[: 1 + heading]:
        row._tr.get_or_add_trPr().append(_element(flag))
    for cell, column in zip(row.cells, columns, strict=True):
        paragraph = cell.paragraphs[0]
        _set_style(paragraph, "Table Text")
        paragraph.add_run().bold = heading or None
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if column.numeric else None
        paragraph.paragraph_format.keep_with_next = together or None
    table._tbl.remove(row._tr)
    return row._tr


def _span(cells: list[Any], runs: list[tuple[str, int]]) -> None:
    for over, n_columns in runs:
        cell, cells = cells[0].merge(cells[n_columns - 1]), cells[n_columns:]
        cell.paragraphs[0].runs[0].text = _legal(over)
        cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        for spare in cell.paragraphs[1:]:
            cell._tc.remove(spare._p)
        _rule(cell, ["top", "bottom"] if over else ["top"])


def _rule(cell: Any, sides: list[str]) -> None:
    borders = _element("tcBorders")
    borders.extend(_element(side, val="single", sz="6") for side in sides)
    cell._tc.get_or_add_tcPr().append(borders)


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): text for name, text in attributes.items()})
