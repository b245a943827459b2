"""Names the rules' version by what they do, so that renaming or rewording changes nothing.

Each part of the simulator has a trial, in which residents start from far-flung states and choose by
chance. No short trial meets every rare rule, so the numbers in the part's code count too. A run
depends only on the parts that it uses.
"""

import ast
import asyncio
import functools
import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from reward.life import Score, score
from reward.settings import RewardSettings
from runtime.store.files import json_digest, text_digest
from sim.environment import Environment
from sim.memory.settings import MindSettings
from sim.record import Node, Trajectory, Week
from sim.settings import EnvironmentSettings, RefereeSettings, WorldSettings
from sim.state.resident import Loan, Project, Resident
from sim.state.rules import LEVELS, TOP_RANK, set_goal, settle_in
from sim.worlds.casts import Cast
from sim.worlds.world import load_world

FIRST_RULES = "1"  # of every run that doesn't name its own

# The version that each part's digest stands for. A change that can alter a life takes the next
# number. A refactoring that adds or drops a number lists its new digest under the old one.
_VERSIONS = {
    "5a6adeea-e9434984": 1,  # week
    "77f66eb6-ae8c695b": 1,  # full society
    "7a799057-5761af43": 1,  # scenes
    "e025e741-8f1d44c8": 1,  # memory
    "c8370ff1-57cbffb6": 1,  # model referee
    "babc2bc3-143b400c": 1,  # weighing
    "ae67a3c1-dd0aff6e": 1,  # town
}

_FEATURES = {
    "messages": 1,
    "weeks_ahead": 1,
    "group": 3,
    "public_events": 1,
    "encounters": 0.3,
    "dealings": True,
    "possessions": 2,
    "notes": 1,
}
_ROOT = Path(__file__).parents[2]
_WORLD = Path(__file__).with_name("world.yaml")
_OUTCOME = TypeAdapter(list[tuple[Trajectory, Score]])


@dataclass(frozen=True)
class _Part:
    code: tuple[str, ...]  # patterns of its files
    trial: EnvironmentSettings
    casts: int = 1
    weeks: int = 2
    other_code: tuple[str, ...] = ()  # that the patterns match too


_WEEK = WorldSettings(year=2)
_FULL = _WEEK.model_copy(update=_FEATURES)
_MIND = MindSettings(recall=2, reflection=True, threshold=30, relevance="lexical")
_OF_EVERY_WEEK = ("sim/scenes/stage.py", "sim/scenes/talk.py")
_DEALINGS, _WEIGHING = "sim/state/dealings.py", "sim/referees/weighing.py"
_MODEL_REFEREE = ("sim/referees/model.py", "sim/referees/grading.py")
PARTS = {
    "week": _Part(
        (
            *(f"sim/{folder}/*.py" for folder in ("state", "referees", "week")),
            *_OF_EVERY_WEEK,
            "reward/life.py",
        ),
        EnvironmentSettings(_WEEK),
        casts=4,
        other_code=(_DEALINGS, *_MODEL_REFEREE, _WEIGHING, "sim/referees/catalogue.py"),
    ),
    "full society": _Part((_DEALINGS,), EnvironmentSettings(_FULL), casts=3),
    "scenes": _Part(
        ("sim/scenes/*.py", _DEALINGS),
        EnvironmentSettings(_FULL.model_copy(update={"scenes": 3})),
        casts=3,
        other_code=_OF_EVERY_WEEK,
    ),
    "memory": _Part(("sim/memory/*.py",), EnvironmentSettings(_WEEK, _MIND)),
    "model referee": _Part(
        _MODEL_REFEREE,
        EnvironmentSettings(_FULL, referee=RefereeSettings(kind="model", grading="sampled")),
    ),
    "weighing": _Part(
        (_WEIGHING,), EnvironmentSettings(_FULL, referee=RefereeSettings(kind="model")), weeks=1
    ),
    "town": _Part(
        ("sim/town/*.py",), EnvironmentSettings(WorldSettings(clock="town"), _MIND), weeks=1
    ),
}


def rules_version(settings: EnvironmentSettings) -> str:
    """Returns the number of the rules that these settings use or, if they are edited, a digest."""
    digests = [part_digest(part) for part in _parts_used(settings)]
    unknown = [digest for digest in digests if digest not in _VERSIONS]
    if unknown:
        return f"edited-{text_digest(' '.join(unknown))[:8]}"
    return str(max(_VERSIONS[digest] for digest in digests))


