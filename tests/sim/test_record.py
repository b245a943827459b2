"""A week's file holds the week's rows, and a damaged one is refused with the reason."""

import math
from codecs import BOM_UTF8
from dataclasses import replace

import pytest

from runtime.errors import BadInput
from runtime.llm.conversation import Conversation, Span, Turn
from runtime.store.files import read_jsonl
from sim.record import RECORD_VERSION, Node, Trajectory, Week, read_week, week_rows, write_week
from tests.doubles import resident

_SPAN = Span((1, 2), logprobs=(-1e-7, -math.inf))
_TURN = Turn("words", "Well?\n", '"Ol\u00e1\u2028."', True, True, spans=(_SPAN,))
_LIFE = Trajectory("Ann", resident(), (), Conversation("Hello.", (_TURN,)))
WEEK = Week(Node("world", 1), {"Ann": _LIFE, "Bob": replace(_LIFE, resident="Bob")})


@pytest.fixture
def path(tmp_path):
    write_week(tmp_path, WEEK)
    return WEEK.node.path(tmp_path)


def test_a_week_is_written_as_its_rows_and_read_back(path):
    assert read_jsonl(path, RECORD_VERSION) == list(week_rows(WEEK))
    assert read_week(path) == WEEK


def test_a_file_that_an_editor_saved_still_reads(path):
    path.write_bytes(BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_week(path) == WEEK


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda raw: raw[:-9], "line 2: damaged"),
        (lambda raw: raw.replace(b'\n{"version":1', b'\n{"version":2'), "line 2: has format"),
        (lambda raw: raw.replace(b"Bob", b"B\xffb"), "line 2: not UTF-8"),
        (lambda raw: raw.replace(b'"state"', b'"other"'), "not a whole week"),
        (lambda raw: raw.partition(b"\n")[0], "not a whole week"),
        (lambda raw: b"", "not a whole week"),
    ],
)
def test_a_damaged_file_is_refused_with_the_reason(path, damage, cause):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BadInput, match=cause):
        read_week(path)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(BadInput, match="can't be read"):
        read_week(tmp_path / "week.jsonl")
