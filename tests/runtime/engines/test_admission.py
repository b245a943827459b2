import asyncio

import pytest

from runtime.engines.admission import Admission, report_use
from runtime.llm.conversation import Usage


class Door:
    """Work of these shares arrives in order. Each piece runs until it is ended or cancelled."""

    def __init__(self, *shares):
        self._admission, self._running = Admission(), []
        self._ends = [asyncio.Event() for _ in shares]
        self.tasks = [asyncio.create_task(self._work(*piece)) for piece in enumerate(shares)]

    async def _work(self, number, share):
        async with self._admission.admit(share):
            self._running.append(number)
            try:
                await self._ends[number].wait()
            finally:
                self._running.remove(number)

    async def running(self, after=None):
        """Ends the piece `after`, and returns those that run once nothing moves any more."""
        if after is not None:
            self._ends[after].set()
        for _ in range(50):
            await asyncio.sleep(0)
        return self._running


@pytest.mark.parametrize("limit", [1, 3, 9, 20])
def test_it_fills_to_its_limit_however_the_shares_round(limit):
    async def run():
        door = Door(*[1 / limit] * (limit + 2))
        assert await door.running() == [*range(limit)]
        assert await door.running(after=0) == [*range(1, limit + 1)]

    asyncio.run(run())


def test_small_work_does_not_overtake_large_work_that_came_first():
    async def run():
        door = Door(0.3, 0.3, 0.8, 0.1, 0.1, 0.1)
        assert await door.running() == [0, 1]
        assert await door.running(after=0) == [1]
        assert await door.running(after=1) == [2, 3, 4]

    asyncio.run(run())


def test_work_that_is_too_large_runs_alone():
    async def run():
        door = Door(0.1, 2.5, 0.1)
        assert await door.running() == [0]
        assert await door.running(after=0) == [1]
        assert await door.running(after=1) == [2]

    asyncio.run(run())


def test_cancelled_work_gives_up_its_place_in_the_queue_and_its_room():
    async def run():
        door = Door(0.5, 1, 0.5, 0.5)
        assert await door.running() == [0]
        door.tasks[1].cancel()
        assert await door.running() == [0, 2]
        door.tasks[0].cancel()
        assert await door.running() == [2, 3]

    asyncio.run(run())


def most_at_once(requests):
    """Of 300 pieces of work that each ask for a quarter of a cache of 1,000 tokens."""
    admission, running, counts = Admission(), set(), []

    async def work(number):
        async with admission.admit(1 / 4):
            running.add(number)
            counts.append(len(running))
            for _ in range(90):
                await asyncio.sleep(0)
            for conversation, usage in requests:
                report_use("engine", 1000, conversation, usage)
            running.remove(number)

    async def run():
        await asyncio.gather(*map(work, range(300)))

    asyncio.run(run())
    return max(counts)


@pytest.mark.parametrize(
    ("requests", "fitting"),
    [
        ([], 4),  # the engine doesn't report
        ([(1, Usage(20, 0, 5)), (1, Usage(35, 25, 5))], 41),  # it grew to 40 tokens
        ([(1, Usage(20, 0, 5)), (1, Usage(35, 0, 5))], 41),  # no larger for being evicted
        ([(1, Usage(220, 200, 5)), (1, Usage(235, 225, 5))], 41),  # its start was there
        ([(number, Usage(39, 0, 1)) for number in range(9)], 41),  # one question at a time
        ([(number // 2, Usage(39, 0, 1)) for number in range(8)], 10),
    ],
)
def test_it_admits_as_many_as_fit_by_what_they_really_use(requests, fitting):
    assert most_at_once(requests) == fitting
