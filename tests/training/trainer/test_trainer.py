import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from runtime.config.settings import RoleSettings
from runtime.errors import Stop
from runtime.llm.conversation import NO_LABEL
from runtime.models.loading import load_tokenizer
from tests import tiny
from tests.fitting import fit, plain, reply_loss
from training.trainer import batches, drift
from training.trainer.state import TrainerState
from training.trainer.trainer import Trainer


@pytest.fixture
def examples(qwen):
    """Of unequal length, and ending in the token that also pads."""
    end = load_tokenizer(qwen).pad_token_id
    prompts = [list(range(30, 30 + length)) for length in (5, 11, 1100, 9)]
    return [
        {"input_ids": [*prompt, 77, end], "labels": [NO_LABEL] * len(prompt) + [77, end]}
        for prompt in prompts
    ]


@given(st.lists(st.integers(1, 4096), min_size=1), st.integers(4096, 10**5), st.integers(1, 9))
def test_each_sample_is_in_one_micro_batch_which_keeps_to_its_tokens(lengths, tokens, ranks):
    shares = batches.micro_batches(range(len(lengths)), lengths, tokens, ranks)
    assert len(shares) == ranks and len(set(map(len, shares))) == 1
    micro_batches = [samples for share in shares for samples in share if samples]
    assert sorted(sample for samples in micro_batches for sample in samples) == [
        *range(len(lengths))
    ]
    loads = [len(samples) * max(lengths[sample] for sample in samples) for samples in micro_batches]
    assert max(loads) <= tokens and sum(loads) <= sum(lengths) / 0.75


def test_each_epoch_has_every_sample_once_in_an_order_of_its_own():
    steps = list(batches.shuffled_batches(20, 8, 2, seed=0))
    assert [len(step) for step in steps] == [8, 8, 4] * 2
    first, second = ([n for step in epoch for n in step] for epoch in (steps[:3], steps[3:]))
    assert first != second and sorted(first) == sorted(second) == [*range(20)]


def test_the_loss_is_over_the_replies_and_their_end_however_a_batch_is_split(
    qwen, examples, tmp_path
):
    expected = reply_loss(tiny.load(qwen), examples)
    runs = {
        "whole": {"batch_tokens": 5000},
        "split": {"batch_tokens": 1280, "gradient_checkpointing": True},
    }
    for name, settings in runs.items():
        losses = fit(qwen, examples, tmp_path / name, batch_size=4, **settings)
        assert losses == pytest.approx([expected], abs=1e-3)
    whole, split = (load_file(tmp_path / name / "adapter_model.safetensors") for name in runs)
    torch.testing.assert_close(whole, split, atol=5e-5, rtol=0)


def test_training_lowers_the_loss_and_can_go_on_from_an_adapter(qwen, examples, tmp_path):
    fit(qwen, examples, tmp_path / "first", batch_size=4, epochs=5, learning_rate=5e-3)
    trained = reply_loss(tiny.load(qwen, tmp_path / "first"), examples)
    assert trained < reply_loss(tiny.load(qwen), examples) - 0.5
    losses = fit(qwen, examples, tmp_path / "second", start=tmp_path / "first", batch_size=4)
    assert losses == pytest.approx([trained], abs=1e-3)


def test_a_loss_that_is_not_finite_stops_and_saves_nothing(qwen, examples, tmp_path):
    broken = tiny.adapter(qwen, tmp_path / "broken", 0, scale=float("nan"))
    with pytest.raises(Stop, match="learning_rate"):
        fit(qwen, examples, tmp_path / "out", start=broken)
    assert not (tmp_path / "out").exists()


def test_divergence_in_the_last_step_saves_nothing(qwen, examples, tmp_path):
    with pytest.raises(Stop, match="diverged"):
        fit(qwen, examples, tmp_path / "out", batch_size=4, learning_rate=1e30)
    assert not (tmp_path / "out").exists()


