"""A week of fallbacks is never stored, whether the policy failed or the referee."""

import asyncio
from dataclasses import replace

import pytest

from runtime.config.settings import RoleSettings
from runtime.engines.random_engine import RandomEngine
from runtime.errors import Stop
from runtime.llm.roles import turn_for
from sim.rollout import Rollout
from sim.settings import RefereeSettings
from sim.tree import Tree
from tests.doubles import cast, environment

TREE = Tree.unforked(cast(4), weeks=3)
FIRST = TREE.cast.names[0]


class Failing(RandomEngine):
    """Its reply is invalid if `fails` says so, given how many requests have come."""

    def __init__(self, fails):
        self.fails, self.asked = fails, set()

    async def reply(self, conversation, request, seed):
        self.asked.add((conversation.opening, request.key))  # a retry is the same request
        if self.fails(len(self.asked), conversation, request):
            return turn_for(request, "")
        return await super().reply(conversation, request, seed)


def roll_out(folder, client=None, referee=None, budget=0.1, **of_referee):
    """The roles never stop, as after a long healthy stretch. Returns how many weeks are kept."""
    world = environment(client, referee, days=5)
    settings = replace(
        world.settings,
        policy=RoleSettings(failure_budget=budget),
        referee=RefereeSettings(kind=world.settings.referee.kind, **of_referee),
    )
    asyncio.run(Rollout(replace(world, settings=settings), folder).run([TREE]))
    return weeks_in(folder)


def weeks_in(folder):
    return len(list(folder.glob("*/*.jsonl")))


def lives(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*/*.jsonl")}


@pytest.mark.parametrize(
    "fails",
    [
        lambda *_: True,
        lambda asked, *_: asked % 3 == 0,
        lambda _, conversation, __: f"You are {FIRST}" in conversation.opening,
    ],
    ids=["everybody", "a third", "one resident"],
)
def test_after_a_stop_the_run_ends_as_a_healthy_one(tmp_path, fails):
    with pytest.raises(Stop, match=r"Week 2 .* isn't kept: .* policy\.failure_budget=0\.1"):
        roll_out(tmp_path / "run", Failing(lambda *of: weeks_in(tmp_path / "run") and fails(*of)))
    assert weeks_in(tmp_path / "run") == 1
    roll_out(tmp_path / "run"), roll_out(tmp_path / "healthy")
    assert lives(tmp_path / "run") == lives(tmp_path / "healthy")


def test_a_stored_week_of_fallbacks_is_not_resumed_from(tmp_path):
    assert roll_out(tmp_path / "run", Failing(lambda asked, *_: asked < 30), budget=1) == 3
    roll_out(tmp_path / "run"), roll_out(tmp_path / "healthy")
    assert lives(tmp_path / "run") == lives(tmp_path / "healthy")


def test_a_rare_invalid_reply_is_the_policys_own(tmp_path):
    assert roll_out(tmp_path, Failing(lambda asked, *_: asked % 20 == 0)) == 3


def test_no_grade_stands_in_for_the_referees_unless_the_user_allows_it(tmp_path):
    with pytest.raises(Stop, match=r"referee gave no valid reply to 1 of .*budget=0\."):
        roll_out(tmp_path, referee=Failing(one_grade()), budget=1)
    assert weeks_in(tmp_path) == 0
    assert roll_out(tmp_path, referee=Failing(one_grade()), failure_budget=0.5) == 3


def one_grade():
    first = []

    def fails(asked, conversation, request):
        if request.kind == "referee_deed" and not first:
            first.append(request)
        return request in first

    return fails
