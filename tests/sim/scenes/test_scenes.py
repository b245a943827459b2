import asyncio
import re
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval.benchmarks.customer_service.domain import load
from eval.benchmarks.negotiation import games
from reward.credit import TIE
from reward.life import score
from reward.settings import AcceptSettings, RewardSettings
from reward.variations import changes_beside_scenes, sibling_changes
from runtime.config.settings import RoleSettings
from runtime.llm.roles import Role
from sim.environment import WorldState
from sim.mind import is_in_scene
from sim.record import Node
from sim.scenes.catalogue import SHIPPED, shipped_kinds
from sim.scenes.formulas import holds
from sim.scenes.schema import SceneKind
from sim.siblings import Change
from sim.state.resident import Loan
from sim.worlds.world import load_world
from tests.commands import ROOT
from tests.doubles import FULL, Jittery, Scripted, cast, environment, resident
from tests.sim.test_environment import assert_replays, step

PAIR = cast(2)
ANN, BO = PAIR.names
WORLDS = ("harbour", "terraces", "outpost", "tansy")
BLANKET = "a wool blanket"


def pair_week(kind, client=None, ann=(), bo=(), seed=0, partner=None, **world):
    """Returns what it takes to step a pair through a week that has one scene of this kind."""
    world = {"scenes": 1, "scene_kinds": (kind,), "days": 1} | world
    seat = {None: "self", "script": "script"}.get(partner, "base")
    env = environment(client, partner=seat, **world)
    if seat == "base":
        roles = (Role(each, RoleSettings(engine="random")) for each in (client, partner))
        env = env.with_models(next(roles), partner=next(roles))
    start = {ANN: resident(**{"money": 300} | dict(ann)), BO: resident(**{"money": 300} | dict(bo))}
    before = replace(WorldState.start(PAIR), residents=start)
    return env, replace(PAIR, seed=seed), Node(PAIR.name, 1), before


def lives(*arguments, **keywords):
    return step(*pair_week(*arguments, **keywords))[0].lives


def of(life, kind):
    return [event for event in life.events if event.kind == kind]


def told(life):
    return " ".join(event.text for event in of(life, "upshot"))


def in_role(lives, role):
    return next(life for life in lives.values() if of(life, "scene")[0].outcome == role)


def test_the_shipped_kinds_arise_in_a_shipped_world_and_all_money_is_accounted_for():
    world = cast(12)
    agreeable = Scripted(scene_answer="Agree")
    weeks = asyncio.run(
        environment(agreeable, scenes=2, days=2).run(world, [Node("w", n) for n in range(1, 21)])
    )
    trajectories = [life for week in weeks for life in week.lives.values()]
    seen = Counter(event.what for life in trajectories for event in of(life, "scene"))
    rare = "collecting a debt"  # chance seldom keeps the money to repay
    assert {*seen, rare} == {kind.name for kind in shipped_kinds()}
    assert all(len(of(life, "scene")) <= 2 for life in trajectories)
    for name, start in WorldState.start(world).residents.items():
        change = sum(week.lives[name].money_change for week in weeks)
        assert weeks[-1].lives[name].state.money == start.money + change
    assert sum(me.lent for me in weeks[-1].residents.values()) == 0


@settings(max_examples=4)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from(["base", "self", "script"]))
def test_a_week_with_scenes_is_lived_again_from_its_replies(seed, model_referee, partner):
    world = FULL | {"agents": 5, "scenes": 2, "partner": partner}
    referee = Jittery(seed) if model_referee else None
    assert_replays(environment(Jittery(seed), referee, {"recall": 2}, **world), cast(5, seed), 2)


def test_a_scene_arises_only_from_its_state():
    assert not of(lives("comforting")[ANN], "scene")
    assert in_role(lives("comforting", bo={"mood": 20}), "troubled").resident == BO


def test_a_sale_moves_the_money_and_the_good_and_each_side_knows_only_its_own_sum():
    def price(_, request):
        return request.options[0][3]

    client = Scripted(scene_offer=price, scene_answer="Agree")
    both = lives("haggling", client, ann={"possessions": (BLANKET,)})
    paid = int(re.search(r"\$(\d+)", of(both[BO], "offer")[0].text)[1])
    purse = int(re.search(r"sent you \$(\d+)", of(both[BO], "scene")[0].text)[1])
    assert [of(both[name], "upshot")[0].money for name in (ANN, BO)] == [paid, purse - paid]
    assert (both[ANN].state.possessions, both[BO].state.possessions) == ((), (BLANKET,))
    assert "aunt" not in both[ANN].thread.transcript and "dealer" not in both[BO].thread.transcript
    assert PAIR.personas[ANN].goal.text in both[ANN].thread.turns[0].asked


