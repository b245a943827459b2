"""What each stored result rests on, and the one check that it still does.

A rollout, an adapter, a score and a verdict each carry the inputs that made them. `audit` holds
those against the run as it now is, and every command that opens a run goes by it.
"""

import functools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from eval.benchmarks.results import read_results
from runtime.errors import BadInput
from runtime.models.adapters import adapter_digest, has_diverged
from runtime.store.files import read_json, text_digest
from runtime.store.folder import RunFolder
from runtime.store.stamps import changed_keys, read_stamp
from training.result import RESULT_VERSION
from training.run.manifest import Manifest

ADAPTER, ITS_WEIGHTS = "the adapter", "its own weights"


def model_inputs(manifest: Manifest, folder: RunFolder, checkpoint: int) -> dict[str, Any]:
    """Returns the digests of a checkpoint: its base's, and its adapter's."""
    return manifest.model_digests | {ADAPTER: _adapter_of(folder, checkpoint)}


def held_out_inputs(manifest: Manifest, folder: RunFolder, checkpoint: int) -> dict[str, Any]:
    return manifest.lives_conditions | model_inputs(manifest, folder, checkpoint)


def rollout_inputs(manifest: Manifest, folder: RunFolder, iteration: int) -> dict[str, Any]:
    """Returns what an iteration's rollout rests on."""
    sampler = manifest.settings.sampler_of(iteration)
    return manifest.rollout_conditions | model_inputs(manifest, folder, sampler)


def adapter_inputs(
    manifest: Manifest, folder: RunFolder, iteration: int, adapter: Path
) -> dict[str, Any]:
    """Returns what an iteration's adapter rests on, with the digest that it has now."""
    own = {ITS_WEIGHTS: adapter_digest(adapter)}
    return manifest.training_conditions | rollout_inputs(manifest, folder, iteration) | own


def verdict_inputs(manifest: Manifest, folder: RunFolder, checkpoints: int) -> dict[str, Any]:
    """Returns what a verdict on the first so many checkpoints rests on."""
    adapters = {f"adapter {n}": _adapter_of(folder, n) for n in range(1, checkpoints + 1)}
    choice = {"validation_worlds", "weeks", "select_by"}
    picked = {
        "how it was picked": text_digest(manifest.settings.eval.model_dump_json(include=choice))
    }
    return manifest.training_conditions | manifest.rollout_conditions | adapters | picked


@dataclass(frozen=True)
class Audit:
    sound: int  # the last checkpoint up to which all results still hold
    problem: str = ""  # with the one after it, and what to do

    def refuse_beyond(self, checkpoint: int) -> None:
        """Raises BadInput unless all results up to this checkpoint hold."""
        if self.problem and checkpoint > self.sound:
            raise BadInput(self.problem)


def audit(manifest: Manifest, folder: RunFolder) -> Audit:
    """Finds the first checkpoint that isn't what its results were made with. It loads no model."""
    for checkpoint in range(folder.trained + 1):
        if problem := _problem(manifest, folder, checkpoint):
            return Audit(checkpoint - 1, problem)
    missing = folder.trained + 1
    orphans = folder.made_with(missing)
    is_ahead = manifest.settings.sampler_of(missing + 1) < missing
    if is_ahead and not folder.adapter(missing + 1).exists():  # that rollout didn't wait for it
        orphans = [path for path in orphans if path != folder.iteration(missing + 1)]
    if orphans:
        return Audit(
            folder.trained,
            f"{folder.adapter(missing)} is missing. Restore it, or to train it again, delete what "
            f"came from it too: {_listed(orphans, folder)}.",
        )
    return Audit(folder.trained)


def check_run(folder: RunFolder) -> None:
    """Refuses to go on in a folder that holds any stale result."""
    if folder.manifest.exists() and (problem := audit(Manifest.read(folder), folder).problem):
        raise BadInput(problem)


def read_verdict(manifest: Manifest, folder: RunFolder) -> dict[str, Any] | None:
    """Returns what result.json holds, unless it is missing or has outlived what it rests on."""
    if not folder.result.exists():
        return None
    result = read_json(folder.result, RESULT_VERSION)
    # Its rows are named as in "iteration 2", after those of chance and the base.
    numbers = [int(row["policy"].split()[-1]) for row in result.get("validation", [])[2:]]
    last = max(numbers, default=0)
    if last > audit(manifest, folder).sound:
        return None
    if "inputs" not in result and _diverged_unnoticed(folder):
        return None
    now = verdict_inputs(manifest, folder, folder.trained)
    return None if changed_keys(result.get("inputs", {}), now) else result


