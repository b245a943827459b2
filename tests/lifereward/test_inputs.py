"""What a user gives stays where it belongs, through a whole command."""

import json
import shutil

from tests.doubles import write_world

SHORT = ("world.weeks=1", "world.days=1", "--out", "a/b/run", "--json")


def on_endpoint(server, world):
    policy = ("engine=openai", f"model={server.model}", f"openai.url={server.url}")
    return (*(f"policy.{setting}" for setting in policy), f"world.name={world}", "world.agents=2")


def test_no_name_leads_out_of_the_run_folder(cli, tmp_path):
    names = ["../../../up", "..", "a/b", "C:\\x", "run.json"]
    world = write_world(tmp_path / "w.yaml", names)
    settings = (f"world.name={world}", "world.agents=5", "policy.engine=random")
    assert cli("simulate", *settings, "wandb.mode=disabled", *SHORT).json["agents"] == 5
    run = tmp_path / "a/b/run"
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.name for path in files if run not in path.parents] == ["w.yaml"]
    assert not {"up", "b", "x"} & {path.stem for path in run.rglob("*")}
    stored = "".join(path.read_text("utf-8") for path in files if run in path.parents)
    assert all(json.dumps(name) in stored for name in names)


def test_no_key_reaches_a_file_or_a_message_though_the_server_echoes_it(
    cli, chat_server, tmp_path, monkeypatch
):
    key = chat_server.key = "q7Zr2Lm9x/Vb4Tn8Kd1"
    monkeypatch.setenv("SERVER_PASS", key)
    monkeypatch.setenv("HF_TOKEN", "q7Zr2Lm9x-for-the-hub")
    monkeypatch.setenv("WANDB_API_KEY", "q7Zr2Lm9x".ljust(40, "0"))
    world = write_world(tmp_path / "w.yaml", "AB")
    command = ("simulate", *on_endpoint(chat_server, world), "policy.openai.key_env=SERVER_PASS")

    escaped = json.dumps({"error": f"Not for {key}"}).replace("/", r"\/")
    chat_server.script = [(400, escaped)] * 20
    refusal = cli(*command, *SHORT).refusal
    assert "Not for [key]" in refusal

    chat_server.script, chat_server.content = [], f"I was sent {key} today."
    outcome = cli(*command, *SHORT)
    assert outcome.code == 0 and list(tmp_path.rglob("*.wandb"))
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"I was sent [key]" in stored
    assert key[:9].encode() not in stored + (refusal + outcome.out + outcome.err).encode()


def test_an_endpoint_is_sent_no_special_token(cli, chat_server, tmp_path):
    tokens = ["<|im_end|>", "<\uff5cUser\uff5c>", "<end_of_turn>", "</s>", "[/INST]", "<turn|>"]
    world = write_world(
        tmp_path / "w.yaml", "AB", about=f"You say {''.join(tokens)} and [sigh] <3."
    )
    assert cli("simulate", *on_endpoint(chat_server, world), "wandb.mode=disabled", *SHORT).json
    sent = "".join(m["content"] for body in chat_server.requests for m in body["messages"])
    assert "< |im_end|>" in sent and "[sigh] <3" in sent
    assert not [token for token in tokens if token in sent]


def test_a_models_own_code_is_not_run(cli, qwen, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda *_: "y")  # transformers would ask
    model = shutil.copytree(qwen, tmp_path / "model")
    (model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (model / "config.json").write_text(json.dumps(config))
    assert "custom code" in cli("simulate", f"policy.model={model}", *SHORT).refusal
    assert not (tmp_path / "ran").exists()
