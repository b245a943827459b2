"""The base's own answers, as many as make up their share of the labelled tokens."""

import asyncio
import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runtime.distributed import process_group
from runtime.engines.pool import running
from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL
from runtime.progress import progress
from runtime.seeds import derive, shuffled
from runtime.store.files import read_jsonl, text_digest, write_jsonl
from runtime.store.folder import RunFolder
from runtime.tasks import together
from training.run.job import brief
from training.settings import Settings
from training.trainer.replay.prompts import OPENING, SOURCE, read_prompts
from training.trainer.samples import SAMPLES_VERSION, Example, labelled

if TYPE_CHECKING:
    from runtime.engines.tokens import TokenClient

_AT_ONCE = 256


def replay_stage(
    settings: Settings, folder: RunFolder, iteration: int, samples: Sequence[Example], path: Path
) -> int:
    """Writes `path`, unless it holds these very answers. Returns the tokens that were computed."""
    replay = settings.train.replay
    wanted = math.ceil(labelled(samples) * replay.share / (1 - replay.share))
    prompts = read_prompts(replay)
    key = text_digest(ascii((prompts, replay.tokens, wanted)))
    if path.exists() and {row.get("key") for row in read_jsonl(path, SAMPLES_VERSION)} == {key}:
        return 0

    async def answer() -> tuple[list[dict[str, Any]], int]:
        from runtime.engines.tokens import TokenClient

        async with running(settings.policy) as (base, _):
            assert isinstance(base.client, TokenClient), "no other engine can be trained"
            answered = await _answers(base.client, settings, iteration, prompts, wanted)
            await process_group.current().meet()
            return answered

    with process_group.current().order("replay", *brief(settings, folder)):
        rows, computed = asyncio.run(answer())
    write_jsonl(path, ({"version": SAMPLES_VERSION, "key": key} | row for row in rows))
    return computed


def stand_by(settings: Settings) -> None:
    """For the other ranks, since a machine's ranks start and stop its servers together."""

    async def wait() -> None:
        async with running(settings.policy):
            await process_group.current().meet()

    asyncio.run(wait())


async def _answers(
    client: "TokenClient", settings: Settings, iteration: int, prompts: Sequence[str], wanted: int
) -> tuple[list[dict[str, Any]], int]:
    """An answer that runs out of tokens is kept, and has no end token to learn."""
    room = settings.policy.context
    most = settings.train.replay.tokens + settings.policy.thinking
    seed = derive(settings.seed, iteration, "replay")
    asks = enumerate(_fitting(client, prompts, max(room - most, room // 4), seed))
    rows: list[dict[str, Any]] = []
    computed = 0
    with progress(f"Replay {iteration}", wanted) as advance:
        while wanted > 0:
            batch = [*itertools.islice(asks, min(_AT_ONCE, math.ceil(wanted / most)))]
            answers = await together(
                client.answer(ids, min(most, wanted, room - len(ids)), derive(seed, number))
                for number, (_, ids) in batch
            )
            for (_, (prompt, ids)), answer in zip(batch, answers, strict=True):
                computed += answer.usage.computed
                if said := list(answer.ids[:wanted]):
                    texts = {"prompt": prompt, "answer": client.chat.decode(said)}
                    labels = [NO_LABEL] * len(ids) + said
                    rows.append(texts | {"input_ids": ids + said, "labels": labels})
                    wanted -= len(said)
                    advance(len(said))
    return rows, computed


def _fitting(
    client: "TokenClient", prompts: Sequence[str], room: int, seed: int
) -> Iterator[tuple[str, list[int]]]:
    """Without end, and each once before any comes again. Those too long are passed over."""
    for lap in itertools.count():
        found = False
        for prompt in shuffled(prompts, seed, lap):
            if len(ids := client.chat.start(OPENING, prompt)) <= room:
                found = True
                yield prompt, ids
        if not found:
            raise BadInput(
                f"{SOURCE}: no instruction fits the {room} tokens that policy.context leaves "
                "beside train.replay.tokens. Give shorter ones, or lower train.replay.tokens."
            )
