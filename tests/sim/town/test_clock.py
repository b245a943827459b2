from collections import Counter
from itertools import pairwise

import pytest

from runtime.engines.random_engine import RandomEngine
from sim.record import digest
from sim.state.rules import settle_in
from sim.town.atlas import Atlas
from sim.town.frames import replay
from sim.town.stage import object_states
from tests.doubles import Jittery, Scripted
from tests.towns import STEP, crowded, hamlet, live_days, options, timetabled, town_environment

BUSY = {"mind": {"reflection": True, "threshold": 15, "questions": 1, "insights": 1}}
BUSY |= {"town": {"cooldown": 60, "words": "actions"}, "dealings": True}


def at_the_mill(**replies):
    return timetabled(lambda conversation, hour: "the mill", **replies)


def test_the_order_of_replies_changes_nothing(tmp_path):
    lived = [
        live_days(tmp_path / str(n), town_environment(client, referee, **BUSY), crowded())
        for n, (client, referee) in enumerate([(RandomEngine(),) * 2, (Jittery(1), Jittery(2))])
    ]
    assert lived[0] == lived[1]
    kinds = {event.kind for day in lived[0] for life in day.lives.values() for event in life.events}
    assert {"talk", "change", "narration"} <= kinds
    assert any(life.rulings for life in lived[0][0].lives.values())


def test_a_resumed_town_turns_out_the_same(tmp_path):
    whole = live_days(tmp_path, town_environment(**BUSY), days=3)
    whole[1].node.path(tmp_path).unlink()
    client = Scripted()
    assert live_days(tmp_path, town_environment(client, **BUSY), days=3) == whole
    assert client.asked == sum(len(v.thread.turns) for day in whole[1:] for v in day.lives.values())
    assert digest(whole) != digest(live_days(tmp_path / "other", town_environment(), days=3))


def test_money_is_accounted_for(tmp_path):
    money = {name: me.money for name, me in settle_in(hamlet()).items()}
    days = live_days(tmp_path, town_environment(**BUSY), days=3)
    for day in days:
        for name, life in day.lives.items():
            money[name] += life.money_change
            assert life.state.money == money[name]
    assert any(e.what == "work" and e.money for v in days[0].lives.values() for e in v.events)


def test_with_planning_off_they_choose_hour_by_hour(tmp_path):
    (day,) = live_days(tmp_path, town_environment(mind={"planning": False}), days=1)
    for life in day.lives.values():
        assert not [memory for memory in life.memory.added if memory.kind == "plan"]
        assert not [event for event in life.events if event.kind == "plan"]
        asked = [turn.asked for turn in life.thread.turns if turn.kind == "town_item"]
        assert len(asked) > 2 and all("It is" in text for text in asked)


def test_an_unplanned_choice_is_acted_on_off_the_hour(tmp_path):
    late = hamlet(residents=[{"name": "Ann", "wakes": "07:30"}])
    (day,) = live_days(tmp_path, town_environment(mind={"planning": False}), late, days=1)
    for life in day.lives.values():
        chosen = [turn.reply.lower() for turn in life.thread.turns if turn.kind == "town_item"]
        left, done = iter(chosen), [event.what for event in life.events if event.kind == "activity"]
        assert done and all(what in left for what in done)


def test_even_a_quiet_day_is_reflected_on_at_bedtime(tmp_path):
    client, mind = timetabled(lambda conversation, hour: None), {"reflection": True, "questions": 1}
    (day,) = live_days(tmp_path, town_environment(client, mind=mind), days=1)
    hours = {m.created for m in day.lives["Dot"].memory.added if m.kind == "reflection"}
    assert hours == {13}


def test_a_pair_cools_down_and_sleepers_are_left_alone(tmp_path):
    hours = [{"name": n, "home": "the mill", "sleeps": "13:00"} for n in ("Ann", "Ben")]
    hours += [{"name": n, "home": "the mill", "wakes": "20:00"} for n in ("Cy", "Dot")]
    client = timetabled(lambda conversation, hour: None)
    (day,) = live_days(
        tmp_path, town_environment(client, town={"cooldown": 120}), hamlet(residents=hours), 1
    )
    talks = [event for event in day.lives["Ann"].events if event.kind == "talk"]
    assert [(set(e.people), e.minute / 60) for e in talks] == [({"Ann", "Ben"}, h) for h in (7, 10)]


def test_nobody_is_asked_who_has_nothing_to_decide(tmp_path):
    client = timetabled(lambda conversation, hour: None)
    (day,) = live_days(tmp_path, town_environment(client, town={"step": 5, "action": 60}), days=1)
    requests = Counter(turn.kind for turn in day.lives["Dot"].thread.turns)
    assert (requests.pop("town_item"), requests.pop("town_object")) == (6, 6)
    assert requests.keys() <= {"town_state"}


def test_objects_keep_their_state_and_pictures_go_stale(tmp_path):
    def where(conversation, hour):
        return (
            "the mill"
            if ("You are Ann" in conversation.opening) == (hour > 10) and hour != 10
            else None
        )

    def state(conversation, request):
        turning = "You are Ann" in conversation.opening and "wheel" in request.text
        return "Turning" if turning else options(request)[0]

    client = timetabled(where, town_state=state, town_react="Carry on")
    (day,) = live_days(tmp_path, town_environment(client), days=1)
    wheel = "the mill:loft:wheel"
    assert [day.residents[name].seen[wheel][0] for name in ("Ann", "Ben")] == ["turning", "still"]
    assert object_states(Atlas(hamlet()), day.residents)[wheel] == "turning"
    assert not any(path.startswith("the inn") for path in day.residents["Ann"].seen)


@pytest.mark.parametrize("pace", [0.2, 4])
def test_residents_walk_cell_by_cell_at_their_pace(tmp_path, pace):
    cast = hamlet(pace=pace)
    frames = list(
        replay(Atlas(cast), live_days(tmp_path, town_environment(at_the_mill()), cast), STEP)
    )
    for before, after in pairwise(frames):
        for name, now in after["residents"].items():
            route = now["route"] or [now["cell"]]
            assert (route[0], route[-1]) == (before["residents"][name]["cell"], now["cell"])
            assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in pairwise(route))
            assert now["asleep"] or len(route) - 1 <= pace * STEP
    assert any(not now["place"] for f in frames for now in f["residents"].values()) == (pace < 1)
    assert all(now["asleep"] for now in frames[-1]["residents"].values())
