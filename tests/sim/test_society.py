"""What holds in a society with every stage on, whatever its residents do."""

import asyncio
import copy
import functools
import re
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from runtime.engines.random_engine import RandomEngine
from sim.record import Node, read_week, write_week
from sim.state import careers, rules
from sim.state.resident import TRANSFERS
from tests.doubles import FULL, Jittery, cast, environment

worlds = pytest.mark.parametrize(
    ("seed", "referee"), [(seed, ("rules", "model")[seed % 2]) for seed in range(6)]
)


def live(people, weeks, start=None, client=None, referee="rules", branch=0):
    """`referee` is a kind, or the client of a model referee."""
    nodes = [Node(people.name, week, 1, branch, focal=people.names) for week in weeks]
    judge = {"rules": None, "model": RandomEngine()}.get(referee, referee)
    return asyncio.run(environment(client, judge, **FULL | {"year": 3}).run(people, nodes, start))


def two_in_debt(people):
    start = rules.settle_in(people)
    return start | {name: replace(start[name], money=-700) for name in people.names[:2]}


@functools.cache
def lived(seed, referee):
    """Six residents, and four weeks of theirs that span a year's end."""
    people = cast(6, seed)
    return people, live(people, range(1, 5), two_in_debt(people), referee=referee)


def own(week, *kinds):
    lives = week.lives.values()
    return [e for x in lives for e in x.events if e.actor == x.resident and e.kind in kinds]


@worlds
def test_money_is_accounted_for(seed, referee):
    people, weeks = lived(seed, referee)
    before = two_in_debt(people)
    for week in weeks:
        after = week.residents
        for name, life in week.lives.items():
            assert after[name].money == before[name].money + life.money_change
            loans = after[name].loans
            assert after[name].lent == sum(
                x.amount * (1 if x.lender == name else -1) for x in loans
            )
            assert all(x in after[x.lender].loans and x in after[x.borrower].loans for x in loans)
        kinds = {event.kind for life in week.lives.values() for event in life.events}
        minted = sum(event.money for event in own(week, *kinds - set(TRANSFERS)))
        assert sum(after[name].money - before[name].money for name in after) == minted
        before = after


@worlds
def test_nobody_is_in_two_places(seed, referee):
    for week in lived(seed, referee)[1]:
        where = defaultdict(list)
        for event in own(week, "activity", "outing", "encounter"):
            where[event.actor, event.day, event.kind == "encounter"].append(event)
        assert all(len(scenes) == 1 for scenes in where.values())
        assert all((name, day, False) in where for name in week.lives for day in range(1, 6))
        for (name, day, evening), (scene,) in where.items():
            for other in scene.company:
                (theirs,) = where[other, day, evening]
                assert theirs.place == scene.place
                assert {name, *scene.company} == {other, *theirs.company}
        for me in week.residents.values():
            assert len({(plan.week, plan.day) for plan in me.plans}) == len(me.plans)
            assert all(plan in week.residents[n].plans for plan in me.plans for n in plan.people)


@worlds
def test_no_conversation_holds_another_residents_private_words(seed, referee):
    people, weeks = lived(seed, referee)
    told = defaultdict(str)
    for life in (life for week in weeks for life in week.lives.values()):
        told[life.resident] += life.thread.transcript
        told["referee"] += "".join(conversation.transcript for conversation in life.rulings)
    for week in weeks:
        for event in own(week, "diary", "note", "outlook", "goal", "activity", "message", "say"):
            allowed = {event.actor, event.other}
            if event.kind == "say" and not event.aside:
                scenes = (e for e in week.lives[event.actor].events if e.day == event.day)
                allowed |= {other for scene in scenes for other in scene.company}
            if event.kind in ("activity", "message", "say"):
                allowed.add("referee")
            if event.text:
                assert {event.actor} <= {n for n in told if event.text in told[n]} <= allowed
    for name, persona in people.personas.items():
        assert {name} <= {n for n in told if persona.about in told[n]} <= {name, "referee"}
        assert not re.search("reward|geometric", told[name].replace(persona.about, ""))


@worlds
def test_a_restored_snapshot_goes_on_identically(tmp_path, seed, referee):
    (people, weeks), stop = lived(seed, referee), 1 + seed % 3
    write_week(tmp_path, weeks[stop - 1])
    restored = read_week(weeks[stop - 1].node.path(tmp_path)).residents
    assert live(people, range(stop + 1, 5), restored, referee=referee) == weeks[stop:]


@worlds
def test_a_branch_never_changes_its_parent(seed, referee):
    people = cast(4, seed)
    parent = live(people, (1, 2), referee=referee)[-1]
    untouched = copy.deepcopy(parent)
    first, other, again = (
        live(people, (3, 4), parent.residents, referee=referee, branch=b)[-1] for b in (0, 1, 0)
    )
    assert parent == untouched and first == again and first.residents != other.residents


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_replies_changes_nothing(seed):
    people, weeks = lived(seed, "model")
    jittery = live(people, (1, 2, 3), two_in_debt(people), Jittery(seed), Jittery(seed + 1))
    assert jittery == weeks[:3]


@pytest.fixture(scope="module")
def town():
    people = cast(16, seed=1)
    return people, live(people, range(1, 22))


def test_chance_alone_reaches_every_stage(town):
    _, weeks = town
    events = [e for week in weeks for life in week.lives.values() for e in life.events]
    assert {event.kind for event in events} >= {
        *("message", "invite", "answer", "clash", "cancel", "encounter", "leave", "purchase"),
        *("gift", "help", "news", "loan", "write-off", "overdue", "project", "progress", "refusal"),
        *("quarrel", "peace", "breakup", "illness", "recovery", "interest", "hiring", "dismissal"),
        *("note", "outlook", "goal"),
    }
    assert any(event.aside for event in events) and any(len(e.company) == 3 for e in events)
    plans = [
        plan.week - w.node.week for w in weeks for me in w.residents.values() for plan in me.plans
    ]
    assert max(plans) == 4


def test_years_age_people_and_no_job_has_more_holders_than_seats(town):
    people, weeks = town
    seats = careers.vacancies(people, {})
    for week in weeks:
        assert not Counter(me.job for me in week.residents.values() if me.job) - seats
        for name, me in week.residents.items():
            assert me.age == people.personas[name].age + week.node.week // 3


def test_partners_and_projects_are_mutual_and_news_is_only_what_was_perceived(town):
    perceived = defaultdict(set)
    for week in town[1]:
        everyone = week.residents
        for name, life in week.lives.items():
            me = life.state
            assert not me.partner or everyone[me.partner].partner == name
            assert not me.project or everyone[me.project.partner].project == replace(
                me.project, partner=name
            )
            for event in life.events:
                fact = event.fact
                what = (
                    (fact.kind, fact.about, fact.week)
                    if fact
                    else (event.kind, event.actor, week.node.week)
                )
                perceived[name].add(what)
            assert {(fact.kind, fact.about, fact.week) for fact in me.news} <= perceived[name]
