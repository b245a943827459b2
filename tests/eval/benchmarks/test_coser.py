import asyncio
import json
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from eval.benchmarks import playing
from eval.benchmarks.coser.benchmark import Coser
from eval.benchmarks.coser.judging import DIMENSIONS
from eval.benchmarks.coser.scenes import SHIPPED, mixed, read_scenes
from runtime.config.settings import RoleSettings
from runtime.engines.pool import EnginePool
from runtime.errors import BadInput
from runtime.llm.roles import Role
from tests.benching import means, played, setup
from tests.doubles import Scripted
from tests.mock_openai import completion

ODD = Path(__file__).with_name("coser_oddities.json")
BOOKS = {scene.book: scene for scene in read_scenes(SHIPPED)}
PORTER = "The Porter (old)"


def coser(data=None, bench=(), **keys):
    return Coser(setup(data=data, coser=keys, **dict(bench)))


def plain(clients, **keys):
    """The row of the fixture's first case."""
    return next(r for r in played(coser(ODD, **keys), **clients) if r["case"] == "Plain-3-0")


def speakers(row):
    return [message["character"] for message in row["details"]["messages"]]


def seen(row):
    """All that each conversation was told."""
    conversations = row["transcript"] + row["judged"]["transcript"]
    return {
        t["speaker"]: "\n".join([t["opening"], *(turn["asked"] for turn in t["turns"])])
        for t in conversations
    }


def by_heart(conversation, request):
    book = re.search('book "(.*)"', conversation.opening)[1]
    name = re.search(r"^You are (.*)\.$", conversation.opening, re.MULTILINE)[1]
    lines = [m.message for m in BOOKS[book].dialogues if m.character == name]
    return lines[len(conversation.turns) % len(lines)]


def strays(conversation):
    """The performance's lines that the original doesn't have, less those that are listed."""
    original, performance = (
        re.search(f"<{tag}>\n(.*)\n</{tag}>", conversation.opening, re.DOTALL)[1].split("\n\n")
        for tag in ("original", "performance")
    )
    found = [
        f"{number}. {line}"[:200]
        for number, line in enumerate(performance)
        if line not in original and not line.startswith("Environment:")
    ]
    return found[sum(turn.kind == "instance" for turn in conversation.turns) :]


def pedant():
    return Scripted(
        flaw=lambda conversation, request: (
            request.output_format.options[0] if strays(conversation) else "none"
        ),
        instance=lambda conversation, request: strays(conversation)[0],
        severity="3",
    )


def critic(**changes):
    """Finds one flaw of each dimension's first type."""

    def flaw(conversation, request):
        return "none" if conversation.turns else request.output_format.options[0]

    return Scripted(**{"flaw": flaw, "instance": "Ada is dull.", "severity": "4"} | changes)


def floors():
    benchmark = coser(director="scripted")
    baselines = asyncio.run(benchmark.baselines(benchmark.cases()))
    return {name: means({"scores": s} for s in rows)["rouge_l"] for name, rows in baselines.items()}


def test_it_can_be_won_and_lost():
    benchmark = coser(director="scripted")
    expert = means(played(benchmark, policy=Scripted(act=by_heart), judge=pedant()))
    assert expert["score"] > 95 and expert["rouge_l"] > 0.85 and expert["bleu"] > 0.8
    chance = means(played(benchmark, judge=pedant()))
    assert chance["score"] < 5 and chance["bleu"] < 0.01
    assert chance["rouge_l"] < 0.6 * floors()["stock line"] < 0.2 * expert["rouge_l"]


@pytest.mark.parametrize(
    "line",
    ["I know. (looks at the door) And I don't want to do it.", "(the) I the a you to and it of"],
)
def test_other_fixed_lines_fall_between_silence_and_the_stock_line(line):
    fixed = means(played(coser(director="scripted"), policy=Scripted(act=line)))
    assert floors()["silence"] < fixed["rouge_l"] <= floors()["stock line"]


def test_silence_is_no_way_to_win_and_is_the_baseline():
    benchmark = coser(director="scripted")
    rows = played(benchmark, 4, policy=Scripted(act="[I keep it to myself.]"), judge=pedant())
    assert means(rows)["score"] < 5
    silence = asyncio.run(benchmark.baselines(benchmark.cases()[:4]))["silence"]
    assert [s["rouge_l"] for s in silence] == [row["scores"]["rouge_l"] for row in rows]


def test_the_shipped_scenes_are_whole():
    assert len(BOOKS) >= 12
    for scene in BOOKS.values():
        assert {m.character for m in scene.dialogues} == set(scene.speakers)
        assert all(scene.profiles[name] and scene.motivation(name) for name in scene.characters)
        assert len(scene.dialogues) >= 9
        assert all(len(m.message.split()) <= 60 for m in scene.dialogues)


