"""`wandb.json`: which W&B run a folder logs to. A moved folder keeps it, and a copy doesn't."""

import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter, ValidationError

from runtime.errors import BadInput
from runtime.store.files import read_json, text_digest, write_json
from runtime.store.folder import RunFolder

IDENTITY_VERSION = 1


@dataclass(frozen=True)
class _Place:
    """Where a folder lies. Renaming it keeps its inode, and copying it doesn't."""

    path: str
    device: int
    inode: int

    @classmethod
    def of(cls, folder: RunFolder) -> Self:
        status = folder.root.stat()
        return cls(str(folder.root.resolve()), status.st_dev, status.st_ino)


@dataclass(frozen=True)
class Identity:
    """A folder's W&B run, remembered so that a resume from another shell doesn't split it."""

    first_id: str  # the one that the folder's content came with
    id: str
    place: _Place
    group: str | None = None
    name: str | None = None  # the folder's, if unset
    job_type: str | None = None
    project: str | None = None
    entity: str | None = None
    copied_from: str | None = None  # the id of the original
    is_begun: bool = False  # whether a job has logged under this id
    is_swept: bool = False  # whether a sweep's agent gave the id

    @classmethod
    def of(cls, folder: RunFolder, first_id: str) -> "Identity":
        """Returns the folder's stored identity, or a new one if it has none or is a copy."""
        stored, here = _read(folder), _Place.of(folder)
        if stored is None or stored.first_id != first_id:
            # Release 0.1.0 stored no identity.
            is_begun = any(folder.sent_to_wandb.parent.glob(f"*run-*-{first_id}"))
            return replace(cls._new(folder, first_id, first_id), is_begun=is_begun)
        if not stored._is_copied_to(here):
            return replace(stored, place=here)
        # Not random, so that a control of the copy finds the group that the copy will have.
        copied_at = folder.wandb_identity.stat().st_ctime_ns
        own = cls._new(folder, first_id, text_digest(f"{stored.id} {here} {copied_at}")[:12])
        return replace(own, project=stored.project, entity=stored.entity, copied_from=stored.id)

    @classmethod
    def _new(cls, folder: RunFolder, first_id: str, run_id: str) -> Self:
        """A run is in a group from the start, since a later control can't put it into one."""
        group = f"{folder.root.resolve().name[:60]}-{run_id}" if folder.manifest.exists() else None
        return cls(first_id, run_id, _Place.of(folder), group)

    def _is_copied_to(self, here: _Place) -> bool:
        was = self.place
        if here.path == was.path or here.inode == was.inode:
            return False
        if here.device == was.device:
            return True
        # Between file systems, moving is copying and then deleting.
        with suppress(BadInput, OSError):
            original = _read(RunFolder(Path(was.path)))
            return original is not None and original.id == self.id
        return False

    def beside(self, parent: "Identity") -> Self:
        """Returns this identity in the project and group of `parent`, unless it has begun."""
        if self.is_begun:
            return self
        return replace(self, group=parent.group, project=parent.project, entity=parent.entity)

    def renewed(self) -> Self:
        """Returns this identity with a new id. W&B never takes that of a deleted run again."""
        return replace(self, id=secrets.token_hex(6), is_swept=False)

    @property
    def address(self) -> str:
        return f"{self.entity or ''}/{self.project}/{self.id}"

    def write(self, folder: RunFolder) -> None:
        write_json(folder.wandb_identity, {"version": IDENTITY_VERSION, **asdict(self)})


def _read(folder: RunFolder) -> Identity | None:
    path = folder.wandb_identity
    if not path.exists():
        return None
    try:
        return TypeAdapter(Identity).validate_python(read_json(path, IDENTITY_VERSION))
    except ValidationError as error:
        raise BadInput(f"{path}: doesn't name a W&B run. Restore or delete the file.") from error
