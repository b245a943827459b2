import asyncio
import functools
import shutil
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import pytest
from pydantic_core import to_json

from eval.benchmarks.interface import Setup
from eval.benchmarks.interview.benchmark import Interview
from eval.benchmarks.interview.examiner import Examiner
from eval.benchmarks.interview.questions import CATEGORIES, Pair, Question
from eval.benchmarks.interview.recalling import HIDDEN
from eval.benchmarks.interview.scripted import scripted
from eval.benchmarks.settings import BenchSettings
from runtime.errors import BadInput
from sim.memory.settings import MindSettings
from sim.memory.stream import Memory, Stream
from sim.record import Node, read_week
from sim.rollout import read_streams
from sim.town.live import Town
from sim.tree import Tree
from sim.worlds.cast_file import write_cast
from tests import towns
from tests.benching import means, played
from tests.doubles import Scripted, cast, roll_out
from tests.eval.benchmarks.interviewees import NO_CLAIM, blind, guess, reader


def interview(data=None, mind=(("relevance", "lexical"),), **own):
    return Interview(
        Setup(BenchSettings(data=data, interview=own), mind=MindSettings(**dict(mind)))
    )


@functools.cache
def shared():
    benchmark = interview()
    benchmark.cases = functools.cache(benchmark.cases)
    return benchmark


@functools.cache
def read():
    return played(shared(), 5, policy=reader())


def test_a_reader_wins_and_falls_as_the_needed_memories_are_hidden():
    scores = means(read())
    assert scores["score"] > 0.85
    assert all(scores[category] > 0.7 for category in CATEGORIES)
    assert 0.1 < scores["loss_no_reflection"] < scores["loss_observation_only"] - 0.1
    assert scores["score_observation_only"] > 0.5
    pairs = [sum("foil" in name for name in row["details"]["checked"]) for row in read()]
    assert scores["score_no_memory"] == pytest.approx(fmean(1 / n for n in pairs))  # the persona
    assert not any(score for name, score in scores.items() if name.startswith("inventions"))


def test_chance_and_blind_strategies_are_at_the_floor():
    assert abs(means(played(shared(), 8))["score"]) < 0.15
    modest = means(played(shared(), 2, policy=blind(claims=False)))
    assert (modest["score"], modest["inventions"]) == (0, 0)
    boastful = means(played(shared(), 5, policy=blind(claims=True)))
    assert abs(boastful["score"]) < 0.1 and boastful["inventions"] == 1


def test_the_persona_and_common_sense_answer_only_what_is_asked_about_the_persona():
    scores = defaultdict(list)
    for case in shared().cases():
        for pair in case.data.pairs:
            replies = (guess(case.data.opening, question) for question in (pair.fact, pair.foil))
            scores[pair.form].append(pair.score(*replies))
    assert fmean(scores.pop("persona")) > 0.9
    assert len(scores) == 10
    assert {form: fmean(own) for form, own in scores.items() if abs(fmean(own)) > 0.15} == {}


def test_every_form_is_asked_of_the_first_five_residents():
    asked = {name.split()[1] for row in read() for name in row["details"]["checked"]}
    assert asked >= {pair.form for case in shared().cases() for pair in case.data.pairs}


def examined(form, **lives):
    """Ines's pairs, in the scripted town with only these memories and no personas."""
    record, pasts = scripted(0), {}
    for name, past in record.pasts.items():
        stream = Stream()
        for memory in lives.get(name, ()):
            stream.add(memory)
        words = [(m.source, m.text.split('"')[1]) for m in stream if m.source and not m.facts]
        pasts[name] = replace(past, opening=name, stream=stream, words=tuple(words))
    examiner = Examiner(replace(record, pasts=pasts), "Ines", shared().prompts, 0)
    return [pair for pair in examiner.pairs(0) if pair.form == form]


def noted(text, kind="observation", **more):
    return Memory(kind, text, 0, 1, **more)


def said(speaker, words):
    return noted(f'{speaker} said to me: "{words}"', source=speaker)


