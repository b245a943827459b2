"""Which examples each optimiser step has, and how they are split into the ranks' micro-batches.

The steps are the same for any number of ranks and any size of micro-batch, and so is the adapter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from runtime.distributed import process_group
from runtime.seeds import derive, shuffled
from training.settings import TrainSettings
from training.trainer.samples import Example, count_labels

MicroBatch = list[int]  # places in the training set; the longest example is first

_SHORTEST = 0.75  # of a micro-batch's longest example, so that little of it is padding


@dataclass(frozen=True)
class Step:
    """One rank's part of an optimiser step."""

    micro_batches: list[list[Example]]
    labels: float  # what the summed loss of all ranks is divided by
    seed: int  # for dropout, if the model or a given adapter has any


def plan_steps(
    examples: Sequence[Example], settings: TrainSettings, tokens: int, seed: int
) -> list[Step]:
    """Returns this rank's part of every step, in micro-batches of at most `tokens`."""
    group = process_group.current()
    lengths = [_padded_length(example) for example in examples]
    batches = list(shuffled_batches(len(examples), settings.batch_size, settings.epochs, seed))
    mean_labels = count_labels(examples) * settings.epochs / len(batches)
    steps = []
    for number, batch in enumerate(batches):
        own = micro_batches(batch, lengths, tokens, group.size)[group.rank]
        # A replayed answer has the labels of many weeks, which a mean within its step would hide.
        labels = mean_labels if settings.replay.share else count_labels(examples[n] for n in batch)
        own_examples = [[examples[n] for n in micro_batch] for micro_batch in own]
        steps.append(Step(own_examples, labels, derive(seed, number, group.rank)))
    return steps


def _padded_length(example: Example) -> int:
    if "rejected" in example:
        return 2 * max(len(example["input_ids"]), len(example["rejected"]["input_ids"]))
    return len(example["input_ids"])


def shuffled_batches(examples: int, batch_size: int, epochs: int, seed: int) -> Iterator[list[int]]:
    for epoch in range(epochs):
        order = shuffled(range(examples), seed, epoch)
        for start in range(0, examples, batch_size):
            yield order[start : start + batch_size]


def micro_batches(
    batch: Sequence[int], lengths: Sequence[int], tokens: int, ranks: int
) -> list[list[MicroBatch]]:
    """Returns each rank's micro-batches. All ranks get as many, if need be with empty ones."""

    def padded_tokens(share: list[MicroBatch]) -> int:
        return sum(len(micro_batch) * lengths[micro_batch[0]] for micro_batch in share)

    def has_room(micro_batch: MicroBatch, example: int) -> bool:
        longest = lengths[micro_batch[0]]
        return lengths[example] >= _SHORTEST * longest and len(micro_batch) < tokens // longest

    shares: list[list[MicroBatch]] = [[] for _ in range(ranks)]
    for example in sorted(batch, key=lambda example: -lengths[example]):
        share = min(shares, key=padded_tokens)
        if share and has_room(share[-1], example):
            share[-1].append(example)
        else:
            share.append([example])
    most = max(map(len, shares))
    return [share + [[] for _ in range(most - len(share))] for share in shares]
