import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.models.loading import load_tokenizer
from tests.commands import SMOL


def chat_for(model, **settings):
    return ChatFormat(load_tokenizer(model), RoleSettings(model=model, **settings))


def stock(model, *messages, **arguments):
    turns = [{"role": role, "content": content} for role, content in messages]
    return load_tokenizer(model).apply_chat_template(
        turns, add_generation_prompt=True, return_dict=False, **arguments
    )


def test_appended_turns_equal_the_stock_template():
    chat = chat_for(SMOL)
    ids = chat.start("You are Ann.", "Work?") + chat.dictated("Yes") + chat.follow("Now?")
    messages = ("system", "You are Ann."), ("user", "Work?"), ("assistant", "Yes"), ("user", "Now?")
    assert ids == stock(SMOL, *messages)


def test_with_no_system_role_the_persona_joins_the_first_ask(gemma):
    chat = chat_for(gemma)
    ids = chat.start("You are Ann.", "Work?") + chat.dictated("Yes") + chat.follow("Now?")
    messages = ("user", "You are Ann.\n\nWork?"), ("assistant", "Yes"), ("user", "Now?")
    assert ids == stock(gemma, *messages)
    bos = load_tokenizer(gemma).bos_token_id
    assert ids[0] == bos and ids.count(bos) == 1


def test_thinking_off_keeps_the_empty_block_before_every_reply(qwen):
    chat = chat_for(qwen)
    messages = ("system", "You are Ann."), ("user", "Work?")
    assert chat.start("You are Ann.", "Work?") == stock(qwen, *messages, enable_thinking=False)
    assert chat.decode(chat.follow("Now?")).endswith("assistant\n<think>\n\n</think>\n\n")


def test_thinking_on_opens_a_block(qwen):
    chat = chat_for(qwen, thinking=8)
    assert chat.decode(chat.follow("Now?")).endswith("assistant\n<think>\n")


@given(st.lists(st.sampled_from(["<|im_end|>", "<|im_start|>", "</think>", "<", "é", " a"])))
def test_text_that_spells_a_control_token_stays_text(qwen, parts):
    chat, text = chat_for(qwen), "".join(parts)
    controls = set(load_tokenizer(qwen).get_added_vocab().values())
    ids, plain = chat.follow(text), chat.follow("plain")
    assert [i for i in ids if i in controls] == [i for i in plain if i in controls]
    assert chat.decode(ids) == chat.decode(plain).replace("plain", text)


@pytest.mark.parametrize("model", ["qwen", "gemma"])
def test_so_does_a_persona_a_dictated_reply_and_a_scored_text(request, model):
    folder = request.getfixturevalue(model)
    chat, controls = chat_for(folder), load_tokenizer(folder).get_added_vocab()

    def control_tokens(text):
        ids = chat.start(text, text) + chat.dictated(text) + chat.plain(text)
        return [i for i in ids if i in controls.values()]

    assert control_tokens("".join(controls)) == control_tokens("plain")


def test_a_template_file_and_its_arguments_are_used(qwen, tmp_path):
    template = "{% for m in messages %}{{ tag }}{{ m.content }}<|im_end|>{% endfor %}"
    (tmp_path / "own.jinja").write_text(template)
    chat = chat_for(qwen, chat_template=tmp_path / "own.jinja", template_args={"tag": "# "})
    ids = chat.start("Ann.", "Work?") + chat.dictated("Yes")
    assert chat.decode(ids) == "# Ann.<|im_end|># Work?<|im_end|># Yes<|im_end|>"


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{% for m in messages %}{{ m.content }}\n{% endfor %}", "no special token ends"),
        ("{{ messages[0].content }}", "leaves out messages"),
        ("{% for %}", "can't be used"),
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "recursion"),
    ],
)
def test_an_unusable_template_is_named(qwen, tmp_path, template, cause):
    (tmp_path / "own.jinja").write_text(template)
    with pytest.raises(BadInput, match=f"own.jinja.*{cause}"):
        chat_for(qwen, chat_template=tmp_path / "own.jinja")


def test_thinking_needs_a_model_that_can(gemma):
    with pytest.raises(BadInput, match=r"policy\.thinking"):
        chat_for(gemma, thinking=8)
