"""What the arguments of `compare` name: checkpoints, and groups of seeds."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from eval.benchmarks.results import Result
from eval.comparison.pairing import Side
from eval.yardsticks import LIFE
from runtime.errors import BadInput
from training.run.checkpoints import Checkpoint, checkpoints, split_run_name
from training.run.identity import read_verdict
from training.run.inputs import changed_inputs, whole_of
from training.run.manifest import ORIGIN, Manifest

_Arm = Literal["trained", "control", "other"]


class Entrant(NamedTuple):
    """One side of a comparison, and the part that it has in an experiment."""

    side: Side
    arm: _Arm


def find_entrants(arguments: Sequence[str]) -> list[Entrant]:
    """Returns what the arguments name, each once and under a name of its own."""
    entrants: list[Entrant] = []
    for argument in dict.fromkeys(arguments):
        for name, members in _named_by(argument):
            side = Side(name, [_results(checkpoint) for checkpoint in members])
            if any(earlier.side == side for earlier in entrants):
                continue
            # Runs in different folders can have the same name.
            if any(earlier.side.name == name for earlier in entrants):
                side = replace(side, name=f"{name} #{len(entrants) + 1}")
            entrants.append(Entrant(side, _arm_of(members[0])))
    if len(entrants) < 2:
        raise BadInput(
            "There is only one checkpoint with results. Name two or more, as in RUN:base RUN:best."
        )
    return entrants


def _arm_of(checkpoint: Checkpoint) -> _Arm:
    manifest = Manifest.read(checkpoint.folder)
    if manifest.settings.accept.rule == "random" and manifest.kind == "training":
        # Its earlier checkpoints are the base, or copies of its parent's.
        return "control" if checkpoint.number >= manifest.first_own_iteration else "other"
    return "trained" if checkpoint.number else "other"


def _named_by(argument: str) -> list[tuple[str, list[Checkpoint]]]:
    """Returns the name and the members of each side that one argument stands for.

    A run alone gives a side for each of its evaluated checkpoints. A group,
    [LABEL=]CHECKPOINT[,CHECKPOINT...], gives one side, and in it a run stands for its best.
    """
    label, names = _parse_group(argument)
    if not label and len(names) == 1:
        found = checkpoints(names[0])
        evaluated = [each for each in found if each.folder.benchmarks(each.number).exists()]
        return [(checkpoint.name, [checkpoint]) for checkpoint in evaluated or found]
    members, recipes = [], []
    for name in names:
        for checkpoint in checkpoints(name, default="best"):
            members.append(checkpoint)
            recipes.append(_recipe(checkpoint, is_best=split_run_name(name)[1] in (None, "best")))
    _check_group(argument, members, recipes)
    return [(label or f"{members[0].name} and others", members)]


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


def _recipe(checkpoint: Checkpoint, is_best: bool) -> dict[str, Any]:
    """Returns all that made a checkpoint what it is, apart from its seed."""
    manifest = Manifest.read(checkpoint.folder)
    recipe = dict(manifest.inputs)
    for key in ("seed", "eval.test_worlds"):
        recipe.pop(key, None)
    recipe[ORIGIN] = manifest.first_own_iteration
    recipe["the version that began it"] = manifest.keeps_optimizer
    verdict = read_verdict(manifest, checkpoint.folder) if is_best else None
    if not verdict:
        recipe.pop("eval.validation_worlds", None)
        return recipe | {"the checkpoint": checkpoint.number}
    rewards = (
        result.rewards.get(verdict.get("selected_by", LIFE)) for result in checkpoint.results()
    )
    return recipe | {
        "the checkpoint": "best",
        "iterations": verdict.get("iterations"),
        "eval.every": manifest.settings.eval.every,
        "eval.select_by": next(filter(None, rewards), None),
        "guard.stop": manifest.settings.guard.stop and manifest.settings.guard,
    }


def _check_group(
    argument: str, members: Sequence[Checkpoint], recipes: Sequence[Mapping[str, Any]]
) -> None:
    """Refuses a group unless its runs differ in their seed, and in nothing else."""
    apart = "To compare them with each other, leave the commas out."
    unlike = {whole_of(key) for other in recipes for key in changed_inputs(recipes[0], other)}
    if unlike:
        raise BadInput(
            f"{argument}: a group's runs may differ only in their seed, and these differ in "
            f"{', '.join(sorted(unlike))}. {apart}"
        )
    seeds = [Manifest.read(checkpoint.folder).settings.seed for checkpoint in members]
    if len(set(seeds)) < len(seeds):  # that would narrow the interval
        raise BadInput(
            f"{argument}: a group's runs must differ in their seed, and these have "
            f"{', '.join(map(str, seeds))}. {apart}"
        )


def _results(checkpoint: Checkpoint) -> list[Result]:
    results = checkpoint.results()
    if not results:
        where = shlex.quote(f"{checkpoint.folder.root}:{checkpoint.number}")
        raise BadInput(
            f"{checkpoint.name} has no results yet. Run: lifereward eval --checkpoint {where} "
            "--bench NAME"
        )
    return results
