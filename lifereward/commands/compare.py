"""`lifereward compare`: from names of checkpoints and groups to a comparison in a folder."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from eval.benchmarks.results import Result, read_results, short_digest
from eval.comparison import pairing, writing
from eval.comparison.pairing import Comparison, Side
from lifereward.commands.options import Json
from lifereward.commands.process import command
from lifereward.terminal.tables import show_comparison
from runtime.errors import BadInput
from runtime.store.files import json_text
from runtime.store.folder import RunFolder
from runtime.store.outputs import ComparisonFiles
from runtime.store.tracking import Tracker
from training.publishing import publish_comparison
from training.run.checkpoints import Checkpoint, checkpoints, split_run_name
from training.run.manifest import Manifest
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
    sides = _sides([argument for argument in arguments if argument not in overrides])
    comparison = pairing.compare(sides)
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


def _sides(arguments: Sequence[str]) -> list[Side]:
    """Returns the sides that the arguments name, each once and under a name of its own."""
    sides: list[Side] = []
    for argument in dict.fromkeys(arguments):
        for side in _sides_named_by(argument):
            if side in sides:
                continue
            # Runs in different folders can have the same name.
            if any(earlier.name == side.name for earlier in sides):
                side = replace(side, name=f"{side.name} #{len(sides) + 1}")
            sides.append(side)
    if len(sides) < 2:
        raise BadInput(
            "There is only one checkpoint with results. Name two or more, as in RUN:base RUN:best."
        )
    return sides


def _sides_named_by(argument: str) -> list[Side]:
    """Returns the sides that one argument stands for.

    A run alone gives a side for each of its evaluated checkpoints. A group,
    [LABEL=]CHECKPOINT[,CHECKPOINT...], gives one side, and in it a run stands for its best.
    """
    label, names = _parse_group(argument)
    if not label and len(names) == 1:
        found = checkpoints(names[0])
        evaluated = [each for each in found if each.folder.benchmarks(each.number).exists()]
        return [Side(checkpoint.name, [_results(checkpoint)]) for checkpoint in evaluated or found]
    members = []
    for name in names:
        members += checkpoints(name, default="best")
    _check_group(argument, members)
    title = label or f"{members[0].name} and others"
    return [Side(title, [_results(checkpoint) for checkpoint in members])]


def _parse_group(argument: str) -> tuple[str, list[str]]:
    """Splits [LABEL=]NAME[,NAME...]. An argument that names an existing folder stays whole."""
    folder, _ = split_run_name(argument)
    if folder.root.is_dir():
        return "", [argument]
    label, listed = "", argument
    if "=" in argument:
        label, _, listed = argument.partition("=")
    names = [name for name in listed.split(",") if name]
    return label, names or [argument]


def _check_group(argument: str, members: Sequence[Checkpoint]) -> None:
    """Refuses a group in which a seed comes twice, since that would narrow the interval."""
    seeds = [Manifest.read(checkpoint.folder).settings.seed for checkpoint in members]
    if len(set(seeds)) < len(seeds):
        raise BadInput(
            f"{argument}: a group's runs must differ in their seed, and these have "
            f"{', '.join(map(str, seeds))}. To compare them with each other, leave the commas out."
        )


def _results(checkpoint: Checkpoint) -> list[Result]:
    results = read_results(checkpoint.folder.benchmarks(checkpoint.number))
    if not results:
        where = shlex.quote(f"{checkpoint.folder.root}:{checkpoint.number}")
        raise BadInput(
            f"{checkpoint.name} has no results yet. Run: lifereward eval --checkpoint {where} "
            "--bench NAME"
        )
    return results
