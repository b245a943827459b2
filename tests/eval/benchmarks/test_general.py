import json
import math
from collections import Counter
from statistics import fmean, stdev

import pytest

from eval.benchmarks import playing
from eval.benchmarks.general import drift
from eval.benchmarks.general.benchmark import General
from eval.benchmarks.general.material import SHIPPED, read_material
from runtime.config.settings import RoleSettings
from runtime.engines.pool import EnginePool
from runtime.errors import BadInput
from runtime.tasks import together
from tests import tiny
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
        {"text_loss": 0.5, "reply_loss": 0.25, "accuracy": 1, "format_failures": 0}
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


def exact_kl(base, adapted, prompt, end):
    """KL(base || adapted) over replies of up to two tokens, from the whole distributions."""
    import torch

    with torch.no_grad():
        ids = torch.tensor([[*prompt, first] for first in range(base.config.vocab_size)])
        p, q = (m(ids, logits_to_keep=2).logits.log_softmax(-1) for m in (base, adapted))
    steps = (p.exp() * (p - q)).sum(-1)
    goes_on = p[0, 0].exp().index_fill(0, torch.tensor(end), 0)
    return float(steps[0, 0] + goes_on @ steps[:, 1])


def test_drift_averages_to_the_exact_kl_however_the_role_samples(qwen, tmp_path, monkeypatch):
    monkeypatch.setattr(drift, "TOKENS", 2)
    adapter, asked = tiny.adapter(qwen, tmp_path / "adapter", 1, scale=0.1), ("Be kind.", "Hi.")
    greedy = RoleSettings(model=qwen, dtype="float32", sampling={"temperature": 0, "top_k": 1})
    with EnginePool(tmp_path / "log") as pool:
        roles = pool.run(pool.serve([greedy.with_adapter(adapter), greedy]))
        policy, base = (role.client for role in roles)
        samples = pool.run(together(drift.kl_to_base(policy, base, asked, n) for n in range(600)))
        assert pool.run(drift.kl_to_base(base, base, asked, 0)) == 0
        table = dict(zip(("policy", "base"), roles, strict=True))
        assert pool.run(playing.play(GENERAL, GENERAL.cases()[0], table))["scores"]["drift"] > 0
    models = tiny.load(qwen), tiny.load(qwen, adapter)
    exact = exact_kl(*models, base.chat.start(*asked), base.chat.end)
    error = stdev(samples) / len(samples) ** 0.5
    assert min(samples) >= 0 and abs(fmean(samples) - exact) < 3 * error < 0.3 * exact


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
