"""Reads CSV and TSV files, as spreadsheets save them and as people type them."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

from runtime.errors import BadInput
from runtime.sheets.sheet import HEADER_WITHIN, CountKnown, Grid, Sheet, under_headings
from runtime.store.files import read_text

_NO_DELIMITER = "\x1f"  # for a file of one column, whose commas are all text
_RULE = re.compile(r":?-{3,}:?|")  # a cell of the line under the headings of a typed table


def read_delimited(path: Path, count_known: CountKnown) -> Sheet:
    """Reads the file with the delimiter that shows the most known headings."""
    text = read_text(path)
    delimiters = ",;\t|"
    declared = re.match(r'"?sep=(.)"?.*\n', text, re.IGNORECASE)  # Excel's optional first line
    if declared:
        delimiters = declared[1]
        text = text[declared.end() :]
    headers = {
        delimiter: under_headings(_grid(text, delimiter, HEADER_WITHIN)[0], count_known).header
        for delimiter in delimiters
    }
    delimiter = max(headers, key=lambda delimiter: count_known(headers[delimiter]))
    if len(headers[delimiter]) == 1:
        delimiter = _NO_DELIMITER

    grid, error = _grid(text, delimiter)
    if "field limit" in error:
        raise BadInput(
            f"{path}, row {len(grid) + 1}: a cell has more than {csv.field_size_limit():,} "
            "characters. Shorten it, or close its quotation marks."
        )
    fused = _fused_row(grid, delimiter)
    if error or fused:
        as_typed = under_headings(_split(text, delimiter), count_known)
        lines_are_rows = all(len(row) == len(as_typed.header) for row in as_typed.rows.values())
        # Commas need quoting, but around tabs a quotation mark may be no more than text.
        if lines_are_rows and delimiter in ("\t", _NO_DELIMITER):
            return as_typed
        if error or lines_are_rows:
            raise BadInput(
                f"{path}, row {fused or len(grid) + 1}: not valid CSV "
                f"({error or 'a quoted cell takes in the next row'}). Close its quotation marks, "
                "and double those inside a cell."
            )
    return under_headings(grid, count_known)


def _grid(text: str, delimiter: str, most_rows: int | None = None) -> tuple[Grid, str]:
    """Returns the rows as far as they can be read, and the error that ended them, if any."""
    grid, error = _quoted_rows(text, delimiter, most_rows)
    if error:  # spaces after a closing quotation mark are harmless, but `strict` refuses them
        tidied = re.sub(f'" +(?=[{re.escape(delimiter)}\n]|$)', '"', text)
        return _quoted_rows(tidied, delimiter, most_rows)
    return grid, error


def _quoted_rows(text: str, delimiter: str, most_rows: int | None) -> tuple[Grid, str]:
    grid: Grid = {}
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, row in enumerate(islice(reader, most_rows), 1):
            cells = [cell.strip() for cell in row]
            grid[number] = [] if all(map(_RULE.fullmatch, cells)) else cells
    except csv.Error as error:
        return grid, str(error)
    return grid, ""


def _split(text: str, delimiter: str) -> Grid:
    """Returns each line as a row, with quotation marks as text."""
    lines = enumerate(text.split("\n"), 1)
    return {number: [cell.strip() for cell in line.split(delimiter)] for number, line in lines}


def _fused_row(grid: Grid, delimiter: str) -> int | None:
    """Returns the first row with a cell whose lines look like rows of their own.

    An unclosed quotation mark does that. In prose, a space follows a comma, except within a number.
    """
    mark = re.escape(delimiter)
    between_cells = re.compile("\t" if delimiter == "\t" else rf"{mark}[^\s\d]|\D{mark}\d")
    for number, row in grid.items():
        if any("\n" in cell and between_cells.search(cell) for cell in row):
            return number
    return None
