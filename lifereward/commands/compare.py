"""`lifereward compare`: from names of checkpoints and groups to a comparison in a folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from eval.benchmarks.results import short_digest
from eval.comparison import pairing, writing
from eval.comparison.pairing import Comparison
from lifereward.commands.entrants import Entrant, find_entrants
from lifereward.commands.options import Json
from lifereward.commands.process import command
from lifereward.terminal.tables import show_comparison
from runtime.errors import BadInput
from runtime.store.files import json_text
from runtime.store.folder import RunFolder
from runtime.store.outputs import ComparisonFiles
from runtime.store.tracking import Tracker
from training.publishing import publish_comparison
from training.settings import overridden

_STEM = "comparison"


def compare(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="CHECKPOINT...",
            help="RUN, RUN:N, RUN:base, RUN:best, or a group of seeds as LABEL=RUN,RUN,RUN. "
            "The first is the base.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="For JSON, CSV and Markdown. [default: runs/compare-HASH]"
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Put checkpoints side by side, with 95% intervals. Takes wandb.*."""
    with command():
        folder, comparison = _compare_named(names, out)
    show_comparison(comparison, "folder", folder, as_json)


def _compare_named(arguments: Sequence[str], out: Path | None) -> tuple[Path, Comparison]:
    """Compares the named checkpoints and saves the comparison. Returns its folder, and itself."""
    overrides = [argument for argument in arguments if argument.startswith("wandb.")]
    wandb = overridden({}, "command line", overrides).wandb
    comparison = _compare(find_entrants([name for name in arguments if name not in overrides]))
    if not comparison.blocks:
        reasons = comparison.unpaired or ["they have no benchmark in common."]
        raise BadInput(f"Nothing can be compared. {' '.join(reasons)}")
    digest = short_digest(comparison.to_json())
    folder = RunFolder(out.expanduser() if out else Path("runs", f"compare-{digest}"))
    if folder.manifest.exists():
        raise BadInput(f"--out: {folder.root} is a run folder. Name another.")
    with folder.locked():
        tables = {".csv": writing.as_csv(comparison), ".md": writing.markdown(comparison)}
        texts = {".json": json_text(comparison.to_json()), **tables}
        ComparisonFiles(folder.root, _STEM).write(texts)
        tracker = Tracker(folder)
        tracker.connect(wandb, f"compare-{digest}", {"checkpoints": comparison.sides})
        publish_comparison(tracker, comparison, 0)
        tracker.close(failed=False)
    return folder.root.resolve(), comparison


def _compare(entrants: Sequence[Entrant]) -> Comparison:
    """Compares each with the first, and each trained one with each control."""
    leads = [
        pairing.compare([control.side, run.side])
        for control in entrants[1:]
        if control.arm == "control"
        for run in entrants
        if run.arm == "trained"
    ]
    comparison = pairing.compare([entrant.side for entrant in entrants])
    return replace(comparison, leads=[lead for lead in leads if lead.blocks])
