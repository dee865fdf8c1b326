"""The details of an .xlsx or .xlsm sheet. Patterns find them far faster than an XML parser."""

import posixpath
import re
from functools import cache, reduce
from xml.etree import ElementTree
from zipfile import ZipFile

from reliability.data.files.details.record import Cell, Details

_PREFIX = re.compile(rb"<(\w+:|)sheetData")
_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)""")
# A cell's attributes, its formula, and the start of its result if it has one.
_FORMULA_CELL = rb"<@c ([^>]*+)>\s*+<@f\b[^>]*+>(?:(?<=/>)|[^<]*+</@f>)\s*+(<@v>[^<]|<@is>)?"
_ADDRESS = re.compile(rb"""\br=["']([A-Z]+\d+)""")
_MERGED = re.compile(rb"""mergeCell\s[^>]*?ref=["']([A-Z]+\d+):([A-Z]+\d+)""")
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")
_TEXT_RESULT = re.compile(rb"""\bt=["']str""")
_AWAITS_CALCULATION = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")


def xlsx_details(archive: ZipFile, position: int) -> Details:
    [book_part] = [
        target for _, kind, target in _relations(archive, "") if kind.endswith("/officeDocument")
    ]
    book = read_part(archive, book_part)
    sheet = ElementTree.fromstring(book).findall("{*}sheets/{*}sheet")[position]
    [relation] = [value for name, value in sheet.items() if name.endswith("}id")]
    markup = read_part(archive, related_part(archive, book_part, relation))

    details = Details()
    start = _PREFIX.search(markup)
    prefix = start[1] if start else b""
    _add_hidden(details, markup, prefix)
    merged = _MERGED.findall(markup, markup.rfind(b"sheetData"))
    details.merged = [(_position(first), _position(last)) for first, last in merged]
    if b"</%bf>" % prefix in markup:
        _add_formulas(details, markup, prefix)
        # Excel keeps the order of its calculations, and LibreOffice signs the workbook.
        is_signed = b"Calc" in re.findall(rb'appName="(\w+)"', book)
        has_order = any(name.endswith("calcChain.xml") for name in archive.namelist())
        details.was_calculated = (is_signed or has_order) and not _AWAITS_CALCULATION.search(book)
    return details


def related_part(archive: ZipFile, part: str, relation: str) -> str:
    """The file in the archive to which `part` refers by the ID `relation`."""
    return {key: target for key, _, target in _relations(archive, part)}[relation]


def read_part(archive: ZipFile, part: str) -> bytes:
    """The names of parts ignore letter case, and some programs write them with backslashes."""
    names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    return archive.read(names[part.lower()])


def _relations(archive: ZipFile, part: str) -> list[tuple[str, str, str]]:
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(read_part(archive, posixpath.join(folder, f"_rels/{name}.rels")))
    return [
        (
            link.attrib["Id"],
            link.attrib["Type"],
            posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
        )
        for link in links
    ]


def _add_hidden(details: Details, markup: bytes, prefix: bytes) -> None:
    row_tag = b"<%brow" % prefix
    counted_to = n_rows = 0
    for match in _HIDDEN.finditer(markup):
        tag = markup[markup.rfind(b"<", 0, match.start()) : markup.find(b">", match.end())]
        attributes = dict(_ATTRIBUTE.findall(tag))
        if tag.startswith(row_tag):
            n_rows += markup.count(row_tag, counted_to, match.end())  # a row may omit its number
            counted_to = match.end()
            row = int(attributes.get(b"r", n_rows))
            details.hidden_rows.append(range(row - 1, row))
        elif tag.startswith(b"<%bcol " % prefix):
            first, last = int(attributes[b"min"]), int(attributes[b"max"])
            details.hidden_columns.append(range(first - 1, last))


def _add_formulas(details: Details, markup: bytes, prefix: bytes) -> None:
    for attributes, result in re.findall(_FORMULA_CELL.replace(b"@", prefix), markup):
        if address := _ADDRESS.search(attributes):
            details.formulas.append(cell := _position(address[1]))
            if not result and not _TEXT_RESULT.search(attributes):
                details.without_result.append(cell)


def _position(address: bytes) -> Cell:
    letters = address.rstrip(b"0123456789")
    return int(address[len(letters) :]) - 1, _column_number(letters) - 1


@cache
def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
