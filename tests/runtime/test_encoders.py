import asyncio
import threading

import numpy as np
import pytest
import torch

from runtime.errors import BadInput
from runtime.models import encoders
from runtime.models.encoders import SentenceEncoder
from runtime.tasks import together
from training.run.inputs import encoder_digests
from training.settings import load_settings


def test_concurrent_texts_make_one_batch_off_the_loop_and_are_cached(monkeypatch):
    batches = []

    class Model:
        def encode(self, texts, **options):
            assert threading.current_thread() is not threading.main_thread()
            batches.append(texts)
            return np.array([[len(text)] for text in texts])

    monkeypatch.setattr(encoders, "load_encoder", lambda name: Model())
    monkeypatch.setattr(encoders, "_CACHED", 2)
    encoder = SentenceEncoder("any")
    found = asyncio.run(together(map(encoder.encode, (["a", "bb"], ["ccc", "a"]))))
    assert [vectors.rows.ravel().tolist() for vectors in found] == [[1, 2], [3, 1]]
    asyncio.run(encoder.encode(["a", "bb", "ccc"]))
    assert batches == [["a", "bb", "ccc"], ["a"]]


def test_a_run_knows_the_encoder_that_it_uses_by_its_weights(monkeypatch):
    def digests(*overrides):
        encoders.encoder_digest.cache_clear()
        return encoder_digests(load_settings("quickstart", overrides))

    monkeypatch.setattr(encoders, "load_encoder", lambda name: torch.nn.Linear(2, 2))
    assert digests() == {} and digests("mind.recall=1") != digests("mind.recall=1")
    encoders.encoder_digest.cache_clear()


def test_the_real_encoder_finds_meaning_without_shared_words(tmp_path):
    encoder = SentenceEncoder("sentence-transformers/all-MiniLM-L6-v2")
    texts = ["I mended a fishing net.", "Ann is giving a party.", "Who holds a celebration?"]
    vectors, query = asyncio.run(together(map(encoder.encode, (texts, texts[2:]))))
    net, party, itself = vectors.cosines(query)
    assert net + 0.1 < party < itself == pytest.approx(1)
    with pytest.raises(BadInput, match=r"mind.encoder: can't load"):
        asyncio.run(SentenceEncoder(str(tmp_path)).encode(["a"]))
