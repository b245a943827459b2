"""`lifereward study`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from lifereward.commands.options import Json
from lifereward.commands.process import command
from lifereward.commands.study.running import run_study
from lifereward.terminal.tables import print_study


def study(
    name: Annotated[
        str, typer.Argument(metavar="STUDY", help="cpu-credit, or a file of arms and seeds.")
    ],
    overrides: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Settings for every arm.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: runs/study-NAME]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Train each arm with each seed, and compare them. The same command resumes."""
    with command():
        folder, summary = run_study(name, overrides or [], out)
    if as_json:
        print(json.dumps(summary.to_json() | {"folder": str(folder)}))
    else:
        print_study(summary)
        print(f"\nSaved in {folder}")
