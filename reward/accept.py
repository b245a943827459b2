"""From scored futures to the agent-weeks that are trained on."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reward.advantage import top_quarter
from reward.candidates import Candidate, WeekOf, lives_of
from reward.settings import AcceptSettings
from runtime.llm.conversation import Conversation
from runtime.seeds import derive
from sim.record import Node, Trajectory
from sim.repetition import repeats
from sim.state.resident import SPEECH

_TIE = 1e-9
DROP_REASONS = (
    *("fallback", "cut_off", "out_of_character", "repetition"),  # replies that lost their labels
    *("duplicate", "persona_cap", "no_labels"),  # weeks
)


class Sample(NamedTuple):
    """One agent-week to train on."""

    candidate: Candidate
    node: Node
    conversation: Conversation
    labelled: list[bool]  # for each turn


@dataclass
class Selection:
    samples: list[Sample] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    rejected: list[Sample] = field(default_factory=list)  # to be made less likely


def winners(groups: Iterable[Sequence[Candidate]], margin: float) -> list[Candidate]:
    """Each resident's best future, if it is the only best and beats their mean by the margin."""
    chosen = []
    for group in groups:
        best, second, *_ = sorted(group, key=lambda candidate: -candidate.score)
        if best.score - second.score > _TIE and best.advantage > margin:
            chosen.append(best)
    return _best_first(chosen)


def risers(years: Iterable[Sequence[Candidate]]) -> list[Candidate]:
    """The top quarter of each world's residents in each year."""
    chosen = []
    for year in years:
        top = top_quarter({candidate.resident: candidate.advantage for candidate in year})
        chosen += [candidate for candidate in year if candidate.resident in top]
    return _best_first(chosen)


def _best_first(chosen: Iterable[Candidate]) -> list[Candidate]:
    return sorted(chosen, key=lambda candidate: (-candidate.advantage, candidate.key))


def blind(groups: Iterable[Sequence[Candidate]], seed: int) -> list[Candidate]:
    """One future of each resident and fork, in an order that ignores the scores."""

    def luck(candidate: Candidate) -> int:
        return derive(seed, *candidate.key)

    picks = [min(group, key=luck) for group in groups]
    return sorted(picks, key=lambda candidate: derive(luck(candidate)))


def accept(
    groups: Sequence[Sequence[Candidate]], week_of: WeekOf, settings: AcceptSettings, seed: int
) -> Selection:
    """A group is what the rule compares: one resident's futures, or one year's residents."""
    if settings.rule == "advantage":
        return _screen(risers(groups), week_of, settings)
    selection = _screen(winners(groups, settings.margin), week_of, settings)
    if settings.rule == "random":
        selection = _screen(blind(groups, seed), week_of, settings, len(selection.samples))
    if settings.contrast:
        worst = _opposites(groups, selection.samples, seed if settings.rule == "random" else None)
        selection.rejected = _screen(worst, week_of, settings, len(selection.samples)).samples
    return selection


def _opposites(
    groups: Iterable[Sequence[Candidate]], samples: Iterable[Sample], seed: int | None
) -> list[Candidate]:
    """For each accepted future, the resident's worst at that fork. With a seed, any other one."""

    def rank(candidate: Candidate) -> float:
        return candidate.score if seed is None else derive(seed, "rejected", *candidate.key)

    accepted = {sample.candidate.key for sample in samples}
    return [
        min((candidate for candidate in group if candidate.key not in accepted), key=rank)
        for group in groups
        if any(candidate.key in accepted for candidate in group)
    ]


def _screen(
    ranked: Sequence[Candidate], week_of: WeekOf, settings: AcceptSettings, limit: int | None = None
) -> Selection:
    read = lives_of(ranked, week_of)
    read_weeks = {(node, life.resident): (life.thread, _heard(life)) for node, life in read}
    selection = Selection()
    seen: set[bytes] = set()
    taken: Counter[str] = Counter()
    for candidate, node in ((f, node) for f in ranked for node in f.nodes):
        if len(selection.samples) == limit:
            break
        conversation, heard = read_weeks[node, candidate.resident]
        labelled = _labelled(conversation, heard, settings, selection.dropped)
        # Replies without labels teach nothing, so they don't make a week differ.
        lesson = [
            turn.reply for turn, kept in zip(conversation.turns, labelled, strict=True) if kept
        ]
        fingerprint = hashlib.sha256(repr((conversation.opening, lesson)).encode()).digest()
        if not lesson:
            selection.dropped["no_labels"] += 1
        elif fingerprint in seen:
            selection.dropped["duplicate"] += 1
        elif taken[candidate.resident] >= settings.per_persona:
            selection.dropped["persona_cap"] += 1
        else:
            seen.add(fingerprint)
            taken[candidate.resident] += 1
            selection.samples.append(Sample(candidate, node, conversation, labelled))
    return selection


def _heard(life: Trajectory) -> list[str]:
    """The words of others, whomever they were meant for."""
    spoken = (e for e in life.events if e.kind in SPEECH)
    return [e.text for e in spoken if e.text and e.actor != life.resident]


def _labelled(
    conversation: Conversation,
    heard: Sequence[str],
    settings: AcceptSettings,
    dropped: Counter[str],
) -> list[bool]:
    labelled = []
    earlier: list[str] = []
    for turn in conversation.turns:
        earlier += [line for line in heard if line in turn.asked]
        fault = None
        if turn.fallback:
            fault = "fallback"
        elif turn.cut_off:
            fault = "cut_off"
        elif turn.out_of_character:
            fault = "out_of_character"
        elif turn.free_text and repeats(turn.reply, earlier):
            fault = "repetition"
        if fault:
            dropped[fault] += 1
        if turn.free_text:
            earlier.append(turn.reply)
        labelled.append(not fault and (turn.judged or settings.labels == "all"))
    return labelled
