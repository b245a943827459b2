"""A second role: its settings, and which engine it runs on."""

import asyncio

import pytest

from runtime.config.schema import flatten
from runtime.config.settings import OptionalRole, RoleSettings
from runtime.engines.checks import check_role
from runtime.engines.pool import EnginePool, running
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Request
from runtime.store.folder import RunFolder
from sim.environment import Environment
from tests import tiny
from tests.commands import contents, small_loop
from tests.mock_vllm import MockVllm
from training.run.job import open_planned_job
from training.run.manifest import Manifest
from training.run.plan import make_plan
from training.settings import load_settings
from training.stages.rollout import roll_out_held_out, roll_out_random_baseline

PICK = Request("verdict", "How was it?", Choice(("Work", "Rest")), "Rest", judged=True)
HERE, THERE = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
HOSTED = f"policy.engine=openai policy.openai.url={HERE} policy.openai.key_env=KEY"


def settings(overrides):
    return load_settings("quickstart", ["referee.kind=model", *overrides.split()])


def roles(overrides):
    loaded = settings(overrides)
    return loaded.policy, loaded.referee.resolved(loaded.policy)


def test_a_role_takes_every_key_of_the_policy_but_the_adapter():
    optional, full = (flatten(kind().model_dump()).keys() for kind in (OptionalRole, RoleSettings))
    assert optional == (full | {"template_args", "extra_body"}) - {"adapter"}


def test_an_unset_role_is_the_policy_without_its_adapter():
    policy, referee = roles("policy.adapter=a policy.sampling.top_k=5 referee.sampling.top_p=0.5")
    assert referee.adapter is None and referee.shares_engine_with(policy)
    assert (referee.sampling.top_k, referee.sampling.top_p) == (5, 0.5)
    assert (policy.section, referee.section) == ("policy", "referee")


@pytest.mark.parametrize(
    ("overrides", "shares", "expected"),
    [
        ("policy.engine=random", True, {"engine": "random"}),
        ("policy.model=a referee.model=a referee.context=4096", True, {}),
        ("policy.engine=random referee.model=b", False, {"engine": "auto"}),
        ("policy.thinking=9 referee.model=b", False, {"thinking": 0}),
        (f"policy.vllm.url={HERE} referee.model=b", False, {"vllm.url": None}),
        (f"policy.vllm.url={HERE} referee.engine=transformers", False, {"vllm.url": None}),
        (f"policy.engine=transformers referee.vllm.url={HERE}", False, {"engine": "auto"}),
        (HOSTED, True, {}),
        (f"{HOSTED} referee.model=b", False, {"openai.url": HERE, "openai.key_env": "KEY"}),
        (f"{HOSTED} referee.openai.url={THERE}", False, {"openai.key_env": None}),
        (f"{HOSTED} referee.engine=random", False, {"openai.url": None}),
    ],
)
def test_only_what_suits_the_role_is_inherited(overrides, shares, expected):
    policy, referee = roles(overrides)
    assert referee.shares_engine_with(policy) == shares
    assert flatten(referee.model_dump()).items() >= expected.items()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("referee.kv_tokens=5000", "referee.kv_tokens: .* policy.kv_tokens"),
        ("referee.context=99999", "referee.context: .* policy.kv_tokens"),
        ("referee.engine=openai", "referee: .* needs openai.url"),
        (f"referee.openai.url={HERE}", "referee: .* engine=openai"),
        ("referee.adapter=a", "referee.adapter: unknown key"),
        ("referee.model={folder}", "referee.model: .* no weights"),
        ("referee.model={gemma} referee.thinking=9", "referee.thinking: .* referee.thinking=0"),
        ("referee.model={gemma} referee.context=5000", "referee.context: .* at most 4096"),
    ],
)
def test_a_fault_names_the_role(overrides, message, gemma, tmp_path):
    with pytest.raises(BadInput, match=message):
        check_role(roles(overrides.format(gemma=gemma, folder=tmp_path))[1], None)


