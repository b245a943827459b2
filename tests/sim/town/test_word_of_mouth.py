"""On Monday Ann and Ben meet at the mill, and later Ben and Cy at the shop. Dot stays at home.

On Tuesday all stay at home, but for those who have the supper in mind when they plan.
"""

from dataclasses import replace

import pytest

from eval.outcome import outcome
from sim.record import Week
from tests.towns import STEP, SUPPER, hamlet, live_days, name_of, timetabled, town_environment

MONDAY = {
    "Ann": {8: "the mill", 9: "the mill"},
    "Ben": {8: "the mill", 9: "the mill", 11: "the shop", 12: "the shop"},
    "Cy": {11: "the shop", 12: "the shop"},
    "Dot": {},
}


def where(conversation, hour):
    if "Today is Monday" in conversation.opening:
        return MONDAY[name_of(conversation)].get(hour)
    return "the inn" if hour > 11 and reminded.get(name_of(conversation)) else None


reminded = {}


def client():
    def words(conversation, request):
        if SUPPER[:-1] in request.text:
            topic = "I give a supper" if name_of(conversation) == "Ann" else "it may rain"
            return f'"Have you heard that {topic}?"'
        return f'"{name_of(conversation)} remarks {len(conversation.turns)}."'

    scripted = timetabled(where, words=words)
    item = scripted.replies["town_item"]

    def reading(conversation, request):
        reminded[name_of(conversation)] = SUPPER in conversation.transcript + request.text
        return item(conversation, request)

    scripted.replies["town_item"] = reading
    return scripted


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    return live_days(tmp_path_factory.mktemp("hamlet"), town_environment(client()))


def test_the_news_goes_from_ann_to_ben_to_cy(days):
    supper = outcome(hamlet(), days, STEP)["facts"]["the supper"]
    # Each walk takes one step, and they speak as soon as they see each other.
    assert [(h["resident"], h["from"], h["day"], h["time"]) for h in supper["heard"]] == [
        ("Ben", "Ann", 1, "07:30"),
        ("Cy", "Ben", 1, "10:30"),
    ]
    assert [heard["in_words"] for heard in supper["heard"]] == [True, False]
    assert (supper["known_by"], supper["untraced"]) == (3, [])


def test_those_come_who_remember_it(days):
    gathering = outcome(hamlet(), days, STEP)["facts"]["the supper"]["gathering"]
    assert gathering["came"] == gathering["came_knowing"] == ["Ben", "Cy"]
    assert (gathering["holders_came"], gathering["knew"]) == (["Ann"], 2)
    assert all("supper" not in day.lives["Dot"].thread.transcript for day in days)


def test_acquaintance_grows_by_talk(days):
    monday = outcome(hamlet(), days[:1], STEP)
    assert monday["density"] == {"before": 1 / 6, "after": 2 / 6}
    assert (monday["conversations"], monday["utterances"]) == (2, 8)


def test_a_memory_that_no_telling_explains_is_reported(days):
    ann = days[0].lives["Ann"]
    silent = replace(ann, events=tuple(e for e in ann.events if e.kind != "news"))
    doctored = Week(days[0].node, days[0].lives | {"Ann": silent})
    supper = outcome(hamlet(), [doctored], STEP)["facts"]["the supper"]
    assert (supper["known_by"], supper["untraced"]) == (1, ["Ben", "Cy"])


def test_with_observation_off_nothing_spreads(tmp_path):
    days = live_days(tmp_path, town_environment(client(), mind={"observation": False}))
    result = outcome(hamlet(), days, STEP)
    supper = result["facts"]["the supper"]
    assert supper["tellings"] and (supper["known_by"], supper["untraced"]) == (1, [])
    assert not supper["gathering"]["came"]
    assert result["density"]["after"] == result["density"]["before"]
    assert all(SUPPER not in day.lives["Ben"].thread.transcript for day in days)


def test_news_that_is_only_mentioned_is_reported_apart(tmp_path):
    chatty = timetabled(where, words='"Will you come to my supper?"')
    chatty.replies["town_share"] = "No"
    supper = outcome(hamlet(), live_days(tmp_path, town_environment(chatty))[:1], STEP)["facts"][
        "the supper"
    ]
    assert (supper["known_by"], supper["heard_mentioned"]) == (1, ["Ben", "Cy"])
