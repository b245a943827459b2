"""Tokens computed per agent-week in config `decade`, with room for all threads and without."""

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
from runtime.llm.conversation import Usage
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

_PAPER = 228_000  # what its code leaves to compute, with a perfect prefix cache
_UTTERANCES, _CROWDING = 12, 4
_QUICK = (
    *("world.agents=2", "world.year=1", "world.days=1", "world.sentences=1", "world.talk_turns=2"),
    *("world.public_events=1", "mind.threshold=20", "mind.relevance=lexical", "mind.questions=1"),
    "world.messages=1",
)


def measure(setup: Setup) -> Iterator[Row]:
    sizes = _QUICK if setup.quick else ("world.agents=6",)
    settings = load_settings("decade", [f"policy.model={setup.model}", *sizes])
    world = _World(settings, setup.scratch)
    lived = world.live("Year two", world.fork(1), settings.policy, talkative)
    yield _cost(lived, world.year_one, setup.model)

    replay = scripted(world.prose, dict(world.replies))
    small = settings.policy.model_copy(update={"model": _small_model(setup), "dtype": "float32"})
    for what, fork in {"one world": world.fork(1), "4 branches": world.fork(4)}.items():
        roomy = world.live(f"Replay, {what}", fork, small, replay)
        # The referee's threads come on top of these.
        needed = len(fork) * fmean(sum(len(x.thread.ids) for x in w.lives.values()) for w in roomy)
        longest = max(len(life.thread.ids) for life in _lives(roomy))
        budget = max(int(needed / _CROWDING), longest + 512)
        crowded = small.model_copy(update={"kv_tokens": budget})
        tight = world.live(f"Replay, {what}, crowded", fork, crowded, replay)
        yield Row(
            f"The same, {what} with {needed / budget:.1f} times what the KV budget holds",
            "tokens",
            Target("at most", 1.2, of_ratio=True),
            _computed(tight),
            _computed(roomy),
            "with room for all",
            f"a budget of {budget:,} tokens",
            {"agent_weeks": len(_lives(tight)), "budget": budget, "needed": needed},
        )


@dataclass
class _World:
    """A cast that has lived its first year without a model, and can go on from there in any way."""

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
            self._grow("Year one", self._past, self._folder, RandomEngine(), policy, filler)
        )

    def fork(self, branches: int) -> Fork:
        """Of the first week of year two."""
        first, cast = self.settings.world.year + 1, self._cast
        return [[Node(cast.name, first, first, n, focal=cast.names)] for n in range(branches)]

    def live(self, title: str, fork: Fork, policy: RoleSettings, narrow: Narrowing) -> list[Week]:
        folder = Path(shutil.copytree(self._folder, mkdtemp(dir=self.scratch), dirs_exist_ok=True))
        ((past,),) = self._past.forks
        tree = Tree(self._cast, [[[*past, *branch] for branch in fork]])
        engine = TransformersEngine(policy)
        return asyncio.run(self._grow(title, tree, folder, engine, policy, narrow))

    def _referee(self, policy: RoleSettings) -> RoleSettings:
        usual = self.settings.referee.resolved(self.settings.policy)
        return usual.model_copy(update={"model": policy.model})

    async def _grow(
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
            with progress(title, world.agents * len([*tree.missing(folder)])) as advance:
                await Rollout(environment, folder, advance, weeks.append).run([tree])
        finally:
            await engine.close()
        return weeks


def _cost(weeks: Sequence[Week], year_one: Sequence[Week], model: str) -> Row:
    lives, tokenizer = _lives(weeks), load_tokenizer(model)
    own = sum((turn.usage for life in lives for turn in life.thread.turns), Usage())
    events = [e for life in lives for e in life.events if e.actor == life.resident]
    kinds = [turn.kind for life in lives for turn in life.thread.turns]

    def text_length(lives: Sequence[Trajectory]) -> float:
        conversations = (
            conversation for life in lives for conversation in (life.thread, *life.rulings)
        )
        texts = [
            turn.reply
            for conversation in conversations
            for turn in conversation.turns
            if turn.free_text
        ]
        return fmean(map(len, tokenizer(texts, add_special_tokens=False)["input_ids"]))

    counts = {
        "agent_weeks": len(lives),
        "utterances": sum(event.kind in SPEECH for event in events) / len(lives),
        "messages": sum(event.kind == "message" for event in events) / len(lives),
        "computed": _computed(weeks),
        "policy": own.computed / len(lives),
        "generated": fmean(life.usage.generated for life in lives),
        "recalls": fmean(len(life.memory.accessed) for life in lives),
        "reflections": fmean("memory_question" in {t.kind for t in x.thread.turns} for x in lives),
        "asks": len(kinds) / len(lives),
        "text": text_length(lives),
        "filler": text_length(_lives(year_one)),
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
        _computed(weeks),
        _PAPER,
        "the paper's system (not run here)",
        note,
        counts,
    )
    if counts["utterances"] < _UTTERANCES or counts["filler"] < counts["text"]:
        fault = f"it needs {_UTTERANCES} utterances, and filler as long as the model's texts"
        return replace(row, measured=None, note=f"{row.measured:,.0f} tokens {note}; but {fault}")
    return row


def _lives(weeks: Sequence[Week]) -> list[Trajectory]:
    return [life for week in weeks for life in week.lives.values()]


def _computed(weeks: Sequence[Week]) -> float:
    return fmean(life.usage.computed for life in _lives(weeks))


def _small_model(setup: Setup) -> str:
    """With the model's tokenizer. Once the replies are given, no count depends on the weights."""
    tokenizer, folder = load_tokenizer(setup.model), setup.scratch / "small"
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
