"""The warm start's stage before training: it gathers the demonstrations."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from reward.screening import trainable_turns
from runtime.distributed import process_group
from runtime.engines.admission import Admission
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.progress import progress, say
from runtime.tasks import together
from sim.drills import drill_week
from sim.environment import Environment
from sim.settings import EnvironmentSettings
from sim.worlds import casts
from sim.worlds.casts import Cast
from training.run.job import Job, on_every_rank
from training.trainer.demonstrations import SOURCE, read_data_set, write_demonstrations


def demonstration_stage(job: Job, iteration: int) -> None:
    """Writes the demonstrations, unless the iteration has them."""
    path, warm = job.folder.demonstrations(iteration), job.settings.warm
    if path.exists():
        return
    conversations = _play_scenes(job) if warm.plays_scenes else read_data_set(warm)
    if not conversations:
        raise BadInput(f"{SOURCE}: no scene arose to imitate. Add to world.scene_kinds.")
    write_demonstrations(path, conversations)
    replies = sum(turn.judged for conversation in conversations for turn in conversation.turns)
    say(f"Warm start: {len(conversations)} conversations, with {replies} replies to imitate")


@on_every_rank
def _play_scenes(job: Job) -> list[Conversation]:
    """The script or the teacher plays both roles. Other ranks only help to start the servers."""
    settings = job.settings
    world = settings.world.model_copy(update={"partner": "self"})
    environment = Environment.of(EnvironmentSettings(world, policy=settings.policy)).with_scripts()
    if settings.teacher_role:
        (teacher,) = job.engines.run(job.engines.serve([settings.teacher_role]))
        environment = environment.with_models(teacher)
    if not process_group.current().is_leader:
        return []
    wanted, pools = settings.warm.conversations, job.plan.worlds.pools["train"]
    drawn = casts.draw(pools, math.ceil(wanted / world.agents), world.agents, "warm", settings.seed)
    with progress("Demonstrations", len(drawn)) as advance:
        conversations = job.engines.run(_drill(environment, drawn, advance))[:wanted]
    job.budget.spend(sum(turn.usage.computed for each in conversations for turn in each.turns))
    return [_screened(conversation) for conversation in conversations]


async def _drill(
    environment: Environment, drawn: Sequence[Cast], advance: Callable[[float], None]
) -> list[Conversation]:
    admission = Admission()

    async def one(cast: Cast) -> list[Conversation]:
        async with admission.admit(environment.engine_share):
            conversations = await drill_week(environment, cast)
        advance(1)
        return conversations

    return [each for of_cast in await together(map(one, drawn)) for each in of_cast]


def _screened(conversation: Conversation) -> Conversation:
    """Leaves a reply unimitated if it failed, broke off or repeats an earlier one."""
    sound, _ = trainable_turns(conversation, heard=(), labels="judged")
    turns = (replace(turn, judged=n in sound) for n, turn in enumerate(conversation.turns))
    return replace(conversation, turns=tuple(turns))
