"""Checkpoints as a user names them: RUN for all of a run's, or RUN:N, RUN:base or RUN:best."""

from dataclasses import dataclass
from pathlib import Path

from eval.benchmarks.results import Result, read_results
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from sim.record import Node, read_week
from training.run.identity import audit, read_verdict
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

    def results(self) -> list[Result]:
        """Returns its stored scores, on the held-out worlds and on benchmarks."""
        stored = read_results(self.folder.benchmarks(self.number))
        return [result if result.made_by else self._until_recast(result) for result in stored]

    def _until_recast(self, result: Result) -> Result:
        """Cuts the first release's held-out lives where it began to cast the same people again."""
        lives = self.folder.held_out(result.benchmark.removesuffix("-worlds"), self.number)
        seen: set[tuple[str, int]] = set()
        for number, case in enumerate(result.cases):
            first_week = Node(case.case, 1).path(lives)
            residents = read_week(first_week).residents if first_week.exists() else {}
            people = {(name, resident.age) for name, resident in residents.items()}
            if people & seen:
                return result.on_first_worlds(number)
            seen |= people
        return result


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
    """Returns the checkpoints that a name stands for, unless their results are stale.

    RUN alone means RUN:`default`.
    """
    folder, which = split_run_name(name)
    manifest = Manifest.read(folder)
    audited = audit(manifest, folder)
    which = default if which is None else which
    every = [Checkpoint(folder, number) for number in range(folder.trained + 1)]
    by_name = {str(checkpoint.number): [checkpoint] for checkpoint in every}
    by_name |= {"all": every, "base": every[:1]}
    if which == "best":
        audited.refuse_beyond(folder.trained + 1)
        return [Checkpoint(folder, _best(manifest, folder))]
    if which not in by_name:
        audited.refuse_beyond(folder.trained + 1)
        raise BadInput(
            f"{name}: the run has no checkpoint '{which}'. It has base, best and the iterations "
            f"0 to {folder.trained}."
        )
    audited.refuse_beyond(by_name[which][-1].number)
    return by_name[which]


def checkpoint_of(adapter: Path) -> Checkpoint | None:
    """Returns the checkpoint whose adapter this is, if it lies in a run folder."""
    folder = RunFolder(adapter.parent.parent)
    if folder.manifest.exists():
        for number in range(1, folder.trained + 1):
            if folder.adapter(number) == adapter:
                audit(Manifest.read(folder), folder).refuse_beyond(number)
                return Checkpoint(folder, number)
    return None


def _best(manifest: Manifest, folder: RunFolder) -> int:
    """Returns the checkpoint that the run picked. That of an untrained run is its base."""
    if not folder.trained and not folder.result.exists():
        return 0
    verdict = read_verdict(manifest, folder) or {}
    if "best_iteration" not in verdict:
        raise BadInput(
            f"{folder.root} has no best checkpoint, since it isn't finished or has changed since. "
            "Repeat the command that started it, or give RUN:N."
        )
    if not verdict["best_iteration"]:
        raise BadInput(f"{folder.root} has no sound adapter, since a guard stopped its first.")
    return int(verdict["best_iteration"])