def test_news_is_paired_with_unheard_news_and_never_names_an_option():
    party, election = scripted(0).atlas.scenario.facts

    def told(*news):
        heard = [noted(f"{who} told me: {f.text}", source=who, facts=(f.name,)) for who, f in news]
        return examined("told", Ines=heard, Otto=[said("Kwame", "The kiln is cold.")])

    (pair,) = told(("Percy", election))
    assert election.text in pair.fact.text and party.text in pair.foil.text
    assert {"Marisol", "Desmond"}.isdisjoint(pair.fact.options)
    assert not told(("Desmond", election))
    assert not told(("Percy", election), ("Percy", party))


def test_words_are_no_foil_if_nearly_said_and_a_speaker_of_the_like_is_no_distractor():
    ours = [
        said("Percy", "Thanks for your help."),
        said("Saskia", "Thanks for your help with the pot, you are so good."),
        said("Bryony", "What a hat, Ines!"),
        noted('I said to Percy: "The gate leaks."'),
    ]
    new = ["A goose bit me.", "It may rain.", "Mind that step."]
    near = ["Well, thanks for all your kind help today.", "The gate leaks more each year, sadly."]
    theirs = [said("Kwame", words) for words in (*new, *near, "Good morning, Otto.")]
    pairs = examined("told", Ines=ours, Otto=theirs)
    assert {pair.fact.answer for pair in pairs} == {"Percy", "Saskia"}
    assert not any({"Percy", "Saskia"} <= {*pair.fact.options} for pair in pairs)
    assert not examined("told", Ines=ours, Otto=theirs[len(new) :])


def test_an_insight_that_is_nearly_their_own_is_no_foil():
    def foils(*texts):
        own, theirs = ["I care about my life."], texts
        lives = ([noted(text, "reflection") for text in each] for each in (own, theirs))
        return examined("insight", **dict(zip(("Ines", "Otto"), lives, strict=True)))

    assert foils("I should bake more.")
    assert not foils(
        "I care about my life.", "I care about my life, and deeply so for old friends."
    )


def test_a_pottery_is_no_evidence_of_a_potter():
    ties = [noted("Percy, a writer, is somebody I know."), noted("I saw Otto at the pottery.")]
    pairs = examined("recommend", Ines=[*ties, noted('I said to Otto: "I need a potter."')])
    assert [pair.fact.answer for pair in pairs] == ["Percy"]


def test_a_foil_deed_has_its_facts_activity_and_is_not_in_their_day():
    pasts, visits = scripted(0).pasts, 0
    for case in shared().cases():
        past = pasts[case.data.name]
        for pair in (pair for pair in case.data.pairs if pair.form in ("habit", "plan")):
            (fact, _), (foil, place) = (q.text[:-1].split(" at ") for q in (pair.fact, pair.foil))
            assert fact == foil and place not in past.opening
            if foil.endswith(("visiting", "call in")):
                assert all(place != been for _, been in past.done)
                visits += 1
    assert visits


@pytest.mark.parametrize("claims", [("Yes",), ("A", "B"), ("A", "B", "C")])
def test_any_constant_answer_averages_zero_over_where_the_truth_lies(claims):
    options = (*claims, "No")
    foil = Question("", options, "No")
    pairs = [Pair("", "", Question("", options, truth), foil, ()) for truth in claims]
    for answer in options:
        assert fmean(pair.score(answer, answer) for pair in pairs) == pytest.approx(0)
    assert pairs[0].score(claims[0], "No") == 1


def test_no_reply_is_wrong_and_is_no_invention():
    (row,) = played(shared(), 1, policy=Scripted(interview="Perhaps"))
    assert row["scores"]["score"] < 0
    assert row["scores"]["inventions"] is None and row["scores"]["format_failures"] == 1


def test_each_condition_meets_each_question_once_and_sees_only_its_kinds():
    pasts = scripted(0).pasts
    for row in read():
        memories, met = pasts[row["case"].removeprefix("world-1-")].memories, []
        for conversation in row["transcript"]:
            question, conditions = conversation["speaker"].split(": ")
            (turn,) = conversation["turns"]
            recalled = turn["asked"].partition("An interviewer")[0]
            kinds = {memory.kind for memory in memories if memory.text in recalled}
            for condition in conditions.split(", "):
                met.append((question, condition))
                assert kinds.isdisjoint(HIDDEN[condition])
                assert bool(kinds) == (condition != "no_memory")
        assert sorted(met) == sorted((q, c) for q in row["details"]["checked"] for c in HIDDEN)


