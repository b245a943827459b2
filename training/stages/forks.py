"""Forked rollouts: the same stretch of a world, lived several times with the same luck."""

from runtime.seeds import shuffled
from sim.record import Node
from sim.tree import Fork, Tree
from sim.worlds.casts import Cast
from training.settings import ForkSettings


def forked(cast: Cast, weeks: int, settings: ForkSettings) -> Tree:
    """`weeks` is the length of the trunk. The last window is shorter if they don't divide."""
    starts = range(1, weeks + 1, settings.window)
    return Tree(
        cast, [_fork(cast, s, min(s + settings.window, weeks + 1), settings) for s in starts]
    )


def _fork(cast: Cast, start: int, stop: int, settings: ForkSettings) -> Fork:
    focal = tuple(sorted(shuffled(cast.names, cast.seed, start, "focal")[: settings.focal]))
    return [
        [
            Node(cast.name, week, start, branch, lookahead=week >= stop, focal=focal)
            for week in range(start, stop + settings.lookahead)
        ]
        for branch in range(settings.branches)
    ]
