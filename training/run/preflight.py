"""Preflight: a few weeks on a mock model, so that a fault in a prompt or plug-in shows at once."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from eval.yardsticks import Yardstick
from reward.rewards import load_reward
from runtime.config.plugins import is_plugin
from runtime.config.settings import RoleSettings
from runtime.engines.random_engine import RandomEngine
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Request
from runtime.llm.roles import Role
from sim.environment import Environment
from sim.memory.settings import MindSettings
from sim.record import Node, Week
from sim.settings import EnvironmentSettings, RefereeSettings
from sim.worlds import casts
from sim.worlds.casts import Cast, Pool
from training.settings import Settings, load_settings

_WEEKS = 6  # enough to fill the diary, and to meet somebody
_RESIDENTS = 8  # enough for groups, and for most things to happen to somebody


def preflight(
    settings: Settings, pools: Sequence[Pool], yardsticks: Sequence[Yardstick] = ()
) -> None:
    _try_longest_personas(settings, pools)
    (cast,) = casts.draw(pools, 1, min(_RESIDENTS, len(pools[0].personas)), "preflight")
    if settings.world.prompts:
        _refuse_unread_prompts(settings, settings.world.prompts)
        _try_every_prompt(settings, cast)
    if is_plugin(settings.reward.name):
        _try_reward(settings, cast)
    if not all(yardstick.weekly for yardstick in yardsticks):
        _try_yardsticks(settings, cast, yardsticks)


def _try_longest_personas(settings: Settings, pools: Sequence[Pool]) -> None:
    """Checks that each pool's two longest personas fit the contexts, and that a town has ways."""
    referee = settings.referee.role(settings.policy)
    roles = _mock_role(settings.policy), _mock_role(referee) if referee else None
    mind = settings.mind.model_copy(update={"relevance": "lexical"})
    steps_by_clock = (
        {"week": _WEEKS, "town": 1} if settings.world.clock == "town" else {"week": _WEEKS}
    )
    for clock, steps in steps_by_clock.items():
        world = settings.world.model_copy(update={"clock": clock})
        environment = Environment.of(replace(settings.environment, world=world, mind=mind))
        for pool in pools:
            _roll_out(environment.with_models(*roles), _longest_personas(pool), steps)


def _try_every_prompt(settings: Settings, cast: Cast) -> None:
    """Renders the user's templates with every part of the society turned on."""
    every_stage = load_settings("decade", ["world.year=2", "world.scenes=1"]).world
    world = every_stage.model_copy(update={"prompts": settings.world.prompts})
    mind = MindSettings(recall=1, reflection=True, importance="model", relevance="lexical")
    for grading, weeks in (("sampled", _WEEKS), ("probabilities", 1)):
        referee = RefereeSettings.model_validate({"kind": "model", "grading": grading})
        _roll_out(Environment.of(EnvironmentSettings(world, mind, referee=referee)), cast, weeks)


def _refuse_unread_prompts(settings: Settings, folder: Path) -> None:
    if settings.referee.has_model and settings.referee.grading == "probabilities":
        for name in ("referee_words.jinja", "referee_deed.jinja"):
            if (folder / name).exists():
                raise BadInput(
                    f"world.prompts: {name} is read only with referee.grading=sampled. Set that, "
                    f"or replace {name.replace('referee', 'weigh')} instead."
                )


def _try_reward(settings: Settings, cast: Cast) -> None:
    """Calls the user's reward on as many weeks as it will be given."""
    reward = load_reward(settings.reward)
    weeks = _live_by_chance(settings, cast, _trained_weeks(settings))
    reward(weeks)
    if settings.accept.method == "counterfactual":  # a world's first week has none before it
        reward(weeks[:1])


def _trained_weeks(settings: Settings) -> int:
    if settings.accept.forks:
        return min(settings.world.weeks, settings.fork.window) + settings.fork.lookahead
    if settings.accept.method == "counterfactual":
        return min(settings.world.weeks, settings.fork.window)
    return min(settings.world.weeks, settings.world.year)


def _try_yardsticks(settings: Settings, cast: Cast, yardsticks: Sequence[Yardstick]) -> None:
    """Calls each on a held-out life, which may be too short for a reward that measures a change."""
    held_out, trained = settings.eval.weeks, _trained_weeks(settings)
    weeks = _live_by_chance(settings, cast, max(held_out, trained))
    too_short = (
        f"Held-out lives have {held_out} of the {trained} weeks that a reward gets in training. "
        f"Add eval.weeks={trained}; with --out RUN, a run that has begun goes on."
    )

    def distinct_scores(yardstick: Yardstick, length: int) -> int:
        return len(set(yardstick.reward(weeks[:length]).values()))

    for yardstick in yardsticks:
        # Not just two, or a reward for rare events would be refused by chance.
        tells_apart = distinct_scores(yardstick, len(weeks)) > max(1, len(cast.names) / 2)
        try:
            scores_all_alike = distinct_scores(yardstick, held_out) == 1
        except BadInput as error:
            raise BadInput(f"{error} {too_short}") from error
        if yardstick is yardsticks[0] and tells_apart and scores_all_alike:
            raise BadInput(f"eval.weeks: the reward would score all checkpoints alike. {too_short}")


def _live_by_chance(settings: Settings, cast: Cast, weeks: int) -> list[Week]:
    world = settings.world.model_copy(update={"clock": "week"})
    return _roll_out(Environment.of(EnvironmentSettings(world)), cast, weeks)


class _MockModel(RandomEngine):
    """Lays random replies out as the model's would be, which refuses a turn that doesn't fit."""

    def __init__(self, lay_out: Callable[[Conversation, Request[object], str], Turn]) -> None:
        self._lay_out = lay_out

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        turn = await super().reply(conversation, request, seed)
        return self._lay_out(conversation, request, turn.reply)


def _mock_role(role: RoleSettings) -> Role:
    if not role.has_tokenizer:
        return Role(RandomEngine(), role)
    from runtime.llm.chat import ChatFormat
    from runtime.llm.layout import Layout
    from runtime.models.loading import load_tokenizer

    chat = ChatFormat(load_tokenizer(role.model), role)
    return Role(_MockModel(Layout(chat, role).dictate), role)


def _longest_personas(pool: Pool) -> Cast:
    by_length = sorted(pool.personas, key=lambda persona: len(persona.about + persona.goal.text))
    return Cast("preflight", 0, pool.world, {persona.name: persona for persona in by_length[-2:]})


def _roll_out(environment: Environment, cast: Cast, steps: int) -> list[Week]:
    nodes = [Node(cast.name, step) for step in range(1, steps + 1)]
    return asyncio.run(environment.run(cast, nodes))
