import asyncio
import random
import re
from pathlib import Path

import pytest

from runtime.config.settings import RoleSettings
from runtime.llm.roles import Role
from sim.authoring.writer import Writer
from sim.worlds.world import load_world
from tests.doubles import Scripted

FREE = ("setting", "place", "job", "good", "occasion", "name", "past", "habit", "flaw", "goal")


def write(client):
    writer = Writer(Role(client, RoleSettings(failure_budget=1)), "A {{ moon }} base", 0)
    return asyncio.run(writer.world(8)), writer.failed


def test_a_model_that_repeats_itself_gives_no_duplicates():
    def same(conversation, request):
        assert "A {{ moon }} base" in conversation.opening
        return request.output_format.random(random.Random(0))

    world, failed = write(Scripted(**dict.fromkeys(FREE, same)))
    assert len(world.places) == len(world.jobs) == 1
    assert len({persona.likeness for persona in world.personas}) == 8
    assert failed["names"] == failed["descriptions"] == 7


def test_a_title_that_runs_on_keeps_its_start_unless_that_was_cut_too():
    run_on = '"I work as the Chaplain and spiritual advisor to the ab"'
    world, _ = write(Scripted(job=run_on, good=f'"I would buy {"x" * 40}"'))
    assert [job.title for job in world.jobs] == ["chaplain"] and not world.goods


def test_no_fallback_reaches_the_world():
    world, failed = write(Scripted(**dict.fromkeys(FREE, "")))
    assert world.setting == "A {{ moon }} base." and not world.places and not world.goods
    assert failed["goals"] == 8 and all(" You " in persona.about for persona in world.personas)


def test_every_job_has_a_holder():
    world, _ = write(Scripted())
    assert len({persona.job for persona in world.personas}) == len(world.jobs) == 5


def test_the_model_decides_the_feelings():
    world, _ = write(Scripted(tie="dislikes"))
    assert any(feeling < 0 for persona in world.personas for feeling in persona.ties.values())
    for persona in world.personas:
        for other, feeling in persona.ties.items():
            assert (feeling > 0) == (other in (persona.partner, *persona.family))


def test_the_file_says_who_wrote_it(cli):
    arguments = ("world", "new", "A mine\nversion: 9", "policy.engine=random", "--residents", 5)
    assert cli(*arguments, "--out", "w", "--json").json["personas"] == 5
    assert re.match("# .*model-written.*A mine version: 9\n", Path("w/world.yaml").read_text())
    assert len(load_world("w").personas) == 5


@pytest.mark.parametrize("enforces", [True, False])
def test_a_chat_endpoint_writes_a_world_in_plain_words(cli, chat_server, enforces):
    answer, rng = chat_server.answer, random.Random(0)

    def obedient(body, key):
        asked = body["messages"][-1]["content"]
        assert "{0," not in asked and "{2," not in asked
        if start := re.search(r'"(.*) \.\.\.", completed', asked):
            chat_server.content = f"{start[1]} {''.join(rng.choices('bdklmn', k=9))}."
        elif options := re.search(r"one of: ([^|>\n]*) \|", asked):
            chat_server.content = options[1]
        return answer(body, key)

    vars(chat_server).update(answer=obedient, enforces=enforces)
    policy = ("engine=openai", f"model={chat_server.model}", f"openai.url={chat_server.url}")
    arguments = ("A mine", *(f"policy.{key}" for key in policy), "--residents", 3)
    report = cli("world", "new", *arguments, "--out", "w", "--json").json
    assert report["places"] == 7 and "gave nothing" not in " ".join(report["notices"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "DESCRIPTION"),
        (["A", "mine"], "in quotes"),
        (["A mine", "--like", "harbour"], "either"),
        (["A mine", "world.agents=9"], "no effect"),
    ],
)
def test_bad_arguments_are_named(cli, arguments, cause):
    assert cause in cli("world", "new", *arguments, "--out", "w").refusal
    assert not Path("w").exists()
