"""A referee's grades from probabilities, and reading those from an engine."""

import asyncio
import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.config.settings import RoleSettings
from runtime.engines.pool import running
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Request
from runtime.llm.roles import turn_for
from runtime.llm.weighing import weighed
from runtime.models.loading import load_tokenizer
from sim.environment import WorldState
from sim.record import Node
from sim.referees.rules import Deed, Party, Utterance
from sim.referees.weighing import shift
from sim.settings import RefereeSettings
from sim.siblings import Change
from sim.state.rules import settle_in
from tests.doubles import FULL, Scripted, Weighing, cast, environment
from tests.mock_openai import completion
from tests.mock_vllm import MockVllm
from tests.sim.test_environment import assert_replays, step

PAIR = cast(2)
SPEAKER, LISTENER = (
    Party(PAIR.personas[name], PAIR.jobs[state.job], state, 0.5)
    for name, state in settle_in(PAIR).items()
)
QUESTION = Request("q", "Is it so?", Choice(("Yes", "No")), "No", judged=True, weighs=True)
chances = st.floats(0, 1)


def referee(client):
    society = environment(referee=client, grading="probabilities").society
    return society.referee(PAIR, SPEAKER.name, "talk", 0)


def felt(client, words):
    verdict = asyncio.run(referee(client).utterance(Utterance(SPEAKER, LISTENER, "ask", words)))
    return verdict.effects[1].feelings[SPEAKER.name], verdict.out_of_character


def saying(**yes):
    """Each question's chance of Yes, by a word in it. That of neutral words is a half."""

    def chance(text):
        question = text.splitlines()[-1]
        asked = [chance for word, chance in yes.items() if word in question]
        return asked[0] if asked and "Hello" in text else 0.5

    return Weighing(chance)


@given(chances, chances, chances)
def test_a_shift_is_bounded_rises_with_the_chance_and_is_nothing_at_neutral(one, two, neutral):
    low, high = sorted((one, two))
    assert -1 < shift(low, neutral) <= shift(high, neutral) < 1 and shift(neutral, neutral) == 0


@pytest.mark.parametrize("leaning", [0.01, 0.5, 0.99])
def test_a_model_that_leans_to_one_answer_moves_nothing(leaning):
    client = Weighing(lambda _: leaning)
    assert felt(client, "Hello.") == (0, False)
    deed = Deed("work", "", "")
    plain = asyncio.run(referee(client).activity(SPEAKER, deed))
    told = asyncio.run(referee(client).activity(SPEAKER, replace(deed, words="Hello.")))
    assert told.effects == plain.effects


def test_caring_words_earn_as_far_as_they_fit_and_rude_ones_cost_most():
    clients = [
        saying(caring=0.9),
        saying(caring=0.9, fit=0.4),
        saying(caring=0.9, fit=0.01),
        saying(caring=0.3),
        saying(caring=0, rude=1),
    ]
    warmth, flags = zip(*(felt(client, "Hello.") for client in clients), strict=True)
    assert 9 > warmth[0] > warmth[1] > warmth[2] > 0 > warmth[3] > warmth[4] == -10
    assert flags == (False, False, True, False, False)


def test_with_no_probabilities_the_answer_is_sampled_and_with_no_answer_nothing_moves():
    def answer(_, request):
        return "Yes" if "Hello" in request.text or "fit" in request.text else "No"

    assert felt(Scripted(weigh_words=answer), "Hello.")[0] > 8
    assert felt(Scripted(weigh_words="HTTP 500"), "Hello.") == (0, False)


def by_length():
    return Weighing(lambda text: len(text) % 10 / 10)


def test_a_weighed_week_is_lived_again_from_its_record():
    world = FULL | {"agents": 3, "scenes": 1, "days": 2}
    assert_replays(environment(None, by_length(), grading="probabilities", **world), cast(3), 1)


