"""A job: one command's work on a run folder, with the engines and the trainer that it keeps."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from pydantic import validate_call
from pydantic_core import to_jsonable_python

from eval.benchmarks.suite import Suite
from runtime.config.schema import is_under
from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.engines.pool import EnginePool
from runtime.engines.random_engine import random_role
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.budget import Budget
from runtime.store.folder import DECISIONS, SAMPLES, RunFolder
from runtime.store.tracking import Tracker
from sim.environment import Environment
from training.publishing import publish_stored
from training.run import stage_results
from training.run.checkpoints import checkpoint_adapter
from training.run.identity import check_run, read_verdict
from training.run.inputs import CODE, changed_inputs, plugin_digests
from training.run.manifest import Manifest
from training.run.plan import Plan
from training.run.provenance import record_environment
from training.run.reweighing import reweigh
from training.settings import Settings

if TYPE_CHECKING:
    from runtime.models.frozen_states import FrozenStates
    from training.trainer.trainer import Trainer

P = ParamSpec("P")
T = TypeVar("T")

START, END = "start of a job", "end of a job"  # messages to the other ranks

unreported: list[RunFolder] = []  # the runs that jobs have worked on, until they get their report


class Job:
    """Every rank has one. Only the leader's tracker is connected, and only it records."""

    def __init__(
        self,
        manifest: Manifest,
        folder: RunFolder,
        *,
        settings: Settings | None = None,
        plan: Plan | None = None,
        suite: Suite | None = None,
        read_only: bool = False,
    ) -> None:
        """`settings` are this command's, where they aren't the run's own.

        Rollouts need a `plan`, and benchmarks a `suite`. A job that is `read_only` writes nothing
        to the run folder.
        """
        self.manifest, self.folder, self.suite, self.read_only = manifest, folder, suite, read_only
        self.settings = settings or manifest.settings
        self.tracker = Tracker(folder)
        self.budget = Budget() if read_only else Budget(self.settings.budget.tokens, folder.tokens)
        lora_rank = plan.lora_rank if plan else None
        overlap = self.settings.overlap and plan is not None and plan.trains
        self.engines = EnginePool(folder.vllm_log, self._roles(plan), lora_rank, overlap)
        self.trainer: Trainer | None = None  # it holds the latest checkpoint
        self._plan = plan

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.engines:
            self.close_trainer()

    @property
    def plan(self) -> Plan:
        assert self._plan, "only a job with a plan rolls out"
        return self._plan

    @functools.cached_property
    def frozen_states(self) -> "FrozenStates | None":
        """The output of the layers below `train.layers`. It outlasts trainer and engines."""
        from runtime.models.frozen_states import FrozenStates

        layers = self.settings.train.layers
        return FrozenStates(layers) if layers else None

    def policy(self, checkpoint: int) -> RoleSettings:
        """Returns the policy's settings with the adapter of this checkpoint."""
        adapter = checkpoint_adapter(self.settings, self.folder, checkpoint)
        return self.settings.policy.with_adapter(adapter)

    async def environment(self, checkpoint: int | None, held_out: bool = False) -> Environment:
        """Returns the run's environment with this checkpoint as the policy, or with chance."""
        environment = self.plan.environment
        referee = self.settings.referee.role(self.settings.policy)
        partner = self._partner(checkpoint or 0, held_out)
        if checkpoint is None and referee is None and partner is None:
            return environment
        # For chance the policy is served too, so that the referee keeps its GPUs, with no restart.
        wanted = {"policy": self.policy(checkpoint or 0), "referee": referee, "partner": partner}
        seats = {seat: role for seat, role in wanted.items() if role}
        roles = dict(zip(seats, await self.engines.serve(list(seats.values())), strict=True))
        if checkpoint is None:
            roles["policy"] = random_role(self.settings.policy)
        return environment.with_models(**roles)

    def _partner(self, checkpoint: int, held_out: bool) -> RoleSettings | None:
        """On held-out worlds, `previous` is the base, so that all checkpoints meet the same one."""
        world = self.settings.world
        if not world.partner_has_model or world.partner == "model":
            return self.settings.partner_role
        is_previous = world.partner == "previous" and not held_out
        return self.policy(max(0, checkpoint - 1) if is_previous else 0)

    def close_trainer(self) -> None:
        trainer, self.trainer = self.trainer, None
        if trainer:
            trainer.close()

    def store_result(
        self, stage: str, iteration: int, metrics: Mapping[str, float], seconds: float
    ) -> bool:
        """Stores a stage's result, and logs it. Returns whether it differs from the last logged."""
        stage_results.write(self.folder, stage, iteration, metrics)
        return self.tracker.record(stage, iteration, {**metrics, "seconds": seconds})

    def check_plugin_is_unchanged(self, key: str) -> None:
        """Refuses to go on if the plug-in that the setting `key` names has been edited."""
        now = plugin_digests(self.settings, [key])
        if now.get(key + CODE) != self.manifest.digests.get(key + CODE):
            raise BadInput(
                f"{key}: {self.settings.value_of(key)} was edited during the run. The rollout is "
                "kept. Undo the edit, and repeat the command."
            )

    @contextmanager
    def on_all_ranks(self) -> Iterator[Self]:
        """Has the other ranks open the same job, and close it together with this one."""
        group = process_group.current()
        start = Start(
            settings=self.settings.model_dump(mode="json"),
            root=str(self.folder.root.resolve()),
            rolls_out=self._plan is not None,
            trains=self._plan is not None and self._plan.trains,
            benchmarks=self.suite is not None,
            read_only=self.read_only,
        )
        with self:
            with group.broadcast(START, asdict(start)):
                pass
            yield self
            with group.broadcast(END):
                pass

    def _roles(self, plan: Plan | None) -> list[RoleSettings]:
        """Returns every role that the job may serve."""
        roles: list[RoleSettings] = []
        if plan:
            settings = self.settings
            frozen = (settings.referee.role(settings.policy), settings.partner_role)
            roles += filter(None, (settings.policy, *frozen, settings.teacher_role))
        if self.suite:
            roles += self.suite.roles.values()
        return roles


