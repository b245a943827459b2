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

_WIDTH = 384  # of an embedding
_RECALLED = 10
_REPEATS = 21
_WORDS = [f"word{number}" for number in range(5000)]


class _RandomEncoder:
    """Gives random embeddings, since their values make no difference to the time."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    async def encode(self, texts: Sequence[str]) -> Embeddings:
        rows = self._rng.standard_normal((len(texts), _WIDTH), np.float32)
        return Embeddings(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def measure(setup: Setup) -> Iterator[Row]:
    yield from asyncio.run(_rows(2_000 if setup.quick else 100_000))


async def _rows(size: int) -> list[Row]:
    rng = random.Random(0)
    stream = Stream()
    now = size / 6  # in hours, at six memories an hour

    def memory(hour: float) -> Memory:
        return Memory("observation", " ".join(rng.choices(_WORDS, k=12)), hour, rng.randint(1, 10))

    for number in range(size):
        stream.add(memory(number / 6))
    embeddings = await _RandomEncoder().encode([record.text for record in stream])
    vectors = embeddings.rows

    async def plain() -> None:
        """Retrieves from a list of records, with the embeddings already in one matrix."""
        recency = np.array([DECAY ** (now - record.created) for record in stream])
        importance = np.array([record.importance for record in stream])
        relevance = vectors @ vectors[0]
        scores = sum(
            (part - part.min()) / np.ptp(part) for part in (recency, importance, relevance)
        )
        np.argsort(scores)[-_RECALLED:]

    async def retrieve(source: Stream, encoder: Encoder) -> None:
        await source.retrieve(memory(now).text, now, _RECALLED, encoder)

    async def after_a_fork(encoder: Encoder) -> None:
        fork = stream.fork()
        fork.add(memory(now))
        await retrieve(fork, encoder)

    baseline = await _milliseconds(plain)
    encoders: dict[str, Encoder] = {"embeddings": _RandomEncoder(), "words": LexicalEncoder()}
    rows = []
    for name, encoder in encoders.items():
        measured = await _milliseconds(partial(retrieve, stream, encoder))
        forked = await _milliseconds(partial(after_a_fork, encoder))
        row = Row(
            f"Retrieval from {size:,} memories, by {name}",
            "ms",
            Target("under", 20),
            measured=measured,
            baseline=baseline,
            against="plain NumPy",
            note=f"{forked:.1f} ms with a fork and an add",
            counts={"memories": len(stream)},
        )
        rows.append(row)
    return rows


async def _milliseconds(work: Callable[[], Awaitable[None]]) -> float:
    """Returns the median CPU time of the work, after one call that isn't timed."""
    await work()  # which encodes the stream
    times = []
    for _ in range(_REPEATS):
        start = time.process_time()
        await work()
        times.append(1000 * (time.process_time() - start))
    return median(times)
