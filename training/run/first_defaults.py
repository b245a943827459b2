"""Lets a command resume the run that it began while `fork` and plain LoRA were the defaults."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.folder import RunFolder
from training.run.manifest import Kind, Manifest
from training.run.plan import default_folders, make_plan
from training.settings import Settings, load_settings


def settings_for_run(
    config: str, overrides: Sequence[str], kind: Kind, out: Path | None
) -> Settings:
    """Returns what the command meant when it began its run or, for a new run, what it means now."""
    for folder, stored in _first_runs(config, out):
        with suppress(BadInput):  # the command is one that couldn't have been given then
            settings = load_settings(config, overrides, first_defaults=True)
            if out or _leads_to(folder, stored, settings, kind, config):
                say(f"{folder.root} keeps the defaults that it began with.")
                return settings
    return load_settings(config, overrides, trains=kind == "training")


def _leads_to(
    folder: RunFolder, stored: Manifest, settings: Settings, kind: Kind, config: str
) -> bool:
    """Whether these settings name that folder. The slow look at their files comes last."""
    if not replace(stored, kind=kind, settings=settings).extends(stored):
        return False
    return make_plan(settings, kind, None, config, trains=False).folder == folder


def _first_runs(config: str, out: Path | None) -> Iterator[tuple[RunFolder, Manifest]]:
    for folder in [RunFolder(out.expanduser())] if out else default_folders(config):
        with suppress(BadInput):  # it is no run that can be read
            manifest = Manifest.read(folder)
            if manifest.first_defaults:
                yield folder, manifest
