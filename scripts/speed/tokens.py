"""Tokens computed per agent-week in config `decade`, with a roomy KV cache and a crowded one."""

import asyncio
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from tempfile import mkdtemp

from transformers import AutoModelForCausalLM, LlamaConfig

from runtime.config.settings import RoleSettings
from runtime.engines.base import Engine
from runtime.engines.local.engine import TransformersEngine
from runtime.engines.random_engine import RandomEngine
from runtime.llm.conversation import Turn
from runtime.llm.roles import Role
from runtime.models.loading import load_tokenizer
from runtime.progress import progress
from scripts.speed.rows import Row, Setup, Target
from scripts.speed.steering import Narrowing, Steered, scripted, talkative
from sim.environment import Environment
from sim.record import Node, Trajectory, Week
from sim.rollout import Rollout
from sim.state.resident import SPEECH
from sim.tree import Fork, Tree
from sim.worlds import casts
from training.settings import Settings, load_settings

_PAPER = 228_000  # the tokens that the paper's code computes, even with a perfect prefix cache
_UTTERANCES = 12  # the fewest in an agent-week for which the figure counts
_CROWDING = 4  # how many times the KV budget the conversations take, when crowded
_QUICK = (
    "world.agents=2",
    "world.year=1",
    "world.days=1",
    "world.sentences=1",
    "world.talk_turns=2",
    "world.public_events=1",
    "mind.threshold=20",
    "mind.relevance=lexical",
    "mind.questions=1",
    "world.messages=1",
)


def measure(setup: Setup) -> Iterator[Row]:
    sizes = _QUICK if setup.quick else ("world.agents=6",)
    settings = load_settings("decade", [f"policy.model={setup.model}", *sizes])
    world = _World(settings, setup.scratch)
    year_two = world.roll_out("Year two", world.fork(1), settings.policy, talkative)
    yield _cost(year_two, world.year_one, setup.model)

    replay = scripted(world.prose, dict(world.replies))
    small = settings.policy.model_copy(update={"model": _small_model(setup), "dtype": "float32"})
    for what, fork in {"one world": world.fork(1), "4 branches": world.fork(4)}.items():
        roomy = world.roll_out(f"Replay, {what}", fork, small, replay)
        # The referee's conversations come on top of these.
        needed = len(fork) * fmean(sum(_context_lengths([week])) for week in roomy)
        longest = max(_context_lengths(roomy))
        budget = max(int(needed / _CROWDING), longest + 512)
        crowded = small.model_copy(update={"kv_tokens": budget})
        tight = world.roll_out(f"Replay, {what}, crowded", fork, crowded, replay)
        yield Row(
            f"The same, {what} with {needed / budget:.1f} times what the KV budget holds",
            "tokens",
            Target("at most", 1.2, of_ratio=True),
            measured=_computed(tight),
            baseline=_computed(roomy),
            against="with room for all",
            note=f"a budget of {budget:,} tokens",
            counts={"agent_weeks": len(_trajectories(tight)), "budget": budget, "needed": needed},
        )


@dataclass
class _World:
    """A cast whose first year was rolled out without a model. Any engine can go on from there."""

    settings: Settings
    scratch: Path
    replies: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        world, policy = self.settings.world, self.settings.policy
        pool = casts.whole_world(world)
        (self._cast,) = casts.draw([pool], 1, world.agents, "train", self.settings.seed, 1)
        self.prose = [persona.about for persona in pool.personas]
        self._environment = Environment.of(replace(self.settings.environment, policy=policy))
        self._past = Tree.unforked(self._cast, world.year)
        self._folder = self.scratch / "year-one"
        filler = scripted(self.prose, {})
        self.year_one = asyncio.run(
            self._run("Year one", self._past, self._folder, RandomEngine(), policy, filler)
        )

    def fork(self, branches: int) -> Fork:
        """Returns a fork of the first week of year two."""
        first, cast = self.settings.world.year + 1, self._cast
        return [
            [Node(cast.name, first, fork=first, branch=branch, focal=cast.names)]
            for branch in range(branches)
        ]

    def roll_out(
        self, title: str, fork: Fork, policy: RoleSettings, narrow: Narrowing
    ) -> list[Week]:
        """Rolls the fork out on the `transformers` engine, in a copy of year one's folder."""
        folder = Path(shutil.copytree(self._folder, mkdtemp(dir=self.scratch), dirs_exist_ok=True))
        ((past,),) = self._past.forks
        branches = [[*past, *branch] for branch in fork]
        tree = Tree(self._cast, forks=[branches])
        engine = TransformersEngine(policy)
        return asyncio.run(self._run(title, tree, folder, engine, policy, narrow))

    def _referee(self, policy: RoleSettings) -> RoleSettings:
        usual = self.settings.referee.resolved(self.settings.policy)
        return usual.model_copy(update={"model": policy.model})

    async def _run(
        self,
        title: str,
        tree: Tree,
        folder: Path,
        engine: Engine,
        policy: RoleSettings,
        narrow: Narrowing,
    ) -> list[Week]:
        async def role(settings: RoleSettings, guest_context: int) -> Role:
            client = Steered(await engine.client(settings), narrow, self.replies)
            return Role(client, settings, guest_context)

        world, referee = self.settings.world, self._referee(policy)
        weeks: list[Week] = []
        try:
            await engine.start()
            roles = await role(policy, referee.context), await role(referee, 0)
            await engine.serve_only([policy, referee])
            environment = self._environment.with_models(*roles)
            with progress(title, world.agents * len(list(tree.missing(folder)))) as advance:
                await Rollout(environment, folder, advance, weeks.append).run([tree])
        finally:
            await engine.close()
        return weeks


