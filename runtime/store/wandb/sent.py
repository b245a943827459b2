"""`wandb/sent.json`: what a W&B run has been sent, so that the next job sends only the rest."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from runtime.errors import BadInput
from runtime.store.files import json_digest, read_json, write_json
from runtime.store.folder import RunFolder
from runtime.store.wandb.identity import Identity

SENT_VERSION = 2
SERIAL, STEP = "serial", "step/number"  # each counts up, through the rows and through the losses
RECEIPT = "_receipt"


@dataclass
class Sent:
    """It is stored only once W&B has finished, so after a kill some things are sent again."""

    address: str  # of the W&B run
    digests: dict[str, str] = field(default_factory=dict)  # of each thing, by its name
    reached: dict[str, int] = field(default_factory=dict)  # the last SERIAL and STEP that W&B has
    # It also goes into the run's summary, where the next job sees whether this one's data arrived.
    receipt: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def read(cls, folder: RunFolder, identity: Identity, summary: Mapping[str, Any] | None) -> Self:
        """`summary` is the server's. Offline there is none, and the file is believed."""
        sent, stored = cls(identity.address), _stored(folder)
        if stored.get("address") == sent.address and (
            summary is None or summary.get(RECEIPT) == stored.get(RECEIPT)
        ):
            sent.digests = dict(stored.get("digests", {}))
        if summary is None:  # version 1 has only the two counts, of the folder's first run
            summary = stored if identity.id == identity.first_id else {}
        sent.reached = {key: summary[key] for key in (SERIAL, STEP) if key in summary}
        return sent

    def has(self, name: str, content: Any) -> bool:
        return self.digests.get(name) == json_digest(content)

    def has_row(self, name: str, row: Mapping[str, float]) -> bool:
        """As `has`, but a row that this file doesn't list is also known by its count."""
        if name in self.digests:
            return self.has(name, row)
        return any(row[key] <= last for key, last in self.reached.items() if key in row)

    def add(self, name: str, content: Any) -> None:
        self.digests[name] = json_digest(content)

    def write(self, folder: RunFolder) -> None:
        stored = {"address": self.address, RECEIPT: self.receipt, "digests": self.digests}
        write_json(folder.sent_to_wandb, {"version": SENT_VERSION, **stored})


def _stored(folder: RunFolder) -> dict[str, Any]:
    """Returns the file's content. If it is missing or damaged, all is simply sent again."""
    for version in (SENT_VERSION, 1):
        with suppress(BadInput):
            return read_json(folder.sent_to_wandb, version)
    return {}
