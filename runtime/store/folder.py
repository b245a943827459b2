"""Where everything in a run folder lies."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from runtime.errors import BadInput

DECISIONS, SAMPLES, REPLAY = "decisions.jsonl", "samples.jsonl", "replay.jsonl"


@dataclass(frozen=True)
class RunFolder:
    root: Path

    @property
    def manifest(self) -> Path:
        return self.root / "run.json"

    @property
    def metrics(self) -> Path:
        return self.root / "metrics.jsonl"

    @property
    def result(self) -> Path:
        return self.root / "result.json"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def tokens(self) -> Path:
        return self.root / "tokens.json"

    @property
    def environment(self) -> Path:
        return self.root / "environment.jsonl"

    @property
    def vllm_log(self) -> Path:
        return self.root / "logs" / "vllm.log"

    def floor(self, split: str) -> Path:
        return self.root / split / "random"

    def rollout(self, iteration: int) -> Path:
        return self.iteration(iteration) / "rollout"

    def analysis(self, iteration: int) -> Path:
        return self.iteration(iteration) / "analysis.json"

    def outcome(self, iteration: int) -> Path:
        return self.iteration(iteration) / "outcome.json"

    def samples(self, iteration: int) -> Path:
        return self.iteration(iteration) / SAMPLES

    def replay(self, iteration: int) -> Path:
        return self.iteration(iteration) / REPLAY

    def savepoint(self, iteration: int) -> Path:
        return self.iteration(iteration) / "training.safetensors"

    def losses(self, iteration: int) -> Path:
        return self.iteration(iteration) / "losses.json"

    def adapter(self, iteration: int) -> Path:
        return self.iteration(iteration) / "adapter"

    def held_out(self, split: str, checkpoint: int) -> Path:
        return self.root / split / f"checkpoint-{checkpoint}"

    def benchmarks(self, checkpoint: int) -> Path:
        return self.root / "benchmarks" / f"checkpoint-{checkpoint}"

    def transcripts(self, checkpoint: int) -> list[Path]:
        """A folder for each benchmark. The results beside them are worked out from these."""
        return [*filter(Path.is_dir, self.benchmarks(checkpoint).glob("*"))]

    @property
    def of_the_base(self) -> list[Path]:
        """The folders, there or not, that don't depend on any training."""
        splits = ("validation", "test")
        lives = [path for s in splits for path in (self.floor(s), self.held_out(s, 0))]
        return lives + self.transcripts(0)

    def iteration(self, iteration: int) -> Path:
        return self.root / f"iteration-{iteration}"

    @property
    def trained(self) -> int:
        """How many iterations have their adapter."""
        count = 0
        while self.adapter(count + 1).exists():
            count += 1
        return count

    @property
    def tested(self) -> int:
        """How many adapters have met the test worlds."""
        return sum(self.held_out("test", n).exists() for n in range(1, self.trained + 1))

    def check_usable(self) -> None:
        """We write only into a run folder, or where there is nothing yet."""
        if self.manifest.exists():
            self._refuse_orphans()
        elif not self.root.exists():
            return
        elif self.root.is_file() or any(not p.name.startswith(".") for p in self.root.iterdir()):
            raise BadInput(f"--out: {self.root} exists and isn't a run folder. Name a new folder.")

    def _refuse_orphans(self) -> None:
        """An adapter trained again is another one, and mustn't inherit the old one's results."""
        missing = self.trained + 1
        first_dependent = {"iteration-": missing + 1, "*/checkpoint-": missing}
        orphans = sorted(
            str(path.relative_to(self.root))
            for prefix, first in first_dependent.items()
            for path in self.root.glob(f"{prefix}*")
            if (number := path.name.rpartition("-")[2]).isdecimal() and int(number) >= first
        )
        if orphans:
            raise BadInput(
                f"{self.adapter(missing)} is missing. Restore it, or to train it again, delete "
                f"what came from it too: {', '.join(orphans)}."
            )

    def locked(self) -> AbstractContextManager[None]:
        from runtime.store.lease import leased  # filelock is slow to import

        return leased(self.root)
