import math
from collections import Counter

import llguidance.hf
import numpy as np
import pytest

from runtime.config.settings import Sampling
from runtime.engines.local.sampler import Sampler
from runtime.engines.tokens import CompletionRequest
from runtime.models.loading import load_tokenizer


@pytest.fixture(scope="module")
def tokenizer(qwen):
    return load_tokenizer(qwen)


@pytest.fixture(scope="module")
def vocabulary(tokenizer):
    return llguidance.hf.from_tokenizer(tokenizer)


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
def test_replies_follow_the_model_among_the_allowed_options(
    tokenizer, vocabulary, sampling, shares
):
    options = tokenizer.convert_tokens_to_ids(list("123"))  # no token holds two digits
    logits = np.full(vocabulary.vocab_size, 9, np.float32)  # it would rather say anything else
    logits[options] = np.log([0.6, 0.3, 0.1])
    drawn, end = Counter(), tokenizer.eos_token_id
    for seed in range(200):
        sampler = Sampler(
            CompletionRequest([], "[123]{10}", end, 99, sampling, seed, None), vocabulary
        )
        for _ in range(10):
            sampler.step(logits)
        assert sampler.done
        drawn.update(zip(sampler.ids, sampler.logprobs, strict=True))
    assert drawn.pop((end, 0)) == 200  # which the grammar forces
    assert len(drawn) == sum(map(bool, shares))
    for (option, logprob), count in drawn.items():
        share = shares[options.index(option)]
        assert count / 2000 == pytest.approx(share, abs=0.04)
        assert logprob == pytest.approx(math.log(share), abs=1e-5)
