"""The `vllm` engine's faults, on mocks. test_vllm_real.py has the real server."""

import os
import socket

import pytest

from runtime.config.settings import RoleSettings
from runtime.engines.checks import check_role
from runtime.engines.pool import EnginePool
from runtime.engines.vllm import replicas
from runtime.engines.vllm.command import child_environment, rank_limit
from runtime.errors import BadInput, Stop
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Request
from runtime.models.loading import load_tokenizer
from tests import tiny
from tests.mock_vllm import MockVllm

PICK = Request("day", "What now?", Choice(("Work", "Rest")), "Rest", judged=True)


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(replicas, "_BACK_OFF", (0, 0, 0))


@pytest.fixture
def server(qwen):
    with MockVllm(qwen, load_tokenizer(qwen).encode("Work<|im_end|>")) as mock:
        yield mock


@pytest.fixture
def ask(qwen, tmp_path):
    def run(**settings):
        policy = RoleSettings(**{"model": qwen, "engine": "vllm"} | settings)
        with EnginePool(tmp_path / "vllm.log", lora_rank=48) as pool:
            (role,) = pool.run(pool.serve([policy]))
            return pool.run(role.ask(Conversation("You are Ann."), PICK, 7))[0]

    return run


def test_a_request_has_token_ids_and_states_all_of_its_sampling(server, ask):
    conversation = ask(vllm={"url": f"{server.url}/v1/"}, sampling={"temperature": 0.7})
    (body,) = server.completions
    assert body["prompt"] + server.reply == conversation.ids
    assert body["temperature"] == 0.7
    assert body["structured_outputs"] == {"regex": PICK.output_format.regex}
    assert {"seed", "top_p", "top_k", "min_p", "repetition_penalty"} <= body.keys()
    assert conversation.turns[0].usage.cached == 3


def test_only_a_managed_servers_logprobs_are_stored(server, ask, log):
    by_url, managed = ask(vllm={"url": server.url}).turns[0], ask().turns[0]
    assert by_url.spans[-1].logprobs == ()
    assert managed.spans[-1].logprobs == (-0.5,) * len(server.reply)
    assert by_url.surprisal == managed.surprisal == 0.5 * len(server.reply)
    (greedy,) = ask(sampling={"temperature": 0}).turns
    assert greedy.spans[-1].logprobs == (0,) * len(server.reply)


def test_passing_failures_are_retried_and_never_become_content(server, ask):
    server.failures = [500, 429, 503]
    conversation = ask(vllm={"url": server.url})
    assert not server.failures and conversation.transcript == "You are Ann.\nWhat now?\n> Work"


@pytest.mark.parametrize(
    "failure",
    [
        200,
        {"finish_reason": "abort", "token_ids": [5]},
        {"finish_reason": None},
        {"error": {"code": 500}},
        {"token_ids": [], "finish_reason": "length"},
        {"logprobs": None},
    ],
)
def test_a_broken_answer_with_status_200_is_never_the_models(server, ask, failure):
    healthy = ask(vllm={"url": server.url})
    server.failures = [failure] * 3
    assert ask(vllm={"url": server.url}) == healthy
    assert len({body["seed"] for body in server.completions}) == 1
    server.failures = [failure] * 4
    with pytest.raises(Stop, match="keeps failing: no whole answer"):
        ask(vllm={"url": server.url})


def test_a_server_that_ignores_the_grammar_stops_the_run(server, ask):
    server.reply = server.reply[-1:]
    with pytest.raises(Stop, match="enforces structured_outputs"):
        ask(vllm={"url": server.url})


def test_broken_log_probabilities_are_asked_for_again(server, ask, adapters):
    server.heeds_adapters = True
    server.failures = [200, {"prompt_logprobs": None}, {"prompt_logprobs": []}]
    assert ask(vllm={"url": server.url}, adapter=adapters[0]).turns[0].reply == "Work"


