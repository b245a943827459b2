import asyncio
import json
from dataclasses import replace

import pytest

from reward.credit import TurnCredit
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm.conversation import Span
from runtime.llm.roles import Role
from sim.memory.recollection import Faculties, Recollection
from sim.memory.settings import MindSettings
from sim.memory.stream import KINDS, Stream
from sim.mind import Mind, MindSetup
from sim.record import digest
from sim.rollout import read_streams
from sim.tree import Tree, nodes_of, read_rollout
from tests.doubles import FULL, PROMPTS, Jittery, Scripted, cast, live_week, roll_out
from training.run.worlds import forked
from training.settings import ForkSettings
from training.trainer.samples import examples_of

BRIEF = {"reflection": True, "questions": 1, "insights": 1, "evidence": 2, "threshold": 10}
ON = BRIEF | {"recall": 2}


def recollection(client, **settings):
    role = Role(client, RoleSettings(failure_budget=1))
    mind = Mind(MindSetup("Ann", PROMPTS, opening=lambda: "", seed=0, luck=0), role)
    return Recollection(mind, Stream(), Faculties(MindSettings(**settings)))


def saying(*endings):
    left = iter(endings)
    return lambda conversation, request: f'"{request.output_format.start} {next(left)}"'


def test_reflections_come_past_the_threshold_and_build_on_each_other():
    insights = saying("Bob is generous.", "owing people a great deal.")
    asked = saying("Bob?", "generous?")
    client = Scripted(memory_question=asked, memory_insight=insights, memory_evidence="2, 1")
    memory = recollection(client, **BRIEF)
    memory.observe("Bob fed me.", 0, 6, about=["Bob"])
    memory.observe("Bob lent me nets.", 0, 4, about=["Bob"])
    memory.plan("I will fish.", 0)
    assert asyncio.run(memory.reflect(0)) == [] and not client.asked  # 10 is not past 10
    memory.observe("It rained.", 0, 1)
    (first,) = asyncio.run(memory.reflect(0))
    assert (first.id, first.evidence, first.about, first.importance) == (4, (1, 0), ("Bob",), 6)
    assert asyncio.run(memory.reflect(0)) == []
    memory.observe("My roof fell.", 0, 10)
    memory.observe("It rained.", 0, 1)
    # All are as recent. The insight has 5/9 + 1 for "generous", and the roof has 1 + 0.
    (second,) = asyncio.run(memory.reflect(0))
    assert second.evidence == (5, 4)


@pytest.mark.parametrize(
    "replies",
    [
        {"memory_question": "HTTP 500"},
        {"memory_insight": "HTTP 500"},
        {"memory_evidence": "7, 8"},
        {
            "memory_insight": lambda conversation, request: (
                f'"{request.output_format.start} {"x" * 160}."'
            )
        },
        {
            "memory_insight": lambda conversation, request: (
                f'"{request.output_format.start} {"so it is " * 9}."'
            )
        },
    ],
)
def test_a_failed_reflection_leaves_no_memory_and_is_not_tried_again(replies):
    memory = recollection(Scripted(**replies), **BRIEF)
    memory.observe("My roof fell.", 0, 10)
    memory.observe("It rained.", 0, 1)
    assert asyncio.run(memory.reflect(1)) == []
    assert (len(memory.stream), memory.stream.unreflected) == (2, 0)


class Tokenised(Scripted):
    async def reply(self, conversation, request, seed):
        return replace(await super().reply(conversation, request, seed), spans=(Span((1,), True),))


@pytest.mark.parametrize(("reply", "ratings"), [("10, 1", [10, 1]), ("11, 0", [3, 4])])
def test_the_model_rates_once_and_is_not_trained_on_it(reply, ratings):
    memory = recollection(Tokenised(memory_importance=reply), importance="model")
    memory.observe("One.", 0, 3)
    memory.observe("Two.", 0, 4)
    for _ in range(2):
        assert [m.importance for m in asyncio.run(memory.growth()).added] == ratings
    assert len(memory.mind.conversation.turns) == 1
    assert not list(examples_of(memory.mind.conversation, {0: TurnCredit()}))


