import json

import datasets
import pytest
import torch

from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL
from tests import tiny
from tests.commands import contents, rows, verdict, wordless_loop
from training.settings import ReplaySettings
from training.trainer.replay.prompts import read_prompts
from training.trainer.samples import count_labels

PROMPTS = ("Describe a café.", "Add 2, and 3.")
ROLES = (("system", 3), ("user", 99), ("assistant", 4))  # and the lengths of their texts
REPLAY = ("train.replay.share=0.75", "train.replay.tokens=16")


def lines(make):
    return "".join(json.dumps(make(prompt), ensure_ascii=False) + "\r\n" for prompt in PROMPTS)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", "\r\n\r\n".join(PROMPTS), "utf-8-sig"),
        ("a.jsonl", lines(lambda prompt: {"id": 1, "Prompt": prompt}), "utf-8-sig"),
        (
            "a.json",
            json.dumps([{"instruction": prompt, "input": ""} for prompt in PROMPTS]),
            "utf-8",
        ),
        (
            "a.CSV",
            "id;Question\r\n" + "".join(f"1;{prompt}\r\n" for prompt in PROMPTS),
            "utf-8-sig",
        ),
        (
            "a.jsonl",
            lines(
                lambda prompt: {"messages": [{"role": r, "content": prompt[:n]} for r, n in ROLES]}
            ),
            "utf-8",
        ),
    ],
)
def test_sources_read_as_people_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_prompts(ReplaySettings(source=str(tmp_path / name))) == PROMPTS


def read(folder, name, text):
    (folder / name).write_text(text)
    return read_prompts(ReplaySettings(source=str(folder / name)))


@pytest.mark.parametrize(
    ("name", "text", "prompts"),
    [
        ("a.jsonl", '{"prompt": "a"}\n{"instruction": "b"}\n{"Prompt": "c"}', ("a", "b", "c")),
        ("a.jsonl", '{"prompt": "a", "reply": "x"}\n{"prompt": "", "reply": "y"}', ("a",)),
        (
            "a.jsonl",
            '{"messages": [{"role": "user", "content": [{"type": "text", "text": "a"}]}]}',
            ("a",),
        ),
        ("a.tsv", 'prompt\tid\n"Hi, she\t1\nb\t2\nA 6\'2"\t3\n', ('"Hi, she', "b", "A 6'2\"")),
        ("a.tsv", 'prompt\tid\n"Yes" in Polish?\t1\n', ('"Yes" in Polish?',)),
        (
            "a.csv",
            'prompt\nAdd 2, and 3; or 4.\n"Two\nlines"\nNone\n',
            ("Add 2, and 3; or 4.", "Two\nlines", "None"),
        ),
        ("a.jsonl", '{"prompt": [{"type": "text", "value": "a"}]}', ("a",)),
        ("a.tsv", 'id\tprompt\n1\t"Fix:\n\treturn 1"\n', ("Fix:\n\treturn 1",)),
        ("a.csv", 'id,prompt\n1,"Fix:\nf(a,b)"\n', ("Fix:\nf(a,b)",)),
        ("a.csv", 'instruction,input\nFix.,"  x"\nSing.,N/A\n', ("Fix.\n\n  x", "Sing.")),
        ("a.csv", "prompt,task,text\na,chat,x\nb,question,text\n,chat,z\n", ("a", "b")),
        ("a.csv", "sep=;\nMy prompts;\n\nid;prompt\n1;a, b\n", ("a, b",)),
        ("a.csv", "instruction,input\nTranslate.,Hola\nSing.\n", ("Translate.\n\nHola", "Sing.")),
    ],
)
def test_no_row_is_lost_and_no_instruction_cut(tmp_path, name, text, prompts):
    assert read(tmp_path, name, text) == prompts


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "a.jsonl",
            '{"prompt": "a"}\n{"query": "b"}',
            "rename one of: query",
        ),
        ("a.csv", "id,prompt\n1,Add 2, and 3.\n", "row 2: has more cells"),
        ("a.csv", 'prompt,id\n"Hi,1\nA 6\'2",x\nb,c\n', "row 2: not valid CSV"),
        ("a.csv", "query,type\na,question\nb,chat\n", "rename one of: query, type"),
        ("a.jsonl", '{"prompt": ["a", "b"]}', "no text or conversation"),
        ("a.jsonl", '{"prompt": "a"}\n{"prompt": "b",}', "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", "\n", "has no instructions"),
    ],
)
def test_a_source_that_would_lose_a_row_is_refused(tmp_path, name, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, name, text)