def test_other_words_are_weighed_anew_and_the_referee_hears_what_they_answer():
    client = Scripted(
        invite=lambda _, request: request.options[0][-1], answer="Accept", intent="Ask"
    )
    env = environment(client, by_length(), grading="probabilities", days=2)
    node, before = Node(PAIR.name, 1), WorldState.start(PAIR)
    week, _ = step(env, PAIR, node, before)
    first = next(e for e in week.lives[SPEAKER.name].events if e.kind == "say")
    turn = next(t for t in week.lives[first.actor].thread.turns if t.kind == "words")
    sibling = asyncio.run(env.sibling(PAIR, week, before, Change(first.actor, turn.key, '"New."')))
    asked = " ".join(turn.asked for turns in sibling.rulings.values() for turn in turns)
    assert f'to {first.other}: "New."' in asked and f'{first.actor} says: "New."' in asked


@pytest.mark.parametrize(
    ("first_tokens", "expected"),
    [
        ({"Yes": 0.3, " yes": 0.2, "Y": 0.1, "No": 0.2, "Maybe": 0.2}, (0.75, 0.25)),
        ({"No": 0.9}, (0, 1)),
        ({"**": 0.9, "Yes": 0.1}, ()),
        ({"Not": 0.9, "Yesterday": 0.1}, ()),
        ({}, ()),
    ],
)
def test_only_tokens_that_begin_an_option_count(first_tokens, expected):
    logprobs = [(text, math.log(chance)) for text, chance in first_tokens.items()]
    assert weighed(turn_for(QUESTION, "No"), logprobs).probabilities == pytest.approx(expected)


def answers(policy, referee=None, seeds=(0,)):
    async def ask():
        async with running(policy, referee) as roles:
            role = roles[1] or roles[0]
            return [await role.turn(Conversation("Judge."), QUESTION, seed) for seed in seeds]

    return asyncio.run(ask())


def test_the_local_engine_gives_the_models_own_probabilities_whatever_the_seed(qwen):
    import torch
    from transformers import AutoModelForCausalLM

    role = RoleSettings(model=str(qwen), engine="transformers", sampling={"temperature": 0})
    one, other = answers(role, seeds=(1, 2))
    tokenizer = load_tokenizer(str(qwen))
    ids = torch.tensor([ChatFormat(tokenizer, role).start("Judge.", QUESTION.text)])
    weights = AutoModelForCausalLM.from_pretrained(qwen)(ids).logits[0, -1].exp().tolist()
    texts = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
    yes, no = (
        sum(
            weight
            for text, weight in zip(texts, weights, strict=False)
            if text and word.startswith(text)
        )
        for word in ("Yes", "No")
    )
    assert one.probabilities[0] == pytest.approx(yes / (yes + no), abs=1e-3)
    assert one.probabilities == pytest.approx(other.probabilities, abs=1e-5)


def test_vllm_is_asked_for_its_likeliest_tokens_unshaped(qwen):
    role = RoleSettings(model=str(qwen))
    reply = ChatFormat(load_tokenizer(str(qwen)), role).dictated("No")
    top = [{"Yes": math.log(0.8), "No": math.log(0.2), "!": -9999.0}]
    with MockVllm(str(qwen), reply) as server:
        server.failures = [{"logprobs": {"token_logprobs": [-1] * len(reply), "top_logprobs": top}}]
        (turn,) = answers(RoleSettings(model=str(qwen), vllm={"url": server.url}))
    assert (turn.reply, turn.probabilities) == ("Yes", (0.8, 0.2))
    assert server.completions[-1].items() >= {"logprobs": 5, "temperature": 1, "top_k": 0}.items()


@pytest.mark.parametrize("gives", ["probabilities", "none", "an error"])
def test_an_endpoint_is_weighed_if_it_gives_probabilities(chat_server, gives):
    usual = chat_server.answer
    top = [{"token": "No", "logprob": math.log(0.7)}, {"token": "Yes", "logprob": math.log(0.3)}]

    def answer(body, key):
        if not body.get("logprobs") or gives == "none":
            return usual(body, key)
        reply = completion("Yes")
        reply["choices"][0]["logprobs"] = {"content": [{"top_logprobs": top}]}
        return (200, reply) if gives == "probabilities" else (400, {"error": {"message": "No."}})

    chat_server.answer = answer
    policy = RoleSettings(engine="random")
    given = {"engine": "openai", "model": chat_server.model, "openai": {"url": chat_server.url}}
    (turn,) = answers(policy, RefereeSettings(kind="model", **given).role(policy))
    expected = ("No", (0.3, 0.7)) if gives == "probabilities" else ("Yes", ())
    assert (turn.reply, turn.probabilities) == expected
