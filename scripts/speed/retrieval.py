"""Retrieval from a long memory stream, beside a plain NumPy version of the same formula."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from statistics import median

import numpy as np

from runtime.models.encoders import Embeddings, Encoder, LexicalEncoder
from scripts.speed.rows import Row, Setup, Target
from sim.memory.stream import DECAY, Memory, Stream

_WIDTH, _RECALLED, _REPEATS = 384, 10, 21
_WORDS = [f"word{number}" for number in range(5000)]


class _RandomEncoder:
    """What embeddings hold makes no difference to the time."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    async def encode(self, texts: Sequence[str]) -> Embeddings:
        rows = self._rng.standard_normal((len(texts), _WIDTH), np.float32)
        return Embeddings(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def measure(setup: Setup) -> Iterator[Row]:
    yield from asyncio.run(_rows(2_000 if setup.quick else 100_000))


async def _rows(size: int) -> list[Row]:
    rng, stream, now = random.Random(0), Stream(), size / 6

    def memory(hour: float) -> Memory:
        return Memory("observation", " ".join(rng.choices(_WORDS, k=12)), hour, rng.randint(1, 10))

    for number in range(size):
        stream.add(memory(number / 6))
    vectors = (await _RandomEncoder().encode([m.text for m in stream])).rows

    async def plain() -> None:
        """From a list of records, with the embeddings already in one matrix."""
        recency = np.array([DECAY ** (now - m.created) for m in stream])
        parts = recency, np.array([m.importance for m in stream]), vectors @ vectors[0]
        np.argsort(sum((part - part.min()) / np.ptp(part) for part in parts))[-_RECALLED:]

    async def retrieve(source: Stream, encoder: Encoder) -> None:
        await source.retrieve(memory(now).text, now, _RECALLED, encoder)

    async def after_a_fork(encoder: Encoder) -> None:
        fork = stream.fork()
        fork.add(memory(now))
        await retrieve(fork, encoder)

    baseline = await _milliseconds(plain)
    encoders: dict[str, Encoder] = {"embeddings": _RandomEncoder(), "words": LexicalEncoder()}
    return [
        Row(
            f"Retrieval from {size:,} memories, by {name}",
            "ms",
            Target("under", 20),
            await _milliseconds(partial(retrieve, stream, encoder)),
            baseline,
            "plain NumPy",
            f"{await _milliseconds(partial(after_a_fork, encoder)):.1f} ms with a fork and an add",
            {"memories": len(stream)},
        )
        for name, encoder in encoders.items()
    ]


async def _milliseconds(work: Callable[[], Awaitable[None]]) -> float:
    await work()  # which encodes the stream
    times = []
    for _ in range(_REPEATS):
        start = time.process_time()
        await work()
        times.append(1000 * (time.process_time() - start))
    return median(times)
