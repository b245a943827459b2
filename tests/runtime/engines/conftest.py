import pytest

from runtime.models.loading import load_tokenizer
from tests import fake_vllm, tiny


@pytest.fixture(scope="session")
def adapters(qwen, tmp_path_factory):
    """Three adapters of rank 4 for the tiny model, each with weights of its own."""
    return [tiny.adapter(qwen, tmp_path_factory.mktemp("adapter"), seed) for seed in (1, 2, 3)]


@pytest.fixture
def log(qwen, tmp_path, monkeypatch):
    """Where a pool logs its managed servers. They are fakes that always say "Work"."""
    fake_vllm.install(tmp_path, monkeypatch, load_tokenizer(qwen).encode("Work<|im_end|>"))
    return tmp_path / "logs" / "vllm.log"
