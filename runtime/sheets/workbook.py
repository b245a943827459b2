"""Reads an Excel workbook."""

import warnings
import zipfile
from pathlib import Path
from typing import Any

from runtime.errors import BadInput, first_line
from runtime.sheets.sheet import CountKnown, Grid, Sheet, as_cell, only_sheet
from runtime.store.files import LARGEST

_MOST_CELLS = 5_000_000  # of one worksheet, up to its last row and column


def read_workbook(path: Path, count_known: CountKnown) -> Sheet:
    """Reads the worksheet that has the known headings. A formula gives its saved result."""
    results, formulas = _load(path, data_only=True), _load(path, data_only=False)
    grids = {}
    for worksheet in results.worksheets:
        name = f"sheet '{worksheet.title}'"
        grids[name] = _grid(worksheet, formulas[worksheet.title], f"{path}, {name}")
    return only_sheet(path, grids, count_known)


def _load(path: Path, data_only: bool) -> Any:
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked <= LARGEST:
            with warnings.catch_warnings(action="ignore"):  # of styles and the like
                return openpyxl.load_workbook(path, data_only=data_only)
    except Exception as error:  # its readers raise all kinds
        raise BadInput(f"{path}: can't be read as a workbook: {first_line(error)}.") from error
    raise BadInput(f"{path}: unpacks to more than {LARGEST // 10**6} MB. Give a part of it.")


def _grid(results: Any, formulas: Any, where: str) -> Grid:
    """Returns a worksheet's cells. Each of the rows that a merged cell spans gets its value."""
    if results.max_row * results.max_column > _MOST_CELLS:
        raise BadInput(f"{where}: spans over {_MOST_CELLS:,} cells. Delete the rows not in use.")
    grid: Grid = {}
    for number, row in enumerate(results.iter_rows(), 1):
        for cell in row:
            was_never_computed = cell.value is None and cell.data_type == "n"
            if was_never_computed and formulas[cell.coordinate].data_type == "f":
                raise BadInput(
                    f"{where}, cell {cell.coordinate}: its formula has no saved result. Open the "
                    "workbook in a spreadsheet program, and save it."
                )
            if cell.data_type == "e" and cell.value != "#N/A":
                raise BadInput(f"{where}, cell {cell.coordinate}: shows the error {cell.value}.")
        grid[number] = [as_cell(cell.value) for cell in row]
    for merged in results.merged_cells.ranges:
        column = merged.min_col - 1
        for number in range(merged.min_row + 1, merged.max_row + 1):
            grid[number][column] = grid[merged.min_row][column]
    return grid
