"""Gives a study's new run a copy of the work that it has in common with a finished one."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from runtime.config.schema import is_under
from runtime.store.folder import RunFolder
from training.run.inputs import changed_inputs
from training.run.manifest import Manifest
from training.run.plan import Plan


def share_finished_work(plan: Plan, others: Sequence[Plan]) -> None:
    """Copies the base's held-out rollouts and benchmarks, which depend on neither arm nor seed.

    Arms that differ only in their credit also share a seed's warm start.
    """
    if plan.folder.manifest.exists():
        return
    folders = (other.folder for other in others if other.folder.result.exists())
    finished = {folder: Manifest.read(folder) for folder in folders}
    ours = plan.manifest
    same_base = [run for run, theirs in finished.items() if _base(theirs) == _base(ours)]
    if not same_base:
        return
    with plan.folder.locked():
        ours.write(plan.folder)
        _copy(same_base[0].of_the_base, same_base[0], plan.folder)
        for run in same_base:
            if _has_same_warm_start(ours, finished[run]):
                warm = [run.iteration(1), run.held_out("validation", 1), *run.transcripts(1)]
                _copy(warm, run, plan.folder)


def _base(run: Manifest) -> tuple[object, ...]:
    return run.base_conditions, run.lives_conditions, run.remixed_worlds, run.engine


def _has_same_warm_start(ours: Manifest, theirs: Manifest) -> bool:
    changed = changed_inputs(theirs.inputs, ours.inputs)
    return ours.settings.is_warm_start(1) and all(is_under(key, ["accept"]) for key in changed)


def _copy(paths: Iterable[Path], source: RunFolder, target: RunFolder) -> None:
    """Copies each folder that `source` has and `target` lacks, whole or not at all."""
    for path in filter(Path.exists, paths):
        copy = target.root / path.relative_to(source.root)
        if not copy.exists():
            scratch = copy.with_name(f".{copy.name}.partial")
            shutil.copytree(path, scratch)
            scratch.replace(copy)