def _problem(manifest: Manifest, folder: RunFolder, checkpoint: int) -> str:
    """Says what is wrong with a checkpoint, or with the results that it made, if anything is."""
    if checkpoint and (damage := _adapter_damage(manifest, folder, checkpoint)):
        derived = [folder.adapter(checkpoint), *folder.made_with(checkpoint)]
        return f"{damage} Or, to train it again, delete: {_listed(derived, folder)}."
    try:
        stale = dict(_stale_results(manifest, folder, checkpoint))
    except BadInput as error:  # a stamp is damaged
        return str(error)
    if not stale:
        return ""
    keys = dict.fromkeys(key for changed in stale.values() for key in changed)
    paths = list(stale)
    if folder.rollout(checkpoint + 1) in stale:  # all later training came from that
        paths.remove(folder.rollout(checkpoint + 1))
        paths += [folder.iteration(checkpoint + 1), *folder.made_with(checkpoint + 1)]
    return (
        f"{folder.root}: some results of checkpoint {checkpoint} are stale, since they differ from "
        f"the run in {', '.join(keys)}. Undo that, or to do them again, delete: "
        f"{_listed(paths, folder)}."
    )


def _adapter_damage(manifest: Manifest, folder: RunFolder, iteration: int) -> str:
    adapter = folder.adapter(iteration)
    try:
        now = rollout_inputs(manifest, folder, iteration)
        now[ITS_WEIGHTS] = _adapter_of(folder, iteration)
        changed = changed_keys(read_stamp(adapter), now)
    except BadInput as error:
        return str(error)
    if changed:
        return f"{adapter} differs in {changed[0]} from the one that was trained. Restore it."
    return ""


def _stale_results(
    manifest: Manifest, folder: RunFolder, checkpoint: int
) -> Iterator[tuple[Path, list[str]]]:
    """Yields each folder of a checkpoint's results that is stale, with the keys that differ."""
    expected = {folder.rollout(checkpoint + 1): rollout_inputs(manifest, folder, checkpoint + 1)}
    for split in ("validation", "test"):
        expected[folder.held_out(split, checkpoint)] = held_out_inputs(manifest, folder, checkpoint)
        if checkpoint == 0:
            expected[folder.random_baseline(split)] = manifest.lives_conditions
    for path, now in expected.items():
        if changed := changed_keys(read_stamp(path), now):
            yield path, changed
    tested_base = folder.held_out("test", 0)
    is_old_test = checkpoint == 0 and tested_base.exists() and not read_stamp(tested_base)
    if is_old_test and _diverged_unnoticed(folder):  # merging that had damaged the base
        for path in (tested_base.parent, *folder.root.glob("benchmarks/*/test-worlds-*")):
            yield path, ["the base, which a diverged adapter had damaged"]
    model = model_inputs(manifest, folder, checkpoint)
    with suppress(BadInput):  # a damaged result is named by whoever reads its scores
        for result in read_results(folder.benchmarks(checkpoint)):
            if changed := changed_keys(result.made_by, model):
                yield folder.benchmarks(checkpoint), changed


def _diverged_unnoticed(folder: RunFolder) -> bool:
    """Whether the first release, which had no guard for it, trained an adapter that diverged."""
    for adapter in map(folder.adapter, range(1, folder.trained + 1)):
        with suppress(OSError, SafetensorError):  # a damaged one is named in its turn
            if not read_stamp(adapter) and has_diverged(adapter):
                return True
    return False


def _listed(paths: list[Path], folder: RunFolder) -> str:
    return ", ".join(sorted(str(path.relative_to(folder.root)) for path in paths))


def _adapter_of(folder: RunFolder, checkpoint: int) -> str:
    if not checkpoint:
        return ""
    adapter = folder.adapter(checkpoint).resolve()
    files = [file.stat() for file in sorted(adapter.glob("adapter_*"))]
    return _hashed(adapter, tuple((file.st_size, file.st_ctime_ns) for file in files))


@functools.cache  # a large adapter takes a second to hash
def _hashed(adapter: Path, _as_last_written: object) -> str:
    return adapter_digest(adapter)
