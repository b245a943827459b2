"""What the policy in training makes of recorded turns: its distances, and what it would choose."""

from collections.abc import Iterable

import torch
from torch import Tensor

from training.trainer.batch import Batch
from training.trainer.losses import kl_estimate, log_ratio


def distances(batches: Iterable[Batch], clip: float) -> dict[str, float]:
    """Returns means over the tokens at which the sampler had a choice. It needs the base's scores.

    The measures against the sampler are missing if its log-probabilities weren't recorded.
    """
    found: dict[str, list[Tensor]] = {}
    for batch in batches:
        for name, values in _by_token(batch, clip).items():
            found.setdefault(name, []).append(values)
    joined = {name: torch.cat(parts).float() for name, parts in found.items()}
    return {name: float(values.mean()) for name, values in joined.items() if len(values)}


def _by_token(batch: Batch, clip: float) -> dict[str, Tensor]:
    assert batch.base_scores is not None
    own, base = (batch.tempered(s).log_softmax(-1) for s in (batch.scores, batch.base_scores))
    allowed = own.isfinite()
    is_open = allowed.sum(-1) > 1
    moved = log_ratio(batch)[is_open & ~batch.sampler_logprobs.isnan()]
    return {
        "kl": (own.exp() * (own - base)).where(allowed, 0).sum(-1)[is_open],
        "entropy": -(own.exp() * own).where(allowed, 0).sum(-1)[is_open],
        "sampler_gap": moved.abs(),
        "sampler_kl": kl_estimate(moved),
        "clip_share": (moved.exp() - 1).abs() > clip,
    }


def option_probabilities(batch: Batch) -> list[list[float]]:
    """Returns, for each turn, how likely each alternative is among them. For words it is empty.

    In a reply of several choices, an alternative stands for all replies that first depart from the
    given one as it does.
    """
    logprobs = batch.options(batch.scores).logprobs
    by_turn: dict[int, list[float]] = {}  # by the turn's first row
    for (_, turn, decision), row in zip(batch.decisions, logprobs.exp().tolist(), strict=True):
        given = decision.alternatives[0]
        certain = [float(number == given) for number in range(len(turn.alternatives))]
        shares = by_turn.setdefault(turn.tokens.start, certain)
        reached, shares[given] = shares[given], 0
        for number, probability in zip(decision.alternatives, row, strict=False):
            shares[number] += reached * probability
    return [[float(f"{p:.4g}") for p in by_turn.get(turn.tokens.start, [])] for turn in batch.turns]
