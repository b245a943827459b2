"""The warm start's stage before training: it gathers the demonstrations."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from reward.screening import trainable_turns
from runtime.distributed import process_group
from runtime.engines.admission import Admission
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.llm.roles import Role
from runtime.progress import progress, say
from runtime.tasks import together
from sim.drills import drill_week
from sim.environment import Environment
from sim.settings import EnvironmentSettings
from sim.worlds import casts
from sim.worlds.casts import Cast, Pool
from training.run.job import Job, on_every_rank
from training.settings import Settings
from training.trainer.demonstrations import SOURCE, laid_out, read_data_set, write_demonstrations


def demonstration_stage(job: Job, iteration: int) -> None:
    """Writes the demonstrations, unless the iteration has them."""
    path, warm = job.folder.demonstrations(iteration), job.settings.warm
    if path.exists():
        return
    conversations = _play_scenes(job) if warm.plays_scenes else read_data_set(warm)
    if not conversations:
        raise BadInput(f"{SOURCE}: no scene arose to imitate. Add to world.scene_kinds.")
    replies = sum(turn.judged for conversation in conversations for turn in conversation.turns)
    if not replies:
        raise BadInput(f"{SOURCE}: has nothing to imitate: every reply failed or has the weight 0.")
    policy = job.settings.policy
    fitting = sum(turn.judged for each in laid_out(conversations, policy) for turn in each.turns)
    if not fitting:
        raise BadInput(f"{SOURCE}: no reply to imitate fits policy.context. Raise that.")
    write_demonstrations(path, conversations)
    too_long = f" ({replies - fitting} more don't fit policy.context)" if fitting < replies else ""
    say(f"Warm start: {len(conversations)} conversations, with {fitting} replies{too_long}")


@on_every_rank
def _play_scenes(job: Job) -> list[Conversation]:
    """The leader plays them alone. The others only take part in starting a teacher's servers."""
    settings, teacher = job.settings, None
    if settings.teacher_role:
        (teacher,) = job.engines.run(job.engines.serve([settings.teacher_role]))
    if not process_group.current().is_leader:
        return []
    pools = job.plan.worlds.pools["train"]
    with progress("Demonstrations", settings.warm.conversations) as advance:
        conversations = job.engines.run(demonstrate(settings, pools, teacher, advance))
    job.budget.spend(sum(turn.usage.computed for each in conversations for turn in each.turns))
    return conversations


async def demonstrate(
    settings: Settings,
    pools: Sequence[Pool],
    teacher: Role | None,
    on_conversations: Callable[[float], None] = lambda count: None,
) -> list[Conversation]:
    """Has the teacher, or else the script, play both roles of a week's scenes in some casts.

    A resident to whom no scene comes has no conversation, so there may be fewer than are wanted.
    """
    world = settings.world.model_copy(update={"partner": "self"})
    environment = Environment.of(EnvironmentSettings(world, policy=settings.policy))
    environment = environment.with_models(teacher) if teacher else environment.with_scripts()
    admission = Admission()

    async def of_cast(cast: Cast) -> list[Conversation]:
        async with admission.admit(environment.engine_share):
            conversations = await drill_week(environment, cast)
        on_conversations(world.agents)
        return conversations

    wanted = settings.warm.conversations
    drawn = casts.draw(pools, math.ceil(wanted / world.agents), world.agents, "warm", settings.seed)
    by_cast = await together(map(of_cast, drawn))
    return [_screened(each) for conversations in by_cast for each in conversations][:wanted]


def _screened(conversation: Conversation) -> Conversation:
    """Leaves a reply unimitated if it failed, broke off or repeats an earlier one."""
    sound, _ = trainable_turns(conversation, heard=(), labels="judged")
    turns = (replace(turn, judged=n in sound) for n, turn in enumerate(conversation.turns))
    return replace(conversation, turns=tuple(turns))
