"""Situations matched in pairs, so that a guess which ignores them is right exactly once in each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from eval.benchmarks.foresight.situations import KINDS, Situation
from runtime.seeds import shuffled

Pair = tuple[Situation, Situation]


def balanced_pairs(
    worlds: Mapping[str, Sequence[Situation]], seed: int
) -> Iterator[tuple[str, Pair]]:
    """Yields every matched pair with its world's name, spread evenly over kinds and worlds.

    The kinds take turns, and each draws from the world that has given the fewest pairs so far.
    """
    remaining: dict[str, dict[str, list[Pair]]] = {kind: {} for kind in KINDS}
    for world, situations in worlds.items():
        for pair in _matched(situations, seed):
            remaining[pair[0].kind].setdefault(world, []).append(pair)
    given: Counter[str] = Counter()
    while any(remaining.values()):
        for by_world in remaining.values():
            if not by_world:
                continue
            world = min(by_world, key=lambda name: given[name])
            given[world] += 1
            yield world, by_world[world].pop()
            if not by_world[world]:
                del by_world[world]


def _matched(situations: Sequence[Situation], seed: int) -> list[Pair]:
    """Pairs up situations that have the same question and options, and opposite answers."""
    # For each question: the situations that ended in its first option, and in its second.
    by_question: dict[object, tuple[list[Situation], list[Situation]]]
    by_question = defaultdict(lambda: ([], []))
    for situation in shuffled(situations, seed):
        question = (situation.kind, situation.what, situation.options)
        by_question[question][situation.options.index(situation.answer)].append(situation)
    pairs: list[Pair] = []
    for chose_first, chose_second in by_question.values():
        pairs.extend(zip(chose_first, chose_second, strict=False))
    return shuffled(pairs, seed)
