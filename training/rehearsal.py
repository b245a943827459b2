"""A few weeks lived without the model, so that a fault in a prompt or its length shows at once."""

import asyncio
from collections.abc import Callable, Iterable

from runtime.asks import Ask
from runtime.engines.uniform import RandomEngine
from runtime.roles import Role
from runtime.threads import Thread, Turn
from sim.casts import Cast, Pool
from sim.rules import settle_in
from sim.week import Society
from sim.wording import Prompts
from training.settings import Settings

_WEEKS = 6  # enough to fill the diary, and to meet somebody


class _Understudy(RandomEngine):
    """Lays random replies out as the model's would be, which refuses a turn that doesn't fit."""

    def __init__(self, lay_out: Callable[[Thread, Ask[object], str], Turn]) -> None:
        self._lay_out = lay_out

    async def reply(self, thread: Thread, ask: Ask[object], seed: int) -> Turn:
        turn = await super().reply(thread, ask, seed)
        return self._lay_out(thread, ask, turn.reply)


def rehearse(settings: Settings, prompts: Prompts, pools: Iterable[Pool]) -> None:
    """With the two longest personas of each pool."""
    policy = settings.policy
    voice = RandomEngine()
    if policy.engine != "random":
        from runtime.chat import ChatFormat
        from runtime.layout import Layout
        from runtime.models import load_tokenizer

        chat = ChatFormat(load_tokenizer(policy.model), policy)
        voice = _Understudy(Layout(chat, policy).dictate)
    society = Society(settings.world, prompts, Role(voice, policy))

    async def live(cast: Cast) -> None:
        residents = settle_in(cast)
        for week in range(1, _WEEKS + 1):
            seeds = {name: 2 * week + number for number, name in enumerate(cast.names)}
            lives = await society.live_week(cast, week, residents, seeds, lambda _: None)
            residents = {name: life.state for name, life in lives.items()}

    for pool in pools:
        longest = sorted(pool.personas, key=lambda p: len(p.about + p.goal.text))[-2:]
        asyncio.run(live(Cast("rehearsal", 0, pool.world, {p.name: p for p in longest})))
