"""The base's own answers, as many as make up their share of the labelled tokens."""

import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runtime.distributed import process_group
from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL
from runtime.progress import progress
from runtime.seeds import derive, shuffled
from runtime.store.files import read_jsonl, text_digest, write_jsonl
from runtime.tasks import together
from training.run.job import Job, on_every_rank
from training.settings import Settings
from training.trainer.replay.prompts import OPENING, SOURCE, read_prompts
from training.trainer.samples import SAMPLES_VERSION, Example, count_labels

if TYPE_CHECKING:
    from runtime.engines.tokens import TokenClient

_AT_ONCE = 256


def write_replay(job: Job, iteration: int, samples: Sequence[Example], path: Path) -> None:
    """Writes the answers that go with `samples` to `path`, unless it holds them already."""
    replay = job.settings.train.replay
    wanted = math.ceil(count_labels(samples) * replay.share / (1 - replay.share))
    key = text_digest(ascii((read_prompts(replay), replay.tokens, wanted)))
    if path.exists() and {row.get("key") for row in read_jsonl(path, SAMPLES_VERSION)} == {key}:
        return
    rows = _answer(job, iteration, wanted)
    write_jsonl(path, ({"version": SAMPLES_VERSION, "key": key} | row for row in rows))


@on_every_rank
def _answer(job: Job, iteration: int, wanted: int) -> list[dict[str, Any]]:
    """The leader answers alone. The others only take part in starting their machine's servers."""
    from runtime.engines.tokens import TokenClient

    (base,) = job.engines.run(job.engines.serve([job.policy(0)]))
    if not process_group.current().is_leader:
        return []
    assert isinstance(base.client, TokenClient), "no other engine can be trained"
    prompts = read_prompts(job.settings.train.replay)
    rows, computed = job.engines.run(
        _answers(base.client, job.settings, iteration, prompts, wanted)
    )
    job.budget.spend(computed)
    return rows


async def _answers(
    client: "TokenClient", settings: Settings, iteration: int, prompts: Sequence[str], wanted: int
) -> tuple[list[dict[str, Any]], int]:
    """Returns examples with `wanted` labels in all, and how many tokens were computed.

    An answer that runs out of tokens is kept, and has no end token to learn.
    """
    room = settings.policy.context
    most = settings.train.replay.tokens + settings.policy.thinking
    seed = derive(settings.seed, iteration, "replay")
    instructions = enumerate(_fitting(client, prompts, max(room - most, room // 4), seed))
    rows: list[dict[str, Any]] = []
    computed = 0
    with progress(f"Replay {iteration}", wanted) as advance:
        while wanted > 0:
            batch = [*itertools.islice(instructions, min(_AT_ONCE, math.ceil(wanted / most)))]
            answers = await together(
                client.complete_freely(
                    ids, min(most, wanted, room - len(ids)), derive(seed, number)
                )
                for number, (_, ids) in batch
            )
            for (_, (prompt, ids)), answer in zip(batch, answers, strict=True):
                computed += answer.usage.computed
                said = list(answer.ids[:wanted])
                if said:
                    texts = {"prompt": prompt, "answer": client.chat.decode(said)}
                    labels = [NO_LABEL] * len(ids) + said
                    rows.append(texts | {"input_ids": ids + said, "labels": labels})
                    wanted -= len(said)
                    advance(len(said))
    return rows, computed


def _fitting(
    client: "TokenClient", prompts: Sequence[str], room: int, seed: int
) -> Iterator[tuple[str, list[int]]]:
    """Yields the prompts that fit `room` with their ids, endlessly, each once in every lap."""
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
