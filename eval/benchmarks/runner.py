"""One checkpoint sits the benchmarks. Each case is a file, and those that exist are skipped."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from eval.benchmarks import playing
from eval.benchmarks.catalogue import Entry
from eval.benchmarks.interface import SHARE, Metric
from eval.benchmarks.playing import FORMAT_FAILURES, Row, metrics_of, seats_of
from eval.benchmarks.results import BENCHMARK_VERSION, Result, Scored, short_digest
from eval.benchmarks.suite import Suite
from eval.benchmarks.table import Seat
from runtime.distributed import process_group
from runtime.engines.pool import EnginePool
from runtime.errors import BadInput
from runtime.llm.conversation import Usage
from runtime.llm.roles import Role
from runtime.progress import progress
from runtime.store.budget import Budget
from runtime.store.files import read_json, visible, write_json
from runtime.tasks import together


@dataclass(frozen=True)
class _Task:
    """One benchmark's files. Their names hold what they depend on, so stale ones aren't found."""

    entry: Entry
    folder: Path
    judge: str  # its digest; empty where no metric is judged

    def played(self, digest: str) -> Path:
        name = re.sub(r"[^A-Za-z0-9]+", "-", self.entry.cases[digest].id)[:60].strip("-")
        return self.folder / "played" / f"{name or 'case'}-{digest[:8]}.json"

    def judged(self, digest: str) -> Path:
        played = self.played(digest)
        details = short_digest(_read(played)["details"])
        return self.folder / f"judged-{self.judge}" / f"{played.stem}-{details}.json"

    def needs(self, digest: str) -> set[Seat]:
        """The seats that this case still waits for."""
        benchmark = self.entry.benchmark
        if not visible(self.played(digest)):
            return seats_of(benchmark, False) | seats_of(benchmark, True)
        if not self.judge:
            return set()
        judged = self.judged(digest)
        whole = visible(judged) and None not in _read(judged)["scores"].values()
        return set() if whole else seats_of(benchmark, True)

    def scored(self, digest: str) -> Scored:
        case, scores = self.entry.cases[digest], _read(self.played(digest))["scores"]
        if self.judge:
            scores |= _read(self.judged(digest))["scores"]
        return Scored(case.id, case.unit or case.id, scores)


class EvaluationRun:
    def __init__(self, suite: Suite, folder: Path, adapter: Path | None) -> None:
        self._suite, self._folder, self._adapter = suite, folder, adapter
        weights = None
        if adapter:
            from runtime.models.loading import adapter_name

            weights = adapter_name(adapter)
        self._tasks = []
        for entry in suite.entries:
            at_play, judges = (self._seats(entry, judged) for judged in (False, True))
            name = (
                f"{entry.benchmark.name}-{short_digest(suite.conditions(entry), at_play, weights)}"
            )
            self._tasks.append(_Task(entry, folder / name, short_digest(judges) * bool(judges)))

    def needs(self) -> set[Seat]:
        return {seat for task, digest in self._open() for seat in task.needs(digest)}

    async def sit(self, title: str, log: Path, budget: Budget) -> None:
        """This rank's share of the cases. It starts only the engines that have work, so that to
        judge again needs only the judge."""
        settings, needed, ranks = self._suite.roles, sorted(self.needs()), process_group.current()
        cases = [case for piece, case in enumerate(self._open()) if ranks.owns(piece)]
        await ranks.meet()  # all have seen the same cases open
        frozen = {seat: settings[seat] for seat in needed if seat != "policy"}
        if not self._adapter:  # then the policy is the base, and needs no room for it on its engine
            frozen.pop("base", None)
        pool = EnginePool(settings["policy"], None, None, log, list(frozen.values()))
        try:
            roles: dict[Seat, Role] = {}
            if "policy" in needed:
                roles["base"] = policy = await pool.policy(self._adapter)
                roles["policy"] = policy.examined(self._suite.bench.constrained)
            roles |= {seat: await pool.frozen(role) for seat, role in frozen.items()}
            room = _Room()
            with progress(title, len(cases)) as advance:
                await together(self._case(*case, roles, room, budget, advance) for case in cases)
            await ranks.meet(budget.spend)  # a machine's ranks share its servers
        finally:
            await pool.stop()

    async def results(self) -> list[Result]:
        return [await self._result(task) for task in self._tasks]

    def _open(self) -> list[tuple[_Task, str]]:
        cases = ((task, digest) for task in self._tasks for digest in task.entry.cases)
        return [(task, digest) for task, digest in cases if task.needs(digest)]

    def _seats(self, entry: Entry, judged: bool) -> dict[str, Row]:
        seats = sorted(seats_of(entry.benchmark, judged) - {"policy"})
        own = dict(entry.benchmark.judging_conditions()) if judged else {}
        return {seat: self._suite.seats[seat] | own for seat in seats}

    async def _case(
        self,
        task: _Task,
        digest: str,
        roles: Mapping[Seat, Role],
        room: "_Room",
        budget: Budget,
        advance: Callable[[float], None],
    ) -> None:
        benchmark, case = task.entry.benchmark, task.entry.cases[digest]
        tightest = max(roles[seat].share(benchmark.tokens) for seat in task.needs(digest))
        async with room.taken(tightest):
            if budget.is_spent():
                return
            if not (path := task.played(digest)).exists():
                with task.entry.blamed(f"in case {case.id}"):
                    row = await playing.play(benchmark, case, roles)
                _write(path, row, budget)
            if task.needs(digest):
                with task.entry.blamed(f"in judging case {case.id}"):
                    row = await playing.judge(benchmark, case, _read(path), roles)
                _write(task.judged(digest), row, budget)
        advance(1)

    async def _result(self, task: _Task) -> Result:
        entry, benchmark = task.entry, task.entry.benchmark
        cases = [task.scored(digest) for digest in entry.cases]
        with entry.blamed("in its baselines"):
            baselines = {
                name: [Scored(c.case, c.unit, dict(s)) for c, s in zip(cases, scores, strict=True)]
                for name, scores in (await benchmark.baselines([*entry.cases.values()])).items()
            }
        # How often a reply fails depends on whom it answers.
        company = {seat for metric in metrics_of(benchmark, False) for seat in metric.seats}
        failures = Metric(FORMAT_FAILURES, "lower", tuple(sorted(company)), SHARE)
        which = {"the number of cases": len(cases), "their digest": short_digest(*entry.cases)}
        result = Result(
            benchmark.name,
            which | self._suite.conditions(entry),
            self._seats(entry, False) | self._seats(entry, True),
            [*benchmark.metrics, failures],
            cases,
            benchmark.note,
            baselines,
            task.folder.name,
        )
        result.write(self._folder)
        return result


class _Room:
    """Admits cases in order while they fit. With too many at once, each evicts the others."""

    def __init__(self) -> None:
        self._door = asyncio.Lock()
        self._left = asyncio.Event()
        self._shares: list[float] = []

    @asynccontextmanager
    async def taken(self, share: float) -> AsyncIterator[None]:
        async with self._door:
            while self._shares and sum(self._shares) + share > 1:
                self._left.clear()
                await self._left.wait()
            self._shares.append(share)
        try:
            yield
        finally:
            self._shares.remove(share)
            self._left.set()


def _write(path: Path, row: Row, budget: Budget) -> None:
    write_json(path, {"version": BENCHMARK_VERSION, **row})
    budget.spend(Usage(**row["tokens"]).computed)


def _read(path: Path) -> Row:
    row = read_json(path, BENCHMARK_VERSION)
    if not (isinstance(row.get("scores"), dict) and isinstance(row.get("details"), dict)):
        raise BadInput(f"{path}: not a whole case. Restore the file, or delete it to do it again.")
    return row
