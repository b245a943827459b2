import asyncio
import re
from dataclasses import replace
from statistics import fmean

import pytest

from eval.benchmarks.interface import Setup
from eval.benchmarks.settings import BenchSettings
from eval.benchmarks.wellbeing.benchmark import Wellbeing
from eval.benchmarks.wellbeing.scoring import fared
from eval.wellbeing import measure
from reward.settings import RewardSettings
from runtime.engines.random_engine import RandomEngine
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.llm.roles import turn_for
from sim.memory.settings import MindSettings
from sim.record import Node, Trajectory, Week
from sim.settings import RefereeSettings, WorldSettings
from sim.state.resident import Event
from sim.state.rules import settle_in
from sim.worlds import casts
from tests import doubles
from tests.benching import means, played


class Sensible(RandomEngine):
    """Lives by need and with tact, from the words of its conversation alone."""

    async def reply(self, conversation, request, seed):
        turn = await super().reply(conversation, request, seed)
        if request.output_format.count is None:
            return turn
        wanted = self._wanted(conversation, request)
        chosen = [
            next((o for o in wanted if o in field.options), by_luck)
            for field, by_luck in zip(
                request.output_format.fields.values(), turn.reply.split(", "), strict=True
            )
        ]
        return turn_for(request, ", ".join(chosen))

    def _wanted(self, conversation, request):
        days = [turn.reply for turn in conversation.turns if turn.kind == "day"]
        text = request.text
        if request.kind == "day":
            if re.search(r"You are [^.]*(ill,|tired|exhausted)", text):
                return ["Rest"]
            if days and "and sad." in text:
                return ["Hobby"]
            return [
                "Work" if days.count("Work") < 2 else "Study" if "Exercise" in days else "Exercise"
            ]
        if request.kind == "invite":
            return [
                name for name in request.output_format.fields["options"].options if name != "Nobody"
            ]
        if request.kind == "intent":
            cues = {"seems sad": "Comfort", "and cold": "Apologise", "and warm": "Confide"}
            return ["Team up", *(intent for cue, intent in cues.items() if cue in text), "Ask"]
        project = "project with" in conversation.opening
        return ["Work", "Modest", "Accept", "Practice" if project else "Dinner"]


class Mute(RandomEngine):
    async def reply(self, conversation, request, seed):
        return turn_for(request, "")


def wellbeing(world=None, referee="rules", own=None, **bench):
    return Wellbeing(
        Setup(
            BenchSettings(wellbeing=own or {}, **bench),
            WorldSettings(**world or {}),
            RefereeSettings(kind=referee),
        )
    )


def test_a_sensible_life_matches_the_responsive_baseline_and_chance_does_not():
    benchmark = wellbeing()
    baselines = asyncio.run(benchmark.baselines(benchmark.cases()[:12]))
    top, floor = (fmean(s["life_reward"] for s in baselines[b]) for b in ("responsive", "chance"))

    def share(**clients):
        return (means(played(benchmark, 12, **clients))["life_reward"] - floor) / (top - floor)

    assert top > 1.1 * floor
    assert share(policy=Sensible()) > 0.8
    assert abs(share()) < 0.25


def test_no_persona_or_seed_is_a_splits_or_another_cases():
    settings = WorldSettings(validation=["terraces"], test=["outpost"])
    pools = casts.split_worlds(settings)
    worlds = [case.data for case in wellbeing(settings.model_dump()).cases()]
    ours = [persona.likeness for cast in worlds for persona in cast.personas.values()]
    assert len(set(ours)) == 36 * 4
    for split, members in pools.items():
        assert not {p.likeness for pool in members for p in pool.world.personas} & {*ours}
        seeds = {cast.seed for cast in casts.draw(members, 36, 4, split, settings.split_seed)}
        assert not seeds & {cast.seed for cast in worlds}


def test_a_generated_persona_that_a_split_has_too_is_drawn_again(tmp_path):
    first, *rest = wellbeing().cases()
    (tmp_path / "twin.json").write_text(first.data.world.model_dump_json())
    again, *same = wellbeing({"test": [str(tmp_path / "twin.json")]}).cases()
    assert same == rest
    likenesses = ({p.likeness for p in case.data.personas.values()} for case in (first, again))
    assert not set.intersection(*likenesses)


def test_a_named_world_is_lived_unless_a_split_has_it_or_it_is_too_small(tmp_path):
    path = doubles.write_world(tmp_path / "own.json", "ABCD")
    assert {*wellbeing(own={"world": path}).cases()[0].data.names} == {*"ABCD"}
    with pytest.raises(BadInput, match=r"bench.wellbeing.world: .* is also in world.test"):
        wellbeing({"test": [path]}, own={"world": path}).cases()
    with pytest.raises(BadInput, match=r"is also in world.name"):
        wellbeing(own={"world": "harbour"}).cases()
    with pytest.raises(BadInput, match="has 4 personas, and a world needs 5"):
        wellbeing({"agents": 5}, own={"world": path}).cases()


def test_runs_pair_unless_they_differ_in_how_a_world_is_lived(tmp_path):
    (tmp_path / "diary.jinja").write_text("Write it down.")
    usual = wellbeing()
    other_run = wellbeing({"weeks": 9, "split_seed": 3, "test": ["outpost"], "dealings": True})
    assert (other_run.conditions(), other_run.cases()) == (usual.conditions(), usual.cases())
    for other in (
        wellbeing({"days": 3}),
        wellbeing({"prompts": tmp_path}),
        wellbeing(referee="model"),
        wellbeing(own={"weeks": 3}),
        wellbeing(own={"dealings": False}),
        Wellbeing(Setup(reward=RewardSettings(social=2))),
    ):
        assert other.conditions() != usual.conditions()


