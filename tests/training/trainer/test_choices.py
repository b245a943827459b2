"""The loss among a choice's options."""

import pytest
import torch
from tests.runtime.test_embedded import PICK, SAY, converse, on_engine
from tests.training.test_lora import fit

from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL
from runtime.models.loading import load_tokenizer
from runtime.store.files import write_jsonl
from tests import tiny
from tests.commands import rows
from training.trainer.choices import Options
from training.trainer.samples import SAMPLES_VERSION, labelled, read_examples


@pytest.mark.parametrize(("family", "thinking"), [("qwen", 0), ("qwen", 12), ("gemma", 0)])
def test_the_loss_of_choices_is_the_surprisal_with_which_they_were_sampled(
    request, family, thinking
):
    model = request.getfixturevalue(family)
    conversation, _ = on_engine(model, lambda e: converse(e, [PICK, SAY, PICK]), thinking=thinking)
    examples = [
        *conversation.examples([True, False, True]),
        *conversation.examples([True, False, False]),
    ]
    first, _, last = (turn.surprisal for turn in conversation.turns)
    (among_options,) = fit(model, examples, None, loss="options")
    assert among_options * labelled(examples) == pytest.approx(2 * first + last, abs=2e-3)
    assert fit(model, examples, None, loss="vocabulary")[0] > 2 * among_options


def test_free_text_keeps_the_whole_vocabulary(qwen):
    conversation, _ = on_engine(qwen, lambda e: converse(e, [PICK, SAY]))
    (example,) = conversation.examples([True, True])
    words = conversation.turns[1].spans[1].ids
    nats = -sum(tiny.logprobs(tiny.load(qwen), example["input_ids"])[-len(words) :])
    (loss,) = fit(qwen, [example], None, loss="options")
    assert loss * labelled([example]) == pytest.approx(
        conversation.turns[0].surprisal + nats, abs=2e-3
    )


def test_a_spelling_that_only_another_engine_allows_has_no_loss(qwen):
    tokenizer = load_tokenizer(qwen)
    reply = [*tokenizer.convert_tokens_to_ids([*"the"]), tokenizer.eos_token_id]
    assert len(tokenizer.encode("the")) < 3
    choices = [{"start": 1, "stop": 5, "regex": "(the)"}]
    example = {"input_ids": [30, *reply], "labels": [NO_LABEL, *reply], "choices": choices}
    logits = Options(tokenizer).restrict(torch.zeros(4, len(tokenizer)), [example])
    assert logits.softmax(-1)[0, reply[0]] == 1
    assert logits[range(4), reply].isfinite().all()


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
    assert "no sample has a choice" not in cli(*command, tmp_path / "with").err
    path = finished / "iteration-1/samples.jsonl"
    write_jsonl(path, [row | {"choices": []} for row in rows(path)])
    without = cli(*command, tmp_path / "without")
    assert without.code == 0 and "no sample has a choice" in without.err
