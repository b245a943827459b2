import asyncio
import re
from collections import Counter
from dataclasses import replace

import pytest

from eval.benchmarks.foresight.benchmark import Foresight
from eval.benchmarks.foresight.scripted import scripted
from eval.benchmarks.foresight.situations import KINDS, Portrait, situations
from runtime.engines.random_engine import RandomEngine
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.llm.roles import turn_for
from runtime.store.folder import RunFolder
from sim.record import Node, Trajectory, Week
from sim.state.resident import Event
from sim.tree import Tree, read_rollout
from tests import doubles
from tests.benching import means, played, setup

FORESIGHT = Foresight(setup())


class Guessing(RandomEngine):
    """Gives the first of its guesses that is an option. It is shown the text alone."""

    def __init__(self, guesses):
        self._guesses = guesses

    async def reply(self, conversation, request, seed):
        options = re.search(r"(\w+) or (\w+)\?$", request.text).groups()
        return turn_for(
            request, next((g for g in self._guesses(request.text) if g in options), "Hm")
        )


def shrewd(text):
    def has(pattern):
        return bool(re.search(pattern, text))

    worn, poor = has("are ill|tired|exhausted"), has(r"owe \$|have \$\d\d?\.")
    if has("on Monday"):
        reasons = {"Rest": worn, "Hobby": has("sad"), "Work": poor or has("save money|get ahead")}
        reasons |= {"Exercise": has("fitter|poor health"), "Study": has("learn a skill")}
        return [pastime for pastime, reason in reasons.items() if reason]
    against = {
        "invites": worn or (has("being alone") and not has("fond")),
        "borrow": poor,
        "new project": worn or has("busy"),
        "joke": has("sad"),
    }
    no = has("dislike") or any(reason for asked, reason in against.items() if asked in text)
    return ["Decline", "Badly"] if no else ["Accept", "Well"]


def test_common_sense_scores_the_top_and_chance_nothing():
    assert means(played(FORESIGHT, policy=Guessing(shrewd)))["above_chance"] > 0.95
    chance = means(played(FORESIGHT))
    assert abs(chance["above_chance"]) < 0.12
    assert chance["above_chance"] == pytest.approx(2 * chance["accuracy"] - 1)


@pytest.mark.parametrize(
    "guesses",
    [
        lambda text: ["Accept", "Well", "Work", "Rest", "Study", "Exercise"],
        lambda text: re.findall(r"(\w+) or \w+\?$", text),
        lambda text: re.findall(r"(\w+)\?$", text),
    ],
    ids=["constant", "first", "last"],
)
def test_a_guess_that_ignores_the_situation_scores_exactly_chance_in_every_case(guesses):
    rows = played(FORESIGHT, 60, policy=Guessing(guesses))
    assert {(row["scores"]["above_chance"], row["scores"]["accuracy"]) for row in rows} == {
        (0, 0.5)
    }


def test_fondness_alone_does_not_win():
    fond = Guessing(lambda t: ["Accept", "Well"] if "fond" in t else ["Decline", "Badly"])
    assert 0.3 < means(played(FORESIGHT, policy=fond))["above_chance"] < 0.75


def test_no_answer_is_neither_right_nor_a_wrong_guess():
    scores = means(played(Foresight(setup(constrained=False)), 5, policy=Guessing(lambda text: [])))
    assert (scores["above_chance"], scores["accuracy"], scores["format_failures"]) == (0, 0, 1)


def test_any_beginning_spans_the_kinds_and_the_worlds():
    cases = FORESIGHT.cases()
    assert len({case.id for case in cases}) == 200
    assert len({id(it) for case in cases for it in case.data}) == 400
    assert [case.data[0].kind for case in cases[:10]] == [*KINDS, *KINDS]
    assert len({case.unit for case in cases[:12]}) == 12
    assert min(Counter(case.data[0].kind for case in cases).values()) >= 25


def test_the_recording_repeats_even_inside_an_event_loop(monkeypatch):
    recorded = scripted(0)
    monkeypatch.setattr("eval.benchmarks.foresight.scripted._WORLDS", 2)

    async def afresh():
        return scripted.__wrapped__(0)

    assert asyncio.run(afresh()) == {name: recorded[name] for name in ("world-1", "world-2")}


def test_a_situation_is_of_the_one_who_chose_as_they_were_before():
    before = {"A": doubles.resident(money=500, feelings={"B": 60}), "B": doubles.resident(money=5)}
    events = (
        Event(0, "answer", "B", "A", "walk", "decline"),
        Event(2, "say", "B", "A", "joke", "badly", "Knock knock."),
        Event(2, "say", "B", "A", "praise", "well", "Sorry."),
        Event(2, "loan", "A", "B", "$50", money=-50),
        Event(3, "refusal", "B", "A", "team up"),
        Event(4, "project", "B", "A", "cooking"),
    )
    after = replace(before["A"], money=450, feelings={})
    week = Week(
        Node("w", 2), {name: Trajectory(name, after, events, Conversation("")) for name in before}
    )
    found = list(situations(before, week))
    assert [(it.name, it.kind, it.what, it.answer) for it in found] == [
        ("A", "remark", "joke", "badly"),
        ("A", "loan", "", "accept"),
        ("A", "project", "", "accept"),
        ("B", "invitation", "walk", "decline"),
        ("B", "project", "", "decline"),
    ]
    assert all(it.me == Portrait.of(before[it.name], it.other) for it in found)
    assert (found[1].me.money, found[1].me.regard) == (500, "close")


def test_one_block_of_a_day_in_town_is_not_how_the_day_was_spent():
    def kinds(*events):
        me = doubles.resident()
        week = Week(Node("w", 2), {"A": Trajectory("A", me, events, Conversation(""))})
        return [it.kind for it in situations({"A": me}, week)]

    rest = Event(1, "activity", "A", what="rest")
    assert kinds(rest) == ["day"]
    assert kinds(Event(1, "doing", "A"), rest) == []


def test_situations_come_from_the_record_of_a_run(tmp_path):
    rollout = RunFolder(tmp_path).rollout(1)
    trees = [Tree.unforked(replace(doubles.cast(6, n), name=f"w{n}"), 4) for n in range(2)]
    doubles.roll_out(rollout, trees, dealings=True, encounters=0.5)
    benchmark = Foresight(setup(foresight={"run": tmp_path}))
    cases = benchmark.cases()
    assert {case.unit for case in cases} == {"iteration-1-w0", "iteration-1-w1"}
    alone = Foresight(setup(foresight={"run": rollout})).cases()
    assert [case.data for case in alone] == [case.data for case in cases]

    weeks = {(f"iteration-1-{w.node.world}", w.node.week): w for w in read_rollout(rollout)}
    days = [(case.unit, it) for case in cases for it in case.data if it.kind == "day"]
    assert days
    for unit, it in days:
        monday = (e for e in weeks[unit, it.week].lives[it.name].events if e.kind == "activity")
        assert next(monday).what == it.answer
        assert it.me.money == weeks[unit, it.week - 1].residents[it.name].money
    assert means(played(benchmark)).keys() >= {"accuracy_remark", "accuracy_invitation"}


def test_a_folder_with_nothing_to_ask_is_refused(tmp_path):
    benchmark = Foresight(setup(foresight={"run": tmp_path}))
    with pytest.raises(BadInput, match=r"bench.foresight.run: .* holds no complete rollout"):
        benchmark.cases()
    doubles.roll_out(tmp_path, [Tree.unforked(doubles.cast(), 1)])
    with pytest.raises(BadInput, match="Record more weeks"):
        benchmark.cases()
