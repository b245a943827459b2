"""Estimates the KL divergence between the base's replies to a prompt and the policy's."""

import math

from runtime.llm.roles import ModelClient, TokenScorer

TOKENS = 32  # of a reply, as far as it is compared


async def kl_to_base(
    policy: ModelClient, base: ModelClient, asked: tuple[str, str], seed: int
) -> float | None:
    """Returns an unbiased estimate of KL(base || policy) over the start of a reply, in nats.

    With r the policy's probability of a token over the base's, -log r averages to that token's KL
    under the base's sampling. Adding r - 1, which averages to 0, keeps each term from going below
    zero. It returns None if the engine has no tokens.
    """
    if not (isinstance(policy, TokenScorer) and isinstance(base, TokenScorer)):
        return None
    reply = await base.sample(asked, TOKENS, seed)
    pairs = zip(await policy.logprobs(asked, reply), await base.logprobs(asked, reply), strict=True)
    log_ratios = [of_policy - of_base for of_policy, of_base in pairs]
    return sum(math.expm1(log_ratio) - log_ratio for log_ratio in log_ratios)
