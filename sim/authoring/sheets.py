"""Reads CSV and TSV files as spreadsheets save them, and numbers as people type them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from runtime.errors import BadInput
from runtime.store.files import read_text

_HEADER_WITHIN = 30  # rows; titles and notes may stand above it
# A currency is a sign, which `_plain_spelling` turns into $, or one of the common ISO 4217 codes.
# Any three capitals wouldn't do: `2 MIL` would be read as 2.
_CURRENCY = r"(?:US|[ACR])?\$|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN"
# The words and signs that may stand beside a number, by field.
_UNITS = {
    "age": r"(?:years?|yrs?\.?|y)(?:[ -]old)?|y/?o|ans|años|jahre|岁",
    "savings": _CURRENCY,
    "wage": rf"{_CURRENCY}|(?:/|a |per ) ?day",
}
_SCIENTIFIC = re.compile(r"-?\d(\.\d+)?[eE][-+]?[01]?\d")  # as in 3.4E+01
_AMOUNT = (
    # Digits in groups, as in 1,200 or 1'200 or 1,20,000,
    r"(?:(?P<grouped>[1-9]\d{0,2}(?P<by>[,.'\u2019 ])(?:\d{2,3}(?P=by))*\d{3})"
    # or plain digits;
    r"|(?P<plain>\d{1,15}))"
    # then decimals, and a k for thousands.
    r"(?:[.,](?P<fraction>\d+))?(?P<kilo> ?k\b)?"
)


@dataclass(frozen=True)
class Sheet:
    """A table's headings, and the rows below them."""

    header: list[str]
    rows: dict[int, list[str]]  # by the number that a spreadsheet shows; none is blank


class _Header(NamedTuple):
    delimiter: str
    row_number: int
    cells: list[str]


def read_sheet(path: Path, recognised: Callable[[list[str]], int]) -> Sheet:
    """Reads a CSV or TSV file.

    `recognised` counts the known headings in a row. The delimiter and the header row are those
    that give the highest count.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: is a workbook. Save the sheet as CSV, and import that.")
    text = read_text(path)
    delimiters = ",;\t|"
    declared = re.match(r'"?sep=(.)"?.*\n', text, re.IGNORECASE)  # Excel's optional first line
    if declared:
        delimiters = declared[1]
        text = text[declared.end() :]
    readings = {delimiter: _parse_rows(text, delimiter) for delimiter in delimiters}

    candidates = []
    for delimiter, (rows, _) in readings.items():
        for row_number, row in enumerate(rows[:_HEADER_WITHIN], 1):
            candidates.append(_Header(delimiter, row_number, row))
    no_header = _Header(delimiters[0], 0, [])
    header = max(candidates, key=lambda candidate: recognised(candidate.cells), default=no_header)

    rows, error = readings[header.delimiter]
    if "field limit" in error:
        raise BadInput(
            f"{path}, row {len(rows) + 1}: a cell has more than {csv.field_size_limit():,} "
            "characters. Shorten it, or close its quotation marks."
        )
    if error:
        raise BadInput(
            f"{path}, row {len(rows) + 1}: not valid CSV ({error}). Close its quotation marks, "
            "and double those inside a cell."
        )
    below = enumerate(rows[header.row_number :], header.row_number + 1)
    filled = {row_number: row for row_number, row in below if any(row) and row != header.cells}
    return Sheet(header.cells, filled)


def _parse_rows(text: str, delimiter: str) -> tuple[list[list[str]], str]:
    """Returns the rows as far as they can be read, and the error that ended them, if any."""
    rows = []
    # Spaces after a closing quotation mark are harmless, but `strict` would refuse them.
    text = re.sub(f'" +(?=[{re.escape(delimiter)}\n]|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            rows.append([unicodedata.normalize("NFC", cell).strip() for cell in row])
    except csv.Error as error:
        return rows, str(error)
    return rows, ""


def with_minus(text: str) -> str:
    """Returns the text with a plain minus where a word processor put a dash before a number."""
    return re.sub(r"[\u2212\u2012-\u2014](?=\W?\d)", "-", text)


def _plain_spelling(cell: str) -> str:
    """Returns the cell with $ for any currency sign, and with plain digits, spaces and minuses."""
    # Signs go first, because NFKC spells some of them out in letters.
    text = "".join("$" if unicodedata.category(char) == "Sc" else char for char in cell)
    text = unicodedata.normalize("NFKC", text)
    return with_minus(text.replace("\u2212", "-"))


def number(cell: str, of: str) -> float:
    """Returns the number in a cell of the field `of`, or raises ValueError.

    It reads `34.0`, `34 years`, `$1,200`, `1.200,50 €`, `2k` and `(50)`, which is a debt. Nothing
    here has three decimals, so a separator before three digits groups thousands. A word that is no
    unit of this field may change the meaning, as in `5 grand`, and is refused.
    """
    text = _plain_spelling(cell)
    if _SCIENTIFIC.fullmatch(text):
        return float(text)
    before = rf"(?P<before>(?:[-+(~ ]|{_UNITS[of]}){{0,6}})"
    after = rf"(?P<after>(?:[-.,) ]|{_UNITS[of]}){{0,8}})"
    found = re.fullmatch(before + _AMOUNT + after, text, re.IGNORECASE)
    if not found:
        raise ValueError(
            f"'{cell:.60}' is not a number. Write it in digits alone, as in 34 or -1200."
        )
    whole = re.sub(r"\D", "", found["grouped"] or found["plain"])
    fraction = found["fraction"] or "0"
    value = float(f"{whole}.{fraction}")
    if found["kilo"]:
        value *= 1000
    is_negative = "-" in found["before"] or "(" in found["before"] or found["after"] == "-"
    return -value if is_negative else value
