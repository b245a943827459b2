"""One checkpoint takes the benchmarks. Each case is a file, and those that exist are skipped."""

import re
from collections.abc import Callable, Mapping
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
from runtime.engines.admission import Admission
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
    """One checkpoint's cases, in all the benchmarks of a suite."""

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
        """Returns the seats that open cases still wait for."""
        return {seat for task, digest in self._open() for seat in task.needs(digest)}

    async def run(self, title: str, engines: EnginePool, budget: Budget) -> None:
        """Plays and judges this rank's share of the open cases."""
        group, needed = process_group.current(), self.needs()
        cases = [case for piece, case in enumerate(self._open()) if group.owns(piece)]
        await group.barrier()  # all have seen the same cases open
        roles, admission = await self._roles(needed, engines), Admission()
        with progress(title, len(cases)) as advance:
            await together(
                self._case(task, digest, roles, admission, budget, advance)
                for task, digest in cases
            )
        await group.barrier(budget.spend)

    async def _roles(self, needed: set[Seat], engines: EnginePool) -> dict[Seat, Role]:
        """Serves only the seats that have work, so that to judge again needs only the judge."""
        seats = sorted(needed, key=lambda seat: (seat != "policy", seat))
        wanted = {seat: self._suite.roles[seat] for seat in seats}
        if "policy" in wanted:
            wanted["policy"] = wanted["policy"].with_adapter(self._adapter)
        if not self._adapter:  # then the policy is the base, and needs no room beside itself
            wanted.pop("base", None)
        roles = dict(zip(wanted, await engines.serve(list(wanted.values())), strict=True))
        if "policy" in roles:
            roles.setdefault("base", roles["policy"])
            roles["policy"] = roles["policy"].under_test(self._suite.bench.constrained)
        return roles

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
        admission: Admission,
        budget: Budget,
        advance: Callable[[float], None],
    ) -> None:
        benchmark, case = task.entry.benchmark, task.entry.cases[digest]
        tightest = max(roles[seat].share(1, benchmark.tokens) for seat in task.needs(digest))
        async with admission.admit(tightest):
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


def _write(path: Path, row: Row, budget: Budget) -> None:
    write_json(path, {"version": BENCHMARK_VERSION, **row})
    budget.spend(Usage(**row["tokens"]).computed)


def _read(path: Path) -> Row:
    row = read_json(path, BENCHMARK_VERSION)
    if not (isinstance(row.get("scores"), dict) and isinstance(row.get("details"), dict)):
        raise BadInput(f"{path}: not a whole case. Restore the file, or delete it to do it again.")
    return row
