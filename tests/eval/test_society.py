import gc
import json
import weakref
from collections import Counter
from dataclasses import replace

import pytest

from eval.society.analysis import Analysis
from reward.settings import RewardSettings
from runtime.llm.conversation import Conversation
from sim.record import Node, Trajectory, Week, read_week
from sim.state.resident import Event, Loan
from sim.tree import read_rollout
from sim.worlds import casts
from tests.doubles import HARBOUR, Scripted, resident, roll_out
from training.run.worlds import forked
from training.settings import ForkSettings

WEIGHTS = RewardSettings()
SOMEBODY = resident(partner="", money=0)


def week(*events, **states):
    """Of a, b and c, who all perceive everything. An event is `KIND ACTOR OTHER`."""
    events = tuple(Event(1, *e.split()) if isinstance(e, str) else e for e in events)
    return {
        n: Trajectory(n, replace(SOMEBODY, **states.get(n, {})), events, Conversation(""))
        for n in "abc"
    }


def world(*weeks, year=2, weights=WEIGHTS):
    analysis = Analysis(year, weights)
    for number, lives in enumerate(weeks, 1):
        analysis.add(Week(Node("w", number), lives))
    result = analysis.result()
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    return result["worlds"]["w"]


def outline(episodes):
    return [(e["kind"], "".join(e["people"]), e["start"], e["end"], e["ending"]) for e in episodes]


def feels(**feelings):
    return {"feelings": feelings}


def test_a_year_has_the_mean_wellbeing_and_the_last_wealth_and_work():
    def level(value, **state):
        return {"health": value, "energy": value, "mood": value, **state}

    first, second, third = world(
        week("promotion b", a=level(20, money=900)),
        week("dismissal a", a=level(40, money=40, lent=-50, job=""), c={"money": 30}),
        week(),
        week(a={"money": 5}, b={"money": 6}, c={"money": 7}),
        week(a={"money": 7}, b={"money": 5}, c={"money": 6}),
        weights=RewardSettings(social=0, achievement=0),
    )["years"]
    assert [(y["year"], y["weeks"], y["partial"]) for y in (first, second, third)] == [
        (1, [1, 2], False),
        (2, [3, 4], False),
        (3, [5, 5], True),
    ]
    assert first["wellbeing"]["life_reward"]["residents"] == {"a": 0.3, "b": 0.6, "c": 0.6}
    assert [y["wellbeing"]["health"]["mean"] for y in (first, second)] == [0.5, 0.6]
    assert first["wealth"]["residents"] == {"a": -10, "b": 0, "c": 30}
    assert first["employment"] == {"employed": 0.6667, "hiring": 0, "promotion": 1, "dismissal": 1}
    assert second["employment"]["dismissal"] == 0
    assert first["mobility"] == {"previous": None, "first": None}
    assert second["mobility"]["previous"]["rank_correlation"] == 1
    assert third["mobility"]["previous"]["rank_correlation"] == -0.5


def test_mobility_since_the_first_year():
    years = world(week(a={"money": 1}), week(), week(a={"money": -1}), year=1)["years"]
    since = {key: found["rank_correlation"] for key, found in years[2]["mobility"].items()}
    assert since == {"previous": None, "first": -1}


def test_two_strangers_with_nothing_for_one_week():
    (year,) = world({name: week()[name] for name in "ab"})["years"]
    assert year["wealth"]["gini"] is year["wealth"]["top_tenth"] is None
    assert year["network"] == {
        **{"density": 0, "cold_density": 0, "reciprocity": None, "clustering": None},
        **{"modularity": None, "communities": [], "isolated": ["a", "b"], "edges": []},
    }


def test_a_friendship_begins_when_both_feel_strongly_and_outlasts_a_dip():
    def both(a, b, *events):
        return week(*events, a=feels(b=a), b=feels(a=b))

    dinner = [Event(1, "outing", "a", company=("b",)), Event(1, "outing", "b", company=("a",))]
    talk = ["say b a praise well", "say a b joke badly", "gift a c"]
    found = world(both(90, 39), both(90, 40, *dinner, *talk), both(25, 30), both(90, 24))
    assert outline(found["alliances"]) == [("friendship", "ab", 2, 4, "faded")]
    assert found["alliances"][0]["events"] == [[2, "a", 0], [2, "b", 2]]


