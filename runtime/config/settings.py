"""Settings of a model in a role, and of tracking."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from runtime.config.resuming import FREE, MAY_MOVE, Added
from runtime.config.schema import Strict, flatten, validate, with_optional_fields
from runtime.errors import BadInput

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_OUR_FIELDS = {
    *("model", "messages", "stream", "n", "response_format", "max_tokens", "max_completion_tokens"),
    *("temperature", "top_p", "top_k", "seed", "chat_template_kwargs"),
}


def _typed(text: str, booleans: dict[str, bool]) -> Any:
    """Turns text that spells a boolean or a number into one, for values that no schema types."""
    if re.fullmatch(r"[-+]?\d{1,18}", text):
        return int(text)
    if re.fullmatch(r"[-+]?(\d{1,18}\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text):
        return float(text)
    return booleans.get(text.lower(), text)


def _type_scalars(args: dict[str, Any]) -> dict[str, Any]:
    return {key: _typed(v, _BOOLEANS) if isinstance(v, str) else v for key, v in args.items()}


def _type_as_json(value: Any) -> Any:
    """Types the text at any depth. "off" and "no" stay text, since APIs take them as such."""
    if isinstance(value, dict):
        return {key: _type_as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_type_as_json(item) for item in value]
    return _typed(value, {"true": True, "false": False}) if isinstance(value, str) else value


def _no_fields_of_ours(fields: dict[str, Any]) -> dict[str, Any]:
    if ours := fields.keys() & _OUR_FIELDS:
        name = min(ours)
        raise ValueError(f"{name} is set from the request and the role's other keys. Leave it out.")
    return fields


def _unquoted(pattern: str, advice: str) -> AfterValidator:
    """Returns a check whose error doesn't repeat the value, which may be a secret."""

    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


# Made absolute, so that a run's stored settings hold from any working directory.
FullPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
_TemplateArgs = Annotated[dict[str, Any], AfterValidator(_type_scalars)]
_ExtraBody = Annotated[
    dict[str, Any], AfterValidator(_type_as_json), AfterValidator(_no_fields_of_ours)
]
_Engine = Literal["auto", "transformers", "vllm", "openai", "random"]
_Dtype = Literal["auto", "float32", "bfloat16"]
_Url = Annotated[
    str,
    _unquoted(
        r"https?://[^/@?#\s]+(/[^?#\s]*)?",
        "must look like http://127.0.0.1:8000/v1, with no password or query in it.",
    ),
]
_Variable = Annotated[
    str,
    _unquoted(
        r"[A-Z_][A-Z0-9_]*",
        "takes the NAME of an environment variable, in capitals, and never the key itself.",
    ),
]


def _distinct(gpus: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(gpus)) < len(gpus):
        raise ValueError("names a GPU twice. Name each once.")
    return gpus


_Gpus = Annotated[tuple[NonNegativeInt, ...], AfterValidator(_distinct)]


class Sampling(Strict):
    temperature: float = Field(1.0, ge=0)
    top_p: float = Field(1.0, gt=0, le=1)
    top_k: int = Field(20, ge=0)


class VllmSettings(Strict):
    url: _Url | None = None
    gpus: _Gpus = ()
    tensor_parallel: int = Field(1, ge=1)
    replicas: int | None = Field(None, ge=1, le=64)
    args: tuple[str, ...] = ()
    start_timeout: float = Field(900, gt=0)
    request_timeout: float = Field(600, gt=0)

    @property
    def placed(self) -> bool:
        """Whether a key is set that only a managed server has."""
        return bool(self.gpus or self.replicas or self.tensor_parallel > 1)


class OpenAISettings(Strict):
    url: _Url | None = None
    key_env: _Variable | None = None  # no default, so that no key goes to a server unasked
    request_timeout: float = Field(600, gt=0)
    concurrency: int = Field(16, ge=1)


