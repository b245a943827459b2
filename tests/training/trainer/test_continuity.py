"""One trainer lasts for the whole job, and one that is made from its files goes on alike."""

import pytest
import torch
from safetensors.torch import load_file

from runtime.config.settings import RoleSettings
from runtime.engines.local import batcher
from runtime.llm.conversation import NO_LABEL
from tests.commands import wordless_loop
from tests.fitting import plain
from training.trainer import trainer as trainer_module
from training.trainer.trainer import Trainer

FIRST, SECOND = (
    [{"input_ids": [n, n + 1, n + 2], "labels": [NO_LABEL, NO_LABEL, n + 2]} for n in numbers]
    for numbers in (range(30, 36), range(50, 56))
)


def weights(adapter):
    return load_file(adapter / "adapter_model.safetensors")


@pytest.mark.parametrize("whiten", [False, True])
def test_a_trainer_that_is_kept_and_one_that_is_loaded_train_the_same(qwen, tmp_path, whiten):
    policy, settings = RoleSettings(model=qwen, dtype="float32"), plain(whiten=whiten)
    first, moments = tmp_path / "first", tmp_path / "optimizer.safetensors"
    kept = Trainer(policy, settings)
    kept.fit(FIRST, seed=1)
    kept.save(first, moments)
    kept.kl_to_base()
    kept.fit(SECOND, seed=2)
    kept.save(tmp_path / "kept")

    for name, state in (("loaded", moments), ("fresh moments", None)):
        trainer = Trainer(policy.with_adapter(first), settings, optimizer_state=state)
        trainer.fit(SECOND, seed=2)
        trainer.save(tmp_path / name)

    torch.testing.assert_close(
        weights(tmp_path / "kept"), weights(tmp_path / "loaded"), atol=0, rtol=0
    )
    with pytest.raises(AssertionError):
        torch.testing.assert_close(weights(tmp_path / "kept"), weights(tmp_path / "fresh moments"))


def test_a_job_loads_the_model_once_to_serve_and_once_to_train(cli, qwen, monkeypatch):
    loads = []
    for module in (batcher, trainer_module):

        def counted(*arguments, load=module.load_model, name=module.__name__, **options):
            loads.append(name)
            return load(*arguments, **options)

        monkeypatch.setattr(module, "load_model", counted)
    more = ["bench.names=[general]", "bench.limit=1", "train.replay.share=0.1"]
    result = cli("iterate", *wordless_loop(qwen), *more, "iterations=2", "--json").json
    assert len(result["validation"]) == 4
    assert loads == [batcher.__name__, trainer_module.__name__]


def test_a_four_bit_base_is_loaded_anew_once_it_has_been_evaluated(cli, qwen, monkeypatch):
    """On some CPUs, bitsandbytes then repacks it for a kernel that has no gradient."""
    evaluated = []
    monkeypatch.setattr(Trainer, "kl_to_base", lambda trainer: evaluated.append(trainer) or 0.0)
    quick = ["train.qlora=true", "iterations=2", "eval.every=2", "eval.test_worlds=0"]
    assert cli("iterate", *wordless_loop(qwen), *quick).code == 0
    assert len(set(evaluated)) == 2
