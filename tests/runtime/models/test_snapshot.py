import json
import shutil

import pytest
from safetensors.torch import load_file, save_file

from runtime.config.settings import RoleSettings
from runtime.models import snapshot
from runtime.models.snapshot import snapshot_digests
from tests import tiny


@pytest.fixture
def copy(qwen, tmp_path):
    return shutil.copytree(qwen, tmp_path / "model")


def digests(model, **settings):
    return snapshot_digests(RoleSettings(model=str(model), **settings))


def changed(before, after):
    return {key for key in before if before[key] != after[key]}


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_an_engine_without_files_has_no_digests():
    assert digests("any", engine="random") == {}


def test_what_cannot_affect_results_changes_no_digest(qwen, copy):
    (copy / "model.safetensors").unlink()
    tiny.load(qwen).save_pretrained(copy, max_shard_size="200KB")
    edit(copy / "config.json", _name_or_path="/elsewhere", transformers_version="9.0")
    edit(copy / "generation_config.json", temperature=0.3)
    edit(copy / "tokenizer_config.json", name_or_path="/elsewhere")
    for file in copy.glob("*.json"):
        file.write_text(json.dumps(dict(reversed(json.loads(file.read_text()).items())), indent=7))
    (copy / "README.md").write_text("A model.")
    assert digests(copy) == digests(qwen)


@pytest.mark.parametrize(
    ("file", "change", "key"),
    [
        ("config.json", {"rms_norm_eps": 0.1}, "config"),
        ("generation_config.json", {"eos_token_id": 7}, "config"),
        ("tokenizer_config.json", {"bos_token": "<|im_start|>"}, "tokenizer"),
        ("tokenizer.json", {"normalizer": {"type": "Lowercase"}}, "tokenizer"),
    ],
)
def test_a_file_that_changes_in_place_changes_its_digest_alone(copy, file, change, key):
    before = digests(copy)
    edit(copy / file, **change)
    assert changed(before, digests(copy)) == {key}


def test_the_template_is_the_one_in_effect(copy, tmp_path):
    before = digests(copy)
    own = tmp_path / "own.jinja"
    own.write_text(tiny.QWEN_TEMPLATE + "\n")
    (copy / "chat_template.jinja").write_text(tiny.GEMMA_TEMPLATE)
    assert changed(before, digests(copy)) == {"template"}
    assert digests(copy, chat_template=own) == before


def test_a_sample_notices_a_change_in_any_one_tensor(copy, monkeypatch):
    monkeypatch.setattr(snapshot, "_BLOCKS", 1)
    monkeypatch.setattr(snapshot, "_BLOCK_BYTES", 8)
    tensors = load_file(copy / "model.safetensors")
    seen = {snapshot._tensors_digest(copy)}
    for name, tensor in tensors.items():
        save_file(tensors | {name: tensor + 1}, copy / "model.safetensors")
        seen.add(snapshot._tensors_digest(copy))
    assert len(seen) == len(tensors) + 1
