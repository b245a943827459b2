"""Forked rollouts, and resuming them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.errors import BadInput, Stop
from sim import record, tree
from tests.commands import contents
from tests.doubles import Scripted, cast, roll_out
from training.run.worlds import forked
from training.settings import ForkSettings

CAST = cast()
TREE = forked(CAST, 4, ForkSettings(branches=3, lookahead=1))
NODES = list(tree.nodes_of(TREE.forks))


def week(folder, fork, branch, number):
    (node,) = (n for n in NODES if (n.fork, n.branch, n.week) == (fork, branch, number))
    return record.read_week(node.path(folder))


@given(st.integers(1, 12), st.integers(2, 5), st.integers(1, 5), st.integers(0, 2))
def test_the_trunk_has_each_week_once(tmp_path_factory, weeks, branches, window, lookahead):
    settings = ForkSettings(branches=branches, window=window, lookahead=lookahead)
    nodes = list(tree.nodes_of(forked(CAST, weeks, settings).forks))
    assert [node.week for node in nodes if node.on_trunk] == list(range(1, weeks + 1))
    assert sum(not node.lookahead for node in nodes) == weeks * branches
    assert len({node.path(tmp_path_factory.getbasetemp()) for node in nodes}) == len(nodes)


def test_branches_start_alike_and_sample_differently(tmp_path):
    roll_out(tmp_path, [TREE])
    for name in CAST.names:
        conversations = [week(tmp_path, 3, branch, 3).lives[name].thread for branch in range(3)]
        assert len({conversation.opening for conversation in conversations}) == 1
        assert len({conversation.transcript for conversation in conversations}) == 3
        # They go on from the trunk as it was before the look-ahead.
        assert week(tmp_path, 1, 0, 2).lives[name].state.diary[-1] in conversations[0].opening
        assert week(tmp_path, 1, 0, 3).lives[name].state.diary[-1] not in conversations[0].opening


def test_branches_have_the_same_luck(tmp_path):
    same = Scripted(plan="Work, Frugal", invite="Nobody", day="Work", diary='"I worked."')
    roll_out(tmp_path, [TREE], same)
    assert week(tmp_path, 3, 0, 4).lives == week(tmp_path, 3, 2, 4).lives


def test_only_focal_residents_sample_differently(tmp_path):
    one = forked(CAST, 1, ForkSettings(focal=1))
    roll_out(tmp_path, [one], Scripted(invite="Nobody"))
    weeks = list(record.read_weeks(tmp_path, tree.nodes_of(one.forks)))
    varied = [n for n in CAST.names if len({w.lives[n].thread.transcript for w in weeks}) > 1]
    assert tuple(varied) == weeks[0].node.focal and len(varied) == 1


@pytest.mark.parametrize("requests", [5, 200, 500])
def test_a_rollout_that_was_stopped_ends_the_same_and_repeats_no_week(tmp_path, requests):
    class Dying(Scripted):
        async def reply(self, conversation, request, seed):
            if self.asked == requests:
                raise Stop("the server died")
            return await super().reply(conversation, request, seed)

    whole, rest = Scripted(), Scripted()
    roll_out(tmp_path / "whole", [TREE], whole)
    with pytest.raises(Stop):
        roll_out(tmp_path / "resumed", [TREE], Dying())
    assert not tree.is_complete(tmp_path / "resumed")
    kept = [record.read_week(path) for path in tmp_path.glob("resumed/*/*.jsonl")]
    roll_out(tmp_path / "resumed", [TREE], rest)
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")
    turns = sum(len(life.thread.turns) for week in kept for life in week.lives.values())
    assert rest.asked == whole.asked - turns


def test_what_followed_a_deleted_week_is_lived_again(tmp_path):
    roll_out(tmp_path, [TREE])
    week(tmp_path, 1, 0, 2).node.path(tmp_path).unlink()
    roll_out(tmp_path, [TREE], Scripted(diary='"Anew."'))
    anew = {
        n
        for n in NODES
        if record.read_week(n.path(tmp_path)).lives[CAST.names[0]].state.diary[-1] == "Anew."
    }
    assert anew == {n for n in NODES if n.fork == 3 or (n.branch == 0 and n.week >= 2)}


def test_a_week_that_lost_a_line_is_named(tmp_path):
    roll_out(tmp_path, [TREE])
    path = NODES[0].path(tmp_path)
    path.write_text(path.read_text().partition("\n")[2])
    with pytest.raises(BadInput, match=path.name):
        record.read_week(path)
