"""The shape of a rollout: which weeks are lived, and from which state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sim.casts import Cast
from sim.record import Node

Fork = Sequence[Sequence[Node]]  # its branches, each a run of weeks


@dataclass(frozen=True)
class Tree:
    """One world's rollout. Each fork starts where the trunk of the one before it ended."""

    cast: Cast
    forks: Sequence[Fork]

    @classmethod
    def unforked(cls, cast: Cast, weeks: int) -> "Tree":
        return cls(cast, [[[Node(cast.name, week) for week in range(1, weeks + 1)]]])

    @property
    def nodes(self) -> Iterator[Node]:
        return (node for fork in self.forks for branch in fork for node in branch)
