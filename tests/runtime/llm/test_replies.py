import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.llm.replies import Arguments, read, without_reasoning
from runtime.llm.requests import Begun, Choice, Fields, Number, Phrase, Text

DAY = Choice(("Work", "Rest", "Work out", "Café (é)"))
YES = Choice(("Yes", "No"))
MARK = Choice(("-1", "0", "1", "2"))
PLAN = Fields({"what": Choice(("Dinner", "Walk")), "day": Choice(("Monday", "Tuesday"))})
MARKS = Fields({"warmth": MARK, "effort": MARK})
OFFER = Choice(("Accept", "Decline"))
ACTING = Choice(("In character", "Out of character"))
WHO = Choice(("Dr. Lee", "Bo", "None of them"))
JOB, FEAR = Begun("I work as the", Phrase()), Begun("You can't stand", Text(1))
PRICE, SWAP = Number(0, 100), Fields({"give": Number(0, 25), "get": Number(0, 25)})
EXTEND = Arguments({"loan": Number(400, 499), "days": Number(1, 14)}, "extend_loan")
MEMBER, TOOLS = Arguments({"member": Number(300, 399)}, "get_member"), Choice(("say", "get_member"))
BRACED = Choice(("Bram {v2}", "Odile"))
FORMS = [DAY, YES, MARK, PLAN, MARKS, Fields({"options": DAY}), Text(1, 20), Text(3), Phrase()]


@pytest.mark.parametrize(
    ("form", "said", "reply"),
    [
        (DAY, '**"rest".**', "Rest"),
        (DAY, "Sure! I choose to work out today.", "Work out"),
        (DAY, "café (é)", "Café (é)"),
        (DAY, "Rest. I can't go on like this.", "Rest"),
        (DAY, '```json\n{"Answer": "work"}\n```', "Work"),
        (YES, "No, I don't want to.", "No"),
        (MARK, "The mark is -1.", "-1"),
        (MARK, "+2", "2"),
        (Choice(("A", "B")), "The answer is B.", "B"),
        (PLAN, "On Tuesday, a walk.", "Walk, Tuesday"),
        (MARKS, "2,-1", "2, -1"),
        (MARKS, "- **Effort**: 1\n- **Warmth**: 2\n\nThat makes 2 marks.", "2, 1"),
        (MARKS, "effort: 1, warmth: 0", "0, 1"),
        (MARKS, '{"effort": 1, "warmth": "0"}', "0, 1"),
        (Text(1), "Good morning", '"Good morning."'),
        (Text(1), "I would say: “Hello, Dr. Roe!” Then I wave.", '"Hello, Dr Roe!"'),
        (Text(2), "Here it is:\n\nOne day.\nTwo days?! Three days.", '"One day. Two days?"'),
        (Text(1), '"Yes," I say, "come in." I smile.', '"Yes, come in."'),
        (Text(1), 'I told him "go" <|im_end|>and left...', "\"I told him 'go' and left.\""),
        (Text(2), "It costs 3.50 now. Too dear.", '"It costs 3.50 now."'),
        (Text(1), "It costs 2.50 today.", '"It costs 2\u202450 today."'),
        (Text(1), "Am 3. Mai gehe ich. Du auch?", '"Am 3\u2024 Mai gehe ich."'),
        (Text(1), "At 5 p.m. on Jan. 5. Go.", '"At 5 p\u2024m\u2024 on Jan\u2024 5."'),
        (Text(1), "Come at 5 p.m. Bring bread.", '"Come at 5 p\u2024m."'),
        (Text(1), "Ask J. Lee, e.g. Now.", '"Ask J\u2024 Lee, e\u2024g\u2024 Now."'),
        (Text(2), "Hello. It costs 2.50.", '"Hello. It costs 2\u202450."'),
        (Text(1), "See Mt. Fuji on Mon. at five.", '"See Mt\u2024 Fuji on Mon\u2024 at five."'),
        (Text(1), "hi there. who are you?", '"hi there."'),
        (Text(1), "I have 3. Take one.", '"I have 3."'),
        (Text(2), "你好。再见。走了。", '"你好。再见。"'),
        (OFFER, "I gladly accept!", "Accept"),
        (OFFER, "I\u2019ll decline, because I can't afford it.", "Decline"),
        (OFFER, "After such a week, I choose to decline.", "Decline"),
        (OFFER, "As she is a friend, **Accept** is my choice.", "Accept"),
        (ACTING, "He never shouts.\n\n**Verdict:** out of character", "Out of character"),
        (ACTING, "That was in character.", "In character"),
        (WHO, "I pick none of them.", "None of them"),
        (WHO, "I'll go with Dr. Lee.", "Dr. Lee"),
        (JOB, "I work as the baker.", '"I work as the baker"'),
        (JOB, "Sure! I work as the **Ice Cutter**", '"I work as the Ice Cutter"'),
        (FEAR, "You can\u2019t stand noise. It hurts.", '"You can\'t stand noise."'),
        (Text(1), "So am I. Let us go.", '"So am I."'),
        (Text(1), "मैं ठीक हूँ। आप आइए।", '"मैं ठीक हूँ। आप आइए।."'),
        (Phrase(), 'The name is: "Low Tide".', '"Low Tide"'),
        *((PRICE, said, "55") for said in ("$55", "55 dollars", "55 ZUP", "I offer 55.", "$55.00")),
        (SWAP, "give 10, get 15", "10, 15"),
        (SWAP, "I get 15 and give 10.", "10, 15"),
        (EXTEND, "loan number: 402, days: 2", "402, 2"),
        (EXTEND, "Loan number: 402\nDays: 2", "402, 2"),
        (EXTEND, "loan 402, 2 days", "402, 2"),
        (EXTEND, "extend_loan(402, 2)", "402, 2"),
        (EXTEND, "`extend_loan(days=2, loan=402)`", "402, 2"),
        *(
            (MEMBER, said, "314")
            for said in ("get_member(314)", "Member number: 314", "member 314")
        ),
        (TOOLS, "get_member(314)", "get_member"),
        *(
            (BRACED, said, "Bram {v2}")
            for said in ('{"answer": "Bram {v2}"}', "I pick Bram {v2}.", "bram {V2}")
        ),
        (BRACED, '{"answer": "Odile"}', "Odile"),
        (Choice(("{}", "{a: 1}")), '{"answer": "{a: 1}"}', "{a: 1}"),
        (Choice(("{}", "{a: 1}")), "I pick {a: 1}.", "{a: 1}"),
        (Text(1), "Good day, Bram {v2}!", '"Good day, Bram {v2}!"'),
        (Text(1), '{"answer": "Good day, Bram {v2}!"}', '"Good day, Bram {v2}!"'),
    ],
)
def test_the_manner_of_a_reply_is_forgiven(form, said, reply):
    assert read(form, said, finished=True) == reply


