import math
from collections import Counter

import llguidance.hf
import numpy as np
import pytest

from runtime.config.settings import Sampling
from runtime.engines.local.sampler import Sampler
from runtime.engines.tokens import CompletionRequest
from runtime.models.loading import load_tokenizer


@pytest.mark.parametrize(
    ("sampling", "shares"),
    [
        (Sampling(), [0.6, 0.3, 0.1]),
        (Sampling(temperature=0), [1, 0, 0]),
        (Sampling(temperature=0.5), [36 / 46, 9 / 46, 1 / 46]),
        (Sampling(top_k=2), [2 / 3, 1 / 3, 0]),
        (Sampling(top_p=0.8), [2 / 3, 1 / 3, 0]),
    ],
)
def test_replies_follow_the_model_among_the_allowed_options(qwen, sampling, shares):
    tokenizer = load_tokenizer(qwen)
    vocabulary = llguidance.hf.from_tokenizer(tokenizer)
    options = dict(zip(tokenizer.convert_tokens_to_ids(list("abc")), (0.6, 0.3, 0.1), strict=True))
    logits = np.full(
        vocabulary.vocab_size, 9, dtype=np.float32
    )  # it would rather say anything else
    logits[list(options)] = np.log(list(options.values()))
    counts = Counter()
    for seed in range(2000):
        request = CompletionRequest([], "a|b|c", tokenizer.eos_token_id, 2, sampling, seed, None)
        sampler = Sampler(request, vocabulary)
        sampler.step(logits)
        assert sampler.done
        assert sampler.surprisal == pytest.approx(-math.log(options[sampler.ids[0]]), abs=1e-5)
        counts[sampler.ids[0]] += 1
    assert [counts[option] / 2000 for option in options] == pytest.approx(shares, abs=0.04)
