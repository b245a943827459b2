"""Every turn has a key, and by the keys a week is lived again from its replies."""

import asyncio
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.engines.random_engine import RandomEngine
from runtime.llm.templates import Templates
from sim.environment import Environment, WorldState
from sim.record import Node, read_week
from sim.rollout import state_before
from sim.tree import nodes_of
from sim.worlds import casts
from tests.commands import ROOT
from tests.doubles import FULL, Jittery, Scripted, cast, environment, live_week, roll_out
from training.run.worlds import forked
from training.settings import ForkSettings, load_settings

REMEMBERING = {"recall": 2, "reflection": True, "importance": "model", "threshold": 30}
EVERYTHING = FULL | {"agents": 5, "year": 2}


def step(environment, cast, node, before):
    return asyncio.run(environment.step(cast, node, before))


def test_our_prompts_read_the_same_in_the_sandbox(tmp_path):
    shutil.copy(ROOT / "sim/prompts/status.jinja", tmp_path)  # any override brings the sandbox
    weeks = [
        live_week(cast(5), mind=REMEMBERING, **EVERYTHING | {"prompts": prompts})
        for prompts in (None, tmp_path)
    ]
    assert weeks[0] == weeks[1]


def assert_replays(environment, cast, steps):
    state = WorldState.start(cast)
    for number in range(1, steps + 1):
        node = Node(cast.name, number)
        week, after = step(environment, cast, node, state)
        # Another branch has other sampling seeds, so chance can't stand in unnoticed.
        elsewhere = replace(node, branch=1, focal=cast.names)
        again, after_again = step(environment.replaying(week), cast, elsewhere, state)
        assert again.lives == week.lives and after_again.residents == after.residents
        for life in week.lives.values():
            for conversations in ([life.thread], life.rulings):
                keys = [turn.key for conversation in conversations for turn in conversation.turns]
                assert None not in keys and len(set(keys)) == len(keys)
        state = after


@settings(max_examples=4)
@given(st.integers(0, 10**6), st.booleans())
def test_a_week_lived_again_from_its_replies_ends_in_the_same_state(seed, model_referee):
    referee = Jittery(seed) if model_referee else None
    assert_replays(environment(Jittery(seed), referee, REMEMBERING, **EVERYTHING), cast(5, seed), 2)


def test_so_does_a_week_in_which_replies_failed():
    failing = Scripted(day="Sleep", words="no quotation marks")
    assert_replays(environment(failing, Scripted(referee_deed="?"), **EVERYTHING), cast(5), 1)


def test_so_does_a_day_in_town():
    given = ["policy.engine=random", "referee.kind=model", "world.agents=3"]
    party = load_settings("party", given)
    (residents,) = casts.draw([casts.whole_world(party.world)], 1, 3, 0)
    assert_replays(Environment.of(party.environment), residents, 1)


def test_a_replay_asks_no_model_and_renders_no_prompt(monkeypatch):
    four, node = cast(), Node("world-1", 1)
    judged = environment(referee=RandomEngine(), **FULL)
    week, _ = step(judged, four, node, WorldState.start(four))
    monkeypatch.setattr(Templates, "render", lambda *_, **__: pytest.fail("it rendered a prompt"))
    monkeypatch.delattr(RandomEngine, "reply")
    assert step(judged.replaying(week), four, node, WorldState.start(four))[0] == week


def test_an_accepted_invitation_leaves_the_other_days_their_replies():
    two, node = cast(2), Node("world-1", 1)
    host, guest = two.names

    def invite(conversation, request):
        return guest if guest in request.options[0] else "Nobody"

    declining = environment(Scripted(invite=invite, arrange="Walk, Tuesday", answer="Decline"))
    week, _ = step(declining, two, node, WorldState.start(two))
    (answer,) = (turn.key for turn in week.lives[guest].thread.turns if turn.kind == "answer")
    assert answer.counterpart == host

    accepting = declining.replaying(week, {(guest, answer): "Accept"})
    changed, _ = step(accepting, two, node, WorldState.start(two))

    def days(week, kind):
        return {e.day: e.what for e in week.lives[guest].events if e.kind == kind}

    assert days(week, "outing") == {} and days(changed, "outing") == {2: "walk"}
    others = {day: what for day, what in days(week, "activity").items() if day != 2}
    assert days(changed, "activity") == others and len(set(others.values())) > 1
    assert step(accepting, two, node, WorldState.start(two))[0] == changed


@pytest.mark.parametrize(
    ("day", "reply", "cause"), [(9, "Rest", "no recorded turn"), (1, "Fly", "no valid reply")]
)
def test_a_change_that_fits_no_turn_is_refused(day, reply, cause):
    two, node, alone = cast(2), Node("world-1", 1), environment(Scripted(invite="Nobody"))
    week, _ = step(alone, two, node, WorldState.start(two))
    change = {(two.names[0], (day, "alone", "", "day", 0)): reply}
    with pytest.raises(ValueError, match=cause):
        step(alone.replaying(week, change), two, node, WorldState.start(two))


def test_any_week_of_a_stored_rollout_can_be_lived_again(tmp_path):
    three = cast(3)
    tree = forked(three, 3, ForkSettings(branches=2, window=2, lookahead=1))
    roll_out(tmp_path, [tree], mind=REMEMBERING)
    for node in nodes_of(tree.forks):
        stored = read_week(node.path(tmp_path))
        replaying = environment(mind=REMEMBERING).replaying(stored)
        assert step(replaying, three, node, state_before(tmp_path, three, node))[0] == stored