def test_only_labelled_places_get_logits(qwen, examples):
    vocabulary, places = tiny.load(qwen).config.vocab_size, []

    def count(module, _, output):
        if getattr(module, "out_features", 0) == vocabulary and output.requires_grad:
            places.append(output.numel() // vocabulary)

    with torch.nn.modules.module.register_module_forward_hook(count):
        fit(qwen, examples, batch_size=4, batch_tokens=5000)
    assert sum(places) == 2 * len(examples)


def test_an_adapter_trained_in_four_bits_helps_the_whole_base(qwen, examples, tmp_path):
    before = reply_loss(tiny.load(qwen), examples)
    losses = fit(qwen, examples, tmp_path, qlora=True, batch_size=4, epochs=5, learning_rate=5e-3)
    assert 1e-4 < abs(losses[0] - before) < 0.5  # the base was rounded
    assert reply_loss(tiny.load(qwen, tmp_path), examples) < before - 0.5


def test_the_adapter_stays_in_float32_on_a_rounded_base(qwen, examples, tmp_path, capsys):
    fit(qwen, examples[:1], tmp_path, dtype="bfloat16", qlora=True)
    assert "Training on 1 x cpu (bfloat16, a 4-bit base)" in capsys.readouterr().err
    weights = [v for k, v in load_file(tmp_path / "adapter_model.safetensors").items() if "_B" in k]
    assert all(w.dtype == torch.float32 and not w.equal(w.bfloat16().float()) for w in weights)


@pytest.mark.parametrize(("fault", "again"), [(None, 2), ("a flipped bit", 8), ("other data", 8)])
def test_training_goes_on_from_its_last_save(qwen, examples, tmp_path, monkeypatch, fault, again):
    examples[2] = examples[0]  # in place of the long one
    settings, file = {"batch_size": 1, "epochs": 2, "save_steps": 3}, tmp_path / "saved"
    progress = TrainerState(file, "this training")
    losses = fit(qwen, examples, tmp_path / "whole", progress=progress, **settings)
    if fault == "a flipped bit":
        file.write_bytes((saved := file.read_bytes())[:-9] + bytes([saved[-9] ^ 1]) + saved[-8:])
    elif fault:
        fit(qwen, examples[::-1], progress=TrainerState(file, "another"), **settings)

    taken, take_step = [], Trainer._take_step
    monkeypatch.setattr(Trainer, "_take_step", lambda *a: taken.append(1) or take_step(*a))
    assert fit(qwen, examples, tmp_path / "resumed", progress=progress, **settings) == losses
    assert len(taken) == again
    whole, resumed = (
        tmp_path / name / "adapter_model.safetensors" for name in ("whole", "resumed")
    )
    assert whole.read_bytes() == resumed.read_bytes()


def test_a_rejected_reply_grows_less_likely_but_only_so_far(qwen, tmp_path, monkeypatch):
    ids = [30, 31, 77]
    before = -tiny.logprobs(tiny.load(qwen), ids)[-1]
    # A tiny model finds all unlikely.
    monkeypatch.setattr("training.trainer.losses._UNLIKELY", before + 0.1)
    rejected = {"input_ids": ids, "labels": [NO_LABEL, NO_LABEL, 77], "weight": -0.5}
    losses = fit(qwen, [rejected], tmp_path, epochs=12, learning_rate=1e-2)
    assert losses[0] == pytest.approx(-0.5 * before, abs=1e-3)
    assert min(losses) == losses[-1] == pytest.approx(-0.5 * (before + 0.1), abs=1e-3)
    assert -tiny.logprobs(tiny.load(qwen, tmp_path), ids)[-1] > before + 0.1


def test_only_the_last_layers_get_an_adapter(qwen, examples, tmp_path):
    fit(qwen, examples[:1], tmp_path, layers=1)
    names = load_file(tmp_path / "adapter_model.safetensors")
    last = tiny.load(qwen).config.num_hidden_layers - 1
    assert last and {name.split("layers.")[1][0] for name in names} == {str(last)}


def test_drift_is_the_divergence_from_the_model_without_the_adapter(
    qwen, examples, tmp_path, monkeypatch
):
    monkeypatch.setattr(drift, "probes", lambda _: [([40, 41], [42, 43])])
    trainer = Trainer(RoleSettings(model=qwen, dtype="float32"), plain(learning_rate=1e-2))
    trainer.fit(examples[:2], seed=0)
    trainer.save(tmp_path)
    bare, adapted = (
        torch.distributions.Categorical(logits=model(torch.tensor([[40, 41, 42]])).logits[0, 1:])
        for model in (tiny.load(qwen), tiny.load(qwen, tmp_path))
    )
    expected = torch.distributions.kl_divergence(bare, adapted).mean().item()
    assert trainer.kl_to_base() == pytest.approx(expected, rel=1e-2) and expected > 1e-5
