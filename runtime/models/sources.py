"""Where a model's files lie. A Hub name stands for one commit throughout a process."""

import functools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError
from transformers.utils import cached_file

from runtime.errors import BadInput, first_line, refuse_unfetched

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
    config = cached_file(name, "config.json")
    if config is None:
        raise OSError("it has no config.json")
    return Path(config).parent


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
