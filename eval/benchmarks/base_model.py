"""The base that benchmarks compare the policy with, and from which the frozen seats are filled."""

from eval.benchmarks.settings import BaseSettings
from runtime.config.settings import RoleSettings
from runtime.engines.checks import is_managed, needs_accelerator
from runtime.engines.vllm.placement import MEMORY_FLAG, takes_default_memory
from runtime.errors import BadInput
from runtime.models.exported import ExportedBase

_HALF_A_GPU = (MEMORY_FLAG, "0.45")


def base_role(policy: RoleSettings, given: BaseSettings) -> RoleSettings:
    """Returns the base's settings. Unless one is named, it is the policy without its adapter."""
    if given.model:
        return given.resolved(policy)
    if given.model_dump(exclude_defaults=True):
        raise BadInput(f"{given.section}: its keys need {given.section}.model. Set that too.")
    return policy.with_adapter(None)


def with_exported_base(policy: RoleSettings, given: BaseSettings) -> BaseSettings:
    """Fills in what an exported model says of its base. What the user has set comes first.

    An adapter's base is the model that it lies on, also if that is an export.
    """
    exported = None if policy.adapter else ExportedBase.read(policy)
    if exported is None:
        return given
    template = given.chat_template or policy.chat_template or exported.template(policy)
    filled = {"model": given.model or exported.model, "chat_template": template}
    base: BaseSettings = given.model_copy(update=filled)
    return base


def check_base(policy: RoleSettings, base: RoleSettings) -> None:
    """Refuses a base that isn't the one which the policy's model was exported from."""
    if exported := ExportedBase.read(policy):
        exported.check(base)


def side_by_side(roles: list[RoleSettings]) -> list[RoleSettings]:
    """Gives each role's server half of a GPU, if by default they would all claim the same one."""
    if not all(is_managed(r) and needs_accelerator(r) and takes_default_memory(r) for r in roles):
        return roles
    halved = []
    for role in roles:
        vllm = role.vllm.model_copy(update={"args": (*role.vllm.args, *_HALF_A_GPU)})
        halved.append(role.model_copy(update={"vllm": vllm}))
    return halved