@pytest.mark.parametrize("director", ["model", "scripted"])
def test_the_public_file_s_oddities_are_played(director):
    rows = {row["case"]: row for row in played(coser(ODD, director=director))}
    assert speakers(rows["Plain-3-0"])[0] == "Ada"
    assert speakers(rows["Alone-1-2"])[:4] == ["Cy", "Environment"] * 2
    assert speakers(rows["Weather-0-0"])[:2] == ["Environment", "Zoë"]
    assert "CY-MOTIVE" in seen(rows["Alone-1-2"])["as Cy"]
    assert all(None not in row["scores"].values() for row in rows.values())


def test_each_role_knows_only_what_it_should():
    calls = (PORTER, "Ben", "Environment", "Ada")
    clients = {
        "policy": Scripted(act="[CLOSED] Aloud. [UNCLOSED"),
        "opponent": Scripted(call=lambda conversation, _: calls[len(conversation.turns) % 4]),
    }
    row = plain(clients)
    told = seen(row)

    def knowing(secret):
        return {name for name, text in told.items() if secret in text}

    assert len(told) == 9
    assert knowing("Ada: Aloud.") == set(told) - {"as Ada"}
    assert knowing("Ada's part.\n\nAda's profile.") == set(told)
    assert knowing("ADA-MOTIVE") == {"as Ada"}
    assert knowing("PLOT-SUMMARY") == knowing("BOOK-") == knowing("[a bell]") == set(DIMENSIONS)
    assert not any(map(knowing, ["CLOSED", "BOOK-THOUGHT", "ADA-FATE", "ABSENT-PROFILE"]))
    assert told["caller"].count("Ada: Aloud.") == 5
    assert row["details"]["messages"][0]["message"] == "[CLOSED] Aloud. [UNCLOSED"
    assert "MOTIVE" not in str(seen(plain(clients, motivations=False)))


def test_the_scripted_director_follows_the_original_s_order_and_none_of_its_words():
    row = plain({}, director="scripted")
    assert speakers(row)[:5] == ["Ada", "Ben", "Environment", PORTER, "Ada"]
    assert len(speakers(row)) == 6
    assert "BOOK-" not in json.dumps([row["transcript"], row["details"]])


def test_only_a_model_director_takes_the_opponent_s_seat():
    assert {m.seats for m in coser().metrics} == {("opponent", "judge"), ("opponent",)}
    assert {m.seats for m in coser(director="scripted").metrics} == {("judge",), ()}
    assert coser(messages=8).conditions()["bench.coser.messages"] == 8


@pytest.mark.parametrize(
    ("call", "keys", "length"),
    [("END", {}, 6), ("random", {}, 20), ("Nobody", {}, 20), ("Ada", {"messages": 9}, 9)],
)
def test_a_call_that_can_t_stand_gives_way_to_a_pick(call, keys, length):
    order = speakers(plain({"opponent": Scripted(call=call)}, **keys))
    assert len(order) == length
    assert set(order) <= {"Ada", "Ben", "Environment"}
    assert all(one != other for one, other in pairwise(order))


def test_a_format_failure_is_a_turn_with_nothing_said():
    row = plain({"policy": Scripted(act="")}, bench={"constrained": False}, director="scripted")
    assert row["scores"]["format_failures"] == 1
    assert "<performance>\nAda:\n\nBen:\n" in seen(row)["storyline_quality"]


def test_flaws_give_the_scores():
    def flaw(conversation, request):
        return (
            "repetition"
            if "repetition" in request.output_format.options and not conversation.turns
            else "none"
        )

    row = plain({"judge": critic(flaw=flaw, severity="10")}, director="scripted")
    quality = 100 - 50 + 1.5 * sum(name != "Environment" for name in speakers(row))
    assert row["scores"]["storyline_quality"] == quality
    assert row["scores"]["score"] == (300 + quality) / 4
    assert row["judged"]["details"]["storyline_quality"]["flaws"] == [
        {"instance": "Ada is dull.", "type": "repetition", "severity": 10}
    ]
    openings = [conversation["opening"] for conversation in row["judged"]["transcript"]]
    assert len({opening.partition("Judge only")[0] for opening in openings}) == 1


@pytest.mark.parametrize(
    ("instance", "count"), [("The same.", 1), (lambda t, _: str(len(t.turns)), 3)]
)
def test_a_judge_that_never_stops_is_stopped(instance, count):
    judge = critic(
        flaw=lambda _, request: request.output_format.options[0], instance=instance, severity="1"
    )
    verdicts = plain({"judge": judge}, flaws=3)["judged"]["details"].values()
    assert {len(verdict["flaws"]) for verdict in verdicts} == {count}


@pytest.mark.parametrize("kind", ["flaw", "instance", "severity"])
def test_a_failed_judgement_is_missing(kind):
    sound = critic().replies[kind]

    def reply(conversation, request):
        if "pass for people" in conversation.opening:
            return ""
        return sound(conversation, request) if callable(sound) else sound

    row = plain({"judge": critic(**{kind: reply})})
    assert {k for k, v in row["scores"].items() if v is None} == {"score", "anthropomorphism"}
    assert row["judged"]["details"]["anthropomorphism"]["failure"]


