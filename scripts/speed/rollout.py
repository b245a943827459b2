"""The fixed workload on the `transformers` engine, beside three other ways to compute it."""

import asyncio
import os
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from runtime.config.settings import RoleSettings, VllmSettings
from runtime.engines.local.engine import TransformersEngine
from runtime.engines.tokens import CompletionRequest, TokenEngine
from runtime.engines.vllm.command import find_executable
from runtime.engines.vllm.engine import VllmEngine
from runtime.llm.conversation import Usage
from runtime.models import hardware
from runtime.models.loading import load_tokenizer
from runtime.tasks import together
from scripts.speed import stock
from scripts.speed.rows import Row, Setup, Target
from scripts.speed.workload import Workload, computing

# Left to itself, vLLM's CPU build keeps a core idle, and caches prompts in blocks of 128 tokens.
_VLLM_ON_A_CPU = {"VLLM_CPU_NUM_OF_RESERVED_CPU": "0", "VLLM_CPU_KVCACHE_SPACE": "4"}
_VLLM_ARGS = ("--block-size", "32")


def measure(setup: Setup) -> Iterator[Row]:
    work = Workload.of(setup, conversations=16)
    role = work.role(setup.model)
    seconds, usage = asyncio.run(_on_engine(TransformersEngine(role), work))

    def row(against: str, at_least: float, result: tuple[float, Usage] | None) -> Row:
        ours = Row(
            "Rollout on `transformers`, "
            f"{work.conversations} conversations of {work.length:,} tokens",
            "tokens/s",
            Target("at least", at_least, of_ratio=True),
            work.tokens / seconds,
            against=against,
            counts={"computed": usage.computed, "generated": usage.generated},
        )
        if result is None:
            return replace(ours, note="vLLM isn't installed, and LIFEREWARD_VLLM isn't set")
        taken, theirs = result
        return replace(
            ours,
            baseline=work.tokens / taken,
            note=f"{computing(role)}; {usage.computed:,} tokens computed in {seconds:.1f} s, "
            f"against {theirs.computed:,} in {taken:.1f} s",
            counts=ours.counts
            | {"baseline_computed": theirs.computed, "baseline_generated": theirs.generated},
        )

    yield row("the bare model's forward passes", 0.8, stock.forward_passes(role, work))
    every = 1 if setup.quick else 5
    against = "`generate` on the full prompt"
    if every > 1:
        against += f" (1 turn in {every} timed)"
    yield row(against, 5, stock.generate(role, work, every))
    hardware.release()
    yield row("vLLM", 1.2, _on_vllm(role, work, setup) if find_executable() else None)


def _on_vllm(role: RoleSettings, work: Workload, setup: Setup) -> tuple[float, Usage]:
    if hardware.device().type == "cpu":
        for name, value in _VLLM_ON_A_CPU.items():
            os.environ.setdefault(name, value)
        role = role.model_copy(update={"vllm": VllmSettings(args=_VLLM_ARGS)})
    engine = VllmEngine(role, role, 0, setup.scratch / "vllm.log", [()])
    return asyncio.run(_on_engine(engine, work))


async def _on_engine(engine: TokenEngine, work: Workload) -> tuple[float, Usage]:
    """Runs the workload on an engine after a warm-up. Returns the seconds and tokens it took."""
    role = engine.settings
    stop = load_tokenizer(role.model).eos_token_id

    async def converse(prose: Iterator[int], turns: tuple[tuple[int, int], ...]) -> Usage:
        ids: list[int] = []
        usage = Usage()
        for asked, reply in turns:
            ids += islice(prose, asked)
            end = len(ids) + reply
            while len(ids) < end:  # a reply that stops early is asked to go on
                request = CompletionRequest(
                    prompt=list(ids),
                    regex=None,
                    stop=stop,
                    max_tokens=end - len(ids),
                    sampling=role.sampling,
                    seed=len(ids),
                    adapter=None,
                )
                completion = await engine.complete(request)
                ids += completion.ids
                usage += completion.usage
        return usage

    try:
        await engine.start()
        await together(converse(prose, work.warm_up.turns) for prose in work.prose(role.model, 1))
        supplies = work.prose(role.model)
        started = time.perf_counter()
        usages = await together(converse(prose, work.turns) for prose in supplies)
        return time.perf_counter() - started, sum(usages, Usage())
    finally:
        await engine.close()
