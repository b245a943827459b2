"""The report's data, in compressed pieces that the page unpacks when it needs them."""

import base64
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import to_json

from runtime.errors import BadInput

_OVERHEAD = 100  # bytes: a pack's element, and the mention of it in the first pack


def packed(value: object) -> str:
    """Returns a value as compressed JSON, in base64 so that none of it can be taken for markup."""
    compressed = zlib.compress(to_json(value, inf_nan_mode="null"))
    return base64.b64encode(compressed).decode()


class Packs:
    """Collects the report's packs, within a budget of bytes."""

    def __init__(self, room: int) -> None:
        self.room = room  # the bytes that are left
        self.kept: list[str] = []
        self.unread: list[str] = []  # why parts of the run are missing

    def add(self, pack: str) -> int | None:
        """Keeps a pack and returns its number, or returns None if there is no room for it."""
        if len(pack) + _OVERHEAD > self.room:
            return None
        self.room -= len(pack) + _OVERHEAD
        self.kept.append(pack)
        return len(self.kept) - 1

    @contextmanager
    def if_readable(self, path: Path) -> Iterator[None]:
        """Catches the errors that a damaged file causes, and notes them in `unread`.

        The report then loses only the part that needed the file.
        """
        try:
            yield
        except BadInput as error:
            self.unread.append(str(error))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            self.unread.append(f"{path}: isn't as lifereward writes it ({error!r}).")
