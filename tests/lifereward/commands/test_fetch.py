"""`lifereward fetch`, against a Hub on loopback."""

import hashlib
import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from lifereward.commands.fetch import needed
from runtime.config.settings import RoleSettings
from runtime.engines.vllm.command import serve_command
from runtime.models import sources
from runtime.models.loading import load_model, weights_digest
from runtime.models.snapshot import snapshot_digests
from tests import tiny
from tests.commands import small_loop

_COMMIT = "c" * 40
_SPARE = ("pytorch_model.bin", "onnx/model.onnx", "onnx/config.json", "consolidated.safetensors")


@pytest.fixture
def hub(qwen, tmp_path, monkeypatch):
    """Every model of `lab` is the tiny one, with spare files. Yields what was downloaded.

    The `main` of `lab/moving` is another commit after each download.
    """
    whole = {file.name: file.read_bytes() for file in Path(qwen).iterdir()}
    whole |= dict.fromkeys(_SPARE, b"spare")
    sent = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0].removeprefix("/api/models")
            _, owner, model, *rest = path.split("/", 5)
            files = {n: v for n, v in whole.items() if model != "pickled" or "safetens" not in n}
            if owner != "lab":
                self.answer(404, error="RepoNotFound")
            elif not rest:
                siblings = [{"rfilename": name} for name in files]
                self.answer(200, json.dumps({"id": path[1:], "siblings": siblings}).encode())
            elif model == "gated":
                self.answer(403, error="GatedRepo")
            elif rest[-1] not in files:
                self.answer(404, error="EntryNotFound")
            else:
                sent.extend([(model, rest[-1])] * (self.command == "GET"))
                self.answer(200, files[rest[-1]])

        do_HEAD = do_GET

        def answer(self, status, body=b"", error=""):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            moved = "/moving/resolve/main/" in self.path and sent
            self.send_header("X-Repo-Commit", f"{len(sent):040}" if moved else _COMMIT)
            self.send_header("X-Error-Code", error)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # it keeps its first endpoint
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield sent
        server.shutdown()


def test_what_is_fetched_runs_offline(cli, hub, qwen, monkeypatch):
    arguments = [*small_loop("lab/policy"), "mind.recall=1", "mind.encoder=lab/encoder"]
    report = cli("fetch", *arguments, "--json").json
    sizes = {file.name: file.stat().st_size for file in Path(qwen).iterdir()}
    assert [(row["key"], row["files"]) for row in report["models"]] == [
        ("policy.model", sizes),
        ("mind.encoder", sizes),
    ]
    assert report["bytes"] == 2 * sum(sizes.values())
    assert sorted(hub) == sorted((model, n) for model in ("policy", "encoder") for n in sizes)
    assert "lab/policy: weights and tokenizer" in cli("fetch", *arguments).out
    assert len(hub) == 2 * len(sizes)

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert cli("simulate", *arguments, "--json").json["tokens"]["generated"]
    for unfetched in ("policy.model", "mind.encoder"):
        refusal = cli("simulate", *arguments, f"{unfetched}=lab/unfetched").refusal
        assert refusal.startswith(unfetched) and "`lifereward fetch`" in refusal
    assert "HF_HUB_OFFLINE" in cli("fetch", *arguments).refusal


def test_each_seat_gets_only_what_it_reads(cli, hub, qwen):
    arguments = [
        *(f"policy.model={qwen}", "referee.kind=model", "referee.model=lab/served"),
        *("referee.vllm.url=http://127.0.0.1:1", "bench.names=[coser]", "judge.model=lab/judge"),
        *("opponent.engine=openai", "opponent.openai.url=http://127.0.0.1:1/v1"),
    ]
    got = {row["key"]: row["got"] for row in cli("fetch", *arguments, "--json").json["models"]}
    assert got == {
        "policy.model": "nothing: it is a local folder",
        "referee.model": "tokenizer",
        "opponent.model": "nothing: the openai engine reads no files",
        "judge.model": "weights and tokenizer",
    }
    assert [model for model, name in hub if name.endswith("safetensors")] == ["judge"]


def test_an_adapter_brings_its_base_unless_a_model_is_named(cli, hub, qwen, tmp_path, monkeypatch):
    config = tiny.adapter(qwen, tmp_path / "adapter", 0) / "adapter_config.json"
    config.write_text(config.read_text().replace(qwen, "lab/base"))
    given = [f"policy.adapter={config.parent}", "bench.names=[]", "--json"]
    assert len(cli("fetch", f"policy.model={qwen}", *given).json["models"]) == 1
    default = tmp_path / "HuggingFaceTB/SmolLM2-135M-Instruct"  # as a folder, it isn't fetched
    default.mkdir(parents=True)
    assert cli("fetch", *given).json["models"][1]["model"] == "lab/base"
    assert ("base", "model.safetensors") in hub


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("nobody/model", "neither a folder nor a model"),
        ("./no/such/folder", "neither a folder nor a model"),
        ("lab/gated", "is gated"),
        ("lab/pickled", "no weights in safetensors"),
    ],
)
def test_a_model_that_cannot_be_had_is_named(cli, hub, model, cause):
    refusal = cli("fetch", f"policy.model={model}").refusal
    assert refusal.startswith(f"policy.model: '{model}'") and cause in refusal


def test_shards_and_an_encoders_parts_are_followed():
    contents = {
        "modules.json": [{"path": ""}, {"path": "2_Dense"}],
        "model.safetensors.index.json": {"weight_map": {"a": "one.safetensors"}},
    }
    wanted = [*contents, "one.safetensors", "2_Dense/config.json", "2_Dense/model.safetensors"]
    listed = [*wanted, *_SPARE, "2_Dense/pytorch_model.bin", "original/tokenizer.model"]
    assert sorted(needed(listed, True, contents.get)) == sorted(wanted)


def test_all_of_a_model_comes_from_the_commit_that_is_recorded(hub, tmp_path, monkeypatch):
    role = RoleSettings(model="lab/moving")
    digests = snapshot_digests(role)
    monkeypatch.setenv("LIFEREWARD_VLLM", sys.executable)
    before_the_download = serve_command(role, 0, 8000)
    assert load_model(role).name_or_path == role.model  # which its adapters name as their base
    (folder,) = tmp_path.glob("cache/*/snapshots/*")
    assert weights_digest(role.model, "policy") == folder.name[:16]
    assert snapshot_digests(RoleSettings(model=str(folder))) == digests
    assert f"--revision {folder.name}" in " ".join(before_the_download)
    assert serve_command(role, 0, 8000)[2:5] == [str(folder), "--served-model-name", role.model]

    sources._hub_folder.cache_clear()  # as in another rank, or after a resume
    assert sources.revision(role.model) == folder.name


def test_behind_a_firewall_the_hub_is_asked_once_and_the_cache_is_used(cli, hub, monkeypatch):
    assert cli("fetch", "policy.model=lab/walled").code == 0
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setattr(sources, "_HUB_TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        done = cli("simulate", *small_loop("lab/walled"), "world.sentences=0")
        assert done.code == 0 and done.err.count("The Hub can't be reached") == 1
        assert "lifereward fetch" in cli("simulate", "policy.model=lab/absent").refusal


def test_all_of_a_model_is_fetched_from_one_commit(cli, hub, tmp_path):
    assert cli("fetch", "policy.model=lab/moving").code == 0
    assert len(list(tmp_path.glob("cache/*moving/snapshots/*"))) == 1
