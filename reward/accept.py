"""From scored futures to the agent-weeks that are trained on."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reward.futures import Future
from reward.settings import AcceptSettings
from runtime.seeds import derive
from runtime.threads import Thread
from sim.record import Life, Node
from sim.repetition import repeats

_TIE = 1e-9
DROP_REASONS = ("fallback", "cut_off", "repetition", "duplicate", "persona_cap", "no_labels")
LifeOf = Callable[[Node, str], Life]


class Sample(NamedTuple):
    """One accepted agent-week."""

    future: Future
    node: Node
    thread: Thread
    labelled: list[bool]  # for each turn


@dataclass
class Selection:
    samples: list[Sample] = field(default_factory=list)
    # The first three reasons count replies that lost their labels; the others count weeks.
    dropped: Counter[str] = field(default_factory=Counter)


def winners(groups: Iterable[Sequence[Future]], margin: float) -> list[Future]:
    """Each resident's best future, if it is the only best and beats their mean by the margin."""
    chosen = []
    for group in groups:
        best, second, *_ = sorted(group, key=lambda future: -future.score)
        if best.score - second.score > _TIE and best.advantage > margin:
            chosen.append(best)
    return sorted(chosen, key=lambda future: (-future.advantage, future.key))


def blind(groups: Iterable[Sequence[Future]], seed: int) -> list[Future]:
    """One future of each resident and fork, in an order that ignores the scores."""

    def luck(future: Future) -> int:
        return derive(seed, *future.key)

    picks = [min(group, key=luck) for group in groups]
    return sorted(picks, key=lambda future: derive(luck(future)))


def accept(
    groups: Sequence[Sequence[Future]], life_of: LifeOf, settings: AcceptSettings, seed: int
) -> Selection:
    selection = _screen(winners(groups, settings.margin), life_of, settings)
    if settings.rule == "random":
        return _screen(blind(groups, seed), life_of, settings, len(selection.samples))
    return selection


def _screen(
    ranked: Iterable[Future], life_of: LifeOf, settings: AcceptSettings, limit: int | None = None
) -> Selection:
    selection = Selection()
    seen: set[bytes] = set()
    taken: Counter[str] = Counter()
    for future, node in ((f, node) for f in ranked for node in f.nodes):
        if len(selection.samples) == limit:
            break
        life = life_of(node, future.resident)
        thread = life.thread
        labelled = _labelled(life, settings, selection.dropped)
        # Replies without labels teach nothing, so they don't make a week differ.
        lesson = [turn.reply for turn, kept in zip(thread.turns, labelled, strict=True) if kept]
        fingerprint = hashlib.sha256(repr((thread.opening, lesson)).encode()).digest()
        if not lesson:
            selection.dropped["no_labels"] += 1
        elif fingerprint in seen:
            selection.dropped["duplicate"] += 1
        elif taken[future.resident] >= settings.per_persona:
            selection.dropped["persona_cap"] += 1
        else:
            seen.add(fingerprint)
            taken[future.resident] += 1
            selection.samples.append(Sample(future, node, thread, labelled))
    return selection


def _labelled(life: Life, settings: AcceptSettings, dropped: Counter[str]) -> list[bool]:
    heard = [e.text for e in life.events if e.kind == "say" and e.actor != life.resident]
    labelled = []
    earlier: list[str] = []
    for turn in life.thread.turns:
        earlier += [line for line in heard if line in turn.asked]
        fault = None
        if turn.fallback:
            fault = "fallback"
        elif turn.cut_off:
            fault = "cut_off"
        elif turn.free_text and repeats(turn.reply, earlier):
            fault = "repetition"
        if fault:
            dropped[fault] += 1
        if turn.free_text:
            earlier.append(turn.reply)
        labelled.append(not fault and (turn.judged or settings.labels == "all"))
    return labelled