def test_what_was_there_from_the_start_is_listed_and_not_counted():
    couple = {"a": {"partner": "b", **feels(b=50)}, "b": {"partner": "a", **feels(a=50)}}
    found = world(week("breakup c a", "partnership b a", **couple), week(**couple))
    assert set(outline(found["alliances"])) == {
        ("partnership", "ac", None, 1, "breakup"),
        ("partnership", "ab", 1, None, "open"),
        ("friendship", "ab", None, None, "open"),
    }
    counts = {kind: tally["count"] for kind, tally in found["totals"]["alliances"].items()}
    assert counts == {"friendship": 0, "partnership": 1, "project": 0}
    assert ("partnership", "ab", None, None, "open") in outline(world(week(**couple))["alliances"])


def test_a_couple_can_form_part_and_form_again_in_one_day():
    lives = week("partnership b a", "breakup a b", "partnership b a")
    # The indices in two lives say nothing about order.
    lives["a"] = replace(lives["a"], events=(*[Event(1, "say", "c", "a")] * 5, *lives["a"].events))
    found = world(lives)
    assert [e["events"] for e in found["alliances"]] == [[[1, "b", 0], [1, "a", 6]], [[1, "b", 2]]]
    assert outline(found["disputes"]) == [("breakup", "ab", 1, 1, "reunion")]


def test_a_two_sided_event_counts_once():
    def each(kind):
        own = {"a": week(f"{kind} a b")["a"], "b": week(f"{kind} b a")["b"]}
        return week() | own

    found = world(
        *(week("project b a"), each("progress"), each("success")),
        *(week("project a b"), each("abandonment")),
    )
    assert [(e["ending"], e["events"]) for e in found["alliances"]] == [
        ("success", [[1, "b", 0], [2, "a", 0], [3, "a", 0]]),
        ("abandonment", [[4, "a", 0], [5, "a", 0]]),
    ]


def test_a_quarrel_is_made_up_or_fades_or_stays():
    found = world(
        week("quarrel a b", "quarrel b a", a=feels(b=-9), b=feels(a=-9)),
        week("peace a b", "peace c a", a=feels(b=-5.1)),
        week("quarrel c b", "quarrel c b", a=feels(b=-5), b=feels(c=-9)),
    )
    assert outline(found["disputes"]) == [
        ("quarrel", "ab", 1, 2, "peace"),
        ("quarrel", "ba", 1, 3, "faded"),
        ("quarrel", "cb", 3, 3, "faded"),
        ("quarrel", "cb", 3, None, "open"),
    ]
    assert [year["disputes"]["quarrel"] for year in found["years"]] == [
        {"count": 2, "rate": 0.3333, "endings": {"peace": 1, "faded": 1, "open": 0}},
        {"count": 2, "rate": 0.6667, "endings": {"peace": 0, "faded": 1, "open": 1}},
    ]


def test_a_breakup_takes_four_weeks_to_fade_or_longer_if_it_left_coldness():
    cold = {"a": feels(c=-9), "c": feels(b=-9)}
    parted = week("breakup a b", "breakup b c", "breakup c a", **cold)
    found = world(parted, *[week(**cold)] * 4, week("peace b c"))
    assert outline(found["disputes"]) == [
        ("breakup", "ab", 1, 5, "faded"),
        ("breakup", "bc", 1, 6, "peace"),
        ("breakup", "ca", 1, 6, "faded"),
    ]


def test_only_a_loan_that_falls_overdue_is_a_dispute():
    owed = {"a": {"loans": (Loan("a", "b", 50, 2),)}}
    lent = (week("loan a b", "loan a c", "repayment c a", **owed), week("overdue b a", **owed))
    assert outline(world(*lent, week(**owed))["disputes"]) == [("overdue", "ba", 2, None, "open")]
    (repaid,) = world(*lent, week("repayment b a"))["disputes"]
    assert (repaid["end"], repaid["ending"]) == (3, "repayment")
    assert repaid["events"] == [[1, "a", 0], [2, "b", 0], [3, "b", 0]]


