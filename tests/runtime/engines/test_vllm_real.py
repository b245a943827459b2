"""Against a real vLLM, when LIFEREWARD_VLLM names its executable."""

import asyncio
import os
import secrets

import pytest

from runtime.config.settings import RoleSettings
from runtime.engines.vllm.engine import VllmEngine
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Begun, Choice, Phrase, Request, Text
from runtime.llm.roles import Role
from runtime.models.loading import adapter_name, load_tokenizer
from tests import tiny
from tests.commands import SMOL, small_loop

pytestmark = pytest.mark.skipif("LIFEREWARD_VLLM" not in os.environ, reason="needs LIFEREWARD_VLLM")


@pytest.fixture(autouse=True)
def _small_cpu_server(monkeypatch):
    monkeypatch.setenv("VLLM_CPU_KVCACHE_SPACE", "2")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def test_a_managed_server_and_one_by_url_agree_with_transformers(tmp_path, monkeypatch):
    role = RoleSettings(engine="vllm", dtype="float32", vllm={"args": ["--enforce-eager"]})
    chat = ChatFormat(load_tokenizer(SMOL), role)
    ids = chat.start("You are Ann, a baker. " * 40, "What now?") + chat.dictated("I rest a while.")
    adapters = [None, *(tiny.adapter(SMOL, tmp_path / str(n), n, rank=12) for n in (1, 2))]
    asks = [
        Request("day", "Work or rest?", Choice(("Work", "Rest (é)")), "Work", judged=True),
        Request("words", "What do you say?", Text(1), '"Hm."', judged=False),
        Request("title", "Name a fair.", Phrase(), '"Hm"', judged=False),
        Request(
            "goal", "What do you want?", Begun("I want", Text(1)), '"I want Hm."', judged=False
        ),
    ]

    monkeypatch.setattr(secrets, "token_urlsafe", lambda: "the key")

    async def run():
        managed = VllmEngine(role, 12, tmp_path / "vllm.log", None, [()])
        try:
            await managed.start()
            monkeypatch.setenv("VLLM_API_KEY", "the key")
            named = RoleSettings(vllm={"url": managed._servers[0].url})
            by_url = VllmEngine(named, 12, tmp_path / "unused.log", None, [])
            await by_url.start()
            too_wide = VllmEngine(named, 32, tmp_path / "unused.log", None, [])
            with pytest.raises(BadInput, match="--max-lora-rank 32"):
                await too_wide.start()
            await too_wide.close()
            found, conversation = [], Conversation("You are Ann, a baker. " * 40)
            for engine, adapter in zip((managed, managed, by_url), adapters, strict=True):
                client = await engine.client(role, adapter)
                found.append(await engine.logprobs(ids, adapter and adapter_name(adapter)))
            for seed, request in enumerate(asks):
                conversation, _ = await Role(client, role).ask(conversation, request, seed)
            await by_url.close()
            return found, conversation
        finally:
            await managed.close()

    found, conversation = asyncio.run(run())
    for adapter, values in zip(adapters, found, strict=True):
        assert values == pytest.approx(tiny.logprobs(tiny.load(SMOL, adapter), ids), abs=2e-3)
    assert not any(turn.fallback for turn in conversation.turns)
    assert conversation.ids[-1] == chat.end and conversation.turns[-1].usage.cached > 0


def test_the_loop_runs_on_vllm(cli):
    arguments = ["iterations=1", "policy.engine=vllm", "policy.vllm.args=[--enforce-eager]"]
    outcome = cli("iterate", *small_loop(SMOL), *arguments, "--json")
    assert outcome.json["best_iteration"] == 1
    assert outcome.err.count("Engine: vllm") == 2  # it made way for training
