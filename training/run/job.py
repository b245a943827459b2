"""One command's hold on a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runtime.config.settings import WandbSettings
from runtime.progress import say
from runtime.store.budget import Budget
from runtime.store.folder import DECISIONS, SAMPLES, RunFolder
from runtime.store.tracking import Tracker
from training.run.manifest import Manifest
from training.run.provenance import record_environment
from training.settings import Settings


@dataclass(frozen=True)
class Job:
    settings: Settings
    folder: RunFolder
    tracker: Tracker

    def adapter(self, checkpoint: int) -> Path | None:
        return checkpoint_adapter(self.settings, self.folder, checkpoint)


def checkpoint_adapter(settings: Settings, folder: RunFolder, checkpoint: int) -> Path | None:
    """Checkpoint 0 is what the run starts from."""
    return folder.adapter(checkpoint) if checkpoint else settings.policy.adapter


def budget_of(settings: Settings, folder: RunFolder) -> Budget:
    return Budget(settings.budget.tokens, folder.tokens)


def brief(settings: Settings, folder: RunFolder) -> tuple[dict[str, Any], str]:
    """The run, as an order tells it to the other ranks."""
    return settings.model_dump(mode="json"), str(folder.root.resolve())


@contextmanager
def open_job(
    manifest: Manifest, folder: RunFolder, wandb: WandbSettings | None = None
) -> Iterator[Job]:
    """`wandb` is for this command alone."""
    with folder.locked():
        say(f"{'Resuming' if folder.manifest.exists() else 'Run folder'}: {folder.root}")
        manifest = manifest.resuming(folder)  # again, now that no other job can write
        if folder.manifest.exists():
            _catch_up(Manifest.read(folder), manifest, folder)
        manifest.write(folder)
        record_environment(folder)
        settings, tracker = manifest.settings, Tracker(folder)
        tracker.connect(
            wandb or settings.wandb, manifest.wandb_id, settings.model_dump(mode="json")
        )
        failed = True
        try:
            yield Job(settings, folder, tracker)
            failed = False
        finally:
            tracker.close(failed)


def _catch_up(earlier: Manifest, now: Manifest, folder: RunFolder) -> None:
    """Deals with the changes that resuming allows."""
    was, settings = earlier.settings, now.settings
    plugin_changed = earlier.digests.get("reward.name") != now.digests.get("reward.name")
    if plugin_changed or (was.reward, was.accept) != (settings.reward, settings.accept):
        for name in (SAMPLES, DECISIONS):  # made again from the rollout, by the new settings
            (folder.iteration(folder.trained + 1) / name).unlink(missing_ok=True)
    if earlier.engine != now.engine:
        say(
            f"Warning: this run began on {earlier.engine} and goes on with {now.engine}. "
            "Checkpoints from before and after will differ in their rounding too."
        )
