"""Overlap between texts, in scripts without spaces and in others that aren't Latin."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval.benchmarks.coser.benchmark import Coser
from eval.benchmarks.coser.overlap import bleu_words
from eval.benchmarks.coser.scenes import SHIPPED
from eval.benchmarks.interview.likeness import alike, names
from eval.benchmarks.writing_systems import needs_spaces, with_spaces
from tests.benching import played, setup
from tests.doubles import Scripted

# A sentence, the same with one word changed, and another.
SENTENCES = {
    "Chinese": (
        "我明天早上要去市场买新鲜的鱼。",
        "我后天早上要去市场买新鲜的鱼。",
        "他的马病了很久。",
    ),
    "Japanese": (
        "明日は市場でコーヒーを買います。",
        "今日は市場でコーヒーを買います。",
        "馬が病気だ。",
    ),
    "Thai": ("พรุ่งนี้ฉันจะไปซื้อปลาที่ตลาดใกล้บ้าน", "วันนี้ฉันจะไปซื้อปลาที่ตลาดใกล้บ้าน", "ม้าของเขาป่วยมานานแล้ว"),
    "Hindi": (
        "मैं कल बाज़ार से ताज़ी मछली लाऊँगा।",
        "मैं आज बाज़ार से ताज़ी मछली लाऊँगा।",
        "माँ ली तेज़ मोज़े बेर सी।",
    ),
    "Korean": (
        "나는 내일 아침 시장에 생선을 사러 간다.",
        "너는 내일 아침 시장에 생선을 사러 간다.",
        "그의 말이 아프다.",
    ),
}


def in_one_line(tmp_path, line):
    """The benchmark with one scene, in which everybody says this line."""
    scene = json.loads(SHIPPED.read_text("utf-8"))[0]
    scene["dialogues"] = [said | {"message": line} for said in scene["dialogues"]]
    (tmp_path / "own.json").write_text(json.dumps([scene]))
    return Coser(setup(data=tmp_path / "own.json", coser={"director": "scripted"}))


@pytest.mark.parametrize("language", SENTENCES)
def test_a_near_copy_overlaps_much_more_than_another_sentence(language, tmp_path):
    original, near, other = SENTENCES[language]
    assert alike(original, near) and not alike(original, other)
    benchmark = in_one_line(tmp_path, original)
    (close,), (far,) = (played(benchmark, policy=Scripted(act=line)) for line in (near, other))
    for metric in ("bleu", "rouge_l"):
        assert close["scores"][metric] > far["scores"][metric] + 0.25


def test_only_scores_that_have_changed_no_longer_pair(tmp_path):
    english = Coser(setup(coser={"director": "scripted"})).conditions()
    assert all(key.startswith("bench.coser.") for key in english)
    assert in_one_line(tmp_path, SENTENCES["Korean"][0]).conditions() == english
    assert in_one_line(tmp_path, SENTENCES["Thai"][0]).conditions() != english


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann说「好」。", "ann 说 「 好 」 。"),
        ("ที่นี่มีน้ำ", "ที่ นี่ มี น้ำ"),
        ("मैं ठीक हूँ।", "मैं ठीक हूँ ।"),
        ("كيف حالك؟", "كيف حالك ؟"),
        ("나는 간다.", "나는 간다 ."),
    ],
)
def test_a_character_keeps_its_marks_and_a_word_loses_its_stop(text, words):
    assert bleu_words(with_spaces(text)) == words.split()


@pytest.mark.parametrize(
    ("text", "name", "named"),
    [
        ("我见到了小明和他的狗", "小明", True),
        ("我见到了Ann和Bo", "ann", True),
        ("我见到了Anna", "Ann", False),
        ("ฉันเจอสมชายที่ตลาด", "สมชาย", True),
        ("민수가 왔다", "민수", True),
        ("राम आया", "राम", True),
        ("रामू आया", "राम", False),
    ],
)
def test_a_name_is_found_where_no_space_marks_it(text, name, named):
    assert names(text, name) == named


@given(
    st.text("ab1_ é'-.\u2014\u201c\u2026", max_size=12), st.text("ab é'.", min_size=1, max_size=3)
)
def test_latin_text_is_split_as_ever(text, name):
    assert not needs_spaces(text)
    assert names(text, name) == bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
