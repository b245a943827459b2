"""`run.json`: what a run was started with, and what may differ when it is resumed."""

import json
import secrets
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from runtime.config.schema import flatten
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.store.files import read_json, read_text, text_digest, write_json
from runtime.store.folder import RunFolder
from training.settings import SPEED_ONLY, Settings, overridden

MANIFEST_VERSION = 1
ORIGIN = "--from"  # among the digests, in a run that began with another's rollouts
Kind = Literal["training", "simulation", "evaluation"]

_ROLES = ("policy", "referee")
# These say how much is done, where, and how fast. Every other key is taken to change results.
_FREE = (
    *("iterations", "wandb", "budget", "guard", "eval.every"),
    *(f"train.{key}" for key in SPEED_ONLY),
    *(f"{r}.{key}" for r in _ROLES for key in ("vllm", "openai", "kv_tokens", "failure_budget")),
    *("bench", "opponent", "judge"),  # a benchmark's results carry their own conditions
)
# Files are known by their content, so they can move.
FILES = (
    *("world.name", "world.train", "world.validation", "world.test", "world.prompts"),
    *("policy.adapter", "policy.chat_template", "referee.chat_template", "train.replay.source"),
)
# A rollout doesn't depend on these, so they can change until something is trained.
AFTER_ROLLOUT = ("reward", "accept", "train")
# What an evaluation's folder is about, and what a life in a held-out world doesn't depend on.
_MODEL = ("policy.model", "policy.engine", "policy.dtype", "policy.template_args")
_OF_TRAINING = ("seed", "fork", "accept", "train", "reward.name", "world.weeks", ORIGIN)
_NOT_HELD_OUT = (
    *("version", *_OF_TRAINING),
    *("eval.validation_worlds", "eval.test_worlds", "the worlds", "referee"),
    *(*_MODEL, "policy.adapter", "policy.chat_template"),
)
# Every new key that changes results goes here, with the value that does as was done without it.
# At that value it is no part of the fingerprint, so that a command still finds its folder.
_ADDED = {"train.loss": "vocabulary", "train.whiten": False}


def role_digests(role: RoleSettings) -> dict[str, str]:
    """Of the files that a role names."""
    digests = {}
    if role.chat_template:
        digests[f"{role.section}.chat_template"] = text_digest(read_text(role.chat_template))
    if role.adapter:
        from runtime.models.loading import adapter_name

        digests[f"{role.section}.adapter"] = adapter_name(role.adapter)
    return digests


def model_digests(role: RoleSettings) -> dict[str, str]:
    """Under the setting's own key, a revision takes the place of the model's name in a run."""
    if not role.has_tokenizer:
        return {}
    from runtime.models.loading import weights_digest

    return {f"{role.section}.model": weights_digest(role.model, role.section)}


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
        kept = {k: v for k, v in self._decisive().items() if (k, v) not in _ADDED.items()}
        text = json.dumps([self.kind, kept], sort_keys=True)
        return text_digest(text)[:8]

    @property
    def held_out_conditions(self) -> dict[str, Any]:
        """What a life depends on, beside its world, the model and the referee's model."""
        kept = {k: v for k, v in self._decisive().items() if not _under(k, _NOT_HELD_OUT)}
        return kept | {"referee.kind": self.settings.referee.kind}

    @property
    def base_conditions(self) -> dict[str, Any]:
        """Runs that agree in these have the same base, which lives the same held-out lives."""
        return {k: v for k, v in self._decisive().items() if not _under(k, _OF_TRAINING)}

    @property
    def decisive_settings(self) -> dict[str, Any]:
        """Those that change results, by their dotted keys."""
        data = self.settings.model_dump(mode="json")
        if self.settings.referee.kind == "rules":  # which reads none of its other keys
            data["referee"] = {"kind": "rules"}
        flat = flatten(data)
        if self.kind == "evaluation":
            flat = {key: value for key, value in flat.items() if _under(key, _MODEL)}
        return {key: value for key, value in flat.items() if not _under(key, _FREE)}

    def conflicts(self, earlier: Self, trained: bool, origin: bool = True) -> list[str]:
        """The differences that forbid going on in `earlier`'s folder."""
        was, now = earlier._decisive(), self._decisive()
        # More room is the only mend when a thread turns out not to fit.
        for key, context in self._contexts().items():
            if key in was and earlier._contexts()[key] <= context:
                was[key] = now.get(key)
        if was.get("eval.test_worlds") == 0:  # a test that was put off
            was["eval.test_worlds"] = now.get("eval.test_worlds")
        return [
            self._change(earlier, key)
            for key in sorted(was.keys() | now.keys())
            if was.get(key) != now.get(key)
            and (trained or not _under(key, AFTER_ROLLOUT))
            and (origin or key != ORIGIN)
        ]

    def _change(self, earlier: Self, key: str) -> str:
        was, now = earlier.decisive_settings.get(key), self.decisive_settings.get(key)
        if key == ORIGIN:
            return "it wasn't started from that run and iteration"
        if key.endswith(".model") and was == now:
            revisions = f"revision {earlier.digests.get(key)} and is now {self.digests.get(key)}"
            return f"{key} was {revisions} (a folder with the old one will do)"
        if key in self.digests | earlier.digests and not key.endswith(".model"):
            return f"the content of {key} has changed"
        return f"{key} was {was} and is now {now}"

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
        if conflicts := self.conflicts(earlier, folder.trained > 0, ORIGIN in self.digests):
            raise BadInput(
                f"{folder.root} was started otherwise: {'; '.join(conflicts)}. "
                "Undo that to resume, or name a new folder with --out."
            )
        first_contexts = self.contexts_since(earlier)
        digests = self.digests | {k: v for k, v in earlier.digests.items() if k == ORIGIN}
        return replace(
            self, digests=digests, wandb_id=earlier.wandb_id, first_contexts=first_contexts
        )

    def contexts_since(self, earlier: Self) -> dict[str, int]:
        raised = {k: was for k, was in earlier._contexts().items() if was < self._contexts()[k]}
        return raised | earlier.first_contexts

    def _contexts(self) -> dict[str, int]:
        policy, referee = self.settings.policy.context, self.settings.referee.context
        return {"policy.context": policy, "referee.context": referee or policy}

    def _decisive(self) -> dict[str, Any]:
        settings = self.decisive_settings
        return {key: settings[key] for key in settings if not _under(key, FILES)} | self.digests
