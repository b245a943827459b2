"""Which turns of a week get other replies tried, within the budget `accept.replays`."""

import math
from collections.abc import Mapping, Sequence

from reward.screening import trainable_turns, words_heard
from reward.settings import AcceptSettings
from runtime.llm.conversation import Turn
from runtime.seeds import derive, shuffled, uniform
from sim.mind import is_in_scene
from sim.record import Week
from sim.siblings import Change
from sim.stand_in import choices_made

_LEAST_DOUBT = 0.1  # nats, so that a choice that the policy is sure of still has its turn


def other_options(turn: Turn) -> list[str]:
    """Returns the replies that differ from the turn's in just one of its choices."""
    made = choices_made(turn)
    return [
        ", ".join([*made[:place], option, *made[place + 1 :]])
        for place, options in enumerate(turn.options)
        for option in options
        if option != made[place]
    ]


def changes_to_try(
    week: Week,
    sound_turns: Mapping[str, Sequence[int]],
    settings: AcceptSettings,
    siblings: bool,
    seed: int,
) -> list[Change]:
    """Returns at most `accept.replays` changes, to turns whose numbers are given by resident.

    Each change lives the whole world's week again. So that is the budget of every agent-week, and
    the cost is linear in the population. A turn gets all of its changes or none, and is drawn the
    sooner, the more its reply surprised the policy. With `siblings`, it gets `accept.siblings`.
    """
    node = week.node
    seed = derive(seed, node.world, node.week, node.branch)
    turns = [
        (name, week.lives[name].thread.turns[number])
        for name, numbers in sound_turns.items()
        for number in numbers
    ]

    def waiting_time(whose: tuple[str, Turn]) -> float:
        name, turn = whose
        doubt = 1.0 if turn.free_text else turn.surprisal  # that of words grows with their length
        return -math.log(1 - uniform(seed, name, str(turn.key))) / (doubt + _LEAST_DOUBT)

    changes: list[Change] = []
    for name, turn in sorted(turns, key=waiting_time):
        if turn.judged and turn.key:
            own_seed = derive(seed, name, str(turn.key))
            replies = _replies(turn, settings.siblings if siblings else None, own_seed)
            if len(changes) + len(replies) <= settings.replays:
                changes += [
                    Change(name, turn.key, reply, derive(own_seed, number))
                    for number, reply in enumerate(replies)
                ]
    return changes


def sibling_changes(
    week: Week, settings: AcceptSettings, seed: int, only_scenes: bool = False
) -> list[Change]:
    """Returns the changes for which the models are to sample siblings, before any screening.

    With `only_scenes`, half the budget is left for the other turns, which need no model.
    """
    sound = {
        name: trainable_turns(life.thread, words_heard(life), labels="judged")[0]
        for name, life in week.lives.items()
    }
    if only_scenes:
        sound = _where(week, sound, in_scene=True)
        settings = settings.model_copy(update={"replays": settings.replays // 2})
    return changes_to_try(week, sound, settings, siblings=True, seed=seed)


def changes_beside_scenes(
    week: Week,
    sound_turns: Mapping[str, Sequence[int]],
    settings: AcceptSettings,
    siblings: int,
    seed: int,
) -> list[Change]:
    """Returns changes to the turns outside scenes, within what so many siblings have left."""
    rest = settings.model_copy(update={"replays": settings.replays - siblings})
    outside = _where(week, sound_turns, in_scene=False)
    return changes_to_try(week, outside, rest, siblings=False, seed=seed)


def _where(
    week: Week, numbers: Mapping[str, Sequence[int]], in_scene: bool
) -> dict[str, list[int]]:
    """Returns the numbers of those turns that are in a scene, or of those that aren't."""
    return {
        name: [n for n in own if is_in_scene(week.lives[name].thread.turns[n].key) == in_scene]
        for name, own in numbers.items()
    }


def _replies(turn: Turn, siblings: int | None, seed: int) -> Sequence[str | None]:
    """Words can't be listed, so each None stands for a sample."""
    if turn.free_text:
        return [None] * (siblings or 0)
    return shuffled(other_options(turn), seed)[:siblings] if siblings else other_options(turn)
