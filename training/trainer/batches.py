"""Which samples each step has, and how the ranks' passes divide them.

The steps are the same for any number of ranks and any size of pass, and so is the adapter.
"""

from collections.abc import Iterator, Sequence

from runtime.seeds import shuffled

Pass = list[int]  # of samples, by their places in the training set; the longest is first

_SHORTEST = 0.75  # of a pass's longest sample, so that little of it is padding


def steps(samples: int, batch_size: int, epochs: int, seed: int) -> Iterator[list[int]]:
    for epoch in range(epochs):
        order = shuffled(range(samples), seed, epoch)
        yield from (order[start : start + batch_size] for start in range(0, samples, batch_size))


def passes(
    step: Sequence[int], lengths: Sequence[int], tokens: int, ranks: int
) -> list[list[Pass]]:
    """For each rank, passes within `tokens`. All have as many, if need be with empty ones."""
    shares: list[list[Pass]] = [[] for _ in range(ranks)]
    for sample in sorted(step, key=lambda sample: -lengths[sample]):
        share = min(shares, key=lambda share: sum(len(p) * lengths[p[0]] for p in share))
        longest = lengths[share[-1][0]] if share else 0
        if share and _SHORTEST * longest <= lengths[sample] and len(share[-1]) < tokens // longest:
            share[-1].append(sample)
        else:
            share.append([sample])
    most = max(map(len, shares))
    return [share + [[] for _ in range(most - len(share))] for share in shares]
