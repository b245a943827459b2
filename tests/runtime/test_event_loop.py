import _thread
import asyncio

import pytest

from runtime.event_loop import EventLoop


def test_a_watchdog_can_interrupt_the_wait_for_a_background_task():
    async def endless():
        await asyncio.sleep(0.05)
        _thread.interrupt_main()
        await asyncio.Event().wait()

    with EventLoop() as loop:
        with pytest.raises(KeyboardInterrupt):
            loop.start(endless())
            loop.finish()
        assert loop.run(asyncio.sleep(0, "usable again")) == "usable again"


def test_other_work_runs_beside_it_and_its_failure_comes_at_the_end():
    async def failing():
        raise ValueError("in the background")

    with EventLoop() as loop:
        loop.start(failing())
        assert loop.run(asyncio.sleep(0, 7)) == 7
        with pytest.raises(ValueError, match="in the background"):
            loop.finish()