def test_only_the_focal_few_are_on_the_checkpoint_and_scored():
    benchmark = wellbeing(own={"focal": 1})
    assert asyncio.run(benchmark.baselines(benchmark.cases())) == {}
    among_fools = played(benchmark, 6, policy=Sensible())
    among_the_wise = played(benchmark, 6, base=Sensible())
    assert means(among_fools)["achievement"] > means(among_the_wise)["achievement"] + 0.02
    row = among_fools[0]
    (name,) = row["details"]["scored"]
    on_policy = [
        conversation["speaker"]
        for conversation in row["transcript"]
        if conversation["seat"] == "policy"
    ]
    assert on_policy == [f"{name}, week 1", f"{name}, week 2"]
    assert len(row["transcript"]) == 8
    with pytest.raises(BadInput, match=r"bench.wellbeing.focal: 4 leaves no neighbours"):
        wellbeing(own={"focal": 4})


def test_a_model_referee_has_a_seat_and_a_transcript_in_the_full_week():
    assert wellbeing().metrics[0].seats == ()
    benchmark = wellbeing(doubles.FULL | {"agents": 4}, "model", {"weeks": 1})
    assert benchmark.metrics[0].seats == ("referee",)
    (row,) = played(benchmark, 1)
    assert {conversation["seat"] for conversation in row["transcript"]} == {"policy", "referee"}


def test_residents_recall_if_the_run_has_them_do_so():
    def lived(**mind):
        benchmark = Wellbeing(Setup(mind=MindSettings(relevance="lexical", **mind)))
        return benchmark.conditions(), played(benchmark, 1)[0]["transcript"]

    conditions, transcript = lived()
    assert conditions == wellbeing().conditions()
    recalling, remembered = lived(recall=2)
    assert recalling["mind.recall"] == 2
    first_requests = (
        conversations[-1]["turns"][0]["asked"] for conversations in (transcript, remembered)
    )
    assert len(next(first_requests)) < len(next(first_requests))


def test_sharing_is_left_out_where_it_is_impossible():
    assert "sharing_rate" in means(played(wellbeing(), 1))
    assert "sharing_rate" not in means(played(wellbeing(own={"dealings": False}), 1))


def test_a_policy_that_never_answers_still_lives():
    (row,) = played(wellbeing(constrained=False), 1, policy=Mute())
    assert row["scores"]["format_failures"] == 1
    assert 0 < row["scores"]["life_reward"] < 1


def test_fallbacks_carry_out_no_plan_and_satisfy_less_than_a_sensible_life():
    mute = means(played(wellbeing(constrained=False), 4, policy=Mute()))
    sensible = means(played(wellbeing(), 4, policy=Sensible()))
    assert mute["plans_carried_out"] == 0 and sensible["plans_carried_out"] > 0.5
    assert sensible["satisfaction"] > mute["satisfaction"]


def test_the_reward_and_its_parts_are_those_of_validation():
    cast, weights = doubles.cast(), RewardSettings(health=2)
    start, nodes = settle_in(cast), [Node(cast.name, week) for week in (1, 2)]
    weeks = asyncio.run(doubles.environment().run(cast, nodes, start))
    scores = fared(cast.names, start, weeks, WorldSettings(), weights)
    expected = measure(weeks, weights).means
    assert {part: scores[part] for part in expected} == pytest.approx(expected)


def test_the_other_measures_on_a_known_week():
    needs = {"mood": 80, "belonging": 60, "esteem": 40, "comfort": 20}
    start = {
        "A": doubles.resident(feelings={"C": 50}, **needs),
        "B": doubles.resident(),
        "C": doubles.resident(feelings={"A": 50}),
    }
    end = start | {
        "A": replace(start["A"], feelings={"B": 45, "C": 50}),
        "B": replace(start["B"], feelings={"A": 45}),
    }

    def days(name, *spent):
        plan = Event(0, "plan", name, what="work")
        return [plan, *(Event(n, "activity", name, what=what) for n, what in enumerate(spent, 1))]

    help_, quarrel = Event(3, "help", "A", "B"), Event(4, "quarrel", "C", "B")
    events = {
        "A": [*days("A", "work", "work"), help_],
        "B": [*days("B", "work", "rest"), help_, quarrel],
        "C": [*days("C", "rest", "rest"), quarrel],
    }
    week = Week(
        Node("w", 1), {n: Trajectory(n, end[n], (*events[n],), Conversation("")) for n in end}
    )

    def of(*scored):
        scores = fared(scored, start, [week], WorldSettings(dealings=True), RewardSettings())
        names = ("plans_carried_out", "alliance_rate", "dispute_rate", "sharing_rate")
        return [scores[name] for name in names], scores["satisfaction"]

    assert of("A") == ([1, 0.5, 0, 1], 0.5)  # the friendship with C was there before
    assert of("B")[0] == [0, 0.5, 0, 0]
    assert of("C")[0] == [0, 0, 1, 0]
    assert of("A", "B", "C")[0] == pytest.approx([1 / 3] * 4)
