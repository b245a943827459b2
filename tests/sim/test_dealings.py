from dataclasses import replace

import pytest

from reward.life import achievement
from sim.referees.rules import Party
from sim.settings import WorldSettings
from sim.state import careers, rules
from sim.state.dealings import DEALINGS, Approach, work_on_project
from sim.state.resident import Fact
from sim.state.upkeep import Habits, Upkeep
from tests.doubles import FULL, cast, resident

CAST = cast(30)
ANN, BOB, CAI = CAST.names[:3]


def party(name, state, **persona):
    who = CAST.personas[name].model_copy(update={"family": ()} | persona)
    goods = tuple(CAST.goods[good] for good in state.possessions)
    return Party(who, CAST.jobs[who.job], state, 0.5, goods)


def approach(ann, bob, week=1, **persona):
    news, settings = {fact.about: fact for fact in ann.news}, WorldSettings(**FULL)
    return Approach(party(ANN, ann), party(BOB, bob, **persona), week, 1, settings, news)


def deal(intent, ann, bob, week=1):
    at = approach(ann, bob, week)
    return DEALINGS[intent].settle(at, DEALINGS[intent].subjects(at)[-1])[:2]


def after_week(name, me, week):
    upkeep = Upkeep(CAST, name, week, 5, me)
    upkeep.end_week(Habits("frugal", "work", [], ()))
    return upkeep


def test_a_loan_moves_money_but_earns_no_achievement_until_it_is_repaid():
    poor, rich = resident(money=20), resident(money=500)
    ann, bob = deal("borrow", poor, rich)
    assert (ann.money, bob.money) == (170, 350)
    assert (achievement(ann), achievement(bob)) == (achievement(poor), achievement(rich))
    assert not DEALINGS["borrow"].possible(approach(poor, poor), "$50")
    assert not DEALINGS["repay"].subjects(approach(ann, bob))
    ann, bob = deal("repay", ann, bob, week=2)
    assert (ann.money, bob.money, ann.loans, bob.loans) == (20, 500, (), ())
    assert bob.respect[ANN] > 0


def test_an_overdue_loan_sours_the_lender():
    _, bob = deal("borrow", resident(money=20), resident(money=500))
    assert ANN not in after_week(BOB, bob, 4).me.feelings
    late = after_week(BOB, bob, 5)
    assert late.me.feelings[ANN] < 0 and "overdue" in [event.kind for event in late.events]
    lost = after_week(BOB, bob, 15).me
    assert lost.loans == () and lost.wealth == lost.money


@pytest.mark.parametrize(
    ("persona", "feeling", "open_"),
    [
        *(({}, 50, True), ({}, 5, False), ({"age": 17}, 50, False)),
        *(({"family": (ANN,)}, 50, False), ({"never_partners": (ANN,)}, 50, False)),
    ],
)
def test_only_unrelated_adults_who_feel_close_can_court(persona, feeling, open_):
    at = approach(resident(feelings={BOB: feeling}), resident(age=27), **persona)
    assert bool(DEALINGS["court"].subjects(at)) == open_


def test_news_changes_an_opinion_once():
    ann = resident(news=(Fact("dismissal", CAI, 1),))
    _, bob = deal("gossip", ann, resident())
    assert bob.news == ann.news and bob.respect[CAI] < 0
    assert deal("gossip", ann, bob)[1] == bob


def test_a_gift_changes_hands():
    good = next(iter(CAST.goods))
    ann, bob = deal("give", resident(possessions=(good,)), resident())
    assert (ann.possessions, bob.possessions) == ((), (good,)) and bob.feelings[ANN] > 0


def test_a_project_takes_several_days_together_and_lapses_without_them():
    ann, bob = deal("team up", resident(), resident())
    assert after_week(ANN, ann, 10).me.project and not after_week(ANN, ann, 11).me.project
    kinds = []
    while ann.project:
        ann, event = work_on_project(party(ANN, ann), party(BOB, bob), 1)
        kinds.append(event.kind)
    assert kinds == ["progress", "progress", "success"] and ann.money == bob.money + 120


def test_revising_a_goal_earns_nothing_and_the_next_one_is_harder():
    me = rules.set_goal(resident(money=0), "savings", "", "")
    halfway, there = replace(me, money=300), replace(me, money=600)
    assert achievement(rules.change_goal(halfway, "fitness", "", "")) < achievement(halfway)
    again = rules.change_goal(there, "savings", "", "")
    assert achievement(again) == achievement(there)
    assert rules.goal_progress(replace(again, money=1200)) < 1


def test_going_bankrupt_is_no_way_to_save():
    upkeep = Upkeep(CAST, ANN, 10, 5, rules.set_goal(resident(money=-700), "savings", "", ""))
    upkeep.end_year()
    assert upkeep.me.money == 0 and rules.goal_progress(upkeep.me) == 0


def test_the_last_seat_goes_to_the_abler_and_the_other_gets_a_second_wish():
    people = rules.settle_in(CAST)
    vacant = careers.vacancies(CAST, people)
    first, second = [title for title, seats in vacant.items() if seats == 1][:2]
    people[ANN] = resident(job="", skills={})
    people[BOB] = resident(job="", skills={CAST.jobs[first].skill: 60})
    people |= {f"old {n}": rules.settle_in(CAST)[n] for n in (ANN, BOB)}  # their seats stay taken
    hired = careers.hire(CAST, people, {ANN: [first, second], BOB: [first]}, 10, 6)
    assert {event.actor: me.job for me, event in hired} == {ANN: second, BOB: first}


def test_only_those_who_meet_a_jobs_requirements_can_apply():
    job = max(CAST.world.jobs, key=lambda job: job.requires)
    for level, offered in ((job.requires - 1, []), (job.requires, [job])):
        me = resident(job="", age=40, skills={job.skill: level})
        assert careers.openings(CAST, ANN, me, [job.title], 10) == offered
