"""Audits a model referee before anything is trained on its grades."""

from typing import Any

from eval.audit.contrasts import contrasts_digest, failures, rank_contrasts, situations
from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.errors import BadInput
from runtime.progress import progress
from runtime.store.files import read_json, write_json
from sim.environment import Environment
from sim.referees.catalogue import load_referee
from training.run.job import Job, on_every_rank
from training.settings import Settings

AUDIT_VERSION = 1


def referee_to_audit(settings: Settings) -> RoleSettings | None:
    """Returns the referee's role, if it is a model that grades words."""
    referee = settings.referee.role(settings.policy)
    return referee if referee and load_referee(settings.referee)[0].reads_words else None


def require_a_sound_referee(job: Job) -> None:
    """Refuses to go on with a referee that fails the audit. A run audits its referee once."""
    referee, path = referee_to_audit(job.settings), job.folder.referee_audit
    if not referee:
        return
    findings = read_json(path, AUDIT_VERSION) if path.exists() else {}
    if findings.get("digest") != contrasts_digest():
        findings = {"version": AUDIT_VERSION, "digest": contrasts_digest(), **_audit(job)}
        if not job.read_only:
            write_json(path, findings)
    if not findings["passed"]:
        raise BadInput(
            f"referee.model: {referee.model} fails the audit, so its grades can't be trained on: "
            f"{failures(findings)}. Start a run with a stronger referee.model, or with "
            "referee.kind=rules and world.scenes=1, in which words count by what comes of them."
        )


@on_every_rank
def _audit(job: Job) -> dict[str, Any]:
    """The leader asks alone. The others only take part in starting their machine's servers."""
    settings = job.settings
    referee = settings.referee.role(settings.policy)
    # The policy is served too, so that the referee starts on the GPUs that it will keep.
    roles = job.engines.run(job.engines.serve_society(job.policy(0), referee))
    if not process_group.current().is_leader:
        return {}
    environment = Environment.of(settings.environment).with_models(*roles)
    with progress("Referee's audit", len(situations())) as advance:
        return job.engines.run(rank_contrasts(environment, advance))
