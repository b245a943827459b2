"""The loss among a choice's options."""

import asyncio

import pytest

from reward.credit import TurnCredit
from runtime.config.settings import RoleSettings
from runtime.engines.pool import running
from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL, Conversation
from runtime.llm.requests import Choice, Request, Text
from runtime.models.loading import load_tokenizer
from runtime.store.files import write_jsonl
from tests import tiny
from tests.commands import rows
from tests.fitting import fit
from training.trainer.choices import Grammars
from training.trainer.samples import SAMPLES_VERSION, count_labels, examples_of, read_examples

PICK = Request("day", "What now?", Choice(("Work", "Rest", "Café (é)")), "Rest", judged=True)
SAY = Request("words", "Say something.", Text(1, length=30), '"Hm."', judged=False)


def converse(model, requests, thinking=0):
    settings = RoleSettings(model=model, engine="transformers", dtype="float32", thinking=thinking)

    async def ask():
        conversation = Conversation("You are Ann, a baker.")
        async with running(settings) as (policy, _):
            for seed, request in enumerate(requests):
                conversation, _ = await policy.ask(conversation, request, seed)
        return conversation

    return asyncio.run(ask())


def example_of(conversation, *labelled_turns):
    (example,) = examples_of(conversation, dict.fromkeys(labelled_turns, TurnCredit()))
    return example


@pytest.mark.parametrize(("family", "thinking"), [("qwen", 0), ("qwen", 12), ("gemma", 0)])
def test_the_loss_of_choices_is_the_surprisal_with_which_they_were_sampled(
    request, family, thinking
):
    model = request.getfixturevalue(family)
    conversation = converse(model, [PICK, SAY, PICK], thinking)
    examples = [example_of(conversation, 0, 2), example_of(conversation, 0)]
    first, _, last = (turn.surprisal for turn in conversation.turns)
    (among_options,) = fit(model, examples, loss="options")
    assert among_options * count_labels(examples) == pytest.approx(2 * first + last, abs=2e-3)
    assert fit(model, examples, loss="vocabulary")[0] > 2 * among_options


def test_free_text_keeps_the_whole_vocabulary(qwen):
    conversation = converse(qwen, [PICK, SAY])
    example = example_of(conversation, 0, 1)
    words = conversation.turns[1].spans[1].ids
    nats = -sum(tiny.logprobs(tiny.load(qwen), example["input_ids"])[-len(words) :])
    (loss,) = fit(qwen, [example], loss="options")
    assert loss * count_labels([example]) == pytest.approx(
        conversation.turns[0].surprisal + nats, abs=2e-3
    )


def test_a_spelling_that_only_another_engine_allows_has_no_loss(qwen):
    tokenizer = load_tokenizer(qwen)
    reply = [*tokenizer.convert_tokens_to_ids([*"the"]), tokenizer.eos_token_id]
    assert len(tokenizer.encode("the")) < 3
    choices = [{"start": 1, "stop": 5, "regex": "(the)"}]
    example = {"input_ids": [30, *reply], "labels": [NO_LABEL, *reply], "choices": choices}
    allowed = Grammars(tokenizer, len(tokenizer)).allowed(example)
    assert allowed[0].tolist() == reply[:1]
    assert all(token in tokens for token, tokens in zip(reply, allowed, strict=True))


@pytest.mark.parametrize(
    "fault", [{"start": 0, "stop": 1}, {"start": 1}, {"stop": 2}, {"stop": 4}, {"regex": "(a"}]
)
def test_a_damaged_choice_is_refused(tmp_path, fault):
    row = {"version": SAMPLES_VERSION, "input_ids": [5, 6, 7], "labels": [5, NO_LABEL, 7]}
    path, choice = tmp_path / "samples.jsonl", {"start": 2, "stop": 3, "regex": "(a|b)"}
    write_jsonl(path, [row | {"choices": [choice]}])
    assert read_examples(path)[0]["choices"] == [choice]
    write_jsonl(path, [row | {"choices": [choice | fault]}])
    with pytest.raises(BadInput, match="not a file of samples"):
        read_examples(path)


def test_samples_with_no_choice_are_trained_on_with_a_warning(cli, finished, tmp_path):
    command = ["train", finished, "--iteration", "1", "--out"]
    usual = cli(*command, tmp_path / "with")
    assert usual.code == 0 and "no sample has a choice" not in usual.err
    path = finished / "iteration-1/samples.jsonl"
    write_jsonl(path, [row | {"choices": []} for row in rows(path)])
    without = cli(*command, tmp_path / "without")
    assert without.code == 0 and "no sample has a choice" in without.err
