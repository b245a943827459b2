"""`run.json`: what a run was started with, and what may differ when it is resumed."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from runtime.config.resuming import FREE, MAY_MOVE, UNTIL_TRAINED, keys_marked, neutral_values
from runtime.config.schema import flatten, is_under
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.models.adapters import adapter_name
from runtime.store.files import read_json, read_text, text_digest, write_json
from runtime.store.folder import RunFolder
from training.settings import Settings, overridden

MANIFEST_VERSION = 1
ORIGIN = "--from"  # among the digests, in a run that began with another's rollouts
Kind = Literal["training", "simulation", "evaluation"]

_FREE = keys_marked(Settings, FREE)
FILES = keys_marked(Settings, MAY_MOVE)
AFTER_ROLLOUT = keys_marked(Settings, UNTIL_TRAINED)
_NEUTRAL = neutral_values(Settings)

# What an evaluation's folder is about.
_MODEL = ("policy.model", "policy.engine", "policy.dtype", "policy.template_args")
# What only training depends on.
_OF_TRAINING = ("seed", "fork", "accept", "train", "reward.name", "world.weeks", ORIGIN)
# What a held-out result doesn't depend on, or states in another way.
_NOT_HELD_OUT = (
    *_OF_TRAINING,
    *_MODEL,
    "version",
    "eval.validation_worlds",
    "eval.test_worlds",
    "the worlds",
    "referee",
    "policy.adapter",
    "policy.chat_template",
)


def role_digests(role: RoleSettings) -> dict[str, str]:
    """Returns the digests of the chat template and the adapter that a role names."""
    digests = {}
    if role.chat_template:
        digests[f"{role.section}.chat_template"] = text_digest(read_text(role.chat_template))
    if role.adapter:
        digests[f"{role.section}.adapter"] = adapter_name(role.adapter)
    return digests


def model_digests(role: RoleSettings) -> dict[str, str]:
    """Returns the model's revision. In a run, it takes the place of the model's name."""
    if not role.has_tokenizer:
        return {}
    from runtime.models.loading import weights_digest

    return {f"{role.section}.model": weights_digest(role.model, role.section)}


@dataclass(frozen=True)
class Manifest:
    """A run's settings, with the digests of all that they name."""

    kind: Kind
    settings: Settings
    digests: dict[str, str]  # of the files that the settings name
    engine: str = ""  # what `auto` came to
    wandb_id: str = field(default_factory=lambda: secrets.token_hex(6))
    # What each context that has been raised was at first. The personas stay fitted to that.
    first_contexts: dict[str, int] = field(default_factory=dict)
    # Whether Adam's state goes on from one iteration to the next. In the first release it didn't,
    # and a run, with its controls, trains on as it began.
    keeps_optimizer: bool = True

    @classmethod
    def read(cls, folder: RunFolder) -> Self:
        path = folder.manifest
        if not path.is_file():
            raise BadInput(f"{folder.root} isn't a run folder: it has no {path.name}.")
        stored = read_json(path, MANIFEST_VERSION)
        first_contexts = stored.get("first_contexts", {})
        match stored:
            case {
                "kind": "training" | "simulation" | "evaluation" as kind,
                "settings": dict(settings),
                "digests": dict(digests),
                "engine": str(engine),
                "wandb_id": str(wandb_id),
            } if isinstance(first_contexts, dict):
                resolved = overridden(settings, str(path), ())
                keeps = stored.get("keeps_optimizer", False)
                return cls(kind, resolved, digests, engine, wandb_id, first_contexts, keeps)
        raise BadInput(f"{path}: isn't a run's manifest. Restore the file.")

    def write(self, folder: RunFolder) -> None:
        settings = self.settings.model_dump(mode="json")
        write_json(
            folder.manifest, {"version": MANIFEST_VERSION, **vars(self), "settings": settings}
        )

    def with_digests(self, keys: Sequence[str], digests: dict[str, str]) -> Self:
        """Returns this manifest with its digests under `keys` replaced by `digests`."""
        kept = {key: digest for key, digest in self.digests.items() if key not in keys}
        return replace(self, digests=kept | digests)

    @property
    def fingerprint(self) -> str:
        """A hash that is the same for two commands of which one can resume the other."""
        decisive = self._decisive()
        for key, neutral in _NEUTRAL.items():
            if key in decisive and decisive[key] == neutral:
                del decisive[key]
        return text_digest(json.dumps([self.kind, decisive], sort_keys=True))[:8]

    @property
    def held_out_conditions(self) -> dict[str, Any]:
        """What a held-out life depends on, beside its world, the model and the referee's model."""
        decisive = self._decisive()
        return _without(decisive, _NOT_HELD_OUT) | {"referee.kind": decisive["referee.kind"]}

    @property
    def base_conditions(self) -> dict[str, Any]:
        """Runs that agree in these have the same base, which lives the same held-out lives."""
        return _without(self._decisive(), _OF_TRAINING)

    @property
    def decisive_settings(self) -> dict[str, Any]:
        """The settings that change results, by their dotted keys."""
        data = self.settings.model_dump(mode="json")
        if not self.settings.referee.has_model:  # then none of its other keys is read
            data["referee"] = {"kind": self.settings.referee.kind}
        flat = flatten(data)
        if self.kind == "evaluation":
            flat = {key: value for key, value in flat.items() if is_under(key, _MODEL)}
        return _without(flat, _FREE)

    def resuming(self, folder: RunFolder) -> Self:
        """Returns this manifest as it is to be written in `folder`, which may hold the run's start.

        Raises `BadInput` if that run was started otherwise.
        """
        folder.check_usable()
        if not folder.manifest.exists():
            return self
        earlier = self.read(folder)
        if earlier.kind != self.kind:
            raise BadInput(
                f"--out: {folder.root} holds a run of {earlier.kind}. Name a new folder."
            )
        conflicts = self.conflicts(earlier, folder.trained > 0, ORIGIN in self.digests)
        if conflicts:
            raise BadInput(
                f"{folder.root} was started otherwise: {'; '.join(conflicts)}. "
                "Undo that to resume, or name a new folder with --out."
            )
        digests = dict(self.digests)
        if ORIGIN in earlier.digests:
            digests[ORIGIN] = earlier.digests[ORIGIN]
        return replace(self.continuing(earlier), digests=digests, wandb_id=earlier.wandb_id)

    def conflicts(self, earlier: Self, trained: bool, origin: bool = True) -> list[str]:
        """Describes each difference that forbids going on in `earlier`'s folder.

        `trained` is whether that has an adapter, and `origin` whether `--from` has to agree.
        """
        was, now = earlier._decisive(), self._decisive()
        allowed = [] if trained else list(AFTER_ROLLOUT)
        if not origin:
            allowed.append(ORIGIN)
        # More room is the only fix when a conversation turns out not to fit.
        for key, context in self._contexts().items():
            if context >= earlier._contexts()[key]:
                allowed.append(key)
        if was.get("eval.test_worlds") == 0:  # a test that was put off
            allowed.append("eval.test_worlds")
        changed = [key for key in sorted(was.keys() | now.keys()) if was.get(key) != now.get(key)]
        return [
            self._describe_change(earlier, key) for key in changed if not is_under(key, allowed)
        ]

    def continuing(self, earlier: Self) -> Self:
        """Returns this manifest with what a run keeps from its beginning, which `earlier` has."""
        now = self._contexts()
        raised = {key: was for key, was in earlier._contexts().items() if was < now[key]}
        first_contexts = raised | earlier.first_contexts
        return replace(self, first_contexts=first_contexts, keeps_optimizer=earlier.keeps_optimizer)

    def _describe_change(self, earlier: Self, key: str) -> str:
        was, now = earlier.decisive_settings.get(key), self.decisive_settings.get(key)
        if key == ORIGIN:
            return "it wasn't started from that run and iteration"
        if key.endswith(".model") and was == now:
            revisions = f"revision {earlier.digests.get(key)} and is now {self.digests.get(key)}"
            return f"{key} was {revisions} (a folder with the old one will do)"
        if key in self.digests | earlier.digests and not key.endswith(".model"):
            return f"the content of {key} has changed"
        return f"{key} was {was} and is now {now}"

    def _contexts(self) -> dict[str, int]:
        policy, referee = self.settings.policy.context, self.settings.referee.context
        return {"policy.context": policy, "referee.context": referee or policy}

    def _decisive(self) -> dict[str, Any]:
        """Returns the decisive settings, with each file's digest in place of its path."""
        return _without(self.decisive_settings, FILES) | self.digests


def _without(settings: dict[str, Any], sections: Sequence[str]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not is_under(key, sections)}
