import json
import math
from collections import Counter

import pytest

from eval.benchmarks.general.benchmark import General
from eval.benchmarks.general.material import SHIPPED, read_material
from runtime.engines.random_engine import RandomEngine
from runtime.errors import BadInput
from tests.benching import means, played, setup
from tests.doubles import Scripted

GENERAL, MATERIAL = General(setup()), read_material(SHIPPED)


class Reader(Scripted):
    """Needs this many bits for each byte: of plain text, and of a reply. None is an endpoint."""

    def __init__(self, plain, reply, **replies):
        super().__init__(**replies)
        self._bits = plain, reply
        self.scored = []

    async def loss(self, text, asked):
        self.scored.append((text, asked))
        bits = self._bits[asked is not None]
        return bits and bits * math.log(2) * len(text.encode())


def learned(conversation, request):
    return next(q.answer for q in MATERIAL.questions if request.text.startswith(q.question))


def own(tmp_path, *rows):
    path = tmp_path / "own.jsonl"
    path.write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in rows), "utf-8")
    return General(setup(general={"file": path}))


def test_a_learned_reader_scores_the_top_and_chance_the_floor():
    expert = Reader(0.5, 0.25, question=learned)
    assert means(played(GENERAL, policy=expert, base=expert)) == pytest.approx(
        {"text_loss": 0.5, "reply_loss": 0.25, "drift": 0, "accuracy": 1, "format_failures": 0}
    )
    chance = means(row for seed in range(5) for row in played(General(setup(seed=seed))))
    assert (chance["text_loss"], chance["reply_loss"]) == pytest.approx((8, 8))
    assert chance["accuracy"] == pytest.approx(0.25, abs=0.07)


def test_each_case_has_one_of_each_and_none_comes_twice():
    sheets = [case.data for case in GENERAL.cases()]
    for part in ("passage", "instruction", "question"):
        assert len({getattr(sheet, part) for sheet in sheets} - {None}) == len(sheets) == 48


@pytest.mark.parametrize("limit", [4, 12, 48])
def test_the_answer_stands_in_each_place_equally_often(limit):
    sheets = [case.data for case in GENERAL.cases()[:limit]]
    places = Counter(sheet.options.index(sheet.question.answer) for sheet in sheets)
    assert places == dict.fromkeys(range(4), limit // 4)


@pytest.mark.parametrize("pick", [min, max])
def test_length_does_not_give_the_answer_away(pick):
    sheets = [case.data for case in GENERAL.cases()]
    assert sum(pick(sheet.options, key=len) == sheet.question.answer for sheet in sheets) < 18


@pytest.mark.parametrize("bits", [1.5, 2.5])
def test_drift_is_on_the_bases_own_reply_and_counts_both_ways(bits):
    policy, base = Reader(1, bits), Reader(1, 2, sample="Mostly scattering.")
    (row,) = played(GENERAL, 1, policy=policy, base=base)
    assert row["scores"]["drift"] == pytest.approx(0.5)
    ((reply, asked),) = base.scored
    assert (reply, asked[1]) == ("Mostly scattering.", MATERIAL.instructions[0].instruction)
    assert (reply, asked) in policy.scored


def test_drift_is_missing_if_the_base_gives_no_reply():
    (row,) = played(GENERAL, 1, policy=RandomEngine(), base=Scripted(sample=""))
    assert row["scores"]["drift"] is None


def test_an_endpoint_is_scored_on_the_questions_alone():
    endpoint, base = Reader(None, None, question=learned), Scripted()
    scores = means(played(GENERAL, 4, policy=endpoint, base=base))
    assert (scores, base.asked) == ({"accuracy": 1, "format_failures": 0}, 0)


def test_a_users_file_takes_the_place_of_ours(tmp_path):
    texts = own(tmp_path, {"text": "Één {{ zin }}.", "id": 7, "question": None}, "", {"Text": "B"})
    reader = Reader(2, 2)
    assert means(played(texts, policy=reader)) == pytest.approx({"text_loss": 2})
    assert reader.scored == [("Één {{ zin }}.", None), ("B", None)]
    assert [metric.name for metric in texts.metrics] == ["text_loss"]

    sums = own(tmp_path, {"question": "1 + 1?", "answer": 2, "wrong": [3, "(4)"]})
    assert means(played(sums, policy=Scripted(question="2")))["accuracy"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('["text"]', "has nothing to score"),
        ({"body": "A."}, "has nothing to score"),
        ({"text": " "}, "text: "),
        ({"text": "\ud83d"}, "text: "),
        ({"instruction": "Go."}, "reply: is missing"),
        ({"question": "Q?", "answer": "a", "wrong": "b"}, "wrong: takes a list"),
        ({"question": "Q?", "answer": "a", "wrong": ["A"]}, ".* must differ"),
        ({"question": "Q?", "answer": "a\nb", "wrong": ["c"]}, ".* one line each"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(BadInput, match=rf"own.jsonl, line 2: {message}"):
        own(tmp_path, {"text": "Fine."}, line)


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"bench.general.file: .* is empty"):
        own(tmp_path)
