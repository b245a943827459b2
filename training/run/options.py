"""`options.json`: what a checkpoint would choose at the turns that it was trained on."""

from collections.abc import Mapping

from runtime.store.files import read_json, write_jsonl
from runtime.store.folder import RunFolder

OPTIONS_VERSION = 1

# For each row of an iteration's samples, and each of its turns, each alternative's probability.
Probabilities = list[list[list[float]]]


def write_options(folder: RunFolder, checkpoint: int, found: Mapping[int, Probabilities]) -> None:
    """`found` is by the iteration whose samples they are."""
    iterations = {str(iteration): rows for iteration, rows in found.items()}
    write_jsonl(
        folder.options(checkpoint), [{"version": OPTIONS_VERSION, "iterations": iterations}]
    )


def read_options(folder: RunFolder, checkpoint: int) -> dict[int, Probabilities]:
    path = folder.options(checkpoint)
    stored = read_json(path, OPTIONS_VERSION)["iterations"] if path.exists() else {}
    return {int(iteration): rows for iteration, rows in stored.items()}
