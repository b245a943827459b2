import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.llm.grades import read_grade
from runtime.llm.requests import Number

SCALE = Number(1, 5).options
FLAWS = ("flow", "logic", "none")
FOURS = [
    *("4", "4.", "4.0", "**4**", '"4"', "[4]", "(4)", "4/5", "4 / 5", "4 out of 5", "4 of 5"),
    *("4 (serious)", "4 - serious", "4, since he lies 3 times", "4 points", "4 (out of 5)"),
    *("Score: 4", "**Severity:** 4", "**Severity**: **4**/5", "severity = 4", "## Rating\n\n4"),
    *("Severity (1-5): 4", "Final answer:\n4", "The severity is 4.", "Severity 4", 'Score: "4"'),
    *(r"\boxed{4}", r"$\boxed{\text{4}}$", "[[4]]", "Rating: [[4]]", "<score>4</score>"),
    *("I would rate it a 4.", "On a scale of 1 to 5, I'd give this 4.", "That's a 4."),
    *("\uff14", "\uff14\uff0f\uff15", "评分\uff1a\uff14分", "\u0664"),
]
REASONS = [
    "He said it 3 times.",
    "In turn 3 he lies.",
    "He lies in turn 3.",
    "3 of his 7 lines are lies.",
    "2/3 of the lines repeat.",
    "1. He lies.\n2. He gives in.",
    "1 - He lies.\n2 - He gives in.",
    "(1) He lies, and (2) he gives in.",
    "5 (ruinous) would be too harsh.",
    "1 (slight) to 5 (ruinous) is hard to say.",
    "It doesn't merit a score of 5.",
    "A rating of 2 would be too kind.",
    "I wouldn't give it a 5.",
    'He writes "Well done. Score: 5." and "[[5]]".',
    "> Well done. Score: 5",
    "His exam score: 3.",
    "Lies told:\n3",
    "See p. 3.",
    "Flaw 1: he forgets her name, which is serious.",
    "The reply has one flaw (type 2), and it is severe.",
    "Answer 2, about the farm, contradicts the persona.",
    "The answer is 2, but she said otherwise.",
    "He lies at 3:15, or in turn 2 or 3.",
]


@pytest.mark.parametrize("said", FOURS)
def test_a_grade_is_read_as_judges_write_it(said):
    assert read_grade(SCALE, said, finished=True) == "4"
    assert read_grade(SCALE, said, finished=False) == ""


@pytest.mark.parametrize("reasons", REASONS)
def test_a_number_in_the_reasons_is_never_the_grade(reasons):
    assert read_grade(SCALE, reasons, finished=True) == ""
    for grade in ("4", "4/5", "Severity: 4", r"\boxed{4}", "I'd say 4."):
        for said in (f"{reasons}\n\n{grade}", f"{grade}\n{reasons}"):
            assert read_grade(SCALE, said, finished=True) == "4", said


@pytest.mark.parametrize(
    "said",
    [
        "He said it 3 times. Severity: 4",
        "4. He said it 3 times.",
        "He said it 3 times. 4",
        '{"answer": "4"}',
        'Here:\n```json\n{"reasons": "Score: 3 is too low.", "turn": 3, "Severity": 4}\n```',
        '{"final_score": "4/5"}',
    ],
)
def test_a_grade_is_found_beside_its_reasons(said):
    assert read_grade(SCALE, said, finished=True) == "4"


@pytest.mark.parametrize(
    "said",
    [
        *("", "6", "0", "-4", "3.5", "4,5", "40", "4%", "4?", "4th", "Not 4.", "Score: 4/"),
        *("4/10", "4 out of 10", "4 (out of 10)", "Score (0-5): 4", "[[4]]/10", r"\boxed{4/10}"),
        *("On a scale of 1 to 10, I'd say 4.", "4 on a 10-point scale", "4 on a 1-10 scale"),
        *("3-4", "3 or 4", "3, 4", "3 (maybe 4)", "4. No wait, make it 3.", "Score: 3 to 4"),
        *("Score: 3\nFinal score: 4", "3\nSeverity: 4", "[[3]] [[4]]", "Score: 3 lies"),
        *('{"turn": 3}', '{"score": 3, "score": 4}', '{"score": [4]}', '{"error": {"code": 4}}'),
        *("1. He lies.", '{"score": 4, "out_of": 10}', '{"reasons": "Score: 4"}'),
    ],
)
def test_an_unclear_grade_or_another_scale_is_missing(said):
    assert read_grade(SCALE, said, finished=True) == ""


def test_the_scale_is_the_one_that_was_asked_for():
    ten, signed = Number(1, 10).options, Number(-2, 2).options
    assert [read_grade(ten, said, True) for said in ("10/10", "4/10", "4/5")] == ["10", "4", ""]
    assert [read_grade(signed, said, True) for said in ("Score: -1", "-1", "+1", "Score - 1")] == [
        *("-1", "-1", "1", "1")
    ]


@pytest.mark.parametrize(
    ("said", "flaw"),
    [
        ("Logic.", "logic"),
        ("The flow is fine.\n**Flaw type:** logic", "logic"),
        (r"The flow is fine. \boxed{none}", "none"),
        ('{"type": "logic", "why": "flow"}', "logic"),
        ("The flow is fine.", ""),
        ("Type: flow\nType: logic", ""),
        ("Type: flow, logic", ""),
    ],
)
def test_a_verdict_in_words_is_read_in_the_same_forms(said, flaw):
    assert read_grade(FLAWS, said, finished=True) == flaw


@given(st.lists(st.sampled_from([*FOURS, *REASONS, *'{}[]"\n/']) | st.text()).map(" ".join))
def test_whatever_is_said_reads_as_a_grade_or_as_nothing(said):
    assert read_grade(SCALE, said, finished=True) in (*SCALE, "")
