"""The `openai` engine's faults, on a mock. test_openai_real.py has a real server."""

import socket
import traceback
from dataclasses import replace
from functools import partial

import pytest
from tenacity import wait_none

from runtime.config.settings import RoleSettings
from runtime.engines.checks import check_role
from runtime.engines.openai import endpoint
from runtime.engines.pool import EnginePool
from runtime.errors import BadInput, Stop
from runtime.llm.conversation import Conversation, Usage
from runtime.llm.requests import Choice, Fields, Request, Text
from runtime.tasks import together
from sim.settings import RefereeSettings
from tests.mock_openai import completion
from training.run.manifest import Manifest
from training.settings import load_settings

PICK = Request("day", "What now?", Choice(("Work", "Rest")), "Rest", judged=True)
SAY = Request("words", "Say something.", Text(1), '"Hm."', judged=False)
KEY = "sk-test-0123456789"
BUSY = {"error": {"message": "Work is overloaded."}}


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(endpoint, "_BACK_OFF", wait_none())
    monkeypatch.setenv("TEST_KEY", KEY)


@pytest.fixture
def server(chat_server):
    return chat_server


@pytest.fixture
def referee(server):
    def settings(openai=(), **keys):
        keys = {"engine": "openai", "model": server.model} | keys
        return RefereeSettings(**keys, openai={"url": server.url, **dict(openai)}).resolved(
            RoleSettings()
        )

    return settings


@pytest.fixture
def talk(server, referee, tmp_path):
    """`script` starts after the engine has, and so does the server's record."""

    def converse(*requests, script=(), work=None, opening="You are Ann.", **settings):
        async def one_conversation(role):
            conversation = Conversation(opening)
            for number, request in enumerate(requests):
                conversation, _ = await role.ask(conversation, request, number)
            return conversation

        with EnginePool(tmp_path / "log") as pool:
            (role,) = pool.run(pool.serve([referee(**settings)]))
            server.script, server.requests = list(script), []
            return pool.run((work or one_conversation)(role))

    return converse


def test_a_schema_is_used_where_it_is_enforced(server, talk):
    plan = replace(
        PICK,
        output_format=Fields({"what": PICK.output_format, "day": Choice(("Monday", "Friday"))}),
    )
    conversation = talk(plan, SAY, sampling={"temperature": 0.3})
    assert [turn.reply for turn in conversation.turns] == ["Work, Monday", '"Work."']
    first, second = server.requests
    assert "response_format" in first and first["temperature"] == 0.3
    assert first["seed"] != second["seed"]
    assert [m["role"] for m in second["messages"]] == ["system", "user", "assistant", "user"]
    words = sum(len(message["content"].split()) for message in first["messages"])
    assert conversation.turns[0].usage == Usage(words, 3, 2)


@pytest.mark.parametrize("quirk", [{"enforces": False}, {"refuses": {"response_format"}}])
def test_otherwise_the_format_is_stated(server, talk, quirk, capsys):
    vars(server).update(quirk, content="<think>Rest?</think> I pick “work”.")
    (turn,) = talk(PICK).turns
    (body,) = server.requests
    assert (turn.reply, turn.reasoning) == ("Work", "Rest?") and "response_format" not in body
    assert "Rest" in body["messages"][-1]["content"]
    assert "enforces no format" in capsys.readouterr().err


def test_a_single_refused_schema_is_asked_for_in_words(server, talk):
    assert not talk(PICK, script=[(400, {"error": "enum too odd"})]).turns[0].fallback
    assert ["response_format" in body for body in server.requests] == [True, False]


def test_what_a_server_refuses_is_left_out_and_named(server, talk, capsys):
    server.refuses = {"max_tokens", "top_k", "temperature", "system"}
    assert talk(PICK).turns[0].reply == "Work"
    (body,) = server.requests
    assert {"max_completion_tokens", "top_p", "seed"} <= body.keys()
    assert body["messages"][0]["content"].startswith("You are Ann.\n\nWhat now?")
    assert "refuses temperature, top_k" in capsys.readouterr().err


def test_extra_fields_are_sent_and_never_dropped(server, talk):
    typed = {"reasoning_effort": "none", "reasoning": {"enabled": "false", "mode": "off"}}
    talk(PICK, extra_body=typed)
    (body,) = server.requests
    assert body["reasoning"] == {"enabled": False, "mode": "off"}
    assert body["reasoning_effort"] == "none" and body["stream"] is False
    server.refuses = {"reasoning"}
    with pytest.raises(BadInput, match=r"^referee\.extra_body: "):
        talk(PICK, extra_body=typed)