def _parts_used(settings: EnvironmentSettings) -> list[str]:
    world, mind = settings.world, settings.mind
    used = {
        "week": True,
        "full society": any(getattr(world, key) != getattr(_WEEK, key) for key in _FEATURES),
        "scenes": world.scenes > 0,
        "memory": bool(mind and (mind.recall or mind.reflection)),
        "model referee": settings.referee.has_model,
        "weighing": settings.referee.has_model and settings.referee.grading == "probabilities",
        "town": world.clock == "town",
    }
    return [part for part, is_used in used.items() if is_used]


@functools.cache
def part_digest(name: str) -> str:
    return f"{_trial_digest(PARTS[name])[:8]}-{_numbers_digest(PARTS[name])[:8]}"


def _numbers_digest(part: _Part) -> str:
    """Returns a digest of the numbers in a part's code, in any order and apart from 0, 1 and -1."""
    numbers = []
    for path in _files(part.code) - _files(part.other_code):
        if path.name == "settings.py":  # a run stores their values
            continue
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        negated = [
            node.operand
            for node in nodes
            if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
        ]
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
                numbers.append(float(-node.value if node in negated else node.value))
    return text_digest(repr(sorted(number for number in numbers if abs(number) not in (0, 1))))


def _files(patterns: tuple[str, ...]) -> set[Path]:
    return {path for pattern in patterns for path in _ROOT.glob(pattern)}


def _trial_digest(part: _Part) -> str:
    """Returns a digest of the events, states and life rewards of a part's trial."""
    with ThreadPoolExecutor(1) as thread:  # the caller's may be running an event loop
        weeks = thread.submit(asyncio.run, _live(part)).result()
    outcomes = []
    for week in weeks:
        scores = score(week.residents, RewardSettings())
        outcomes += [(life, scores[name]) for name, life in week.lives.items()]
    # The prompts have a digest of their own, and no rule reads the readings.
    left_out = {"__all__": {0: {"thread", "rulings", "by_partner", "readings"}}}
    dumped = _OUTCOME.dump_json(outcomes, exclude=left_out, exclude_defaults=True)
    # Platforms round the last digits differently.
    rounded = json.loads(dumped, parse_float=lambda number: round(float(number), 6))
    return json_digest(rounded)


async def _live(part: _Part) -> list[Week]:
    world = load_world(str(_WORLD))
    personas = {persona.name: persona for persona in world.personas}
    no_record = Week(Node("trial", 0), {})  # so chance answers, and no prompt is rendered
    environment = Environment.of(part.trial).replaying(no_record)
    weeks = []
    for seed in range(part.casts):
        cast = Cast("trial", seed, world, personas)
        nodes = [Node(cast.name, week + 1) for week in range(part.weeks)]
        weeks += await environment.run(cast, nodes, _far_flung(cast, part.trial.world.dealings))
    return weeks


def _far_flung(cast: Cast, dealings: bool) -> dict[str, Resident]:
    """Returns residents in states that real ones take years to reach, so that rare rules apply."""
    chance = random.Random(cast.seed).random  # the one method whose values Python keeps fixed

    def between(low: int, high: int) -> int:
        return low + int(chance() * (high - low + 1))

    residents = {}
    for name, resident in settle_in(cast).items():
        others = [other for other in cast.names if other != name]
        resident = replace(
            resident,
            money=between(-900, 1200),
            skills={job.skill: float(between(0, 100)) for job in cast.world.jobs},
            feelings={other: float(between(-70, 100)) for other in others},
            rank=between(0, TOP_RANK),
            fitness=between(0, 15),
            strain=between(0, 15),
            ill=chance() < 0.2,
            goals_reached=between(0, 2),
            **{level: between(0, 100) for level in LEVELS},  # type: ignore[arg-type]
        )
        aim = set_goal(resident, resident.aim.kind, resident.aim.skill, "").aim
        residents[name] = replace(resident, aim=replace(aim, start=aim.start - between(0, 60)))
    if dealings:
        first, second, *_ = cast.names
        loans = (Loan(first, second, 50, due=1), Loan(second, first, 50, due=-9))
        for name, partner in ((first, second), (second, first)):
            project = Project(partner, "sailing", due=2, progress=chance())
            residents[name] = replace(residents[name], loans=loans, project=project)
    return residents
