"""Bytes to text."""

from reliability.errors import RatingsError

# Each further candidate makes short files in these encodings likelier to be misread.
_CANDIDATES = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp949", "gb18030"]
_LEGACY_SCRIPTS = {"cp1252": "Western European", "cp949": "Korean", "gb18030": "Chinese"}


def decode(content: bytes, file_name: str, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding is a guess."""
    if encoding is not None:
        return _decode_as(content, file_name, encoding), []
    from charset_normalizer import from_bytes

    # A table has more punctuation than prose, so no reading is ruled out for looking untidy.
    match = from_bytes(
        content, cp_isolation=_CANDIDATES, threshold=1.0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise not_text_error(file_name)
    notes = []
    if match.encoding in _LEGACY_SCRIPTS:
        notes.append(
            f"The file's encoding was guessed to be {match.encoding} "
            f"({_LEGACY_SCRIPTS[match.encoding]}); if names look wrong, pass encoding=."
        )
    return str(match), notes


def not_text_error(file_name: str) -> RatingsError:
    """The refusal of a binary file, or of text that cannot be told from one."""
    return RatingsError(
        f"{file_name} is not text in a recognised encoding, nor an Excel, SPSS (.sav), "
        "Stata (.dta) or SAS (.sas7bdat, .xpt) file.\n"
        "Export the ratings as CSV or, if this is text, pass encoding=, such as 'cp1251'."
    )


def _decode_as(content: bytes, file_name: str, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except (LookupError, TypeError):
        raise RatingsError(
            f"encoding={encoding!r} is not known. Usual ones are 'utf-8', 'utf-16', "
            "'cp1252' (Western European), 'cp949' (Korean) and 'gbk' (Chinese)."
        ) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise RatingsError(
            f"{file_name} is not in {encoding}: line {line} has the byte "
            f"{content[error.start]:#x}. Pass another encoding=, or leave it out to detect it."
        ) from None