@dataclass(frozen=True)
class Start:
    """What the other ranks need in order to open the leader's job."""

    settings: dict[str, Any]
    root: str
    rolls_out: bool
    trains: bool
    benchmarks: bool
    read_only: bool


_SHARES: dict[str, Callable[..., object]] = {}


def on_every_rank(share: Callable[Concatenate[Job, P], T]) -> Callable[Concatenate[Job, P], T]:
    """Decorates a function that does one rank's share of a stage.

    When the leader calls it, every other rank calls it too, with its own job and the same
    arguments, which travel as JSON. The leader's call returns once all are done.
    """
    name = f"{share.__module__}.{share.__name__}"
    _SHARES[name] = share

    @functools.wraps(share)
    def lead(job: Job, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        message = to_jsonable_python([arguments, keywords])
        with process_group.current().broadcast(name, *message):
            return share(job, *arguments, **keywords)

    return lead


def run_share(name: str, job: Job, message: Sequence[Any]) -> None:
    """Calls the function that the leader has announced, with arguments of the types it declares."""
    if name not in _SHARES:
        raise BadInput("its lifereward isn't the version that rank 0 runs.")
    arguments, keywords = message
    typed = validate_call(config={"arbitrary_types_allowed": True})(_SHARES[name])
    typed(job, *arguments, **keywords)


@contextmanager
def open_job(
    manifest: Manifest,
    folder: RunFolder,
    *,
    settings: Settings | None = None,
    plan: Plan | None = None,
    suite: Suite | None = None,
) -> Iterator[Job]:
    """Locks the run folder, writes its manifest, connects to W&B, and starts the other ranks."""
    with folder.locked():
        resuming = folder.manifest.exists()
        say(f"{'Resuming' if resuming else 'Run folder'}: {folder.root}")
        manifest = manifest.resuming(folder)  # again, now that no other job can write
        if resuming:
            check_run(folder)
            _apply_allowed_changes(Manifest.read(folder), manifest, folder)
            _delete_a_stale_verdict(manifest, folder)
        manifest.write(folder)
        record_environment(folder)
        job = Job(manifest, folder, settings=settings, plan=plan, suite=suite)
        stage_results.reconcile(folder, job.tracker, manifest.settings.reward)
        config = manifest.settings.model_dump(mode="json")
        origin = plan and plan.origin
        parent = (origin.folder, origin.manifest.wandb_id) if origin else None
        job.tracker.connect(job.settings.wandb, manifest.wandb_id, config, parent)
        failed = True
        try:
            publish_stored(job)
            with job.on_all_ranks():
                yield job
            failed = False
        finally:
            unreported.append(folder)
            job.tracker.close(failed)


@contextmanager
def open_planned_job(plan: Plan) -> Iterator[Job]:
    if plan.origin:
        plan.origin.copy_to(plan.manifest, plan.folder)
    with open_job(plan.manifest, plan.folder, plan=plan, suite=plan.suite) as job:
        yield job


def _delete_a_stale_verdict(manifest: Manifest, folder: RunFolder) -> None:
    """Deletes it before an adapter of the same number is trained. The loop writes a new one."""
    with suppress(BadInput):  # it is damaged
        if read_verdict(manifest, folder):
            return
    folder.result.unlink(missing_ok=True)


def _apply_allowed_changes(earlier: Manifest, now: Manifest, folder: RunFolder) -> None:
    """Deletes samples that other settings made, and warns of another engine."""
    changed = changed_inputs(earlier.inputs, now.inputs)
    if any(is_under(key, ("reward", "accept")) for key in changed):
        for name in (SAMPLES, DECISIONS):
            (folder.iteration(folder.trained + 1) / name).unlink(missing_ok=True)
    if earlier.engine != now.engine:
        say(
            f"Warning: this run began on {earlier.engine} and goes on with {now.engine}. "
            "Checkpoints from before and after will differ in their rounding too."
        )
    if any(is_under(key, ["reward"]) for key in changed):
        reweigh(folder, earlier.settings, now.settings)
