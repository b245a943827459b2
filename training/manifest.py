"""`run.json`: what a run was started with, and what may differ when it is resumed."""

import json
import secrets
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from runtime.errors import BadInput
from runtime.files import read_json, read_text, text_digest, write_json
from runtime.folder import RunFolder
from runtime.schema import flatten
from runtime.settings import RoleSettings
from training.settings import Settings, overridden

MANIFEST_VERSION = 1
Kind = Literal["training", "simulation", "evaluation"]

_ROLES = ("policy", "referee")
# These say how much is done, where, and how fast. Every other key is taken to change results.
_FREE = (
    *("iterations", "wandb", "budget"),
    *("train.batch_tokens", "train.gradient_checkpointing", "train.trial"),
    *(f"{r}.{key}" for r in _ROLES for key in ("vllm", "openai", "kv_tokens", "failure_budget")),
    *("bench", "opponent", "judge"),  # a benchmark's results carry their own conditions
)
# Files are known by their content, so they can move.
_FILES = (
    *("world.name", "world.train", "world.validation", "world.test", "world.prompts"),
    *("policy.adapter", "policy.chat_template", "referee.chat_template"),
)
# A rollout doesn't depend on these, so they can change until something is trained.
_AFTER_ROLLOUT = ("reward", "accept", "train")
# What an evaluation's folder is about, and what a life in a held-out world doesn't depend on.
_MODEL = ("policy.model", "policy.engine", "policy.dtype", "policy.template_args")
_NOT_HELD_OUT = (
    *("version", "seed", "fork", "accept", "train", "reward.name", "world.weeks"),
    *("eval.validation_worlds", "eval.test_worlds", "the worlds", "referee"),
    *(*_MODEL, "policy.adapter", "policy.chat_template"),
)


def role_digests(role: RoleSettings) -> dict[str, str]:
    """Of the files that a role names."""
    digests = {}
    if role.chat_template:
        digests[f"{role.section}.chat_template"] = text_digest(read_text(role.chat_template))
    if role.adapter:
        from runtime.models import adapter_name

        digests[f"{role.section}.adapter"] = adapter_name(role.adapter)
    return digests


def _under(key: str, sections: tuple[str, ...]) -> bool:
    return any(key == section or key.startswith(f"{section}.") for section in sections)


@dataclass(frozen=True)
class Manifest:
    kind: Kind
    settings: Settings
    digests: dict[str, str]  # of the files that the settings name
    engine: str = ""  # what `auto` came to
    wandb_id: str = field(default_factory=lambda: secrets.token_hex(6))
    # What each context that has been raised was at first. The personas stay fitted to that.
    first_contexts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: RunFolder) -> Self:
        path = folder.manifest
        if not path.is_file():
            raise BadInput(f"{folder.root} isn't a run folder: it has no {path.name}.")
        match read_json(path, MANIFEST_VERSION):
            case {
                "kind": "training" | "simulation" | "evaluation" as kind,
                "settings": dict(settings),
                "digests": dict(digests),
                "engine": str(engine),
                "wandb_id": str(wandb_id),
                **rest,
            } if isinstance(first := rest.get("first_contexts", {}), dict):
                resolved = overridden(settings, str(path), ())
                return cls(kind, resolved, digests, engine, wandb_id, first)
        raise BadInput(f"{path}: isn't a run's manifest. Restore the file.")

    def write(self, folder: RunFolder) -> None:
        settings = self.settings.model_dump(mode="json")
        write_json(
            folder.manifest, {"version": MANIFEST_VERSION, **vars(self), "settings": settings}
        )

    @property
    def fingerprint(self) -> str:
        """The same for two commands of which one can resume the other at any stage."""
        text = json.dumps([self.kind, self._decisive()], sort_keys=True)
        return text_digest(text)[:8]

    @property
    def held_out_conditions(self) -> dict[str, Any]:
        """What a life depends on, beside its world, the model and the referee's model."""
        kept = {k: v for k, v in self._decisive().items() if not _under(k, _NOT_HELD_OUT)}
        return kept | {"referee.kind": self.settings.referee.kind}

    def conflicts(self, earlier: Self, trained: bool) -> list[str]:
        """The differences that forbid going on in `earlier`'s folder."""
        was, now = earlier._decisive(), self._decisive()
        # More room is the only mend when a thread turns out not to fit.
        for key, context in self._contexts().items():
            if key in was and earlier._contexts()[key] <= context:
                was[key] = now.get(key)
        return [
            f"the content of {key} has changed"
            if key in self.digests | earlier.digests
            else f"{key} was {was.get(key)} and is now {now.get(key)}"
            for key in sorted(was.keys() | now.keys())
            if was.get(key) != now.get(key) and (trained or not _under(key, _AFTER_ROLLOUT))
        ]

    def resuming(self, folder: RunFolder) -> Self:
        """This manifest as it is to be written in `folder`, which may hold the run's start."""
        folder.check_usable()
        if not folder.manifest.exists():
            return self
        earlier = self.read(folder)
        if earlier.kind != self.kind:
            raise BadInput(
                f"--out: {folder.root} holds a run of {earlier.kind}. Name a new folder."
            )
        if conflicts := self.conflicts(earlier, folder.trained > 0):
            raise BadInput(
                f"{folder.root} was started otherwise: {'; '.join(conflicts)}. "
                "Undo that to resume, or name a new folder with --out."
            )
        raised = {k: was for k, was in earlier._contexts().items() if was < self._contexts()[k]}
        first_contexts = raised | earlier.first_contexts
        return replace(self, wandb_id=earlier.wandb_id, first_contexts=first_contexts)

    def _contexts(self) -> dict[str, int]:
        policy, referee = self.settings.policy.context, self.settings.referee.context
        return {"policy.context": policy, "referee.context": referee or policy}

    def _decisive(self) -> dict[str, Any]:
        data = self.settings.model_dump(mode="json")
        if self.settings.referee.kind == "rules":  # which reads none of its other keys
            data["referee"] = {"kind": "rules"}
        flat = flatten(data)
        if self.kind == "evaluation":
            flat = {key: value for key, value in flat.items() if _under(key, _MODEL)}
        return {k: v for k, v in flat.items() if not _under(k, _FREE + _FILES)} | self.digests
