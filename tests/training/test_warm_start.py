"""The warm start, and the partners of scenes, in the loop."""

import json
import re
from pathlib import Path

import pytest

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import NO_LABEL
from runtime.models.loading import load_tokenizer
from tests.commands import contents, rows, small_run, trained_weights
from training.settings import WarmStartSettings, load_settings
from training.trainer.demonstrations import read_data_set, tokenized

SCENES = ["world.scenes=1", "world.scene_kinds=[refusing]", "world.days=1", "eval.test_worlds=0"]
BABBLE = re.compile(r'"(\w[aeiou]\w[aeiou][ .])+"')  # as the random engine speaks
ASKED, REPLY = {"role": "user", "content": "Hi?"}, {"role": "assistant", "content": "Ho."}


def data_set(folder, *lines):
    path = folder / "chats.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return WarmStartSettings(source=str(path))


def imitated(conversations, model, context=256):
    role = RoleSettings(model=str(model), context=context)
    chat = ChatFormat(load_tokenizer(str(model)), role)
    examples = tokenized(conversations, role)
    labels = ([n for n in each["labels"] if n not in (NO_LABEL, chat.end)] for each in examples)
    return [chat.decode(each) for each in labels]


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [ASKED, REPLY]},
        {"messages": [{"role": "system", "content": "Be."}, ASKED, REPLY, ASKED]},
        {"messages": [ASKED, REPLY | {"weight": 0}, ASKED, REPLY | {"weight": 1}]},
        {"conversations": [{"from": "human", "value": "Hi?"}, {"from": "gpt", "value": "Ho."}]},
        {"prompt": "Hi?", "completion": "Ho."},
        {"prompt": [ASKED, REPLY, ASKED], "completion": [REPLY]},
    ],
)
def test_only_the_replies_of_a_data_set_are_imitated(row, qwen, tmp_path):
    assert imitated(read_data_set(data_set(tmp_path, row)), qwen) == ["Ho."]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": "Hi"}, "Its columns are: text"),
        ({"messages": [REPLY, ASKED]}, "must take turns"),
        ({"messages": [ASKED]}, "no reply"),
        ({"messages": [{"role": "user", "content": 3}]}, "a message's content: .* string"),
        ({"messages": [ASKED, REPLY, REPLY]}, "must take turns"),
        ({"messages": [ASKED, REPLY | {"weight": "0"}]}, "weight: .* 0 or 1"),
        ({"messages": [ASKED, REPLY | {"options": ["Ho."]}]}, "options"),
        ({"prompt": "Hi?", "completion": None}, "content"),
    ],
)
def test_a_row_that_is_no_conversation_is_refused(row, cause, tmp_path):
    with pytest.raises(BadInput, match=f"^warm.source: .*, row 1: .*{cause}"):
        read_data_set(data_set(tmp_path, row))


def test_a_conversation_ends_before_a_turn_that_is_too_long(qwen, tmp_path):
    row = {"messages": [ASKED, REPLY, ASKED | {"content": "word " * 999}, REPLY]}
    assert imitated(read_data_set(data_set(tmp_path, row)), qwen) == ["Ho."]


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ("warm.source=script", "Set world.scenes"),
        ("warm.source=teacher world.scenes=1", "teacher.model: .* needs one"),
        ("teacher.model=big", "no part without warm.source=teacher"),
        ("world.scenes=1 world.partner=model", "partner.model: .* needs one"),
        ("warm.source=lab/chats train.init=base", "would drop the warm start"),
    ],
)
def test_settings_that_miss_their_other_half_are_refused(overrides, cause):
    with pytest.raises(BadInput, match=cause):
        load_settings("quickstart", overrides.split())


def test_shipped_configs_have_scenes_where_they_can_and_a_first_run_keeps_none():
    def scenes(*overrides, **how):
        return load_settings("decade", overrides, **how).world.scenes

    assert scenes() == 1
    assert scenes("world.clock=town") == scenes(first_defaults=True) == 0
    assert scenes("world.sentences=0", "referee.kind=rules") == 0


