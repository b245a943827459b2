"""What a job asks of vLLM, beside the first release: how many starts, and how much at once."""

import os
from collections.abc import Iterator
from pathlib import Path

from scripts.speed.commands import FIRST_RELEASE, cost_of, first_release
from scripts.speed.mocking import counts_of, mock_executable, mock_server
from scripts.speed.rows import Row, Setup, Target

# An 80 GB card's 92%, less Qwen3-8B's weights and 3 GiB, at 144 KiB a token.
_KV_TOKENS = 400_000
_LATENCY = 1.0  # seconds, for some 30 tokens in a full batch


def measure(setup: Setup) -> Iterator[Row]:
    baseline = None if setup.quick else first_release(setup.scratch)
    yield Row(
        "vLLM starts in two iterations, with benchmarks",
        "",
        Target("at most", 1),
        _starts(setup, None),
        _starts(setup, baseline) if baseline else None,
        against=FIRST_RELEASE,
        note="of a mock",
    )
    ours, theirs = _traffic(setup, None), _traffic(setup, baseline) if baseline else {}
    for what, key in (("at most", "most_in_flight"), ("on average", "in_flight")):
        yield Row(
            f"Requests in flight {what}, in a week of `gpu` with its siblings",
            "",
            Target("at least", 256),
            ours[key],
            theirs.get(key),
            against=FIRST_RELEASE,
            note="{requests:,} requests in {seconds:.0f} s, {cache_hit_rate:.0%} of their tokens "
            "cached".format_map(ours),
            counts=ours | {f"baseline_{name}": count for name, count in theirs.items()},
        )


def _starts(setup: Setup, code: Path | None) -> int:
    name = "baseline" if code else "ours"
    starts = setup.scratch / f"{name}.starts"
    os.environ["LIFEREWARD_VLLM"] = str(mock_executable(setup, starts))
    cost_of(
        *("iterate", f"policy.model={setup.model}", "policy.engine=vllm", "wandb.mode=disabled"),
        *("iterations=2", "world.agents=2", "world.weeks=1", "world.days=2", "world.sentences=0"),
        *("fork.worlds=1", "fork.branches=3", "accept.margin=0", "eval.every=1", "eval.weeks=1"),
        *("eval.validation_worlds=2", "eval.test_worlds=2"),
        *("bench.names=[foresight]", "bench.limit=2"),
        "train.trial=false",  # a mock computes no log-probabilities to compare
        f"--out={setup.scratch}/{name}-loop",
        code=code,
    )
    return starts.read_text().count("\n")


def _traffic(setup: Setup, code: Path | None) -> dict[str, float]:
    sizes = ["world.weeks=1"]
    if setup.quick:
        sizes += ["fork.worlds=1", "world.agents=2", "accept.replays=2", "policy.context=4096"]
    with mock_server(setup, 0.001 if setup.quick else _LATENCY, _KV_TOKENS) as url:
        cost_of(
            *("simulate", "--fork", "--config=gpu", *sizes, "wandb.mode=disabled"),
            *(f"policy.model={setup.model}", f"policy.vllm.url={url}"),
            "mind.relevance=lexical",  # a GPU's host has cores to spare for the encoder
            f"--out={setup.scratch}/{'baseline' if code else 'ours'}-week",
            code=code,
        )
        return counts_of(url)