def test_extra_fields_change_a_run_and_go_only_to_their_own_model():
    endpoint = ["policy.engine=openai", "policy.openai.url=http://127.0.0.1:1/v1"]
    plain = load_settings("quickstart", endpoint)
    extra = load_settings("quickstart", [*endpoint, "policy.extra_body.reasoning_effort=none"])
    assert Manifest("simulation", extra, {}).conflicts(Manifest("simulation", plain, {}), False)
    assert RefereeSettings().resolved(extra.policy).extra_body == {"reasoning_effort": "none"}
    assert RefereeSettings(extra_body={"a": "1"}).resolved(plain.policy).extra_body == {"a": 1}
    for other in ({"model": "other"}, {"openai": {"url": "http://127.0.0.1:2/v1"}}):
        assert RefereeSettings(**other).resolved(extra.policy).extra_body == {}
    for wrong in (["policy.extra_body.a=1"], [*endpoint, "policy.extra_body.stream=true"]):
        with pytest.raises(BadInput, match="extra_body"):
            load_settings("quickstart", wrong)


def test_passing_failures_are_retried_and_never_become_content(server, talk):
    server.content = "Hello."
    script = [(status, BUSY) for status in (408, 409, 429, 502, 200, None)]
    (turn,) = talk(SAY, script=[*script, (200, completion("Overloaded.", "error"))]).turns
    assert turn.reply == '"Hello."' and len(server.requests) == 8


def with_usage(answer, generated):
    return answer | {"usage": {"completion_tokens": generated}}


@pytest.mark.parametrize(
    "broken",
    [
        {"choices": [{"message": {"content": "Res"}, "error": {"code": 502}}]},
        {"choices": []},
        {"error": {"code": "429"}},
        completion("Rest", "abort"),
        completion("Rest", "insufficient_system_resource"),
        completion(None),
        completion(None, None),
        completion([{"type": "text", "text": None}]),
        with_usage(completion(""), 40),
        with_usage(completion(""), 1),  # which the schema doesn't allow
    ],
)
def test_a_broken_answer_with_status_200_is_never_the_models(server, talk, broken):
    healthy = talk(PICK)
    (request,) = server.requests
    assert talk(PICK, script=[(200, broken)] * 7) == healthy and server.requests == [request] * 8
    with pytest.raises(Stop, match="keeps failing"):
        talk(PICK, script=[(200, broken)] * 8)


@pytest.mark.parametrize(
    "own",
    [
        (200, with_usage(completion(""), 1)),
        (200, completion(None, "length")),
        (200, completion(None, reasoning_content="Hm.")),
        (400, {"error": {"message": "max_tokens or model output limit was reached."}}),
        (403, {"error": {"code": 403, "metadata": {"flagged_input": "too long"}}}),
    ],
)
def test_silence_that_has_a_cause_is_an_invalid_reply(server, talk, own):
    server.enforces = False
    assert talk(PICK, script=[own] * 3).turns[0].fallback and len(server.requests) == 3


def test_reasoning_among_the_content_parts_is_not_the_reply(talk):
    parts = [
        {"type": "reasoning", "text": None},
        {"type": "reasoning", "text": "Work?"},
        {"type": "thinking", "thinking": [{"type": "text", "text": " No."}]},
        {"type": "text", "text": "Rest"},
    ]
    (turn,) = talk(PICK, script=[(200, completion(parts))]).turns
    assert (turn.reply, turn.reasoning, turn.fallback) == ("Rest", "Work? No.", False)


def test_a_gateways_refusal_of_the_length_shortens_the_conversation(server, talk):
    too_long = {"error": {"code": 400, "message": "The maximum context length is 9 tokens."}}
    conversation = talk(PICK, PICK, script=[(200, completion("Work")), (200, too_long)])
    assert conversation.segment == 1 and len(server.requests) == 3


@pytest.mark.parametrize("fault", [(500, BUSY), (200, completion(None))])
@pytest.mark.parametrize("healthy_probes", [1, 2, 3])
def test_a_passing_fault_does_not_change_the_dialect(server, talk, fault, healthy_probes):
    talk(PICK)
    expected = list(server.requests)
    server.script = [(200, completion("Hello"))] * healthy_probes + [fault] * 5
    talk(PICK)
    assert server.requests == expected


def test_a_feature_that_always_crashes_the_server_is_left_out(server, talk):
    fine, crash = (200, completion("Hello")), (500, "no system role here")
    server.script = [fine, fine, crash, crash, fine, crash, crash]
    talk(PICK)
    assert [message["role"] for message in server.requests[0]["messages"]] == ["user"]


@pytest.mark.parametrize("header", [{"Retry-After": "7"}, {"Retry-After-Ms": "7000"}])
def test_retry_after_is_obeyed(talk, monkeypatch, header):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(endpoint, "AsyncRetrying", partial(endpoint.AsyncRetrying, sleep=sleep))
    assert not talk(PICK, script=[(429, BUSY, header)]).turns[0].fallback and waits == [7]


def test_a_slow_answer_is_given_up_on(server, talk, monkeypatch):
    monkeypatch.setattr(endpoint, "_TRIES", 1)

    async def slow(role):
        server.delay = 2
        await role.ask(Conversation(""), PICK, 0)

    with pytest.raises(Stop, match="Timeout"):
        talk(work=slow, openai={"request_timeout": 0.5})


