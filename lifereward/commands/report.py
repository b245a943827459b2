"""`lifereward report`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from lifereward.commands.options import Json
from lifereward.commands.process import command
from lifereward.report.page import REPORT_MARK, write_report
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from runtime.store.outputs import check_replaceable


def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, finished or not.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="[default: RUN/report.html]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write what a run found as one HTML file, which needs nothing but a browser."""
    with command():
        folder = RunFolder(run.expanduser())
        path = out.expanduser() if out else folder.report
        if path.suffix.lower() not in (".html", ".htm"):
            raise BadInput(f"--out: takes a file whose name ends in .html, and not {path}.")
        try:
            if out:
                check_replaceable(path, REPORT_MARK)
            write_report(folder, path)
        except OSError as error:
            raise BadInput(
                f"{path}: can't be written ({error.strerror}). Name another file with --out."
            ) from error
    written = {"report": str(path.resolve()), "bytes": path.stat().st_size}
    print(json.dumps(written) if as_json else written["report"])
