"""CSV and TSV files as spreadsheets save them, and numbers as people type them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from runtime.errors import BadInput
from runtime.files import read_text

_HEADER_WITHIN = 30  # rows; titles and notes may stand above it


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: dict[int, list[str]]  # by the number that a spreadsheet shows; none is blank


def read_sheet(path: Path, recognised: Callable[[list[str]], int]) -> Sheet:
    """The delimiter and the header row are those with which most headings are `recognised`."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: is a workbook. Save the sheet as CSV, and import that.")
    text, delimiters = read_text(path, or_windows=True), ",;\t|"
    if declared := re.match(r'"?sep=(.)"?.*\n', text, re.IGNORECASE):
        text, delimiters = text[declared.end() :], declared[1]
    readings = {delimiter: _rows(text, delimiter) for delimiter in delimiters}
    headers = [
        (delimiter, number, row)
        for delimiter, (rows, _) in readings.items()
        for number, row in enumerate(rows[:_HEADER_WITHIN], 1)
    ]
    delimiter, top, header = max(
        headers, key=lambda found: recognised(found[2]), default=(delimiters[0], 0, [])
    )
    rows, error = readings[delimiter]
    if error:
        raise BadInput(
            f"{path}, row {len(rows) + 1}: not valid CSV ({error}). Close its quotation marks, "
            "and double those inside a cell."
        )
    below = enumerate(rows[top:], top + 1)
    return Sheet(header, {number: row for number, row in below if any(row) and row != header})


def _rows(text: str, delimiter: str) -> tuple[list[list[str]], str]:
    """As far as they can be read, and why no further."""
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


def number(cell: str) -> float:
    """Reads `34.0`, `34 years`, `$1,200`, `1.200,50 €`, `2k` and `(50)`, which is a debt.

    Nothing here has three decimals, so a separator before three digits groups thousands.
    """
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    if re.fullmatch(r"-?\d(\.\d+)?[eE][-+]?[01]?\d", text):
        return float(text)
    found = re.fullmatch(
        r"(?P<before>(?:kr\.?|Rs\.?|[^\d#<>.,a-z]){0,6}?)"  # signs and currencies, but no words
        r"(?:(?P<grouped>[1-9]\d{0,2}(?P<by>[,.'\u2019 ])(?:\d{2,3}(?P=by))*\d{3})"
        r"|(?P<plain>\d{1,15}))(?:[.,](?P<fraction>\d+))?(?P<kilo> ?[kK]\b)?(?P<after>\D*)",
        text,
    )
    if not found or re.match(r"(?i) ?(m|mn|million|thousand|bn?|万|千)\b", found["after"]):
        raise ValueError(f"'{cell:.60}' is not a number. Write it in digits, as in 34 or 1200.")
    whole = re.sub(r"\D", "", found["grouped"] or found["plain"])
    value = float(f"{whole}.{found['fraction'] or 0}") * (1000 if found["kilo"] else 1)
    return -value if re.search("[-(]", found["before"]) or found["after"] == "-" else value
