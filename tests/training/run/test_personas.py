import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.models.loading import load_tokenizer
from sim.worlds.casts import Pool
from sim.worlds.world import load_world
from tests.doubles import write_world
from training.run.job import open_job
from training.run.personas import fit, shortened
from training.run.plan import make_plan
from training.settings import load_settings


@given(st.text("ab .。,", min_size=1).map(str.strip).filter(bool), st.integers(1, 20))
def test_a_start_is_kept_that_fits(text, room):
    short = shortened(text, room, len)
    assert short and text.startswith(short) and len(short) <= room
    assert (short == text) == (len(text) <= room)


@pytest.mark.parametrize(
    ("text", "room", "short"),
    [
        ("You nap. You met Dr. Lee at 3.30 today.", 30, "You nap."),
        ("她很安静。她喜欢读书。她怕黑。", 13, "她很安静。她喜欢读书。"),
        ("one long sentence without a stop", 20, "one long sentence"),
    ],
)
def test_it_is_cut_at_the_end_of_a_sentence(text, room, short):
    assert shortened(text, room, len) == short


def test_long_personas_are_fitted_with_one_notice_that_names_enough_context(qwen, tmp_path, capsys):
    world = load_world(write_world(tmp_path / "a.yaml", "AB", about="You rest a lot. " * 200))
    pools = {"train": [Pool(world, world.personas[:1])], "test": [Pool(world, world.personas[1:])]}

    def fitted(*overrides):
        return fit(pools, load_settings("quickstart", [f"policy.model={qwen}", *overrides]))

    (pool,) = fitted("policy.context=800")["test"]
    (persona,) = pool.personas
    assert 180 < len(load_tokenizer(qwen).encode(persona.about)) <= 200
    assert persona.about.endswith("a lot.") and persona in pool.world.personas
    (enough,) = re.findall(r"2 descriptions.* with (policy.context=\d+)", capsys.readouterr().err)
    assert fitted(enough) == fitted("policy.engine=random") == pools
    assert not capsys.readouterr().err


def test_each_model_is_fitted_for_and_named_if_its_context_is_too_small(qwen, tmp_path, capsys):
    world = load_world(write_world(tmp_path / "a.yaml", "AB", about="You rest a lot. " * 200))
    referee = ["kind=model", "engine=openai", "openai.url=http://127.0.0.1/v1", "context=600"]

    def fitted(*overrides):
        keys = [f"policy.model={qwen}", *(f"referee.{key}" for key in referee), *overrides]
        pools = fit({"train": [Pool(world, world.personas)]}, load_settings("quickstart", keys))
        return pools["train"][0].personas[0].about, capsys.readouterr().err

    about, notice = fitted("policy.engine=random")
    assert 430 < len(about) <= 452 and "policy.context" not in notice
    _, notice = fitted("policy.context=800")
    assert "policy.context=800 and referee.context=600" in notice
    enough = re.findall(r"\w+\.context=\d+", notice)[2:]
    assert fitted(*enough) == (world.personas[0].about, "")


def test_a_resumed_run_keeps_its_personas_when_its_context_is_raised(chat_server, tmp_path):
    world = write_world(tmp_path / "a.yaml", "AB", about="You rest a lot. " * 600)
    keys = [f"world.name={world}", "world.agents=2", "wandb.mode=disabled", "policy.engine=openai"]
    keys += [f"policy.model={chat_server.model}", f"policy.openai.url={chat_server.url}"]

    def begun(folder, context):
        settings = load_settings("quickstart", [*keys, f"policy.context={context}"])
        plan = make_plan(settings, "simulation", tmp_path / folder, "", trains=False)
        with open_job(plan.manifest, plan.folder):
            return plan.worlds.pools

    assert begun("run", 2000) == begun("run", 3000) == begun("run", 4000) != begun("new", 4000)
