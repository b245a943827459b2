"""The `openai` engine against `transformers serve`, which ignores schemas and refuses top_k."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from runtime.config.settings import RoleSettings
from runtime.engines.checks import check_role
from runtime.engines.pool import EnginePool
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Request, Text
from runtime.models.loading import load_tokenizer
from tests.commands import LEAN, SMOL


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A folder with SmolLM2, since the server is offline and the cache's `main` can move."""
    from transformers.utils import cached_file

    folder = tmp_path_factory.mktemp("model")
    load_tokenizer(SMOL).save_pretrained(folder)
    for name in ("config.json", "generation_config.json", "model.safetensors"):
        (folder / name).symlink_to(cached_file(SMOL, name))
    return str(folder)


@pytest.fixture(scope="module")
def url(model, tmp_path_factory):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    log = tmp_path_factory.mktemp("serve") / "log"
    with log.open("w") as output:
        offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
        # With more threads than free cores, it is many times slower.
        environment = offline | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(LEAN)}
        server = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        deadline = time.monotonic() + 300
        while True:
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            try:
                httpx.get(f"http://127.0.0.1:{port}/health")
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def role(url, model):
    return RoleSettings(
        model=model, engine="openai", openai={"url": url}, sampling={"temperature": 0}, retries=0
    )


def test_a_real_model_answers_typed_requests(url, model, tmp_path, capsys):
    city = Request("city", "Is Paris in France?", Choice(("No", "Yes")), "No", True)
    words = Request("words", "What is that city known for?", Text(1, 100), '"Hm."', False)

    with EnginePool(tmp_path / "log") as pool:
        (guide,) = pool.run(pool.serve([role(url, model)]))
        conversation, _ = pool.run(guide.ask(Conversation("You answer with one word."), city, 0))
        first, second = pool.run(guide.ask(conversation, words, 1))[0].turns
    assert first.reply == "Yes" and not second.fallback
    assert len(load_tokenizer(SMOL).encode(city.text)) < first.usage.prompt < second.usage.prompt
    assert second.usage.generated > 0
    notices = capsys.readouterr().err
    assert "refuses top_k" in notices and "enforces no format" in notices


def test_a_wrong_model_or_path_is_named(url, model):
    with pytest.raises(BadInput, match=r"policy\.model: 'another'"):
        check_role(role(url, "another"), None)
    with pytest.raises(BadInput, match=r"policy\.openai\.url"):
        check_role(role(url.removesuffix("/v1"), model), None)