def test_a_judge_that_loses_its_earlier_turns_gives_no_score():
    class Cramped(Scripted):
        async def reply(self, conversation, request, seed):
            return replace(
                await super().reply(conversation, request, seed),
                segment=len(conversation.turns) // 3,
            )

    assert plain({"judge": Cramped(**critic().replies)})["scores"]["score"] is None


def test_another_judge_needs_only_the_saved_details():
    benchmark = coser(director="scripted")
    saved = json.loads(json.dumps({"details": played(benchmark, 1)[0]["details"]}))
    fresh = coser(director="scripted")
    roles = {"judge": Role(critic(), RoleSettings())}
    again = asyncio.run(playing.judge(fresh, fresh.cases()[0], saved, roles))
    assert again == played(benchmark, 1, judge=critic())[0]["judged"]


def test_an_endpoint_judges_the_whole_transcript_or_nothing(chat_server, tmp_path):
    benchmark = coser(director="scripted")
    row = played(benchmark, 1)[0]

    def judged(context, script=()):
        openai = {"url": chat_server.url}
        role = RoleSettings(engine="openai", model="wise-1", context=context, openai=openai)
        with EnginePool(tmp_path / "log") as pool:
            (judge,) = pool.run(pool.serve([role]))
            chat_server.script = list(script)
            return pool.run(playing.judge(benchmark, benchmark.cases()[0], row, {"judge": judge}))

    assert judged(8192, [(200, completion("**None.**"))] * 4)["scores"]["score"] == 100
    verdict = judged(8192)["details"]["storyline_consistency"]
    assert verdict["flaws"] == [{"instance": "Work", "type": "departure", "severity": 1}]
    with pytest.raises(BadInput, match="can't hold"):
        judged(256)


def test_any_beginning_has_both_tags():
    one = read_scenes(ODD)[0]
    scenes = [one.model_copy(update={"i_c": i, "tag": "ood" if i > 9 else "id"}) for i in range(20)]
    order = mixed(scenes, 0)
    assert sorted(scene.i_c for scene in order) == list(range(20))
    assert all(a.tag != b.tag for a, b in pairwise(order))
    assert mixed(scenes[::-1], 0) == order != mixed(scenes, 1)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"scenario": None}, "scenario: Input should be a valid string"),
        ({"plot": {"i_p": 1, "key_characters": []}}, "plot.summary: is missing"),
        ({"dialogues": [{"character": "Cy"}]}, "dialogues.0.message: is missing"),
        ({"dialogues": []}, "dialogues: needs the messages"),
        ({"major_characters": "Cy"}, "major_characters: takes a list"),
        ({"speaking_characters_w_env": ["Environment"]}, "w_env: needs a character"),
        ({"speaking_characters_w_env": ["Cy", " "]}, "w_env: has a blank name"),
        (
            {"book": "Plain", "i_c": 0, "plot": {"i_p": 3, "summary": "", "key_characters": []}},
            "i_c: case 1 has",
        ),
    ],
)
def test_a_malformed_case_is_named(tmp_path, change, error):
    cases = json.loads(ODD.read_text("utf-8"))
    cases[1] |= change
    (path := tmp_path / "set.json").write_text(json.dumps(cases))
    with pytest.raises(BadInput, match=rf"set\.json, case 2.*{error}"):
        coser(path).cases()


def test_a_name_is_one_name_however_it_is_spelt(tmp_path):
    def scenes(listed, elsewhere, environment, encoding):
        named = [{"name": elsewhere, "description": "Cooks.", "thought": "Go."}]
        said = [{"character": name, "message": "Hm."} for name in (elsewhere, environment)]
        case = json.loads(ODD.read_text("utf-8"))[0] | {
            "plot": {"i_p": 1, "summary": "", "key_characters": named},
            "speaking_characters_w_env": [listed, "Bo", environment],
            "character_profiles": {elsewhere: "Tall."},
            "key_characters": named,
            "major_characters": [elsewhere],
            "dialogues": said,
        }
        (tmp_path / "set.json").write_text(json.dumps([case], indent=1), encoding, newline="\r\n")
        return read_scenes(tmp_path / "set.json")

    tidy = scenes("Zoë", "Zoë", "Environment", "utf-8")
    assert scenes("Zoe\u0308 ", " ZOË", "environment", "utf-8-sig") == tidy


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[\n{", "line 2: not valid JSON"),
        ("[]", "expected a list"),
        ('{"book": "A"}', "expected a list"),
        ("[3]", "case 1: expected an object"),
        ('[{"book": "\\ud83d"}]', "half of a character"),
    ],
)
def test_a_malformed_file_is_named(tmp_path, text, error):
    (path := tmp_path / "set.json").write_text(text)
    with pytest.raises(BadInput, match=rf"set\.json.*{error}"):
        coser(path).cases()
