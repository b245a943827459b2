import re
from difflib import SequenceMatcher

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.errors import BadInput
from sim.repetition import repeats
from sim.state import rules
from sim.templates import Prompts
from tests.doubles import Jittery, Scripted, cast, live_week

PAIR = cast(agents=2)
ANN, BOB = PAIR.names


def ann_invites_bob(**replies):
    def invite(conversation, request):
        return BOB if f"You are {ANN}," in conversation.opening else "Nobody"

    script = {"invite": invite, "arrange": "Dinner, Tuesday", "answer": "Accept", "intent": "Ask"}
    return Scripted(**script | replies)


def kinds(life, *wanted):
    return [event for event in life.events if event.kind in wanted]


@settings(max_examples=30)
@given(st.integers(2, 12), st.integers(1, 7), st.integers(0, 10**6))
def test_each_day_is_spent_once_and_money_is_accounted_for(agents, days, seed):
    people = cast(agents, seed)
    start = rules.settle_in(people)
    for name, life in live_week(people, residents=start, days=days).items():
        assert [event.day for event in kinds(life, "activity", "outing")] == [*range(1, days + 1)]
        earned = sum(event.money for event in life.events if event.actor == name)
        assert life.state.money == start[name].money + earned
    assert start == rules.settle_in(people)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_the_order_of_replies_changes_nothing(seed):
    people = cast(8, seed)
    assert live_week(people, Jittery(seed)) == live_week(people)


def test_a_conversation_holds_only_what_its_resident_could_perceive():
    lives = live_week(cast(12), talk_turns=4)
    written = {event for life in lives.values() for event in kinds(life, "say", "diary")}
    assert {event.kind for event in written} == {"say", "diary"}
    for name, life in lives.items():
        for event in written:
            assert (event.text in life.thread.transcript) == (name in (event.actor, event.other))
        assert not re.search("reward|score|geometric", life.thread.transcript, re.IGNORECASE)


def test_talk_goes_turn_by_turn_up_to_its_cap():
    lives = live_week(PAIR, ann_invites_bob(), talk_turns=5)
    said = kinds(lives[ANN], "say")
    assert [event.actor for event in said] == [ANN, BOB, ANN, BOB, ANN]
    heard = [turn.asked for turn in lives[BOB].thread.turns if turn.kind == "intent"]
    assert said[0].text in heard[0] and said[2].text in heard[1]


def test_talk_ends_when_one_leaves_or_repeats():
    def leave(conversation, request):
        return "Leave" if "Leave" in request.text else "Ask"

    left = live_week(PAIR, ann_invites_bob(intent=leave), talk_turns=9)[ANN]
    assert [event.kind for event in kinds(left, "say", "leave")] == ["say", "leave"]
    parrot = live_week(PAIR, ann_invites_bob(words='"How are you today?"'), talk_turns=9)[ANN]
    assert len(kinds(parrot, "say")) == 2


def test_an_invitation_can_be_refused_and_the_feeling_is_one_sided():
    refused = live_week(PAIR, ann_invites_bob(answer="Decline"))
    unasked = live_week(PAIR, Scripted(invite="Nobody"))
    assert not kinds(refused[ANN], "outing")
    assert refused[ANN].state.feelings[BOB] < unasked[ANN].state.feelings.get(BOB, 0)
    assert refused[BOB].state.feelings == unasked[BOB].state.feelings


def test_the_next_week_recalls_the_diary():
    first = live_week(PAIR, Scripted(diary='"I saw {{ 6 * 7 }} seals."'))
    second = live_week(PAIR, residents={name: life.state for name, life in first.items()}, week=2)
    assert "Diary: I saw {{ 6 * 7 }} seals." in second[ANN].thread.opening


def test_a_failed_reply_is_neither_heard_nor_remembered():
    lives = live_week(PAIR, ann_invites_bob(words="HTTP 500", diary="HTTP 500"))
    assert kinds(lives[BOB], "outing") and not kinds(lives[BOB], "say", "diary")
    assert lives[ANN].state.diary == () and "HTTP" not in lives[ANN].thread.transcript


def test_options_come_in_changing_order():
    turns = (turn for life in live_week(cast(12)).values() for turn in life.thread.turns)
    firsts = {re.search(r"Choose: (\w+)", turn.asked)[1] for turn in turns if turn.kind == "day"}
    assert len(firsts) == 6


@pytest.mark.parametrize(
    ("text", "earlier", "repeated"),
    [
        ("How are you today, Ann?", ["how are you today Ann"], True),
        ("I ate and I ate and I ate and I ate.", [], True),
        ("今天天气很好。", ["今天天气很好"], True),
        ("I am well, and you?", ["How are you today?"], False),
    ],
)
def test_repetition(text, earlier, repeated):
    assert repeats(text, earlier) == repeated


def test_prompts_can_be_overridden_from_a_folder(tmp_path):
    (tmp_path / "diary.jinja").write_text("Write {{ sentences }} {{ lines }}.")
    prompts = Prompts(tmp_path)
    assert prompts.render("diary", sentences=2, lines="lines") == "Write 2 lines."
    assert prompts.digest != Prompts(None).digest
    with pytest.raises(BadInput, match=r"diary\.jinja.*'lines' is undefined"):
        prompts.render("diary", sentences=2)
    (tmp_path / "dairy.jinja").write_text("")
    with pytest.raises(BadInput, match=r"world\.prompts"):
        Prompts(tmp_path)


_FEW_WORDS = st.lists(st.sampled_from("abcdefgh"), max_size=8, unique=True)


@given(_FEW_WORDS, st.lists(st.sampled_from("axy"), max_size=3), st.integers(0, 2))
def test_no_near_repeat_is_missed_by_the_quick_comparison(words, added, dropped):
    other = words[dropped:] + added
    ratio = SequenceMatcher(None, words, other, autojunk=False).ratio()
    assert repeats(" ".join(words), [" ".join(other)]) == (ratio >= 0.85)
