"""The formulas of `coser`, against the stored results of its authors and against plain sums."""

import math
from collections import Counter
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval.benchmarks.coser.judging import score
from eval.benchmarks.coser.messages import Message, conversation, without_thoughts
from eval.benchmarks.coser.overlap import bleu, bleu_words, common_length, rouge_l, rouge_words

STORED = [
    (11, [10, 11, 15, 10], [66.5, 61.5, 41.5, 66.5]),
    (5, [7, 14, 12, 5], [72.5, 37.5, 47.5, 82.5]),
    (13, [12, 12, 11, 6], [59.5, 59.5, 64.5, 89.5]),
]


def test_the_stored_scores():
    scores = [[score([total], acted) for total in sums] for acted, sums, _ in STORED]
    assert scores == [expected for *_, expected in STORED]
    assert fmean(map(fmean, scores)) == pytest.approx(62.4167, abs=5e-5)
    assert (score([], 20), score([10, 10, 10], 2)) == (100, 0)


@pytest.mark.parametrize(
    ("common", "played", "original", "stored"),
    [(30, 689, 139, 0.07246377), (35, 498, 163, 0.10590015), (27, 626, 111, 0.07327001)],
)
def test_the_stored_rouge_l(common, played, original, stored):
    texts = "a " * common + "b " * (played - common), "c " * (original - common) + "a " * common
    assert rouge_l(*texts) == pytest.approx(stored, abs=1e-8)


def test_rouge_l_keeps_case_and_splits_after_a_question_mark():
    closed = ["so?\u201d", "no?\u2019"]
    assert rouge_words(f"Who?Me?! {' '.join(closed)}") == ["Who?", "Me?", "!", *closed]
    assert rouge_l("Yes", "yes") == rouge_l("", "yes") == 0


@given(st.text("abc", max_size=80), st.text("abcd", max_size=80))
def test_the_common_length_is_the_table_s(one, other):
    row = [0] * (len(other) + 1)
    for a in one:
        above, row = row, [0]
        for place, b in enumerate(other):
            row.append(above[place] + 1 if a == b else max(above[place + 1], row[-1]))
    assert common_length(one, other) == row[-1]


@given(*[st.lists(st.sampled_from(["ab", "cd"]), max_size=30)] * 2)
def test_bleu_is_its_definition(played, original):
    def grams(words, n):
        return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))

    shared = [(grams(played, n) & grams(original, n)).total() for n in (1, 2, 3, 4)]
    expected = 0
    if all(shared):
        precision = math.prod(count / (len(played) - i) for i, count in enumerate(shared))
        expected = min(1, math.exp(1 - len(original) / len(played))) * precision**0.25
    assert bleu(" ".join(played), " ".join(original)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Go home. (He goes.) I can't!", "go home . ( he goes . ) i ca n't !"),
        ("Ann: No.\n\nBob: It's 3.5", "ann : no . bob : it 's 3.5"),
        ("'Twere well, 'a said", "'twere well , ' a said"),
    ],
)
def test_bleu_s_words(text, words):
    assert bleu_words(text) == words.split()


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("[a] Yes (nods) [b] no. [c]", "Yes (nods)  no."),
        (" One \n\n[a]\n Two ", "One\nTwo"),
        ("[a\nb] Yes", "Yes"),
        ("Yes [a [b] c] no", "Yes  no"),
        ("Yes [never\nclosed", "Yes"),
    ],
)
def test_thoughts_are_removed(said, heard):
    assert without_thoughts(said) == heard


def test_a_conversation_names_each_speaker_once():
    said = [("Ann", "[a] Ann: Hi"), ("Environment", "A sign: [shut]"), ("Bob", "[b]")]
    messages = [Message(character=name, message=text) for name, text in said]
    assert conversation(messages) == "Ann: Hi\n\nEnvironment: A sign: [shut]\n\nBob:"