@pytest.mark.parametrize(
    ("form", "said"),
    [
        (DAY, "Work, then rest."),
        (DAY, "I won't work."),
        (DAY, "Anything but work"),
        (DAY, "Should I rest?"),
        (DAY, "Homework"),
        (DAY, '{"error": "too much work"}'),
        (DAY, '{"answer": "Work", "answer": "Rest"}'),
        (BRACED, '{"error": "Odile"}'),
        (MARK, "1.5"),
        (MARK, "-2"),
        (MARK, "1-2"),
        (YES, "I have no idea."),
        (Choice(("A", "B")), "A hard question"),
        (Choice(("ann", "Ann")), "ANN"),
        (PLAN, "Dinner"),
        (PLAN, "Dinner, Monday or Tuesday"),
        (MARKS, "1 for effort and 2 for warmth"),
        (MARKS, "warmth: 1\neffort: 2\nwarmth: 0"),
        (Text(1), '{"error": "Overloaded."}'),
        (Text(1), ""),
        (OFFER, "I refuse to accept."),
        (OFFER, "I refuse to **Accept**."),
        (OFFER, "I refuse to... accept."),
        (OFFER, "I'm too tired to accept."),
        (OFFER, "I wish I could accept."),
        (OFFER, "I'd hate to decline."),
        (OFFER, "I was going to accept."),
        (OFFER, "I would accept. Sadly I am away."),
        (OFFER, "Accept, my foot!"),
        (OFFER, "What I won't do:\n\nAccept"),
        (OFFER, '"Accept" is the last thing on my mind.'),
        (ACTING, "That is hardly in character."),
        (ACTING, "In character: no"),
        (WHO, "Anyone other than Bo."),
        (PLAN, "I am too busy for a walk on Monday."),
        (JOB, "I am unable to help"),
        *((PRICE, said) for said in ("55 cents", "55%", "$55k", "55 OFF", "$55.50", "-$55")),
        *((PRICE, said) for said in ("$55 or $60", "I offer 55 less.", "I won't offer 55.")),
        *((PRICE, said) for said in ("You offer 55.", "$1,000", "1.000", "I offer 55?")),
        *((SWAP, said) for said in ("You give 10, get 15", "give 10 or get 15", "15 Y, 10 X")),
        (SWAP, "give 10, get 15, give 12"),
        (EXTEND, "cancel_loan(402, 2)"),
        (EXTEND, "extend_loan(402, 2) or extend_loan(402, 3)"),
        (MEMBER, "call_manager(314)"),
    ],
)
def test_nothing_is_guessed(form, said):
    assert read(form, said, finished=True) == ""


def test_a_reply_that_ran_out_counts_only_as_far_as_it_is_whole():
    assert read(DAY, "Work", finished=False) == ""  # it could have become "Work out"
    assert read(DAY, "Rest. After such a week I", finished=False) == "Rest"
    assert read(MARKS, "warmth: 1\neffort: 2\nThe reason is", finished=False) == "1, 2"
    assert read(Text(2), "I slept. Then I", finished=False) == '"I slept."'
    assert read(Text(2), "Then I", finished=False) == ""


def test_a_sentence_that_is_too_long_is_flagged():
    form = Text(1, length=20)
    assert form.cut_off(read(form, "And so on and so on and so on.", finished=True))


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("<think>Work?</think>\nRest", ("Work?", "Rest")),
        ("Work?</think>Rest", ("Work?", "Rest")),
        ("<thinking>Work", ("Work", "")),
    ],
)
def test_reasoning_is_never_the_reply(content, parts):
    assert without_reasoning(content) == parts


_PIECES = [*DAY.options, *MARK.options, *'"{}<>:,.!?\n\x00 ', "warmth", "effort:", "Monday", "so"]
_PIECES += [f"{JOB.start} ", f"{FEAR.start} "]


@given(
    st.sampled_from([*FORMS, JOB, FEAR, PRICE, SWAP, EXTEND, MEMBER]),
    st.text() | st.lists(st.sampled_from(_PIECES)).map("".join),
    st.booleans(),
)
def test_whatever_is_said_reads_as_valid_or_as_nothing(form, said, finished):
    reply = read(form, said, finished)
    assert not reply or re.fullmatch(form.regex, reply)


@given(st.sampled_from(FORMS), st.integers())
def test_a_valid_reply_reads_as_itself_plain_and_in_json(form, seed):
    reply = form.random(random.Random(seed))
    value = form.value(reply)
    as_json = json.dumps(value if isinstance(value, dict) else {"answer": value})
    assert read(form, reply, True) == reply
    assert form.value(read(form, as_json, True)) == value