@pytest.mark.parametrize(("name", "encoding"), [("a.txt", "utf-16"), ("a.csv", "cp1252")])
def test_a_source_in_another_encoding_is_refused(tmp_path, name, encoding):
    (tmp_path / name).write_text(f"prompt\n{PROMPTS[0]}", encoding)
    with pytest.raises(BadInput, match=f"{name}.*not UTF-8"):
        read_prompts(ReplaySettings(source=str(tmp_path / name)))


def test_a_data_set_s_folder_its_split_and_its_column(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    data = datasets.Dataset.from_dict({"ask": [*PROMPTS]})
    data.to_parquet(tmp_path / "hub/train.parquet")
    data.save_to_disk(tmp_path / "saved")
    for source in ("hub", "saved", "hub/train.parquet"):
        assert read_prompts(ReplaySettings(source=str(tmp_path / source), column="ask")) == PROMPTS
    hub = str(tmp_path / "hub")
    assert read_prompts(ReplaySettings(source=hub, column="ask", split="train[1:]")) == PROMPTS[1:]
    with pytest.raises(BadInput, match=r"train.replay.column: .* one of: ask"):
        read_prompts(ReplaySettings(source=hub))


@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", "\n"), ("a.jsonl", ""), ("a.jsonl", "{"), ("a.pkl", "x")]
)
def test_a_bad_source_is_refused_before_any_work(cli, qwen, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    outcome = cli("iterate", *wordless_loop(qwen), *REPLAY, f"train.replay.source={name}")
    assert "train.replay.source" in outcome.refusal and not (tmp_path / "runs").exists()


def test_the_base_answers_its_share_and_the_source_may_move_but_not_change(cli, qwen, tmp_path):
    (source := tmp_path / "prompts.txt").write_text("\n".join([*PROMPTS, "long " * 2000]))
    loop = ("iterate", *wordless_loop(qwen), *REPLAY, "policy.sampling.top_k=2", "--out", "run")
    assert cli(*loop, f"train.replay.source={source}").code == 0
    own, replayed = (rows(tmp_path / f"run/iteration-2/{n}.jsonl") for n in ("samples", "replay"))
    assert count_labels(replayed) == 3 * count_labels(own)
    assert {row["prompt"] for row in replayed} == {*PROMPTS}
    base = tiny.load(qwen)
    for row in replayed:  # each token is one of the base's two likeliest, and not the adapter's
        likeliest = base(torch.tensor([row["input_ids"]])).logits[0].topk(2)[1]
        answer = [(n, token) for n, token in enumerate(row["labels"]) if token != NO_LABEL]
        assert all(token in likeliest[place - 1] for place, token in answer)
    trained = {r["metric"]: r["value"] for r in rows(tmp_path / "run/metrics.jsonl")}
    assert trained["tokens_replayed"] / trained["tokens_labelled"] == 0.75

    moved = source.rename(tmp_path / "moved.txt")
    again = cli(*loop, f"train.replay.source={moved}")
    assert again.code == 0 and "Engine" not in again.err
    moved.write_text(PROMPTS[0])
    message = cli(*loop, f"train.replay.source={moved}").refusal
    assert "the content of train.replay.source has changed" in message


def test_replay_can_be_added_between_score_and_train(cli, qwen, tmp_path):
    assert cli("simulate", "--fork", *wordless_loop(qwen), "--out", "run").code == 0
    assert cli("score", "run").code == 0
    assert cli("train", "run", *REPLAY, "--json").json["tokens_replayed"] > 0
    assert "1 of 2 iterations are trained" in verdict(tmp_path / "run")["summary"]


def test_another_adapter_with_replay_leaves_the_run_as_it_is(cli, finished, tmp_path):
    before = contents(finished)
    assert cli("train", finished, *REPLAY, "--out", "other", "--json").json["tokens_replayed"] > 0
    assert contents(finished) == before and rows(tmp_path / "other/replay.jsonl")
