"""Checkpoints as a user names them: RUN for all of a run's, or RUN:N, RUN:base or RUN:best."""

from dataclasses import dataclass
from pathlib import Path

from runtime.errors import BadInput
from runtime.store.files import read_json
from runtime.store.folder import RunFolder
from training.result import RESULT_VERSION
from training.run.manifest import Manifest
from training.settings import Settings


@dataclass(frozen=True)
class Checkpoint:
    folder: RunFolder
    number: int  # 0 is what the run starts from

    @property
    def name(self) -> str:
        """The name as it can be typed, from the folder above the run."""
        run = self.folder.root.resolve().name
        return f"{run}:{self.number or 'base'}" if self.folder.trained else run


def checkpoint_name(number: int) -> str:
    return f"iteration {number}" if number else "base"


def checkpoint_adapter(settings: Settings, folder: RunFolder, checkpoint: int) -> Path | None:
    """Returns a checkpoint's adapter. That of checkpoint 0 is `policy.adapter`, if any."""
    return folder.adapter(checkpoint) if checkpoint else settings.policy.adapter


def split_run_name(name: str) -> tuple[RunFolder, str | None]:
    """Splits RUN:WHICH. WHICH is None without a colon, or where the whole name is a folder."""
    root, _, which = name.rpartition(":")
    if not root or Path(name).expanduser().is_dir():
        return RunFolder(Path(name).expanduser()), None
    return RunFolder(Path(root).expanduser()), which


def checkpoints(name: str, default: str = "all") -> list[Checkpoint]:
    """Returns the checkpoints that a name stands for. RUN alone means RUN:`default`."""
    folder, which = split_run_name(name)
    Manifest.read(folder)
    which = default if which is None else which
    every = [Checkpoint(folder, number) for number in range(folder.trained + 1)]
    by_name = {str(checkpoint.number): [checkpoint] for checkpoint in every}
    by_name |= {"all": every, "base": every[:1]}
    if which == "best":
        return [Checkpoint(folder, _best(folder))]
    if which not in by_name:
        raise BadInput(
            f"{name}: the run has no checkpoint '{which}'. It has base, best and the iterations "
            f"0 to {folder.trained}."
        )
    return by_name[which]


def checkpoint_of(adapter: Path) -> Checkpoint | None:
    """Returns the checkpoint whose adapter this is, if it lies in a run folder."""
    folder = RunFolder(adapter.parent.parent)
    if folder.manifest.exists():
        for number in range(1, folder.trained + 1):
            if folder.adapter(number) == adapter:
                return Checkpoint(folder, number)
    return None


def _best(folder: RunFolder) -> int:
    if not folder.trained:
        return 0
    result = read_json(folder.result, RESULT_VERSION) if folder.result.exists() else {}
    if not result.get("best_iteration"):
        raise BadInput(f"{folder.root} isn't finished, so it has no best checkpoint. Give RUN:N.")
    return int(result["best_iteration"])