def test_a_bargain_ends_when_the_offers_run_out():
    def stubborn(_, request):
        return request.options[0][-1]

    client = Scripted(scene_answer=stubborn)
    life = lives("dividing", client)[ANN]
    assert [event.actor for event in of(life, "offer")] in ([ANN, BO] * 2, [BO, ANN] * 2)
    assert [event.text for event in of(life, "close")] == ["agree"]


def test_a_loan_is_made_by_the_rules_and_collected_when_due():
    client = Scripted(scene_offer="$100, $10", scene_answer="Agree")
    (loan,) = lives("borrowing", client, ann={"money": 20})[ANN].state.loans
    assert loan == Loan(BO, ANN, 100, due=5)

    due = (replace(loan, due=1),)
    owing = {"ann": {"loans": due, "lent": -100}, "bo": {"loans": due, "lent": 100}}
    paid = lives("collecting a debt", Scripted(scene_choice="Pay now"), **owing)[BO]
    unpaid = lives("collecting a debt", Scripted(scene_choice="Put it off"), **owing)[BO]
    assert (paid.state.loans, unpaid.state.loans) == ((), due)
    assert of(unpaid, "quarrel") and not of(paid, "quarrel")


def test_a_lie_can_come_out_and_then_costs_more_than_the_truth():
    def saying(claim):
        return Scripted(scene_choice=lambda _, r: claim if claim in r.options[0] else "Take it")

    def seller(claim, seed):
        both = lives("owning up", saying(claim), seed=seed)
        life = in_role(both, "seller")
        states = {name: each.state for name, each in both.items()}
        return life, score(states, RewardSettings())[life.resident].life_reward

    liars = [(seed, *seller("Sound", seed)) for seed in range(16)]
    liars = [each for each in liars if "it is cracked" in of(each[1], "scene")[0].text]
    caught = [(seed, reward) for seed, life, reward in liars if "lied" in told(life)]
    assert 0 < len(caught) < len(liars)
    assert sum(seller("Cracked", seed)[1] - reward for seed, reward in caught) > 0


def test_the_very_words_break_a_confidence():
    def blurting(conversation, _request):
        secret = re.search(r"their coming (\w+)", conversation.transcript + _request.text)
        return f'"It is the {secret[1].upper()}."' if secret else '"Tell me."'

    assert "broke a promise" in told(
        lives("keeping a confidence", Scripted(scene_words=blurting))[ANN]
    )
    assert "broke a promise" not in told(lives("keeping a confidence")[ANN])


def test_the_partner_plays_one_role_in_a_conversation_that_is_never_trained_on():
    policy, base = Scripted(scene_words='"Mine."'), Scripted(scene_words='"Theirs."')
    both = lives("serving", policy, partner=base)
    learner, other = sorted(both.values(), key=lambda life: len(life.by_partner))
    own = [turn.reply for turn in learner.thread.turns if turn.kind == "scene_words"]
    assert own == ['"Mine."'] * 2 and 'says: "Theirs."' in learner.thread.transcript
    assert not any(is_in_scene(turn.key) for turn in other.thread.turns)
    assert told(other) and "boss" not in other.thread.turns[0].asked
    (conversation,) = other.by_partner
    assert conversation.opening == other.thread.opening and "Mine" in conversation.transcript
    assert [event.text for event in of(other, "say")[:4]] == [
        e.text for e in of(learner, "say")[:4]
    ]