def _cost(weeks: Sequence[Week], year_one: Sequence[Week], model: str) -> Row:
    """Returns the row of tokens per agent-week. It has no figure if the weeks were too quiet."""
    trajectories = _trajectories(weeks)
    agent_weeks = len(trajectories)
    turns: list[Turn] = []
    events = []
    for trajectory in trajectories:
        turns += trajectory.thread.turns
        events += [event for event in trajectory.events if event.actor == trajectory.resident]
    counts = {
        "agent_weeks": agent_weeks,
        "utterances": sum(event.kind in SPEECH for event in events) / agent_weeks,
        "messages": sum(event.kind == "message" for event in events) / agent_weeks,
        "computed": _computed(weeks),
        "policy": sum(turn.usage.computed for turn in turns) / agent_weeks,
        "generated": fmean(trajectory.usage.generated for trajectory in trajectories),
        "recalls": fmean(len(trajectory.memory.accessed) for trajectory in trajectories),
        "reflections": fmean(_reflected(trajectory) for trajectory in trajectories),
        "asks": len(turns) / agent_weeks,
        "text": _text_length(weeks, model),
        "filler": _text_length(year_one, model),
    }
    note = (
        "over {agent_weeks} agent-weeks, each with {utterances:.1f} utterances ({messages:.1f} of "
        "them messages), {recalls:.1f} retrievals and {reflections:.2f} reflections; {policy:,.0f} "
        "are the policy's; a text has {text:.0f} tokens, and year one's filler {filler:.0f}"
    ).format_map(counts)
    row = Row(
        "Tokens computed per agent-week in `decade`, policy and referee",
        "tokens",
        Target("at most", 12_000),
        measured=_computed(weeks),
        baseline=_PAPER,
        against="the paper's system (not run here)",
        note=note,
        counts=counts,
    )
    if counts["utterances"] < _UTTERANCES or counts["filler"] < counts["text"]:
        fault = f"it needs {_UTTERANCES} utterances, and filler as long as the model's texts"
        return replace(row, measured=None, note=f"{row.measured:,.0f} tokens {note}; but {fault}")
    return row


def _trajectories(weeks: Sequence[Week]) -> list[Trajectory]:
    trajectories: list[Trajectory] = []
    for week in weeks:
        trajectories += week.lives.values()
    return trajectories


def _context_lengths(weeks: Sequence[Week]) -> list[int]:
    return [len(trajectory.thread.ids) for trajectory in _trajectories(weeks)]


def _reflected(trajectory: Trajectory) -> bool:
    return any(turn.kind == "memory_question" for turn in trajectory.thread.turns)


def _text_length(weeks: Sequence[Week], model: str) -> float:
    """Returns the mean length in tokens of the residents' and the referee's free texts."""
    texts = []
    for trajectory in _trajectories(weeks):
        for conversation in (trajectory.thread, *trajectory.rulings):
            texts += [turn.reply for turn in conversation.turns if turn.free_text]
    encoded = load_tokenizer(model)(texts, add_special_tokens=False)["input_ids"]
    return fmean(len(ids) for ids in encoded)


def _computed(weeks: Sequence[Week]) -> float:
    return fmean(trajectory.usage.computed for trajectory in _trajectories(weeks))


def _small_model(setup: Setup) -> str:
    """Saves a tiny model with the real one's tokenizer, and returns its folder.

    Once the replies are given, no count depends on the weights.
    """
    tokenizer, folder = load_tokenizer(setup.model), setup.scratch / "small"
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
