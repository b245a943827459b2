"""Packs each valued turn: what was chosen, what each option was worth, and what is chosen now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from lifereward.report.packs import Packs, packed
from reward.variations import other_options
from runtime.llm.conversation import Turn
from runtime.store.files import read_jsonl
from runtime.store.folder import RunFolder
from sim.record import read_week
from sim.stand_in import choices_made
from sim.tree import nodes_of, read_forks
from training.run.options import Probabilities, read_options
from training.trainer.samples import SAMPLES_VERSION

_Row = dict[str, Any]


def pack_turns(folder: RunFolder, sound: int, packs: Packs) -> list[_Row]:
    """Packs each training world's turns, the latest first, in up to a quarter of the room.

    `sound` is the last checkpoint whose results hold. A world with no room has no pack.
    """
    latest: dict[int, tuple[int | None, Probabilities]] = {}  # by iteration, with the checkpoint
    for checkpoint in range(1, sound + 1):
        with packs.if_readable(folder.options(checkpoint)):
            for iteration, rows in read_options(folder, checkpoint).items():
                latest[iteration] = checkpoint, rows
    found, reserved = [], packs.room * 0.75
    for iteration in range(sound + 1, 0, -1):
        path = folder.samples(iteration)
        if not path.exists():
            continue
        with packs.if_readable(path):
            trained, probabilities = latest.get(iteration, (None, []))
            by_world = _valued(read_jsonl(path, SAMPLES_VERSION), probabilities)
            for world, samples in sorted(by_world.items()):
                pack = None
                if packs.room > reserved:
                    pack = packs.add(packed(_weeks(folder.rollout(iteration), samples)))
                found.append(
                    {"iteration": iteration, "world": world, "checkpoint": trained, "pack": pack}
                )
    return found


def _valued(samples: Sequence[_Row], probabilities: Probabilities) -> dict[str, list[_Row]]:
    """Returns, by world, the samples in which a turn has alternatives, with their probabilities."""
    by_world = defaultdict(list)
    for number, sample in enumerate(samples):
        turns = sample.get("turns", [])
        for place, turn in enumerate(turns):
            turn["probabilities"] = probabilities[number][place] if probabilities else []
        if any(turn["alternatives"] for turn in turns):
            by_world[sample["world"]].append(sample)
    return by_world


def _weeks(rollout: Path, samples: Sequence[_Row]) -> list[_Row]:
    """Returns each sample's week, with every turn of it. Those with a value have choices."""
    nodes = (node for node in nodes_of(read_forks(rollout)) if not node.lookahead)
    paths = {(node.world, node.week, node.branch): node.path(rollout) for node in nodes}
    read = lru_cache(1)(read_week)
    valued: dict[tuple[int, int, str], dict[object, _Row]] = defaultdict(dict)
    for sample in samples:
        for turn in sample["turns"]:
            whose = sample["week"], sample["branch"], sample["resident"]
            valued[whose][tuple(turn["key"] or ())] = turn
    weeks = []
    for (week, branch, resident), by_key in sorted(valued.items()):
        thread = read(paths[samples[0]["world"], week, branch]).lives[resident].thread
        turns = [
            {
                "asked": turn.asked,
                "reply": turn.reply,
                "choices": _choices(turn, by_key.get(turn.key)),
            }
            for turn in thread.turns
        ]
        weeks.append(
            {"week": week, "resident": resident, "opening": thread.opening, "turns": turns}
        )
    return weeks


def _choices(turn: Turn, stored: _Row | None) -> list[list[_Row]]:
    """Returns the options of each choice that the reply makes. Words count as one choice."""
    if not (stored and stored["alternatives"]):
        return []
    replies = [alternative["reply"] for alternative in stored["alternatives"]]
    values = [alternative["value"] for alternative in stored["alternatives"]]
    shares = stored["probabilities"]
    # A rule of the user's may have valued any replies.
    is_split = turn.options and set(replies) <= {turn.reply, *other_options(turn)}
    made = choices_made(turn) if is_split else [turn.reply]
    parts = [choices_made(replace(turn, reply=reply)) if is_split else [reply] for reply in replies]

    choices = []
    for place, chosen in enumerate(made):
        reaching = [n for n, own in enumerate(parts) if own[:place] == made[:place]]
        options: dict[str, _Row] = {}
        for number in reaching:  # the given reply is first, so the chosen option has its value
            option = parts[number][place]
            row = {"option": option, "chosen": option == chosen, "value": values[number]}
            options.setdefault(option, row | {"probability": None})
        reached = sum(shares[number] for number in reaching) if shares else 0
        for option, row in options.items() if reached else ():
            own = sum(shares[number] for number in reaching if parts[number][place] == option)
            row["probability"] = round(own / reached, 3)
        if len(options) > 1:
            choices.append(list(options.values()))
    return choices