@pytest.mark.parametrize(("failures", "cause"), [([500] * 9, "keeps failing"), ([400], "400")])
def test_lasting_failures_stop_the_run(server, ask, failures, cause):
    server.failures = failures
    with pytest.raises(Stop, match=cause):
        ask(vllm={"url": server.url})


def test_a_missing_key_is_named_and_an_echoed_one_is_hidden(server, ask, monkeypatch):
    server.key = "fire"
    with pytest.raises(Stop, match=r"401\. Export its key as VLLM_API_KEY"):
        ask(vllm={"url": server.url})
    for key, said in (("fire", r"backend is on \[key\]"), ("end", "backend is on fire")):
        server.key, server.failures = key, [400]
        monkeypatch.setenv("VLLM_API_KEY", key)
        with pytest.raises(Stop, match=said):
            ask(vllm={"url": server.url})


def test_a_server_that_ignores_the_adapter_is_caught(server, ask, adapters):
    with pytest.raises(Stop, match="has no effect"):
        ask(vllm={"url": server.url}, adapter=adapters[0])


def test_a_server_that_does_not_suit_is_refused_before_any_work(server, ask):
    with pytest.raises(BadInput, match="takes only 2048"):
        ask(vllm={"url": server.url}, context=4096)
    server.loads_adapters = False
    with pytest.raises(BadInput, match="VLLM_ALLOW_RUNTIME_LORA_UPDATING"):
        ask(vllm={"url": server.url})
    server.model = "another"
    with pytest.raises(BadInput, match="serves another"):
        ask(vllm={"url": server.url})
    assert not server.completions


def test_a_url_where_nothing_listens_is_named(ask):
    with socket.socket() as silent, pytest.raises(BadInput, match=r"policy\.vllm\.url"):
        silent.bind(("127.0.0.1", 0))
        ask(vllm={"url": f"http://127.0.0.1:{silent.getsockname()[1]}"})


@pytest.fixture
def fake_child(tmp_path, monkeypatch):
    def write(script):
        (tmp_path / "vllm").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "vllm").chmod(0o755)
        monkeypatch.setenv("LIFEREWARD_VLLM", str(tmp_path / "vllm"))

    return write


def test_a_child_that_dies_is_reported_with_its_cause(fake_child, ask, tmp_path):
    fake_child('echo "$@"; echo "ValueError: out of memory"; exit 3')
    with pytest.raises(Stop, match=r"status 3 \(ValueError: out of memory\).*vllm\.log"):
        ask()
    assert "--max-lora-rank 64" in (tmp_path / "vllm.log").read_text()


def test_a_child_that_hangs_is_ended_at_the_deadline(fake_child, ask, tmp_path):
    fake_child("echo $$; exec sleep 600")
    with pytest.raises(Stop, match="start_timeout"):
        ask(vllm={"start_timeout": 0.6})
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "vllm.log").read_text()), 0)


def test_the_child_does_not_take_itself_for_a_rank():
    launcher = ["RANK", "LOCAL_RANK", "WORLD_SIZE", "MASTER_PORT", "TORCHELASTIC_RUN_ID"]
    child = child_environment(dict.fromkeys([*launcher, "CUDA_VISIBLE_DEVICES"], "1"), "key", ())
    assert not child.keys() & launcher and child["CUDA_VISIBLE_DEVICES"] == "1"


def test_the_rank_limit_is_rounded_up_or_refused_early(qwen):
    assert [rank_limit(rank) for rank in (1, 4, 16, 48, 512)] == [1, 8, 16, 64, 512]
    with pytest.raises(BadInput, match=r"train\.rank"):
        check_role(RoleSettings(model=qwen, engine="vllm"), 600)


def test_the_child_is_started_for_the_rank_that_the_adapter_really_has(
    fake_child, ask, qwen, tmp_path
):
    fake_child('echo "$@"; exit 1')
    with pytest.raises(Stop):
        ask(adapter=tiny.adapter(qwen, tmp_path / "adapter", 1, rank=96))
    assert "--max-lora-rank 128" in (tmp_path / "vllm.log").read_text()
