"""The scripted player, as a partner and in the benchmark `scenes`."""

import asyncio
import re
from dataclasses import replace
from statistics import fmean

import pytest

from eval.benchmarks.scenes.benchmark import Scenes
from runtime.errors import BadInput
from runtime.llm.requests import Text
from sim.drills import drill_week
from sim.mind import is_in_scene
from sim.scenes.catalogue import check_scripts, shipped_kinds
from sim.scenes.schema import SceneKind
from sim.scenes.trial import first_fault
from sim.siblings import Change
from tests.benching import means, played, setup
from tests.doubles import Scripted, cast, environment
from tests.sim.scenes.test_scenes import ANN, pair_week, told
from tests.sim.test_environment import step

KINDS = {kind.name: kind for kind in shipped_kinds()}


def benchmark(*kinds, each=6):
    return Scenes(setup(scenes={"kinds": kinds, "each": each}))


def baseline(name, scenes):
    scores = asyncio.run(scenes.baselines(scenes.cases()))[name]
    return fmean(each["payoff"] for each in scores)


# A scripted keeper gives nothing away, and chance can't either.
@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"keeping a confidence"}))
def test_every_shipped_script_beats_chance(kind):
    scenes = benchmark(kind, each=8)
    assert baseline("the script", scenes) > max(0.25, baseline("chance", scenes))


def test_a_script_says_only_what_a_model_could_and_never_agrees_to_a_loss():
    scripted = environment(scenes=4, partner="self").with_scripts()
    weeks = [asyncio.run(drill_week(scripted, cast(4, seed))) for seed in range(8)]
    words = [t.reply for week in weeks for each in week for t in each.turns if t.free_text]
    assert len(set(words)) > 100 and all(re.fullmatch(Text(1).regex, each) for each in words)
    bargains = benchmark(*(name for name, kind in KINDS.items() if kind.bargain))
    scores = asyncio.run(bargains.baselines(bargains.cases()))["the script"]
    assert all(each["payoff"] > 0 for each in scores if each["deal_rate"])


def guessing_what_was_said(conversation, request):
    heard = (conversation.transcript + request.text).rpartition("Choose:")[0].lower()
    return max(request.options[0], key=lambda option: option.lower() in heard)


@pytest.mark.parametrize(("words", "found_out"), [("What is wrong?", True), ("You shine.", False)])
def test_only_a_question_draws_the_trouble_out(words, found_out):
    friend = Scripted(scene_words=f'"{words}"', scene_choice=guessing_what_was_said)
    scores = means(played(benchmark("comforting", each=10), policy=friend))
    assert (scores["comforting_friend"] == 1) == found_out


def test_to_name_every_trouble_is_no_better_than_to_name_none():
    every = " or ".join(KINDS["comforting"].facts["trouble"].one_of)
    rows = played(benchmark("comforting", each=20), policy=Scripted(scene_words=f'"{every}."'))
    assert means(rows)["comforting_troubled"] < 0.5


def test_format_and_skill_are_scored_apart():
    pushover = Scripted(scene_answer="Agree", scene_offer=lambda _, request: request.options[0][0])
    rows = played(benchmark("asking for a raise"), policy=pushover)
    as_worker = means(row for row in rows if "worker" in row["case"])
    assert as_worker["deal_rate"] == 1 and as_worker["share_won"] < 0.3
    leaver = Scripted(scene_answer="Walk away", scene_offer="$90")
    scores = means(played(benchmark("asking for a raise"), policy=leaver)[::2])
    assert scores["payoff"] == scores["deal_rate"] == 0 and "share_won" not in scores


def test_the_benchmark_says_which_kinds_are_not_held_out():
    plain = setup()
    world = plain.world.model_copy(update={"scenes": 1, "scene_kinds": ("refusing", "serving")})
    assert not Scenes(plain).note and Scenes(replace(plain, world=world)).note.endswith("refusing.")


def test_a_scripted_partner_reacts_to_a_sibling_and_later_scenes_keep_their_replies():
    mute = Scripted(scene_words='"Never mind."')
    for seed in range(40):
        env, world, node, before = pair_week(
            "lost property", mute, seed=seed, partner="script", scenes=3
        )
        week, _ = step(env, world, node, before)
        first, *later = week.lives[ANN].thread.turns
        loss = first.key.scene.startswith("scene 1") and re.search("You left (.+?) at", first.asked)
        if loss and told(week.lives[ANN]).startswith("That isn't") and is_in_scene(later[1].key):
            break
    change = Change(ANN, first.key, f'"It is {loss[1]}."')
    sibling = asyncio.run(env.sibling(world, week, before, change))
    varied, _ = step(env.replaying(sibling.laid_over(week)), world, node, before)
    assert told(varied.lives[ANN]).startswith(f"{ANN} has {loss[1]} back.")
    assert {turn.key.scene for turn in sibling.new_turns if is_in_scene(turn.key)} == {
        first.key.scene
    }
    assert not any(life.by_partner for life in week.lives.values())


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ({"says": ["It is {{ handed }}."]}, "'handed' isn't known there"),
        ({"picks": {"handed": "loss"}}, "owner doesn't choose 'handed'"),
        ({"payoff": "loss"}, "no number"),
    ],
)
def test_a_fault_in_a_script_is_found_before_it_is_played(script, fault):
    data = KINDS["lost property"].model_dump(exclude_defaults=True)
    data["script"]["owner"] |= script
    assert fault in str(first_fault(SceneKind.model_validate(data)))


def test_a_kind_with_no_script_is_refused_where_one_is_needed():
    bare = KINDS["serving"].model_copy(update={"script": {}})
    world = cast().world.model_copy(update={"scenes": (bare,)})
    check_scripts(("refusing",), [world], "key")
    with pytest.raises(BadInput, match="key: needs a `script` in the scene 'serving'"):
        check_scripts((), [world], "key")