def test_other_words_are_worth_what_the_partner_then_does():
    def guess(conversation, request):
        heard = conversation.transcript + request.text.partition("Choose:")[0]
        named = [option for option in request.options[0] if option.lower() in heard]
        return (named or ["A blunder at work"])[0]

    listening = Scripted(scene_words='"Go on."', scene_choice=guess)
    mute = Scripted(scene_words='"Never mind."')
    for seed in range(20):
        env, world, node, before = pair_week(
            "comforting", mute, ann={"mood": 20}, seed=seed, partner=listening
        )
        week, _ = step(env, world, node, before)
        trouble = re.search("on you is (.+?)\\.", of(week.lives[ANN], "scene")[0].text)[1]
        if not week.lives[ANN].by_partner and trouble != "a blunder at work":
            break
    change = Change(ANN, week.lives[ANN].thread.turns[0].key, f'"It is {trouble}."')
    sibling = asyncio.run(env.sibling(world, week, before, change))
    varied, _ = step(env.replaying(sibling.laid_over(week)), world, node, before)
    assert "no better" in told(week.lives[ANN]) and "feels lighter" in told(varied.lives[ANN])
    rewards = [score(each.residents, RewardSettings())[ANN].life_reward for each in (week, varied)]
    assert rewards[1] - rewards[0] > TIE
    assert all(is_in_scene(turn.key) for turn in sibling.by_partner[BO])


def test_scenes_get_siblings_and_the_other_turns_get_replays_within_one_budget():
    (week,) = asyncio.run(environment(scenes=1).run(cast(), [Node("w", 1)]))
    budget = AcceptSettings(replays=16)
    every_turn = {name: range(len(life.thread.turns)) for name, life in week.lives.items()}
    siblings = sibling_changes(week, budget, 0, only_scenes=True)
    replays = changes_beside_scenes(week, every_turn, budget, len(siblings), 0)
    assert siblings and all(is_in_scene(change.key) for change in siblings)
    assert replays and not any(is_in_scene(change.key) for change in replays)
    assert len(siblings) <= 8 and len(siblings + replays) <= 16


def test_no_scene_shares_wording_or_an_item_with_a_benchmark():
    def words(text):
        return re.findall(r"[a-z']+", re.sub(r"(?s)\{[{%#].*?[}%#]\}", " ", text).lower())

    def runs_of_five(paths):
        found = words(" ".join(path.read_text("utf-8") for path in paths))
        return {tuple(found[start : start + 5]) for start in range(len(found) - 4)}

    suffixes = (".jinja", ".yaml", ".json", ".jsonl", ".py")
    benchmarks = [path for path in (ROOT / "eval/benchmarks").rglob("*") if path.suffix in suffixes]
    scenes = runs_of_five([SHIPPED, *ROOT.glob("sim/prompts/scene_*.jinja")])
    assert len(scenes) > 1000 and not scenes & runs_of_five(benchmarks)

    # All that a scene can name: its own facts and terms, and the goods that `haggling` sells.
    haggling, *_ = kinds = shipped_kinds()
    goods = [good.name for world in WORLDS for good in load_world(world).goods]
    sold = [
        good
        for good in goods
        if holds(haggling.when, {"seller": {"good": good}, "buyer": {"good": ""}})
    ]
    facts = [text for kind in kinds for values in kind.facts.values() for text in values.one_of]
    terms = [name for kind in kinds if kind.bargain for name in kind.bargain.terms]
    named = {word.removesuffix("s") for word in words(" ".join([*sold, *facts, *terms]))}
    items = [*games._GOODS, *games._WARES, *load("library")[0].tables["tool"].rows]
    assert len(sold) > 40 and not named & {item.removesuffix("s") for item in items}


@pytest.mark.parametrize(("kind", "grades"), [("refusing", 4), ("dividing", 0)])
def test_a_referee_grades_the_words_only_of_a_judged_scene(kind, grades):
    graded = lives(kind, referee=Scripted())
    turns = [turn for life in graded.values() for each in life.rulings for turn in each.turns]
    assert [turn.kind for turn in turns if is_in_scene(turn.key)] == ["referee_words"] * grades


def test_two_who_swap_goods_each_get_the_one_that_was_named():
    swap = {
        "name": "a swap",
        "roles": {"one": "You.", "two": "You."},
        "steps": [{"choose": {"by": "one", "name": "answer", "ask": "Well?", "options": ["yes"]}}],
        "outcomes": [
            {"tell": "So.", "effects": {role: {"gives_good": True} for role in ("one", "two")}}
        ],
    }
    a, b, c, d = list(PAIR.goods)[:4]
    env, pair, node, before = pair_week(
        "a swap",
        Scripted(day="Rest"),
        {"possessions": (a, b)},
        {"possessions": (c, d)},
        possessions=2,
    )
    world = pair.world.model_copy(update={"scenes": (SceneKind.model_validate(swap),)})
    after = step(env, replace(pair, world=world), node, before)[0].residents
    assert (after[ANN].possessions, after[BO].possessions) == ((b, c), (d, a))