def test_recalled_memories_are_appended_once_and_within_their_room():
    memory = recollection(Scripted(), recall=9)
    for number in range(9):
        memory.observe(f"Storm {number} " + "é" * 999, number, 5)
    for _ in range(2):
        asyncio.run(memory.recall("storm", 9, 2, touch=False))
        asyncio.run(memory.mind.write("diary", 1))
    first, second = (turn.asked for turn in memory.mind.conversation.turns)
    assert first.startswith("You remember: Storm 8") and len(first.encode()) < 1280
    assert "Storm" not in second


@pytest.mark.parametrize(
    ("off", "kept"),
    [
        ({}, set(KINDS)),
        ({"observation": False}, {"plan"}),
        ({"planning": False}, {"observation", "reflection"}),
        ({"reflection": False}, {"observation", "plan"}),
    ],
)
def test_each_switch_takes_its_kind_away(off, kept):
    lives = live_week(cast(), mind=ON | off, **FULL).values()
    assert {memory.kind for life in lives for memory in life.memory.added} == kept


def test_by_default_memories_are_kept_and_change_nothing_else():
    plain = live_week(cast())
    for name, life in live_week(cast(), mind={}).items():
        assert life.memory.added and replace(life, memory=plain[name].memory) == plain[name]


def test_residents_remember_the_words_that_they_heard_and_from_whom():
    rated = ON | {"importance": "model"}
    lives = live_week(cast(8), mind=rated, **FULL)
    assert lives == live_week(cast(8), Jittery(1), mind=rated, **FULL)
    for name, life in lives.items():
        spoken = [e for e in life.events if e.kind in ("say", "message") and e.actor != name]
        assert spoken
        heard = (m for m in life.memory.added if m.source and m.text.endswith('"'))
        assert [(m.source, m.text.split('"')[1]) for m in heard] == [
            (event.actor, event.text) for event in spoken
        ]


def test_a_rollout_resumes_with_the_same_streams_and_recalls_only_its_own_past(tmp_path):
    tree = forked(cast(), 4, ForkSettings(branches=2, window=2, lookahead=1))
    nodes = list(nodes_of(tree.forks))
    roll_out(tmp_path, [tree], mind=ON, **FULL)
    whole = [node.path(tmp_path).read_bytes() for node in nodes]
    next(node for node in nodes if node.week == 2).path(tmp_path).unlink()
    roll_out(tmp_path, [tree], mind=ON, **FULL)
    assert [node.path(tmp_path).read_bytes() for node in nodes] == whole

    trunk = [week for week in read_rollout(tmp_path) if week.node.on_trunk]
    early = read_streams(tmp_path, tree.cast.name, until=2)
    for name, stream in read_streams(tmp_path, tree.cast.name).items():
        assert list(stream) == [m for week in trunk for m in week.lives[name].memory.added]
        third = trunk[2].lives[name]
        best = early[name][third.memory.accessed[0].ids[0]]
        assert third.thread.turns[0].asked.startswith(f"You remember: {best.text}")
        assert stream.last_access(best.id) >= 2 * 168 > best.created
    later = (turn.asked for life in trunk[3].lives.values() for turn in life.thread.turns[1:])
    assert any("You meet" in asked and "You remember: " in asked for asked in later)


def test_memories_that_do_not_follow_are_refused(tmp_path):
    tree = Tree.unforked(cast(), 2)
    roll_out(tmp_path, [tree], mind={})
    before = digest(read_rollout(tmp_path))
    path = tree.forks[0][0][0].path(tmp_path)
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    rows[0]["memory"]["added"].pop()
    path.write_text("\n".join(map(json.dumps, rows)))
    assert digest(read_rollout(tmp_path)) == before
    with pytest.raises(BadInput, match=r"week-002.jsonl: .* memories don't follow"):
        read_streams(tmp_path, tree.cast.name)
    with pytest.raises(BadInput, match="has no world 'moon'"):
        read_streams(tmp_path, "moon")
