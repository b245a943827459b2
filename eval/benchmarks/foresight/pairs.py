"""Situations matched in pairs, so that a guess which ignores them is right exactly once in each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from eval.benchmarks.foresight.situations import KINDS, Situation
from runtime.seeds import shuffled

Pair = tuple[Situation, Situation]


def in_turn(worlds: Mapping[str, Sequence[Situation]], seed: int) -> Iterator[tuple[str, Pair]]:
    """The kinds take turns, each with the world that has given least, until all are used up."""
    left: dict[str, dict[str, list[Pair]]] = {kind: {} for kind in KINDS}
    for world, found in worlds.items():
        for pair in _matched(found, seed):
            left[pair[0].kind].setdefault(world, []).append(pair)
    given: Counter[str] = Counter()
    while any(left.values()):
        for pairs in filter(None, left.values()):
            world = min(pairs, key=given.__getitem__)
            given[world] += 1
            yield world, pairs[world].pop()
            if not pairs[world]:
                del pairs[world]


def _matched(found: Sequence[Situation], seed: int) -> list[Pair]:
    """The two have the same question and options, and opposite answers."""
    alike: dict[object, tuple[list[Situation], list[Situation]]] = defaultdict(lambda: ([], []))
    for it in shuffled(found, seed):
        alike[it.kind, it.what, it.options][it.options.index(it.answer)].append(it)
    return shuffled((pair for sides in alike.values() for pair in zip(*sides, strict=False)), seed)
