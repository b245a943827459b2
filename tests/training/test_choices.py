"""The loss among a choice's options."""

import pytest

from runtime.errors import BadInput
from runtime.files import write_jsonl
from runtime.threads import NO_LABEL
from tests import tiny
from tests.runtime.test_embedded import PICK, SAY, converse, on_engine
from tests.training.test_lora import fit
from training.samples import SAMPLES_VERSION, labelled, read_examples


@pytest.mark.parametrize(("family", "thinking"), [("qwen", 0), ("qwen", 12), ("gemma", 0)])
def test_the_loss_of_choices_is_the_surprisal_with_which_they_were_sampled(
    request, family, thinking
):
    model = request.getfixturevalue(family)
    thread, _ = on_engine(model, lambda e: converse(e, [PICK, SAY, PICK]), thinking=thinking)
    examples = [*thread.examples([True, False, True]), *thread.examples([True, False, False])]
    first, _, last = (turn.surprisal for turn in thread.turns)
    (among_options,) = fit(model, examples, None, loss="options")
    assert among_options * labelled(examples) == pytest.approx(2 * first + last, abs=2e-3)
    assert fit(model, examples, None, loss="vocabulary")[0] > 2 * among_options


def test_free_text_keeps_the_whole_vocabulary(qwen):
    thread, _ = on_engine(qwen, lambda e: converse(e, [PICK, SAY]))
    (example,) = thread.examples([True, True])
    words = thread.turns[1].spans[1].ids
    nats = -sum(tiny.logprobs(tiny.load(qwen), example["input_ids"])[-len(words) :])
    (loss,) = fit(qwen, [example], None, loss="options")
    assert loss * labelled([example]) == pytest.approx(thread.turns[0].surprisal + nats, abs=2e-3)


@pytest.mark.parametrize(("start", "stop"), [(0, 3), (1, 3), (2, 2), (2, 4)])
def test_a_choice_that_is_not_all_labels_is_refused(tmp_path, start, stop):
    row = {"version": SAMPLES_VERSION, "input_ids": [5, 6, 7], "labels": [NO_LABEL, NO_LABEL, 7]}
    choices = [{"start": start, "stop": stop, "regex": "(a|b)"}]
    write_jsonl(path := tmp_path / "samples.jsonl", [row | {"choices": choices}])
    with pytest.raises(BadInput, match="not a file of samples"):
        read_examples(path)