class _NamesModel(Strict):
    @model_validator(mode="before")
    @classmethod
    def _full_path_if_local(cls, data: Any) -> Any:
        match data:
            case {"engine": "openai"}:  # the name is the server's
                return data
            case {"model": str(model)} if model and (folder := Path(model).expanduser()).is_dir():
                return data | {"model": str(folder.resolve())}
        return data


class RoleSettings(_NamesModel):
    """A model, the engine that runs it, and how it is sampled."""

    model: str = Field("HuggingFaceTB/SmolLM2-135M-Instruct", min_length=1)
    adapter: Annotated[FullPath | None, MAY_MOVE] = None
    engine: _Engine = "auto"
    dtype: _Dtype = "auto"
    chat_template: Annotated[FullPath | None, MAY_MOVE] = None
    template_args: _TemplateArgs = Field(default_factory=dict)
    # It changes results, unlike `openai`'s keys. Empty, it leaves no key; another role's is None.
    extra_body: Annotated[_ExtraBody, Added(None)] = Field(default_factory=dict)
    thinking: int = Field(0, ge=0)
    sampling: Sampling = Sampling()
    context: int = Field(1280, ge=256)
    kv_tokens: Annotated[int, FREE] = Field(30720, gt=0)
    retries: int = Field(2, ge=0)
    failure_budget: Annotated[float, FREE] = Field(0.1, ge=0, le=1)
    vllm: Annotated[VllmSettings, FREE] = VllmSettings()
    openai: Annotated[OpenAISettings, FREE] = OpenAISettings()

    _section: str = "policy"
    _context_key: str = ""

    @property
    def section(self) -> str:
        """Where the user sets these keys, for messages."""
        return self._section

    @property
    def context_key(self) -> str:
        return self._context_key or f"{self.section}.context"

    def with_context(self, context: int, key: str) -> Self:
        """Returns this role for work whose context is set by another key."""
        role = self.model_copy(
            update={"context": context, "kv_tokens": max(context, self.kv_tokens)}
        )
        role._context_key = key
        return role

    def with_adapter(self, adapter: Path | None) -> Self:
        return self.model_copy(update={"adapter": adapter})

    @property
    def has_tokenizer(self) -> bool:
        """Whether the engine deals in token ids, so that the model's files are needed here."""
        return self.engine not in ("random", "openai")

    def shares_engine_with(self, other: "RoleSettings") -> bool:
        return self.model_dump(include=_OF_THE_ENGINE) == other.model_dump(include=_OF_THE_ENGINE)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.kv_tokens < self.context and self.engine != "openai":
            raise ValueError(f"kv_tokens must be at least context ({self.context}).")
        if self.thinking > self.context // 2:
            raise ValueError(f"thinking can be at most half of context ({self.context}).")
        if "enable_thinking" in self.template_args:
            raise ValueError("set thinking=TOKENS (0 is off), not template_args.enable_thinking.")
        if self.vllm.url and self.engine not in ("auto", "vllm"):
            raise ValueError(f"vllm.url is set, but engine is {self.engine}. Set engine=vllm.")
        if self.vllm.url and self.vllm.placed:
            raise ValueError(
                "vllm.gpus, tensor_parallel and replicas are for servers that we start. "
                "Leave them out, or vllm.url."
            )
        if self.openai.url and self.engine != "openai":
            raise ValueError(f"openai.url is set, but engine is {self.engine}. Set engine=openai.")
        if self.extra_body and self.engine != "openai":
            raise ValueError(f"extra_body is for the openai engine, but engine is {self.engine}.")
        if self.engine == "openai" and not self.openai.url:
            raise ValueError("the openai engine needs openai.url, as in http://127.0.0.1:8000/v1.")
        if self.engine == "openai" and (self.adapter or self.chat_template):
            raise ValueError("with the openai engine, adapter and chat_template are the server's.")
        if self.adapter and self.engine == "random":
            raise ValueError("the random engine has no model to put an adapter on.")
        return self