@pytest.mark.parametrize(
    ("change", "resumes"),
    [
        (f"referee.openai.url={THERE} referee.openai.concurrency=1", True),
        ("referee.context=2000", True),
        ("referee.context=1000", False),
        ("referee.model=c", False),
        ("referee.sampling.temperature=0", False),
    ],
)
def test_a_run_remembers_its_referee(change, resumes, tmp_path):
    start = f"referee.engine=openai referee.openai.url={HERE} referee.template_args.brief=true"
    Manifest("training", settings(start), {}).write(RunFolder(tmp_path))
    stored = Manifest.read(RunFolder(tmp_path))
    assert stored.settings == settings(start)
    now = Manifest("training", settings(f"{start} {change}"), {})
    assert (not now.conflicts(stored, trained=True)) == resumes


def test_admission_keeps_room_for_a_guest(tmp_path):
    policy, referee = roles("policy.engine=random policy.kv_tokens=15360 referee.context=640")
    with EnginePool(tmp_path / "log") as pool:
        alone, hosting = (
            pool.run(pool.serve_society(policy, guest))[0] for guest in (None, referee)
        )
    assert [role.share(conversations=4) for role in (alone, hosting)] == [1 / 3, 1 / 2]


def test_a_shared_server_has_to_hold_the_longer_context(qwen, tmp_path):
    with MockVllm(qwen, []) as server, EnginePool(tmp_path / "log") as pool:
        both = roles(f"policy.model={qwen} policy.vllm.url={server.url} referee.context=4000")
        with pytest.raises(BadInput, match=r"referee\.context"):
            pool.run(pool.serve(both))


def test_a_role_runs_outside_a_run_folder(chat_server):
    async def judge():
        _, referee = roles(hosted_referee(chat_server))
        async with running(referee) as (role, _):
            return (await role.ask(Conversation("You judge."), PICK, 0))[1]

    assert asyncio.run(judge()) == "Work"


def hosted_referee(server):
    return f"referee.engine=openai referee.model={server.model} referee.openai.url={server.url}"


@pytest.fixture
def verdicts(monkeypatch):
    """The referee's answer to one fixed request, at the start of each week."""
    found, step = [], Environment.step

    async def judged_first(environment, *arguments):
        referee = environment.society.referee_policy.role
        found.append(await referee.turn(Conversation("You judge."), PICK, 0))
        return await step(environment, *arguments)

    monkeypatch.setattr(Environment, "step", judged_first)
    return found


def test_the_random_baseline_and_an_adapter_meet_the_same_base_referee(
    qwen, tmp_path, request, capsys
):
    adapter = tiny.adapter(qwen, tmp_path / "adapter", 1)
    loaded = settings(" ".join([*small_loop(qwen), f"policy.adapter={adapter}", "world.days=1"]))
    plan = make_plan(loaded, "training", tmp_path / "run", "", trains=True)
    verdicts = request.getfixturevalue("verdicts")
    with open_planned_job(plan) as job:
        roll_out_random_baseline(job, "validation")
        roll_out_held_out(job, "validation", 0)
    assert capsys.readouterr().err.count("Engine: ") == 1
    assert [turn.surprisal for turn in verdicts] == pytest.approx([verdicts[0].surprisal] * 4, 1e-4)
    assert all(turn.spans for turn in verdicts)


def test_a_referee_of_its_own_stops_with_the_pool_and_leaves_no_key(
    chat_server, tmp_path, request, monkeypatch, capsys
):
    chat_server.key = "sk-test-0123456789"
    monkeypatch.setenv("TEST_KEY", chat_server.key)
    loaded = settings(
        f"{hosted_referee(chat_server)} referee.openai.key_env=TEST_KEY policy.engine=random "
        "wandb.mode=disabled world.agents=2 world.days=1 eval.weeks=1"
    )
    plan = make_plan(loaded, "training", tmp_path, "", trains=False)
    verdicts = request.getfixturevalue("verdicts")
    with open_planned_job(plan) as job:
        roll_out_random_baseline(job, "validation")
        job.engines.run(job.engines.close())
        roll_out_held_out(job, "validation", 0)
        job.engines.run(job.engines.close())
        roll_out_random_baseline(job, "validation")  # finished, so it starts nothing
    said = capsys.readouterr().err
    assert said.count("for the referee") == 2 and [v.reply for v in verdicts] == ["Work"] * 4
    written = [(tmp_path / name).read_bytes() for name in contents(tmp_path)]
    assert not any(chat_server.key.encode() in text for text in [*written, said.encode()])