@pytest.mark.parametrize(
    ("failure", "requests", "cause"),
    [
        ((500, f"bad header {KEY}"), 8, "keeps failing: 500"),
        ((422, f"bad header {KEY}"), 1, "answered 422"),
        ((401, f"bad key {KEY[:12]}***"), 1, "TEST_KEY"),
        ((429, {"error": {"code": "insufficient_quota"}}), 1, "quota"),
        ((400, {"error": {"message": "Your credit balance is too low"}}), 1, "credit is used up"),
        ((200, {"error": {"code": 402}}), 1, "credit is used up"),
        ((403, "Forbidden"), 1, "TEST_KEY"),
        ((503, BUSY, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), 1, "asks for a wait"),
    ],
)
def test_lasting_failures_stop_the_run_and_keep_the_key(server, talk, failure, requests, cause):
    server.enforces = False
    with pytest.raises(Stop, match=cause) as stopped:
        talk(PICK, script=[failure] * 9, openai={"key_env": "TEST_KEY"})
    assert len(server.requests) == requests
    assert KEY[:12] not in "".join(traceback.format_exception(stopped.value))


def test_a_refusal_ends_in_the_flagged_fallback(talk):
    script = [
        (200, completion("I can't help with that.", refusal="I can't help with that.")),
        (200, completion("This was blocked.", "content_filter")),
        (400, {"error": {"code": "content_filter"}}),
    ]
    (turn,) = talk(SAY, script=script).turns
    assert turn.fallback and turn.reply == SAY.fallback


def test_concurrency_is_bounded(server, talk):
    def crowd(role):
        server.delay = 0.1
        return together(role.ask(Conversation(""), PICK, seed) for seed in range(9))

    talk(work=crowd, openai={"concurrency": 3})
    assert server.most_open == 3


@pytest.mark.parametrize(
    ("filler", "context", "servers"),
    [("something " * 9, 400, 400), ("a " * 40, 400, 10**6), ("something " * 9, 4000, 90)],
    ids=["by the estimate", "by the server's count", "by the server's refusal"],
)
def test_a_long_conversation_goes_on_in_segments_and_says_so(
    server, talk, filler, context, servers
):
    server.context = servers
    conversation = talk(
        *(replace(PICK, text=f"Day {n}. {filler}") for n in range(20)), context=context
    )
    opening, *turns = (message["content"] for message in server.requests[-1]["messages"])
    assert opening.startswith("You are Ann.") and "left out" in opening
    assert turns[0].startswith(f"Day {conversation.segment}.") and turns[-3].startswith("Day 18.")
    assert len(" ".join(turns).split()) < min(context, servers)
    assert len(server.requests) < 30 and not any(turn.fallback for turn in conversation.turns)


def test_an_opening_that_cannot_fit_is_refused(server, talk):
    with pytest.raises(BadInput, match=r"referee\.context: 256 tokens"):
        talk(PICK, opening="Ann. " * 300, context=256)
    server.context = 100
    with pytest.raises(
        BadInput, match="has no room for a conversation's opening, the 'day' request"
    ):
        talk(PICK, opening="Ann. " * 300)


def test_a_wrong_url_key_or_model_is_named_by_the_check(server, referee, monkeypatch):
    def refusal(**settings):
        with pytest.raises(BadInput) as refused:
            check_role(referee(**settings), None)
        return str(refused.value)

    assert refusal(model="wise-2").startswith("referee.model: 'wise-2' isn't served.")
    assert "/v1" in refusal(openai={"url": server.url.removesuffix("/v1")}).partition("http")[0]
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert refusal(openai={"url": url}).startswith("referee.openai.url: ")
    server.script = [(200, "<html>Welcome</html>")] * 2
    assert refusal().startswith("referee.openai.url: ")
    server.script = [(200, completion("<think>Well", "length"))] * 2
    assert refusal().startswith("referee.thinking: ")
    renamed = (400, "max_tokens is not supported")
    server.script = [renamed, *[(400, "max_tokens or model output limit was reached")] * 2]
    assert refusal().startswith("referee.thinking: ")
    server.script = [renamed, (400, "Verify your organization")]
    assert "Verify your organization" in refusal()

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.key = KEY
    assert refusal().startswith("referee.openai.key_env: ") and not any(server.keys)
    check_role(referee(openai={"key_env": "TEST_KEY"}), None)
    for value in ("", f"{KEY}\nmore", "sk-wrong"):
        monkeypatch.setenv("TEST_KEY", value)
        message = refusal(openai={"key_env": "TEST_KEY"})
        assert "TEST_KEY" in message and "sk-" not in message


@pytest.mark.parametrize(
    "setting", [f"key_env={KEY}", f"key={KEY}", f"url=http://me:{KEY}@127.0.0.1/v1"]
)
def test_a_key_typed_into_the_settings_is_refused_and_not_repeated(setting):
    with pytest.raises(BadInput) as refused:
        load_settings("quickstart", [f"referee.openai.{setting}"])
    assert KEY not in str(refused.value)
