"""`--from RUN:ITERATION`: a new run that begins with a copy of another's rollouts."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from runtime.errors import BadInput
from runtime.store.files import read_jsonl, write_jsonl
from runtime.store.folder import RunFolder
from runtime.store.tracking import METRICS_VERSION
from sim.tree import is_complete
from training.run.checkpoints import split_run_name
from training.run.identity import audit
from training.run.manifest import AFTER_ROLLOUT, ORIGIN, Manifest
from training.settings import Settings, with_sections


@dataclass(frozen=True)
class Origin:
    """The old run. The new one gets its checkpoints before `iteration`, and that one's rollout."""

    folder: RunFolder
    manifest: Manifest
    iteration: int

    @classmethod
    def find(cls, name: str) -> Self:
        folder, number = split_run_name(name)
        if not (number and number.isdecimal() and int(number)):
            raise BadInput(f"--from: write RUN:ITERATION, as in runs/mine:1, not '{name}'.")
        manifest, root = Manifest.read(folder), folder.root
        if manifest.kind != "training":
            raise BadInput(f"--from: {root} holds a run of {manifest.kind}, not of training.")
        audit(manifest, folder).refuse_beyond(int(number) - 1)
        if int(number) > folder.trained + 1 or not is_complete(folder.rollout(int(number))):
            raise BadInput(f"--from: {root} has no finished rollout of iteration {number}.")
        return cls(folder, manifest, int(number))

    @property
    def digests(self) -> dict[str, str]:
        return {ORIGIN: f"{self.manifest.wandb_id}:{self.iteration}"}

    def settings(self, config: str | None, overrides: Sequence[str]) -> Settings:
        source = str(self.folder.manifest)
        return with_sections(self.manifest.settings, source, AFTER_ROLLOUT, config, overrides)

    def check(self, manifest: Manifest, folder: RunFolder) -> None:
        """Refuses a new run whose settings don't fit what it would inherit."""
        was, now = self.manifest.settings, manifest.settings
        if folder.root.resolve().is_relative_to(self.folder.root.resolve()):
            raise BadInput(
                f"--out: name a folder outside {self.folder.root}, which stays as it is."
            )
        faults = manifest.conflicts(self.manifest, trained=False, origin=False)
        if was.accept.forks != now.accept.forks:
            faults.append(f"accept.rule={now.accept.rule} needs rollouts of another shape")
        for key in ("train.rank", "train.layers", "train.modules"):
            if self.iteration > 1 and was.value_of(key) != now.value_of(key):
                faults.append(f"its earlier adapters have {key}={was.value_of(key)}")
        continued = self.iteration > 1 and now.train.init == "continue"
        if continued and now.train.whiten and not was.train.whiten:
            faults.append("train.whiten needs a new adapter, as with train.init=base")
        if now.iterations < self.iteration:
            faults.append(f"iterations={now.iterations} ends before that iteration")
        if faults:
            raise BadInput(
                f"--from: the rollouts of {self.folder.root} don't fit: {'; '.join(faults)}. "
                "Change only reward.*, accept.* and train.*, or start without --from."
            )

    def copy_to(self, manifest: Manifest, folder: RunFolder) -> None:
        """Makes the new run's folder, whole or not at all, unless it is being resumed."""
        if folder.manifest.exists():
            return
        root = folder.root.resolve()
        scratch = RunFolder(root.with_name(f".{root.name}.partial"))
        with scratch.locked():
            for leftover in filter(Path.is_dir, list(scratch.root.iterdir())):
                shutil.rmtree(leftover)
            for path in self._inherited():
                copy = scratch.root / path.relative_to(self.folder.root)
                shutil.copytree(path, copy, dirs_exist_ok=True)
            write_jsonl(scratch.metrics, self._metrics())
            manifest.write(scratch)
        scratch.root.replace(root)

    def _inherited(self) -> Iterator[Path]:
        """Yields the folders to copy. No adapter's test is, since the best is yet to be chosen."""
        source = self.folder
        paths = [*source.of_the_base, source.rollout(self.iteration)]
        for number in range(1, self.iteration):
            paths += [source.iteration(number), source.held_out("validation", number)]
            paths += source.transcripts(number)
        return filter(Path.exists, paths)

    def _metrics(self) -> list[dict[str, object]]:
        """Returns the metrics of earlier iterations that won't be worked out again."""
        path = self.folder.metrics
        return [
            row
            for row in (read_jsonl(path, METRICS_VERSION) if path.exists() else [])
            if row["stage"] in ("rollout", "accept", "train") and row["iteration"] < self.iteration
        ]
