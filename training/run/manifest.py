"""`run.json`: what a run was started with, and what may differ when it is resumed."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from eval.benchmarks.results import short_digest
from eval.rules.version import FIRST_RULES, rules_version
from runtime.config.resuming import (
    FREE,
    MAY_MOVE,
    MAY_RISE,
    UNTIL_TRAINED,
    keys_marked,
    neutral_values,
)
from runtime.config.schema import flatten, is_under
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.store.files import read_json, write_json
from runtime.store.folder import RunFolder
from training.run.inputs import CODE, changed_inputs, is_detail, role_digests, whole_of
from training.run.provenance import commit
from training.settings import Settings, stored_settings

MANIFEST_VERSION = 1
Kind = Literal["training", "simulation", "evaluation"]

# Among the digests.
ORIGIN = "--from"  # in a run that began with another's rollouts
RULES = "the rules"
WEIGHTS = "the model's weights"  # in an evaluation, whose folder is named after policy.model too

_FREE = keys_marked(Settings, FREE)
FILES = keys_marked(Settings, MAY_MOVE)
WORLD_COUNTS = keys_marked(Settings, MAY_RISE)
AFTER_ROLLOUT = keys_marked(Settings, UNTIL_TRAINED)
_NEUTRAL = neutral_values(Settings) | {RULES: FIRST_RULES}
_CONTEXTS = ("policy.context", "referee.context")

# What an evaluation's folder is about.
_MODEL = ("policy.model", "policy.engine", "policy.dtype", "policy.template_args")
# What the training worlds depend on, and the held-out ones don't.
_OF_ROLLOUTS = ("seed", "overlap", "fork", "world.weeks")
# What only training depends on.
_OF_TRAINING = (*_OF_ROLLOUTS, "accept", "train", "reward.name", "warm", "teacher", ORIGIN)
# What a held-out result doesn't depend on, or states in another way.
_NOT_HELD_OUT = (
    *_OF_TRAINING,
    *_MODEL,
    *WORLD_COUNTS,
    "version",
    "the worlds",
    "referee",
    "reward",
    "policy.adapter",
    "policy.chat_template",
)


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
    # By split, how many worlds the first release drew, which mixed people anew when they ran out.
    remixed_worlds: dict[str, int] = field(default_factory=dict)
    # Whether a key that its config leaves out has the default of the first release.
    first_defaults: bool = False
    commit: str | None = field(default_factory=commit)  # of the code that began the run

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
                resolved = stored_settings(settings, str(path))
                return cls(
                    *(kind, resolved, digests, engine, wandb_id, first_contexts),
                    keeps_optimizer=stored.get("keeps_optimizer", False),
                    remixed_worlds=stored.get("remixed_worlds", resolved.eval.worlds),
                    first_defaults=stored.get("first_defaults", True),
                    commit=stored.get("commit"),
                )
        raise BadInput(f"{path}: isn't a run's manifest. Restore the file.")

    def write(self, folder: RunFolder) -> None:
        stored = {each.name: getattr(self, each.name) for each in fields(self)}
        stored["settings"] = self.settings.model_dump(mode="json")
        write_json(folder.manifest, {"version": MANIFEST_VERSION, **stored})

    def with_digests(self, keys: Sequence[str], digests: dict[str, str]) -> Self:
        """Returns this manifest with its digests under `keys` replaced by `digests`."""
        kept = {key: digest for key, digest in self.digests.items() if whole_of(key) not in keys}
        return replace(self, digests=kept | digests)

    @property
    def fingerprint(self) -> str:
        """A hash that is the same for two commands of which one can resume the other."""
        return short_digest(self.kind, self._outline())

    @property
    def first_own_iteration(self) -> int:
        """The first iteration that this run trained itself: 1, unless it began `--from` one."""
        return int(self.digests.get(ORIGIN, "1").rpartition(":")[2])

    @cached_property
    def inputs(self) -> dict[str, Any]:
        """All that results depend on, with each file's digest in place of its path."""
        return without_neutral(_without(self.decisive_settings, FILES) | self.digests)

    @property
    def model_digests(self) -> dict[str, str]:
        keys = ("policy.model", "policy.adapter", WEIGHTS)
        return {key: digest for key, digest in self.digests.items() if whole_of(key) in keys}

    @cached_property
    def lives_conditions(self) -> dict[str, Any]:
        """What any week that is lived in this run depends on, beside its cast and its adapter."""
        if self.kind == "evaluation":
            return {}
        may_differ = (*_OF_TRAINING, "reward", *WORLD_COUNTS, *_CONTEXTS, "eval.weeks")
        return {RULES: FIRST_RULES} | _without(self._exact(), may_differ)

    @cached_property
    def rollout_conditions(self) -> dict[str, Any]:
        return self.lives_conditions | _only(self._exact(), _OF_ROLLOUTS)

    @property
    def training_conditions(self) -> dict[str, Any]:
        """What an adapter depends on, beside its rollout."""
        return _only(self._exact(), AFTER_ROLLOUT)

    @property
    def held_out_conditions(self) -> dict[str, Any]:
        """What a held-out life depends on, beside its world, the model and the referee's model."""
        inputs = self._exact()
        referee = inputs.get("referee.kind" + CODE) or inputs["referee.kind"]
        return _without(self._outline(), _NOT_HELD_OUT) | {"referee.kind": referee}

    @property
    def base_conditions(self) -> dict[str, Any]:
        """Runs that agree in these have the same base, which lives the same held-out lives."""
        return _without(self._outline(), _OF_TRAINING)

    @cached_property
    def decisive_settings(self) -> dict[str, Any]:
        """The settings that change results, by their dotted keys."""
        data = self.settings.model_dump(mode="json")
        if not self.settings.referee.has_model:  # then none of its other keys is read
            data["referee"] = {"kind": self.settings.referee.kind}
        for section, switch in (("partner", "model"), ("teacher", "model"), ("warm", "source")):
            if not data[section][switch]:
                data[section] = {}
        for role in (data[section] for section in ("policy", "referee", "partner", "teacher")):
            if role.get("extra_body"):  # it may hold a secret
                role["extra_body"] = short_digest(role["extra_body"])
        flat = flatten(data)
        if self.kind == "evaluation":
            flat = _only(flat, _MODEL)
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
        kept: dict[str, Any] = {"wandb_id": earlier.wandb_id, "commit": earlier.commit}
        return replace(self.continuing(earlier), digests=digests, **kept)

    def extends(self, earlier: Self) -> bool:
        """Whether this is the same run as `earlier`, with at most more held-out worlds."""
        changed = changed_inputs(earlier.inputs, self.inputs)
        only_more_worlds = set(changed) <= set(WORLD_COUNTS) and not self.conflicts(earlier, True)
        return self.kind == earlier.kind and only_more_worlds

    def check_model(self, policy: RoleSettings, folder: RunFolder) -> None:
        """Refuses a policy whose files aren't those that this run began with."""
        if Path(policy.model).is_absolute() and not Path(policy.model).exists():
            raise BadInput(
                f"policy.model: {policy.model} is gone. If it has moved, repeat the command that "
                f"started {folder.root}, with --out and the new policy.model."
            )
        key = WEIGHTS if self.kind == "evaluation" else None
        self._check_unchanged(role_digests(policy, key), folder)

    def check_rules(self, folder: RunFolder) -> None:
        """Refuses a simulator or a life reward other than those that this run began with."""
        self._check_unchanged({RULES: rules_version(self.settings.environment)}, folder)

    def _check_unchanged(self, digests: dict[str, str], folder: RunFolder) -> None:
        found = replace(self, digests=self.digests | digests)
        if changes := "; ".join(found.conflicts(self, trained=True)):
            raise BadInput(f"{folder.root} was made otherwise: {changes}. Undo that first.")

    def conflicts(self, earlier: Self, trained: bool, origin: bool = True) -> list[str]:
        """Describes each difference that forbids going on in `earlier`'s folder.

        `trained` is whether that has an adapter, and `origin` whether `--from` has to agree.
        """
        was, now = earlier.inputs, self.inputs
        allowed = [] if trained else list(AFTER_ROLLOUT)
        if not origin:
            allowed.append(ORIGIN)
        # More room is the only fix when a conversation turns out not to fit.
        for key, context in self._contexts().items():
            if context >= earlier._contexts()[key]:
                allowed.append(key)
        allowed += [
            key for key in (*WORLD_COUNTS, "eval.weeks") if now.get(key, 0) >= was.get(key, 0)
        ]
        if self.digests.get(WEIGHTS):  # then the model is known by its content
            allowed.append("policy.model")
        changed = [key for key in changed_inputs(was, now) if not is_under(key, allowed)]
        return list(dict.fromkeys(self._describe_change(earlier, key) for key in changed))

    def continuing(self, earlier: Self) -> Self:
        """Returns this manifest with what a run keeps from its beginning, which `earlier` has."""
        now = self._contexts()
        raised = {key: was for key, was in earlier._contexts().items() if was < now[key]}
        return replace(
            self,
            first_contexts=raised | earlier.first_contexts,
            keeps_optimizer=earlier.keeps_optimizer,
            remixed_worlds=earlier.remixed_worlds,
            first_defaults=earlier.first_defaults,
        )

    def _describe_change(self, earlier: Self, key: str) -> str:
        was, now = earlier.decisive_settings.get(key), self.decisive_settings.get(key)
        if key == ORIGIN:
            return "it wasn't started from that run and iteration"
        if key == RULES:
            was, now = (manifest.digests.get(RULES, FIRST_RULES) for manifest in (earlier, self))
            began = f" (it began on commit {earlier.commit})" if earlier.commit else ""
            return f"the simulator's rules were version {was} and are now {now}{began}"
        if key.endswith(CODE):
            return f"the content of {whole_of(key)} has changed, or that of one of its modules"
        if key == WEIGHTS:
            return "policy.model has changed in its weights"
        if is_detail(key):
            part = key.rpartition("/")[2].replace("tensors", "weights")
            return f"{whole_of(key)} has changed in its {part}"
        if key.endswith(".model") and was == now:
            revisions = f"revision {earlier.digests.get(key)} and is now {self.digests.get(key)}"
            return f"{key} was {revisions} (a folder with the old one will do)"
        if key in self.digests | earlier.digests and not key.endswith(".model"):
            return f"the content of {key} has changed"
        return f"{key} was {was} and is now {now}"

    def _contexts(self) -> dict[str, int]:
        policy, referee = self.settings.policy.context, self.settings.referee.context
        return {"policy.context": policy, "referee.context": referee or policy}

    def _outline(self) -> dict[str, Any]:
        """Returns the inputs without their details, as the first release had them."""
        return {key: value for key, value in self.inputs.items() if not is_detail(key)}

    def _exact(self) -> dict[str, Any]:
        """Returns the inputs without a plug-in's text, where its code is known."""
        inputs = self.inputs
        return {key: value for key, value in inputs.items() if key + CODE not in inputs}


def without_neutral(inputs: dict[str, Any]) -> dict[str, Any]:
    """Leaves out each newer input that does what was done before it existed."""
    return {k: value for k, value in inputs.items() if k not in _NEUTRAL or value != _NEUTRAL[k]}


def _without(inputs: dict[str, Any], sections: Sequence[str]) -> dict[str, Any]:
    return {key: value for key, value in inputs.items() if not is_under(whole_of(key), sections)}


def _only(inputs: dict[str, Any], sections: Sequence[str]) -> dict[str, Any]:
    return {key: value for key, value in inputs.items() if is_under(whole_of(key), sections)}
