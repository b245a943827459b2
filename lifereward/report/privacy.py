"""Keeps local paths out of the report, which is made to be shared."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The folders of any other path, such as one that a stored result or a library's error names.
_FOLDERS = re.compile(r"(?<![^\s'\"(=])/(?:[^\s/]+/)+")


class PathHider:
    """Shortens paths to their last part, and the run folder's to RUN."""

    def __init__(self, run: Path, settings: dict[str, Any]) -> None:
        paths = [Path(text) for text in _texts(settings) if _is_path(text)]
        # These are replaced whole, since a pattern can't tell where a path with spaces ends.
        self._short = {str(path): path.name for path in paths} | {str(run): "RUN"}

    def hide(self, value: Any) -> Any:
        """Returns JSON data without the paths in its texts."""
        if isinstance(value, dict):
            return {self.hide(key): self.hide(member) for key, member in value.items()}
        if isinstance(value, list | tuple):
            return [self.hide(member) for member in value]
        if not isinstance(value, str):
            return value
        for path in sorted(self._short, key=len, reverse=True):
            value = value.replace(path, self._short[path])
        return _FOLDERS.sub("", value)


def _is_path(text: str) -> bool:
    return Path(text).is_absolute() and bool(Path(text).name)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
