"""Weeks lived without the model, so that a fault in a prompt or a reward shows at once."""

import asyncio
from collections.abc import Callable, Sequence

from reward.rewards import load_reward
from reward.settings import SHIPPED
from runtime.config.settings import RoleSettings
from runtime.engines.random_engine import RandomEngine
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Request
from runtime.llm.roles import Role
from runtime.models.encoders import SentenceEncoder, load_encoder
from sim.memory.recollection import Faculties
from sim.memory.settings import MindSettings
from sim.memory.stream import Stream
from sim.record import Node, Week
from sim.state.rules import settle_in
from sim.templates import Prompts
from sim.town.clock import TownClock
from sim.week.clock import Society
from sim.worlds import casts
from sim.worlds.casts import Cast, Pool
from training.settings import Settings, load_settings

_WEEKS = 6  # enough to fill the diary, and to meet somebody
_RESIDENTS = 8  # enough for groups, and for most things to happen to somebody


class _Understudy(RandomEngine):
    """Lays random replies out as the model's would be, which refuses a turn that doesn't fit."""

    def __init__(self, lay_out: Callable[[Conversation, Request[object], str], Turn]) -> None:
        self._lay_out = lay_out

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        turn = await super().reply(conversation, request, seed)
        return self._lay_out(conversation, request, turn.reply)


def _understudy(role: RoleSettings) -> Role:
    if not role.has_tokenizer:
        return Role(RandomEngine(), role)
    from runtime.llm.chat import ChatFormat
    from runtime.llm.layout import Layout
    from runtime.models.loading import load_tokenizer

    chat = ChatFormat(load_tokenizer(role.model), role)
    return Role(_Understudy(Layout(chat, role).dictate), role)


def preflight(settings: Settings, prompts: Prompts, pools: Sequence[Pool]) -> None:
    mind = settings.mind
    encoder = Faculties.of(mind, settings.policy).encoder
    if isinstance(encoder, SentenceEncoder) and (mind.recall or mind.reflection):
        load_encoder(encoder.name)
    _try_lengths(settings, prompts, pools)
    if settings.world.clock == "town":
        _try_town(settings, prompts, pools)
    chance = Role(RandomEngine(), settings.policy)
    (cast,) = casts.draw(pools, 1, min(_RESIDENTS, len(pools[0].personas)), "rehearsal")
    if settings.world.prompts:
        every_stage = load_settings("decade", ["world.year=2"]).world
        every_faculty = Faculties(MindSettings(recall=1, reflection=True, importance="model"))
        _live(Society(every_stage, prompts, chance, chance, every_faculty), cast, _WEEKS)
    if settings.reward.name not in SHIPPED:
        weeks = min(settings.world.weeks, settings.world.year)
        if settings.accept.forks:
            weeks = min(settings.world.weeks, settings.fork.window) + settings.fork.lookahead
        load_reward(settings.reward)(_live(Society(settings.world, prompts, chance), cast, weeks))


def _try_lengths(settings: Settings, prompts: Prompts, pools: Sequence[Pool]) -> None:
    """With the two longest personas of each pool."""
    referee = settings.referee.role(settings.policy)
    roles = _understudy(settings.policy), _understudy(referee) if referee else None
    faculties = Faculties(settings.mind, room=settings.policy.context)
    for pool in pools:
        _live(Society(settings.world, prompts, *roles, faculties), _longest(pool), _WEEKS)


def _try_town(settings: Settings, prompts: Prompts, pools: Sequence[Pool]) -> None:
    """A day of the two longest personas of each pool. It also finds a map that has no way."""
    referee = settings.referee.role(settings.policy)
    roles = _understudy(settings.policy), _understudy(referee) if referee else None
    faculties = Faculties(settings.mind, room=settings.policy.context)
    for pool in pools:
        clock = TownClock(Society(settings.world, prompts, *roles), settings.town, faculties)
        cast = _longest(pool)
        streams, seeds = {n: Stream() for n in cast.names}, Node(cast.name, 1).seeds(cast)
        asyncio.run(clock.live(cast, 1, settle_in(cast), streams, seeds, lambda share: None))


def _longest(pool: Pool) -> Cast:
    longest = sorted(pool.personas, key=lambda p: len(p.about + p.goal.text))[-2:]
    return Cast("rehearsal", 0, pool.world, {persona.name: persona for persona in longest})


def _live(society: Society, cast: Cast, weeks: int) -> list[Week]:
    nodes = (Node(cast.name, week) for week in range(1, weeks + 1))
    return asyncio.run(society.live_weeks(cast, nodes, settle_in(cast)))
