"""Where a model's files lie. A Hub name stands for one commit throughout a process."""

import functools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
from safetensors import SafetensorError
from transformers.utils import cached_file

from runtime.errors import BadInput, first_line, refuse_unfetched
from runtime.models.files import weight_files
from runtime.progress import say

_HUB_TIMEOUT = 10  # seconds

Stamp = tuple[tuple[str | int, ...], ...]


@contextmanager
def loading(model: str, section: str) -> Iterator[None]:
    """Turns a failure to load the model into an error that names `{section}.model`."""
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        refuse_unfetched(f"{section}.model", model, error)
        raise BadInput(
            f"{section}.model: can't load '{model}'. Give a model on the Hugging Face Hub (with "
            f"`hf auth login` if it is gated) or a model folder. Cause: {first_line(error)}"
        ) from error


def model_folder(model: str) -> Path:
    """Returns a model's folder. A Hub model's is in the cache, and holds what has been fetched."""
    return Path(model) if Path(model).is_dir() else _hub_folder(model)


@functools.cache  # `main` may move while a job runs
def _hub_folder(name: str) -> Path:
    """The cache comes first, so that all ranks and every resumed job get the same commit."""
    go_offline_if_unreachable(name)
    cached = hub.try_to_load_from_cache(name, "config.json")
    config = cached if isinstance(cached, str) else cached_file(name, "config.json")
    if config is None:
        raise OSError("it has no config.json")
    return Path(config).parent


def go_offline_if_unreachable(model: str) -> None:
    """Asks the Hub once. Behind a firewall, the libraries would wait for each file in turn."""
    if hub.is_offline_mode() or Path(model).is_dir():
        return
    url = hub.hf_hub_url(model, "config.json")
    try:
        hub.get_session().head(url, timeout=_HUB_TIMEOUT)
    except Exception as error:  # the Hub's client raises its transport's errors
        say(f"The Hub can't be reached ({first_line(error)}), so only its cache is used.")
        hub.constants.HF_HUB_OFFLINE = True
        os.environ["HF_HUB_OFFLINE"] = "1"  # for vLLM, and for libraries not yet imported


def folder_with_weights(model: str) -> Path | None:
    """Returns a model's folder, unless its weights are still to be downloaded."""
    folder = model_folder(model)
    files = weight_files(folder)
    return folder if files and all(file.is_file() for file in files) else None


def revision(model: str) -> str | None:
    """Returns the commit from which all of a Hub model is to be loaded, or None for a folder."""
    return None if Path(model).is_dir() else _hub_folder(model).name


def hub_commit(model: str) -> str | None:
    """Returns the commit of a model that is named as on the Hub, or by its folder in the cache."""
    folder = model_folder(model).resolve()
    found = re.search(r"/models--[^/]+/snapshots/([0-9a-f]{40})$", folder.as_posix())
    return found[1] if found else None


def model_file(model: str, name: str) -> Path | None:
    """Returns one of a model's files, if it has it. A Hub model's is downloaded if need be."""
    found = cached_file(
        model, name, revision=revision(model), _raise_exceptions_for_missing_entries=False
    )
    return Path(found) if found else None


def stamp(model: str) -> Stamp:
    """Returns a cache key that changes whenever a model's files do. A commit's never do."""
    if not Path(model).is_dir():
        return ()
    files = {file.name: file.stat() for file in sorted(Path(model).iterdir()) if file.is_file()}
    return tuple(
        (name, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        for name, stat in files.items()
    )