def test_conditions_share_their_seeds():
    (row,) = played(shared(), 1)
    assert all(len({*asked["said"].values()}) == 1 for asked in row["details"]["checked"].values())


def test_foils_about_strangers_and_news_are_in_no_memory():
    pasts, checked = scripted(0).pasts, 0
    for case in shared().cases():
        memories = pasts[case.data.name].memories
        for pair in case.data.pairs:
            assert pair.foil.answer in NO_CLAIM and pair.fact.answer not in NO_CLAIM
            if pair.form in ("talked", "greet", "seek"):
                (stranger,) = {name for name in pasts if name in pair.foil.text}
                assert not any(stranger in memory.about for memory in memories)
                checked += 1
        for rumour in case.data.rumours:
            fact = "the party" if "party" in rumour.text else "the election"
            assert not any(fact in memory.facts for memory in memories)
            checked += 1
    assert checked > 100


def test_a_judge_rates_the_open_answers_only_if_asked_for():
    assert not any(metric.seats for metric in shared().metrics)
    judged = interview(believability=True)
    fair = Scripted(rating=lambda _, request: "2" if "I forget" in request.text else "5")
    (row,) = played(judged, 1, policy=reader(), judge=fair)
    names = ("believability", "believability_no_memory", "believability_loss_no_memory")
    assert [row["scores"][name] for name in names] == [5, 2, 3]
    assert fair.asked == 2 * len(CATEGORIES)

    stumped = Scripted(rating=lambda _, request: "Hm" if "I forget" in request.text else "5")
    (row,) = played(judged, 1, policy=reader(), judge=stumped)
    assert [row["scores"][name] for name in names] == [5, None, None]


def test_relevance_is_a_condition_and_auto_is_the_encoder():
    auto, encoder = interview(mind={}), interview(mind={"relevance": "encoder"})
    assert auto.conditions() == encoder.conditions() != interview().conditions()


def recorded_town(folder, hamlet, days=2):
    towns.live_days(folder, towns.town_environment(mind={"reflection": True}), hamlet, days)
    write_cast(folder, hamlet)
    return folder


def test_a_recorded_town_is_known_by_its_memories_and_not_by_its_path(tmp_path):
    run = recorded_town(tmp_path / "a", towns.crowded())
    moved = shutil.copytree(run, tmp_path / "b")
    benchmark = interview(run)
    cases = benchmark.cases()
    assert {case.data.name for case in cases} <= {*towns.NAMES}
    assert to_json(cases) == to_json(interview(moved).cases())
    last = max((moved / "world-1").glob("*.jsonl"))
    last.write_text(
        last.read_text()
        .replace('"importance": 1,', '"importance": 2,')
        .replace('"importance":1,', '"importance":2,')
    )
    assert to_json(cases) != to_json(interview(moved).cases())
    assert means(played(benchmark, policy=reader()))["score"] > 0.8


def test_a_question_is_put_as_the_town_puts_it(tmp_path):
    hamlet = towns.crowded()
    benchmark = interview(recorded_town(tmp_path, hamlet, 1), recall=5, believability=True)
    (row,) = played(benchmark, 1)
    residents = read_week(Node(hamlet.name, 1).path(tmp_path)).residents
    town = Town(towns.clock(), hamlet, 2, residents, read_streams(tmp_path, hamlet.name))
    question = row["details"]["open"]["memory"]["text"]
    answer = asyncio.run(town.interview(benchmark.cases()[0].data.name, question, sentences=2))
    (ours,) = (t for t in row["transcript"] if t["speaker"].startswith("memory: full"))
    assert ours["turns"][0]["asked"] == answer.conversation.turns[0].asked


def test_what_is_no_finished_town_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"--data.*no complete rollout"):
        interview(tmp_path).cases()
    roll_out(tmp_path, [Tree.unforked(cast(), 1)])
    with pytest.raises(BadInput, match=r"--data.*week by week"):
        interview(tmp_path).cases()


def test_another_towns_cast_is_refused(tmp_path):
    write_cast(recorded_town(tmp_path, towns.hamlet(), 1), cast())
    with pytest.raises(BadInput, match=r"--data.*isn't of its days"):
        interview(tmp_path).cases()
