"""Running a benchmark on clients that stand in for models, with no folder."""

import asyncio
from collections import defaultdict
from statistics import fmean
from typing import get_args

from eval.benchmarks import playing
from eval.benchmarks.interface import Setup
from eval.benchmarks.settings import BenchSettings
from eval.benchmarks.table import Seat
from runtime.config.settings import RoleSettings
from runtime.engines.random_engine import RandomEngine
from runtime.llm.roles import Role
from runtime.tasks import together


def setup(**bench):
    return Setup(BenchSettings(**bench))


def played(benchmark, limit=None, **clients):
    """Each case's row, with the judge's scores in it. A seat with no client answers at random."""
    lenient = RoleSettings(failure_budget=1)
    roles = {seat: Role(clients.get(seat) or RandomEngine(), lenient) for seat in get_args(Seat)}
    roles["policy"] = roles["policy"].under_test(benchmark.setup.bench.constrained)

    async def one(case):
        row = await playing.play(benchmark, case, roles)
        if playing.metrics_of(benchmark, judged=True):
            row["judged"] = await playing.judge(benchmark, case, row, roles)
            row["scores"] |= row["judged"]["scores"]
        return row

    return asyncio.run(together(map(one, benchmark.cases()[:limit])))


def means(rows):
    values = defaultdict(list)
    for row in rows:
        for name, score in row["scores"].items():
            values[name] += [] if score is None else [score]
    return {name: fmean(scores) if scores else None for name, scores in values.items()}
