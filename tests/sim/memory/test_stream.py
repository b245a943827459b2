import asyncio
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.models.encoders import LexicalEncoder
from sim.memory import stream as streams
from sim.memory.stream import KINDS, Memory, Stream

LEXICAL = LexicalEncoder()


def retrieve(stream, query, now, count, **options):
    return [m.id for m in asyncio.run(stream.retrieve(query, now, count, LEXICAL, **options))]


def state(stream):
    return [(memory, stream.last_access(memory.id)) for memory in stream], stream.unreflected


def test_the_memories_since_any_id_are_found_across_pages(monkeypatch):
    monkeypatch.setattr(streams, "_PAGE", 3)
    stream = Stream()
    for _ in range(8):
        stream.add(Memory("observation", "rain", 0, 1))
        for first in range(len(stream) + 1):
            assert stream.since(first) == list(stream)[first:]


def test_a_ranking_worked_out_by_hand():
    stream = Stream()
    stream.add(Memory("observation", "party tonight", 0, 1))
    stream.add(Memory("reflection", "boats sink", 100, 9))
    stream.add(Memory("plan", "party hats sell well", 200, 5))
    # Recency .367, .606, 1 scales to 0, .377, 1; importance to 0, 1, .5; relevance .707, 0, .5
    # to 1, 0, .707. The sums are 1, 1.377 and 2.207.
    assert retrieve(stream, "the party", 200, 3, touch=False) == [2, 1, 0]
    assert [stream.last_access(id) for id in range(3)] == [0, 100, 200]
    assert retrieve(stream, "party", 200, 3, hidden=["plan"], touch=False) == [1, 0]
    assert retrieve(stream, "party", 400, 3, hidden=KINDS) == []
    assert retrieve(stream, "party", 400, 3, first=1) == [0]
    # Recency is now 1, 0, .186, and the sums are 2, 1 and 1.393.
    assert retrieve(stream, "party", 400, 3) == [0, 2, 1]


def oracle(memories, accessed, query, now):
    def scaled(values):
        return [(v - min(values)) / (max(values) - min(values) or 1) for v in values]

    bags, wanted = [set(m.text.split()) for m in memories], set(query.split())
    relevance = [len(bag & wanted) / math.sqrt(len(bag) * len(wanted) or 1) for bag in bags]
    recency = [0.995 ** (now - accessed[m.id]) for m in memories]
    parts = map(scaled, (recency, [m.importance for m in memories], relevance))
    return {m.id: sum(three) for m, *three in zip(memories, *parts, strict=True)}


TEXTS = st.lists(st.sampled_from(["fish", "net", "rain", "party"]), max_size=3).map(" ".join)
ADD = st.tuples(st.just("add"), TEXTS, st.sampled_from(KINDS), st.integers(1, 10))
HIDDEN = st.sets(st.sampled_from(KINDS), max_size=1)
ASK = st.tuples(st.just("ask"), TEXTS, HIDDEN, st.integers(1, 4))
STEPS = st.tuples(st.integers(0, 3), st.one_of(ADD, ASK, st.just(("fork", "", "", 0))))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(STEPS, min_size=15, max_size=50))
def test_forks_retrieve_as_separate_plain_lists_would(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "_PAGE", 3)
        branches = [(Stream(), [], [], Stream())]
        for step, (which, (action, text, kind, number)) in enumerate(steps):
            stream, memories, accessed, _ = branches[which % len(branches)]
            now = 30 * step
            if action == "fork":
                branches.append((stream.fork(), [*memories], [*accessed], stream.fork()))
            elif action == "add":
                memories.append(stream.add(Memory(kind, text, now, number)))
                accessed.append(now)
            else:
                scores = oracle([m for m in memories if m.kind not in kind], accessed, text, now)
                found = retrieve(stream, text, now, number, hidden=kind)
                best = sorted(scores.values(), reverse=True)[:number]
                assert [scores[id] for id in found] == pytest.approx(best, abs=1e-5)
                for id in found:
                    accessed[id] = now
        for stream, memories, accessed, start in branches:
            assert state(stream)[0] == list(zip(memories, accessed, strict=True))
            start.replay(stream.growth)
            assert state(start) == state(stream)
