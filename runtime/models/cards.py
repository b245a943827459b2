"""What the driver says of this machine's GPUs. Asking it takes none of their memory."""

import shutil
import subprocess
from dataclasses import dataclass

GIB = 2**30
_FIELDS = "uuid,driver_version,compute_mode,memory.total,memory.free,name"


@dataclass(frozen=True)
class Card:
    uuid: str
    name: str
    driver: str
    is_exclusive: bool  # it takes one process at a time
    total: int  # bytes; 0 where the GPU has no memory of its own
    free: int


def installed_cards() -> list[Card]:
    """Returns all the NVIDIA GPUs, also those that torch can't use."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", f"--query-gpu={_FIELDS}", "--format=csv,noheader,nounits"]
    answer = subprocess.run(query, capture_output=True, text=True)
    lines = [] if answer.returncode else answer.stdout.splitlines()
    return [_card(*line.split(", ", 5)) for line in lines if line.startswith("GPU-")]


def _card(uuid: str, driver: str, mode: str, total: str, free: str, name: str) -> Card:
    total_bytes, free_bytes = (int(mib) * 2**20 if mib.isdigit() else 0 for mib in (total, free))
    return Card(uuid, name, driver, mode == "Exclusive_Process", total_bytes, free_bytes)


def card_of(gpu: int) -> Card | None:
    """Returns the card that torch knows by this index, if it is a whole one with its own memory."""
    import torch

    cards = [card for card in installed_cards() if card.total]
    if not cards or not torch.cuda.is_available():
        return None
    uuid = f"GPU-{torch.cuda.get_device_properties(gpu).uuid}"
    return next((card for card in cards if card.uuid == uuid), None)