# A role's keys that may name a host or hold a secret in any form, and so are never published.
SERVER_KEYS = ("vllm", "openai", "extra_body")
_OF_THE_ENGINE = {"model", "engine", "dtype", "kv_tokens", "vllm", "openai"}
_OF_THE_MODEL = ("chat_template", "template_args", "extra_body", "thinking", "vllm")


def _without_vllm_keys(role: dict[str, Any], *keys: str) -> dict[str, Any]:
    kept = {key: value for key, value in role.get("vllm", {}).items() if key not in keys}
    return role | {"vllm": kept}


_OptionalFields: Any = with_optional_fields(RoleSettings, _NamesModel, leave_out="adapter")


class OptionalRole(_OptionalFields):  # type: ignore[misc]
    """A frozen model beside the policy. It has the policy's keys but `adapter`, all optional."""

    section: ClassVar[str]

    def resolved(self, policy: RoleSettings) -> RoleSettings:
        """Returns the role, with each key that is unset taken from the policy where it suits."""
        given = self.model_dump(include=set(OptionalRole.model_fields), exclude_none=True)
        if not (self.model or self.engine or self._has_vllm or self.openai.url):
            self._check_sharing(given, policy)
        role = self._over(self._inherited(policy), given)
        if role.shares_engine_with(policy) and not self.vllm.gpus:
            return role
        # Where the policy's servers run says nothing of where another engine should.
        return self._over(_without_vllm_keys(self._inherited(policy), "gpus", "replicas"), given)

    @property
    def _has_vllm(self) -> bool:
        return bool(self.vllm.url or self.vllm.gpus)

    def _over(self, data: dict[str, Any], given: dict[str, Any]) -> RoleSettings:
        for key, value in given.items():
            data[key] = data.get(key, {}) | value if isinstance(value, dict) else value
        role = validate(RoleSettings, data, lambda _: self.section)
        role._section = self.section
        return role

    def _inherited(self, policy: RoleSettings) -> dict[str, Any]:
        """Returns those of the policy's keys that suit this role's model and engine."""
        engine = self.engine or policy.engine
        if not self.engine and (self._has_vllm or (self.model and engine == "random")):
            engine = "auto"
        dropped = {"adapter"}
        if self.model not in (None, policy.model):
            dropped.update(_OF_THE_MODEL)
        if engine not in ("auto", "vllm", policy.engine):
            dropped.add("vllm")
        if engine == "openai":
            dropped.add("chat_template")
        # The policy's key and extra fields are for the policy's server.
        if self.openai.url not in (None, policy.openai.url) or policy.engine != engine:
            dropped.update(("openai", "extra_body"))
        data = policy.model_dump(exclude=dropped) | {"engine": engine}
        if self.vllm.url:
            return _without_vllm_keys(data, "gpus", "replicas", "tensor_parallel")
        return _without_vllm_keys(data, "url") if self.vllm.gpus else data

    def _check_sharing(self, given: dict[str, Any], policy: RoleSettings) -> None:
        """Refuses keys that a guest on the policy's engine can't set."""
        for key in flatten({key: given[key] for key in given if key in _OF_THE_ENGINE}):
            raise BadInput(
                f"{self.section}.{key}: the {self.section} runs on the policy's engine. Set "
                f"policy.{key}, or give it an engine of its own with {self.section}.engine or "
                f"{self.section}.vllm.gpus."
            )
        if policy.engine != "openai" and (self.context or 0) > policy.kv_tokens:
            raise BadInput(
                f"{self.section}.context: can be at most policy.kv_tokens ({policy.kv_tokens})."
            )


class WandbSettings(Strict):
    mode: Literal["auto", "offline", "disabled"] = "auto"
    project: str | None = Field(None, pattern=r"^[^/\\#?%:]{1,128}$")
    entity: str | None = None
    group: str | None = Field(None, min_length=1, max_length=128)
    job_type: str | None = Field(None, min_length=1, max_length=64)
    texts: bool = False  # whether transcripts, with their personas, may leave the machine
    weights: bool = False
