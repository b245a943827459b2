"""The shape of a rollout: which weeks are lived, and from which state."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from runtime.errors import BadInput
from runtime.store.files import atomic, read_json, visible, write_json
from sim.record import RECORD_VERSION, Node, Week, read_weeks
from sim.worlds.casts import Cast

Fork = list[list[Node]]  # its branches, each a run of weeks

_INDEX = "tree.json"
# Without a card, `datasets` takes the types from the first file, where many lists are still empty.
_CARD = Path(__file__).with_name("card.md")
_FORKS = TypeAdapter(list[Fork])


def nodes_of(forks: Iterable[Fork]) -> Iterator[Node]:
    return (node for fork in forks for branch in fork for node in branch)


def history_of(node: Node, forks: Iterable[Fork]) -> list[Node]:
    """Returns the weeks that lead up to `node`: the trunk until its fork, and then its branch."""
    history = []
    for earlier in nodes_of(forks):
        if earlier.world == node.world and earlier.week < node.week:
            same_branch = (earlier.fork, earlier.branch) == (node.fork, node.branch)
            if same_branch or (earlier.on_trunk and earlier.week < node.fork):
                history.append(earlier)
    return history


@dataclass(frozen=True)
class Tree:
    """One world's rollout. Each fork starts where the trunk of the one before it ended."""

    cast: Cast
    forks: Sequence[Fork]

    @classmethod
    def unforked(cls, cast: Cast, weeks: int) -> "Tree":
        return cls(cast, [[[Node(cast.name, week) for week in range(1, weeks + 1)]]])

    def missing(self, rollout: Path) -> Iterator[Node]:
        """Yields the weeks that have no record, and those that follow from one of them."""
        trunk_broken = False
        for fork in self.forks:
            start_broken = trunk_broken
            for branch in fork:
                broken = start_broken
                for node in branch:
                    broken = broken or not node.path(rollout).exists()
                    if broken:
                        trunk_broken |= node.on_trunk
                        yield node


def is_complete(rollout: Path) -> bool:
    return visible(rollout / _INDEX)


def mark_complete(rollout: Path, trees: Iterable[Tree]) -> None:
    """Lists the forks, so that the rollout can be read without its world files."""
    forks = _FORKS.dump_python([fork for tree in trees for fork in tree.forks], mode="json")
    with atomic(rollout / "README.md") as scratch:
        scratch.write_bytes(_CARD.read_bytes())
    write_json(rollout / _INDEX, {"version": RECORD_VERSION, "forks": forks})


def read_forks(rollout: Path) -> list[Fork]:
    path = rollout / _INDEX
    try:
        return _FORKS.validate_python(read_json(path, RECORD_VERSION).get("forks"))
    except ValidationError as error:
        raise BadInput(f"{path}: not a list of forks. Restore or delete the file.") from error


def read_rollout(rollout: Path) -> Iterator[Week]:
    """Yields every week of a complete rollout."""
    return read_weeks(rollout, nodes_of(read_forks(rollout)))
