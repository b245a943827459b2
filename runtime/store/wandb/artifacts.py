"""A checkpoint as a W&B artifact, which needs no copy of any file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runtime.store.files import json_digest, write_json
from runtime.store.folder import RunFolder

SCORES_VERSION = 1


def checkpoint_artifact(
    run: Any, folder: RunFolder, metadata: Mapping[str, Any], adapter: Path | None, is_best: bool
) -> Any:
    """Returns a version of the run's one model artifact, with the adapter's files if given one."""
    import wandb

    collection = re.sub(r"[^a-zA-Z0-9_.-]", "-", f"adapter-{run.id}")
    artifact = wandb.Artifact(collection, type="model", metadata=dict(metadata))
    files = {file.name: file for file in adapter.iterdir()} if adapter else {}
    # W&B makes no new version for new metadata alone, so the scores are part of the content too.
    digest = json_digest(metadata)
    if is_best and adapter:
        files["scores.json"] = folder.sent_to_wandb.with_name(f"scores-{digest}.json")
        write_json(files["scores.json"], {"version": SCORES_VERSION, **metadata})
    elif is_best:
        artifact.add_reference(f"lifereward:{digest}", name="scores", checksum=False)
    for name, file in files.items():
        # By default, W&B would keep two copies in the home folder.
        entry = artifact.add_file(str(file.absolute()), name, skip_cache=True, policy="immutable")
        if run.offline:  # the run folder may lie elsewhere by the time that it is synced
            entry.local_path = str(file.relative_to(folder.root))
    return artifact
