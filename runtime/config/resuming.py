"""Markers that say, beside a setting's own field, whether it may change when a run is resumed.

    iterations: Annotated[int, FREE] = 2

A marker on a section holds for all of its keys. A setting with no marker changes results, so it
has to stay as the run began.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from runtime.config.schema import Strict, is_section

FREE = "may always change"  # it says how much is done, where or how fast
MAY_MOVE = "may name another path"  # the run knows the file by its content
MAY_RISE = "may grow"  # what was done stays, as the first part of what is now asked for
UNTIL_TRAINED = "may change until an adapter is trained"  # no rollout depends on it


@dataclass(frozen=True)
class Added:
    """Marks a setting that is newer than the first release, and changes results.

    At `neutral` it does what was done without it. It is then no part of a run's fingerprint, so
    that a command still finds the folder that it wrote before.
    """

    neutral: object


def keys_marked(schema: type[Strict], marker: str) -> tuple[str, ...]:
    """Returns the dotted keys of the settings and sections that have this marker."""
    return tuple(key for key, found in _markers(schema) if found == marker)


def neutral_values(schema: type[Strict]) -> dict[str, object]:
    """Returns the neutral value of each `Added` setting, by its dotted key."""
    return {key: found.neutral for key, found in _markers(schema) if isinstance(found, Added)}


def _markers(schema: type[Strict], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, field in schema.model_fields.items():
        for item in field.metadata:
            yield prefix + name, item
        annotation: Any = field.annotation
        if is_section(annotation):
            yield from _markers(annotation, f"{prefix}{name}.")
