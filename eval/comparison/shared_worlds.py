"""Lets held-out lives pair where one side has lived more of the same worlds than another."""

from collections.abc import Sequence

from eval.benchmarks.results import WORLDS_DIGEST, Result

Members = Sequence[Sequence[Result]]  # the results of each of a side's checkpoints


def on_shared_worlds(sides: Sequence[Members]) -> list[Members]:
    """Returns the sides with held-out lives cut to the worlds that they share with the first.

    The first keeps its own, and gains a cut copy for each side that has fewer.
    """
    first, *others = (_cut_to(side, side) for side in sides)  # a group's seeds have to agree too
    others = [_cut_to(side, first) for side in others]
    with_copies = [list(results) for results in first]
    for side in others:
        for results, cut in zip(with_copies, _cut_to(first, side), strict=True):
            results += [result for result in cut if result not in results]
    return [with_copies, *others]


def _cut_to(side: Members, other: Members) -> Members:
    """Cuts a side's held-out lives to the fewest of their first worlds that `other` has lived."""
    digests = {result.conditions.get(WORLDS_DIGEST) for results in other for result in results}

    def cut(result: Result) -> Result:
        for count, digest in enumerate(result.prefixes, 1):
            if digest in digests:
                return result.on_first_worlds(count)
        return result

    return [[cut(result) for result in results] for results in side]