def test_a_data_set_with_nothing_to_imitate_is_refused_before_any_rollout(cli, qwen, tmp_path):
    source = data_set(tmp_path, {"messages": [ASKED, REPLY | {"weight": 0}]}).source
    refusal = cli("iterate", *small_run(qwen), f"warm.source={source}", "--out", "r").refusal
    assert "nothing to imitate" in refusal and not (tmp_path / "r/validation").exists()


def test_a_studys_arms_share_the_warm_start_and_go_on_from_it(cli, qwen, tmp_path):
    arms = {"talk": None, "control": {"accept.rule": "random"}, "warm": {"iterations": 1}}
    small = [each for each in small_run(qwen) if not each.startswith("iterations")]
    (tmp_path / "c.yaml").write_text(
        "iterations: 2\nworld: {scenes: 1}\nwarm: {source: script, conversations: 2}"
    )
    (tmp_path / "s.yaml").write_text(json.dumps({"config": "c.yaml", "seeds": [1], "arms": arms}))
    given = [*small, *SCENES, "world.partner=script", "accept.replays=8", "eval.every=2"]
    done = cli("study", "s.yaml", *given, "--out", "study")
    assert done.code == 0 and done.err.count("Train 1: loss") == 1
    talk, control, warm = (tmp_path / f"study/runs/{arm}-seed-1" for arm in arms)
    first = [trained_weights(run / "iteration-1") for run in (talk, control, warm)]
    assert first[0] == first[1] == first[2] and not (talk / "iteration-1/rollout").exists()
    assert trained_weights(talk / "iteration-2") != trained_weights(control / "iteration-2")
    lives = [life for path in talk.glob("iteration-2/rollout/*/*.jsonl") for life in rows(path)]
    assert all(turn["adapter"] for life in lives for turn in life["thread"]["turns"])

    before = contents(talk / "iteration-1")
    assert cli("study", "s.yaml", *given, "--out", "study").code == 0
    assert cli("export", talk, "--as", "messages", "--out", "chats").code == 0
    assert contents(talk / "iteration-1") == before
    assert "unforked" in cli("score", talk, "accept.rule=fork", "--out", "other").refusal
    shown = WarmStartSettings(source=str(talk / "iteration-1/demonstrations.jsonl"))
    assert len(read_data_set(shown)) == 2


def test_a_teacher_demonstrates_and_another_model_is_the_partner(cli, qwen, gemma, tmp_path):
    seats = ["warm.source=teacher", "teacher.model=x", "teacher.engine=random"]
    seats += ["world.partner=model", f"partner.model={gemma}", "warm.conversations=2"]
    assert cli("iterate", *small_run(qwen), *SCENES, *seats, "iterations=1", "--out", "r").code == 0
    shown = rows(tmp_path / "r/iteration-1/demonstrations.jsonl")
    assert len(shown) == 2 and all(BABBLE.fullmatch(row["messages"][2]["content"]) for row in shown)
    assert "own replies" not in (tmp_path / "r/iteration-1/adapter/README.md").read_text()
    for command in ("score", "train"):
        assert "is a warm start" in cli(command, "r").refusal
    assert partners(tmp_path / "r/validation/checkpoint-1", "policy") == {Path(gemma).name}


def test_the_previous_checkpoint_is_the_partner_but_not_on_held_out_worlds(cli, qwen, tmp_path):
    sizes = ["iterations=3", "eval.every=3", "accept.replays=8", "warm.conversations=2"]
    given = [*small_run(qwen), *SCENES, "warm.source=script", "world.partner=previous", *sizes]
    assert cli("iterate", *given, "--out", "r").code == 0
    run = tmp_path / "r"
    second = rows(next(run.glob("iteration-2/rollout/*/*.jsonl")))
    warm = second[0]["thread"]["turns"][0]["adapter"]
    assert partners(run / "iteration-3/rollout", "adapter") == {warm}
    assert partners(run / "validation/checkpoint-3", "adapter") == {""}


def partners(rollout, field):
    lives = [life for path in rollout.glob("*/*.jsonl") for life in rows(path)]
    return {turn[field] for life in lives for each in life["by_partner"] for turn in each["turns"]}
