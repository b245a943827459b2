"""What `accelerate launch` leaves in the environment."""

import os
import re
from collections.abc import Mapping

_VARIABLES = re.compile(
    r"(LOCAL_|GROUP_|ROLE_)?(RANK|WORLD_SIZE)|ROLE_NAME|MASTER_(ADDR|PORT)"
    r"|(TORCHELASTIC|ACCELERATE|FSDP)_.*"
)


def launched_by_accelerate() -> bool:
    return "ACCELERATE_MIXED_PRECISION" in os.environ


def without_launcher(environment: Mapping[str, str]) -> dict[str, str]:
    """Returns the environment without the launcher's variables, for a child process.

    With them, the child would take itself for a rank and wait for the others.
    """
    return {name: value for name, value in environment.items() if not _VARIABLES.fullmatch(name)}
