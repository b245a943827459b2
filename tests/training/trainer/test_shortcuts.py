import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM

from runtime.config.settings import RoleSettings
from runtime.llm.conversation import NO_LABEL
from runtime.models.frozen_states import FrozenStates
from runtime.models.loading import load_tokenizer
from tests.fitting import plain
from training.trainer.shortcuts import Shortcuts
from training.trainer.trainer import Trainer


def examples(model):
    """Of unequal lengths, with a shared prefix, and longer than the sliding window."""
    tokenizer = load_tokenizer(model)
    reply = [*tokenizer.encode("Rest", add_special_tokens=False), tokenizer.eos_token_id]
    found = []
    for length in (30, 34, 38):
        prompt = [*range(20, 40), *range(length, 2 * length - 20)]
        choice = {"start": length, "stop": length + len(reply), "regex": "(Rest|Work)"}
        labels = [NO_LABEL] * length + reply
        found.append({"input_ids": prompt + reply, "labels": labels, "choices": [choice]})
    return found


def trained(model, states, whole=False, **changes):
    settings = {"layers": 1, "loss": "options", "whiten": True, "batch_size": 3, "epochs": 4}
    policy = RoleSettings(model=model, dtype="float32")
    trainer = Trainer(policy, plain(learning_rate=0.01, **settings | changes), states=states)
    shortcuts = trainer._forward.shortcuts
    if whole:
        shortcuts._narrows_last_layer = shortcuts.narrows_head = False
    return shortcuts, trainer.fit(examples(model), seed=0)


@pytest.mark.parametrize("family", ["qwen", "gemma"])
@pytest.mark.parametrize("checkpointing", [False, True])
def test_shortcuts_leave_the_training_as_it_is(request, family, checkpointing):
    model = request.getfixturevalue(family)
    shortcuts, losses = trained(model, FrozenStates(1), gradient_checkpointing=checkpointing)
    assert shortcuts._skips_frozen and shortcuts._narrows_last_layer != checkpointing
    assert losses == pytest.approx(trained(model, None, whole=True)[1], abs=1e-3)
    assert losses[-1] < 0.9 * losses[0]


def test_frozen_layers_see_each_example_once(qwen, monkeypatch):
    computed, compute = [], Shortcuts._compute_states
    monkeypatch.setattr(Shortcuts, "_compute_states", lambda *a: computed.append(1) or compute(*a))
    trained(qwen, FrozenStates(1))
    assert len(computed) == 2 + 3  # two are for the checks as it starts


def test_dropout_rules_the_shortcuts_out(qwen, tmp_path):
    AutoModelForCausalLM.from_pretrained(qwen, attention_dropout=0.3).save_pretrained(tmp_path)
    load_tokenizer(qwen).save_pretrained(tmp_path)
    shortcuts, _ = trained(str(tmp_path), FrozenStates(1))
    assert not shortcuts._skips_frozen


def test_an_adapter_on_lower_layers_rules_their_states_out(qwen):
    shortcuts, _ = trained(qwen, FrozenStates(1), layers=None)
    assert not shortcuts._skips_frozen


@given(st.lists(st.tuples(st.lists(st.integers(1, 3), min_size=1, max_size=6), st.integers(0, 5))))
def test_kept_states_are_those_of_their_own_prefix(additions):
    def states_of(ids):
        digits = ["".join(map(str, ids[: end + 1])) for end in range(len(ids))]
        return torch.tensor([[float(each)] for each in digits])

    kept = FrozenStates(1)
    for ids, start in additions:
        start = min(start, len(ids) - 1)
        follows_what_is_known = not start or kept.get(ids[:start]) is not None
        kept.add(ids, states_of(ids)[start:])
        if follows_what_is_known:
            assert kept.get(ids).equal(states_of(ids))
    for ids, _ in additions:
        assert kept.get(ids) is None or kept.get(ids).equal(states_of(ids))
