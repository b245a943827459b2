"""What every rank but the leader does: its share of the stages that it is ordered to."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from eval.benchmarks.runner import EvaluationRun
from runtime.distributed.process_group import ProcessGroup
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from training.run.job import budget_of
from training.run.plan import make_plan
from training.settings import Settings
from training.stages import train as learning
from training.stages.evaluate import suite_of
from training.stages.rollout_worker import RolloutWorker
from training.trainer.replay.answers import stand_by


def follow(group: ProcessGroup) -> None:
    """Orders carry the leader's settings, so this rank's own arguments don't matter."""
    with ExitStack() as stack:
        shift: RolloutWorker
        for order in group.orders():
            match order:
                case ["plan", given, root, kind, trains]:
                    settings, folder = _run(given, root)
                    plan = make_plan(settings, kind, folder.root, "", trains)
                    shift = stack.enter_context(RolloutWorker(plan))
                case ["live", stage, number]:
                    shift.live(stage, number, budget_of(settings, folder))
                case ["stop engines"]:
                    shift.stop_engines()
                case ["sit", given, root, checkpoint, adapter]:
                    settings, folder = _run(given, root)
                    place = folder.benchmarks(checkpoint)
                    evaluation = EvaluationRun(suite_of(settings), place, adapter and Path(adapter))
                    asyncio.run(evaluation.sit("", folder.vllm_log, budget_of(settings, folder)))
                case ["replay", given, root]:
                    stand_by(_run(given, root)[0])
                case ["train", given, root, iteration, resumable, replay]:
                    run = _run(given, root)
                    learning.fit_share(*run, iteration, resumable, replay and Path(replay))
                case ["try a step", given, root]:
                    learning.try_share(*_run(given, root))
                case _:
                    raise BadInput("its lifereward isn't the version that rank 0 runs.")


def _run(settings: dict[str, Any], root: str) -> tuple[Settings, RunFolder]:
    folder = RunFolder(Path(root))
    if not folder.manifest.exists():
        raise BadInput(f"--out: {root} must be on a file system that all the machines share.")
    return Settings.model_validate(settings), folder
