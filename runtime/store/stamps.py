"""Stamps: a file in a folder of results that names all that they rest on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runtime.errors import BadInput
from runtime.store.files import read_json, write_json

STAMP_VERSION = 1
STAMP = "identity.json"


def write_stamp(folder: Path, inputs: Mapping[str, Any]) -> None:
    if read_stamp(folder) != inputs:
        write_json(folder / STAMP, {"version": STAMP_VERSION, "inputs": inputs})


def read_stamp(folder: Path) -> dict[str, Any]:
    """Returns what the folder's results rest on. That is empty for those of the first release."""
    path = folder / STAMP
    if not path.exists():
        return {}
    inputs = read_json(path, STAMP_VERSION).get("inputs")
    if not isinstance(inputs, dict):
        raise BadInput(f"{path}: names no inputs. Restore the file, or delete its folder.")
    return inputs


def changed_keys(stored: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """Returns the keys whose values differ. One that a side didn't record can't be told."""
    return [key for key in stored if key in now and stored[key] != now[key]]