def test_sharing_counts_once_however_many_saw_it():
    found = world(week("gift a b", "news c a"), week("gift b a"), week("help c b"))
    assert found["sharing"]["gift"] == [[1, "a", 0, "b"], [2, "b", 0, "a"]]
    assert [year["sharing"]["gift"]["rate"] for year in found["years"]] == [0.3333, 0]
    assert found["totals"]["sharing"]["help"] == {"count": 1, "rate": 0.1111}


def test_a_missing_week_is_refused():
    with pytest.raises(ValueError, match="week 2 came where week 1 was due"):
        Analysis(2, WEIGHTS).add(Week(Node("w", 2), week()))


@pytest.fixture(scope="module")
def rollout(tmp_path_factory):
    """Two worlds, forked with look-ahead, whose residents accept whatever is proposed."""
    folder = tmp_path_factory.mktemp("rollout")
    forks = ForkSettings(branches=2, window=6, lookahead=1)
    trees = [forked(cast, 12, forks) for cast in casts.draw([HARBOUR], 2, 5, 0)]
    client = Scripted(consent="Accept", answer="Accept")
    roll_out(folder, trees, client, year=5, dealings=True, possessions=3, group=3, talk_turns=8)
    return folder


def analysed(rollout):
    analysis = Analysis(5, WEIGHTS)
    for lived in read_rollout(rollout):
        if lived.node.on_trunk:
            analysis.add(lived)
    return analysis.result()


def test_references_lead_back_to_the_events(rollout):
    cited = {
        "friendship": {"outing", "say", "gift", "help", "loan", "repayment", "success"},
        "partnership": {"partnership", "breakup"},
        "project": {"project", "progress", "success", "abandonment"},
        "quarrel": {"quarrel", "peace"},
        "breakup": {"breakup", "peace", "partnership"},
        "overdue": {"loan", "overdue", "repayment"},
    }
    followed, recorded, counted = set(), Counter(), Counter()
    for found in analysed(rollout)["worlds"].values():
        weeks = dict(enumerate((read_week(rollout / file) for file in found["files"]), 1))
        assert [(w.node.week, w.node.on_trunk) for w in weeks.values()] == [
            (number, True) for number in range(1, 13)
        ]
        for episode in found["alliances"] + found["disputes"]:
            assert episode["events"] or episode["start"] is None
            for number, name, index in episode["events"]:
                event = weeks[number].lives[name].events[index]
                assert event.actor == name and event.kind in cited[episode["kind"]]
                assert set(episode["people"]) <= {name, event.other, *event.company}
                followed.add(episode["kind"])
        for kind, acts in found["sharing"].items():
            for number, name, index, receiver in acts:
                event = weeks[number].lives[name].events[index]
                assert (event.kind, event.actor, event.other) == (kind, name, receiver)
                followed.add(kind)
        # Counted here from the other side, which the analysis doesn't use.
        lives = (life for week in weeks.values() for life in week.lives.values())
        recorded.update(e.kind for life in lives for e in life.events if e.other == life.resident)
        for year in found["years"]:
            tallies = year["alliances"] | year["disputes"] | year["sharing"]
            counted.update({kind: tally["count"] for kind, tally in tallies.items()})
    assert len(followed) >= 8, "too little happened to tell"
    del counted["friendship"]
    assert counted == Counter({kind: recorded[kind] for kind in counted})


def test_the_accumulator_takes_every_week_and_keeps_none(rollout):
    analysis, alive = Analysis(5, WEIGHTS), weakref.WeakSet()

    def feed(week):
        analysis.add(week)
        analysis.result()  # a look on the way changes nothing
        alive.update(life.thread for life in week.lives.values())

    interleaved = sorted(read_rollout(rollout), key=lambda week: week.node.week)
    while interleaved:
        feed(interleaved.pop(0))
    gc.collect()
    assert not alive
    assert analysis.result() == analysed(rollout)
