"""Reads CSV and TSV files, as spreadsheets save them and as people type them."""

import csv
import io
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from runtime.errors import BadInput
from runtime.sheets.sheet import HEADER_WITHIN, CountKnown, Grid, Sheet, under_headings
from runtime.store.files import read_text

_NO_DELIMITER = "\x1f"  # for a file of one column, whose commas are all text
_RULE = re.compile(r" *(:?-{3,}:?)? *")  # a cell of the line under the headings of a typed table


class _Reading(NamedTuple):
    """The rows as far as they can be read as CSV, and the error that ended them, if any."""

    grid: Grid
    error: str = ""


def read_delimited(path: Path, count_known: CountKnown) -> Sheet:
    """Reads a file as CSV, with whichever delimiter shows the most known headings.

    Where it has no commas between its cells, it may have been typed with quotation marks as text.
    """
    text, delimiter = _with_delimiter(read_text(path), count_known)
    grid, error = _parse(text, delimiter)
    if "field limit" in error:  # the library has one type of error
        raise BadInput(
            f"{path}, row {len(grid) + 1}: a cell has more than {csv.field_size_limit():,} "
            "characters. Shorten it, or close its quotation marks."
        )
    fused_row = _fused_row(grid, delimiter)
    if not (error or fused_row):
        return under_headings(grid, count_known)

    as_typed = _line_by_line(text, delimiter, count_known)
    if as_typed and delimiter in ("\t", _NO_DELIMITER):
        return as_typed
    if error:
        raise _bad_quotes(path, len(grid) + 1, error)
    if as_typed and fused_row:
        raise _bad_quotes(path, fused_row, "a quoted cell takes in the next row")
    return under_headings(grid, count_known)


def _with_delimiter(text: str, count_known: CountKnown) -> tuple[str, str]:
    """Returns the text, without the line in which Excel may name its delimiter, and that."""
    candidates = ",;\t|"
    if declared := re.match(r'"?sep=(.)"?.*\n', text, re.IGNORECASE):
        text, candidates = text[declared.end() :], declared[1]
    headers = {
        candidate: under_headings(_parse(text, candidate, HEADER_WITHIN).grid, count_known).header
        for candidate in candidates
    }
    delimiter = max(headers, key=lambda candidate: count_known(headers[candidate]))
    return text, _NO_DELIMITER if len(headers[delimiter]) == 1 else delimiter


def _parse(text: str, delimiter: str, most_rows: int | None = None) -> _Reading:
    reading = _parse_strictly(text, delimiter, most_rows)
    if not reading.error:
        return reading
    # Spaces after a closing quotation mark are harmless, but `strict` refuses them.
    closing_mark = '(?<!")("(?:"")*)'
    tidied = re.sub(f"{closing_mark} +(?=[{re.escape(delimiter)}\n]|$)", r"\1", text)
    return _parse_strictly(tidied, delimiter, most_rows)


def _parse_strictly(text: str, delimiter: str, most_rows: int | None) -> _Reading:
    grid: Grid = {}
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, row in enumerate(islice(reader, most_rows), 1):
            grid[number] = [] if all(map(_RULE.fullmatch, row)) else row
    except csv.Error as error:
        return _Reading(grid, str(error))
    return _Reading(grid)


def _fused_row(grid: Grid, delimiter: str) -> int | None:
    """Returns the first row in which a stray quotation mark may have taken in the next rows.

    Prose has commas, so between those it takes a cell that the mark for inches seems to close.
    """
    for number, row in grid.items():
        for cell in row:
            if "\n" in cell and delimiter in cell and (delimiter == "\t" or cell[-1].isdigit()):
                return number
    return None


def _line_by_line(text: str, delimiter: str, count_known: CountKnown) -> Sheet | None:
    """Returns each line as a row, with quotation marks as text, if each is a whole row then."""
    lines = enumerate(text.split("\n"), 1)
    sheet = under_headings({n: line.split(delimiter) for n, line in lines}, count_known)
    are_whole = all(row[0] and len(row) == len(sheet.header) for row in sheet.rows.values())
    return sheet if are_whole else None


def _bad_quotes(path: Path, row: int, cause: str) -> BadInput:
    return BadInput(
        f"{path}, row {row}: not valid CSV ({cause}). Close its quotation marks, and double those "
        "inside a cell."
    )
