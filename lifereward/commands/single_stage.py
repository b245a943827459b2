"""What `score` and `train` share: each runs one stage of an existing run, with other settings."""

from collections.abc import Sequence
from dataclasses import replace

from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from sim.tree import is_complete
from training.run.manifest import Manifest
from training.settings import with_sections


def with_stage_settings(
    stored: Manifest,
    folder: RunFolder,
    sections: tuple[str, ...],
    config: str | None,
    overrides: Sequence[str],
) -> Manifest:
    """Returns the run's manifest with these sections changed. Refuses overrides of any other."""
    settings = with_sections(stored.settings, str(folder.manifest), sections, config, overrides)
    for override in overrides:
        key = override.partition("=")[0]
        if key.split(".")[0] not in (*sections, "wandb"):
            keys = " and ".join(f"{section}.*" for section in sections)
            raise BadInput(f"command line: {key}: is fixed by the run. This command takes {keys}.")
    return replace(stored, settings=settings)


def latest_rollout(folder: RunFolder) -> int:
    """Returns the last iteration that has a complete rollout, or 1 if none has."""
    following = folder.trained + 1
    return following if is_complete(folder.rollout(following)) else max(1, folder.trained)
