"""Takes local paths, servers' addresses and the user's texts out of what goes to W&B."""

import os
import re
from pathlib import Path
from typing import Any

from runtime.config.settings import SERVER_KEYS

LEFT_OUT = "(not sent)"
_URL = re.compile(r"\w+://\S+")
# A folder's name may hold spaces, so this goes on to the last slash before some punctuation.
_FOLDERS = re.compile(r"(?<![\w/])~?/(?=\S)(?:[^,;:=]*/)?")
_NAME = re.compile(r"[\w.+@:/-]{0,128}", re.ASCII)  # a sentence needn't have spaces


def without_places(value: Any) -> Any:
    """Returns JSON data without its URLs, and with only the last part of each full path."""
    if isinstance(value, dict):
        return {without_places(key): without_places(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_places(item) for item in value]
    if not isinstance(value, str):
        return value
    value = _URL.sub(LEFT_OUT, value)
    return Path(value).name if value.startswith("/") else _FOLDERS.sub("", value)


def public_settings(value: Any, texts: bool, of_a_server: bool = False) -> Any:
    """Returns settings with their numbers and names, and with their sentences only if `texts`."""
    if isinstance(value, dict):
        return {
            key: public_settings(item, texts, of_a_server or key in SERVER_KEYS)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [public_settings(item, texts, of_a_server) for item in value]
    if not isinstance(value, str):
        return value
    if of_a_server:
        return LEFT_OUT
    # Unlike `Path.exists`, this takes a long sentence for a path that isn't there.
    if value.startswith("/") or ("/" in value and os.path.exists(value)):  # noqa: PTH110
        return Path(value).name
    return without_places(value) if texts or _NAME.fullmatch(value) else LEFT_OUT
