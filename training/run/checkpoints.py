"""Checkpoints as a user names them: RUN for all of a run's, or RUN:N, RUN:base or RUN:best."""

from dataclasses import dataclass
from pathlib import Path

from runtime.errors import BadInput
from runtime.store.files import read_json
from runtime.store.folder import RunFolder
from training.result import RESULT_VERSION
from training.run.manifest import Manifest


@dataclass(frozen=True)
class Checkpoint:
    folder: RunFolder
    number: int  # 0 is what the run starts from

    @property
    def name(self) -> str:
        """As it can be typed, from the folder above the run."""
        run = self.folder.root.resolve().name
        return f"{run}:{self.number or 'base'}" if self.folder.trained else run


def checkpoint_name(number: int) -> str:
    return f"iteration {number}" if number else "base"


def checkpoints(name: str, unsaid: str = "all") -> list[Checkpoint]:
    """`unsaid` stands in where the name has no colon."""
    root, colon, which = name.rpartition(":")
    if not colon or Path(name).expanduser().is_dir():
        root, which = name, unsaid
    folder = RunFolder(Path(root).expanduser())
    Manifest.read(folder)
    numbers = range(folder.trained + 1)
    named = {"all": numbers, "base": [0], **{str(number): [number] for number in numbers}}
    if which == "best":
        return [Checkpoint(folder, _best(folder))]
    if which not in named:
        raise BadInput(
            f"{name}: the run has no checkpoint '{which}'. It has base, best and the iterations "
            f"0 to {folder.trained}."
        )
    return [Checkpoint(folder, number) for number in named[which]]


def owning(adapter: Path) -> Checkpoint | None:
    """The checkpoint whose adapter this is, if it lies in a run folder."""
    folder = RunFolder(adapter.parent.parent)
    numbers = range(1, folder.trained + 1) if folder.manifest.exists() else ()
    return next((Checkpoint(folder, n) for n in numbers if folder.adapter(n) == adapter), None)


def _best(folder: RunFolder) -> int:
    if not folder.trained:
        return 0
    best = folder.result.exists() and read_json(folder.result, RESULT_VERSION).get("best_iteration")
    if not best:
        raise BadInput(f"{folder.root} isn't finished, so it has no best checkpoint. Give RUN:N.")
    return int(best)
