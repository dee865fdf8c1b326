"""Bytes to text."""

import re
from contextlib import suppress
from itertools import islice

from reliability.data.files.table import preview
from reliability.errors import RatingsError
from reliability.messages import Message, Text

# Each further candidate makes short files in these encodings likelier to be misread.
_CANDIDATES = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp949", "gb18030"]
_LEGACY_SCRIPTS = {"cp1252": "Western European", "cp949": "Korean", "gb18030": "Chinese"}
_EAST_ASIAN = {"cp949", "gb18030"}
_WORD_OUTSIDE_ASCII = re.compile(r"[A-Za-z]{0,20}(?:[^\x00-\x7f][A-Za-z]*)+")


def decode(content: bytes, file_name: str, encoding: str | None) -> tuple[str, list[Text]]:
    """The text, and a note if its encoding is a guess."""
    if encoding is not None:
        return _decode_as(content, file_name, encoding), []
    # Other encodings are hardly ever valid UTF-8, but UTF-8's ± is also a Korean syllable.
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig"), []
    from charset_normalizer import from_bytes

    # A table has more punctuation than prose, so no reading is ruled out for looking untidy.
    matches = from_bytes(
        content, cp_isolation=_CANDIDATES, threshold=1.0, preemptive_behaviour=False
    )
    if (best := matches.best()) is None:
        raise not_text_error(file_name)
    readings = {match.encoding: match for match in matches}
    if best.encoding in _EAST_ASIAN and readings.keys() >= _EAST_ASIAN:
        korean, chinese = str(readings["cp949"]), str(readings["gb18030"])
        best = readings[_korean_or_chinese(korean, chinese, best.encoding, file_name)]
    if best.encoding not in _LEGACY_SCRIPTS:
        return str(best), []
    note = Message(
        "The file's encoding was guessed to be {encoding} ({script}), which gives {sample}; if "
        "that looks wrong, {pass} {encoding=}.",
        routine=True,
        encoding=best.encoding,
        script=_LEGACY_SCRIPTS[best.encoding],
        sample=_sample(str(best)),
    )
    return str(best), [note]


def check_encoding(encoding: str) -> None:
    """Refuse a name that Python does not know."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise RatingsError(
            Message(
                "{encoding=encoding} is not known. Usual ones are 'utf-8', 'utf-16', 'cp1252' "
                "(Western European), 'cp949' (Korean) and 'gbk' (Chinese).",
                encoding=encoding,
            )
        ) from None


def _korean_or_chinese(korean: str, chinese: str, guess: str, file_name: str) -> str:
    """Each decodes as the other. Korean is all Hangul; Chinese, read as Korean, is half Hanja."""
    letters = [letter for letter in set(korean) if letter.isalpha() and letter >= "\u3130"]
    hanja = sum(letter >= "\u4e00" and not "가" <= letter <= "힣" for letter in letters)
    if guess == "cp949" and 0 < 4 * hanja < len(letters):
        raise RatingsError(
            Message(
                "{file_name} may be Korean ({korean}) or Chinese ({chinese}).\n"
                "{Pass} {encoding='cp949'} for Korean or {encoding='gbk'} for Chinese.",
                file_name=file_name,
                korean=_sample(korean),
                chinese=_sample(chinese),
            )
        )
    return "gb18030" if hanja else "cp949"


def _sample(text: str) -> str:
    """The first words that depend on the encoding."""
    words = (word[0] for word in _WORD_OUTSIDE_ASCII.finditer(text))
    return preview(dict.fromkeys(islice(words, 3)))


def not_text_error(file_name: str) -> RatingsError:
    """The refusal of a binary file, or of text that cannot be told from one."""
    return RatingsError(
        Message(
            "{file_name} is not text in a recognised encoding, nor an Excel, SPSS (.sav), Stata "
            "(.dta) or SAS (.sas7bdat, .xpt) file.\n"
            "Export the ratings as CSV or, if this is text, {pass} {encoding=}, such as 'cp1251'.",
            file_name=file_name,
        )
    )


def _decode_as(content: bytes, file_name: str, encoding: str) -> str:
    check_encoding(encoding)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise RatingsError(
            Message(
                "{file_name} is not in {encoding}: line {line} has the byte {byte:#x}. Pass "
                "another {encoding=}, or leave it out to detect it.",
                file_name=file_name,
                encoding=encoding,
                line=line,
                byte=content[error.start],
            )
        ) from None
