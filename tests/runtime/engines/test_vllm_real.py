"""Against a real vLLM, when LIFEREWARD_VLLM names its executable."""

import asyncio
import os
import secrets
from pathlib import Path

import pytest
import torch
from peft import LoraConfig, get_peft_model

from runtime.config.settings import RoleSettings, Sampling
from runtime.engines.connections import Connections
from runtime.engines.pool import EnginePool
from runtime.engines.vllm.engine import VllmEngine
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Begun, Choice, Phrase, Request, Text
from runtime.llm.roles import Role
from runtime.models.adapters import adapter_name
from runtime.models.loading import load_tokenizer
from sim.tree import read_rollout
from tests import families, tiny
from tests.commands import SMOL, small_loop

pytestmark = pytest.mark.skipif("LIFEREWARD_VLLM" not in os.environ, reason="needs LIFEREWARD_VLLM")

ROLE = RoleSettings(model=SMOL, engine="vllm", dtype="float32", vllm={"args": ["--enforce-eager"]})
ANN = "You are Ann, a baker. " * 40


@pytest.fixture(autouse=True)
def _small_cpu_server(monkeypatch):
    monkeypatch.setenv("VLLM_CPU_KVCACHE_SPACE", "2")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def test_a_managed_server_and_one_by_url_agree_with_transformers(tmp_path, monkeypatch):
    chat = ChatFormat(load_tokenizer(SMOL), ROLE)
    ids = chat.start(ANN, "What now?") + chat.dictated("I rest a while.")
    adapters = [None, *(tiny.adapter(SMOL, tmp_path / str(n), n, rank=12) for n in (1, 2))]
    goal = Begun("I want", Text(1))
    requests = [
        Request("day", "Work or rest?", Choice(("Work", "Rest (é)")), "Work", judged=True),
        Request("words", "What do you say?", Text(1), '"Hm."', judged=False),
        Request("title", "Name a fair.", Phrase(), '"Hm"', judged=False),
        Request("goal", "What do you want?", goal, '"I want Hm."', judged=False),
    ]

    monkeypatch.setattr(secrets, "token_urlsafe", lambda: "the key")

    async def run():
        managed = VllmEngine(ROLE, ROLE, 12, tmp_path / "vllm.log", [()])
        try:
            await managed.start()
            monkeypatch.setenv("VLLM_API_KEY", "the key")
            named = RoleSettings(vllm={"url": managed._servers[0].url})
            by_url = VllmEngine(named, named, 12, tmp_path / "unused.log", [])
            await by_url.start()
            too_wide = VllmEngine(named, named, 32, tmp_path / "unused.log", [])
            with pytest.raises(BadInput, match="--max-lora-rank 32"):
                await too_wide.start()
            await too_wide.close()
            found, conversation = [], Conversation(ANN)
            stranger = Connections(named.vllm.url, None, timeout=10, direct=True)
            assert (await stranger.send("/sleep", {})).status == 401
            await stranger.close()
            assert await managed._replicas[0].kv_tokens() > ROLE.context
            for engine, adapter in zip((managed, managed, by_url), adapters, strict=True):
                client = await engine.client(ROLE.with_adapter(adapter))
                found.append(await engine.logprobs(ids, adapter and adapter_name(adapter)))
            for seed, request in enumerate(requests):
                conversation, _ = await Role(client, ROLE).ask(conversation, request, seed)
            await by_url.close()

            last = ROLE.with_adapter(adapters[-1])
            await managed.client(last)
            await managed.serve_only([last])
            served = {model["id"] for model in await managed._replicas[0].models()}
            return found, conversation, served
        finally:
            await managed.close()

    found, conversation, served = asyncio.run(run())
    for adapter, values in zip(adapters, found, strict=True):
        assert values == pytest.approx(tiny.logprobs(tiny.load(SMOL, adapter), ids), abs=2e-3)
    assert not any(turn.fallback for turn in conversation.turns)
    assert conversation.ids[-1] == chat.end and conversation.turns[-1].usage.cached > 0
    assert not any(span.logprobs for turn in conversation.turns for span in turn.spans)
    assert served == {SMOL, adapter_name(adapters[-1])}


def test_a_managed_server_reports_logprobs_as_they_were_sampled(tmp_path):
    settings = ROLE.model_copy(update={"sampling": Sampling(temperature=0.7, top_k=5)})
    letter = Request("letter", "Pick a letter.", Choice(("A", "B")), "A", judged=True)
    with EnginePool(tmp_path / "vllm.log") as pool:
        (role,) = pool.run(pool.serve([settings]))
        asked, chosen = pool.run(role.turn(Conversation(ANN), letter, 0)).spans
        free = pool.run(role.client.complete_freely(list(asked.ids), 8, seed=0))
    with torch.no_grad():
        logits = tiny.load(SMOL)(torch.tensor([asked.ids + free.ids])).logits[0]
    rows = logits[len(asked.ids) - 1 : -1] / 0.7

    def among(allowed, row, token):
        return row[allowed].log_softmax(0)[allowed.index(token)].item()

    expected = [
        among(row.topk(5).indices.tolist(), row, token)
        for row, token in zip(rows, free.ids, strict=True)
    ]
    assert free.logprobs == pytest.approx(expected, abs=5e-3)
    letters = load_tokenizer(SMOL).convert_tokens_to_ids(["A", "B"])
    assert chosen.logprobs == pytest.approx([among(letters, rows[0], chosen.ids[0]), 0], abs=5e-3)


def test_the_loop_runs_on_vllm(cli):
    arguments = ["iterations=1", "policy.engine=vllm", "policy.vllm.args=[--enforce-eager]"]
    arguments += ["policy.context=768", "world.sentences=0"]
    outcome = cli("iterate", *small_loop(SMOL), *arguments, "--json")
    run = Path(outcome.json["run"])
    lives = [
        life for week in read_rollout(run / "test/checkpoint-1") for life in week.lives.values()
    ]
    adapters = {turn.adapter for life in lives for turn in life.thread.turns}
    assert adapters == {adapter_name(run / "iteration-1/adapter")}
    assert outcome.err.count("Engine: vllm") == 1 and "Trial adapter" in outcome.err


def test_the_trial_finds_an_adapter_that_vllm_refuses(cli, built_once, tmp_path):
    model = families.folder_of("qwen3", built_once)
    config = LoraConfig(target_modules=["q_proj"], use_dora=True, init_lora_weights=False)
    get_peft_model(tiny.load(model), config).save_pretrained(tmp_path / "dora")
    on_vllm = ["policy.engine=vllm", "policy.vllm.args=[--enforce-eager]"]
    outcome = cli("iterate", *small_loop(model), *on_vllm, f"policy.adapter={tmp_path}/dora")
    assert outcome.code and "DoRA" in outcome.err and "Rollout" not in outcome.err
    print(outcome.err)
