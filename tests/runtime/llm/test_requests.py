import asyncio
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.config.settings import RoleSettings
from runtime.errors import Stop
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Fields, Request, Text, is_valid
from runtime.llm.roles import Role
from tests.doubles import Scripted

options = st.lists(st.text(min_size=1, max_size=8), min_size=1, max_size=5, unique=True)
choices = options.map(lambda found: Choice(tuple(found)))
forms = choices | st.builds(Text, st.integers(1, 3), st.integers(10, 200))
forms |= st.dictionaries(st.sampled_from("abc"), choices, min_size=1).map(Fields)
signs = st.text("a.|*", min_size=1, max_size=2)  # which mean something in a regex
YES_OR_NO = Request("vote", "Well?", Choice(("Yes", "No")), "No", judged=True)


@given(forms, st.integers())
def test_a_random_reply_fits_its_grammar_and_its_budget(form, seed):
    reply = form.random(random.Random(seed))
    assert re.fullmatch(form.regex, reply)
    assert len(reply.encode()) <= form.max_tokens


@given(options | st.lists(signs, min_size=1, max_size=5, unique=True), st.text(max_size=8))
def test_a_choice_admits_only_its_options(options, other):
    choice = Choice(tuple(options))
    for text in ("", "a", "aa", "b", "ab", *options, other):
        assert bool(re.fullmatch(choice.regex, text)) == (text in options)


@given(st.data())
def test_the_quick_check_and_the_value_agree_with_the_regex(data):
    pieces = st.lists(st.sampled_from(["a", "b", ",", " ", ", "]), min_size=1, max_size=3)
    labels = st.lists(pieces.map("".join), min_size=1, max_size=3, unique=True)
    fields = [Choice(tuple(each)) for each in data.draw(st.lists(labels, min_size=1, max_size=3))]
    form = Fields({str(place): field for place, field in enumerate(fields)})
    known = st.sampled_from([option for field in fields for option in field.options])
    mixed = ", ".join(data.draw(st.lists(known | pieces.map("".join), max_size=4)))
    for reply in (form.random(data.draw(st.randoms())), mixed):
        match = re.fullmatch(form.regex, reply)
        assert is_valid(form, reply) == bool(match)
        assert not match or tuple(form.value(reply).values()) == match.groups()
        assert is_valid(fields[0], reply) == bool(re.fullmatch(fields[0].regex, reply))


def test_fields_are_read_by_name_even_with_commas_in_them():
    form = Fields({"who": Choice(("Lee, Jr.", "Lee")), "day": Choice(("Monday",))})
    assert form.value("Lee, Jr., Monday") == {"who": "Lee, Jr.", "day": "Monday"}


@pytest.mark.parametrize("reply", ['"Hi.\n"', '"<think>."', '"' + " " * 500 + '."', '"No stop"'])
def test_text_is_bounded_and_spells_no_tags(reply):
    assert not re.fullmatch(Text(2).regex, reply)


def test_text_that_ran_into_its_bound_is_cut_off():
    form = Text(1, length=10)
    assert form.cut_off('"0123456789."') and not form.cut_off('"012345678."')


def test_a_malformed_reply_is_retried_and_leaves_no_trace():
    replies = iter(["I think that", "", "Yes"])
    role = Role(Scripted(vote=lambda *_: next(replies)), RoleSettings(retries=2))
    conversation, value = asyncio.run(role.ask(Conversation("Hello."), YES_OR_NO, 0))
    assert value == "Yes"
    assert [(turn.reply, turn.fallback) for turn in conversation.turns] == [("Yes", False)]


def test_after_the_retries_comes_a_flagged_fallback_and_then_a_stop():
    client = Scripted(vote="Error 500")
    role = Role(client, RoleSettings(retries=1))
    conversation, value = asyncio.run(role.ask(Conversation("Hello."), YES_OR_NO, 0))
    assert (value, client.asked, conversation.turns[0].fallback) == ("No", 2, True)
    assert "Error" not in conversation.transcript
    with pytest.raises(Stop, match="failure_budget"):
        for seed in range(20):
            asyncio.run(role.ask(conversation, YES_OR_NO, seed))


def test_a_long_healthy_stretch_hides_no_burst_of_fallbacks():
    client = Scripted(vote="Yes")
    role = Role(client, RoleSettings(retries=0))

    async def ask(times):
        for seed in range(times):
            await role.ask(Conversation("Hello."), YES_OR_NO, seed)

    asyncio.run(ask(2000))
    client.replies["vote"] = ""
    with pytest.raises(Stop, match="21 of its latest 200"):
        asyncio.run(ask(30))
