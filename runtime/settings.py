"""Settings of a model in a role, and of tracking."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, field_validator, model_validator

from runtime.schema import Strict

# Made absolute, so that a run's stored settings hold from any working directory.
FullPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class Sampling(Strict):
    temperature: float = Field(1.0, ge=0)
    top_p: float = Field(1.0, gt=0, le=1)
    top_k: int = Field(20, ge=0)


class VllmSettings(Strict):
    url: str | None = Field(None, pattern=r"^https?://[^/@\s]+(/\S*)?$")
    args: tuple[str, ...] = ()
    start_timeout: float = Field(900, gt=0)
    request_timeout: float = Field(600, gt=0)


class RoleSettings(Strict):
    model: str = Field("HuggingFaceTB/SmolLM2-135M-Instruct", min_length=1)
    adapter: FullPath | None = None
    engine: Literal["auto", "transformers", "vllm", "random"] = "auto"
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    chat_template: FullPath | None = None
    template_args: dict[str, Any] = Field(default_factory=dict)
    thinking: int = Field(0, ge=0)
    sampling: Sampling = Sampling()
    context: int = Field(1280, ge=256)
    kv_tokens: int = Field(30720, gt=0)
    retries: int = Field(2, ge=0)
    failure_budget: float = Field(0.1, ge=0, le=1)
    vllm: VllmSettings = VllmSettings()

    @field_validator("model")
    @classmethod
    def _full_path_if_local(cls, model: str) -> str:
        folder = Path(model).expanduser()
        return str(folder.resolve()) if folder.is_dir() else model

    @field_validator("template_args")
    @classmethod
    def _type_scalars(cls, args: dict[str, Any]) -> dict[str, Any]:
        """No schema types these, so booleans and numbers are told by their spelling."""

        def typed(text: str) -> Any:
            try:
                value = yaml.safe_load(text)
            except yaml.YAMLError:
                return text
            return value if isinstance(value, bool | int | float) else text

        return {key: typed(v) if isinstance(v, str) else v for key, v in args.items()}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.kv_tokens < self.context:
            raise ValueError(f"kv_tokens must be at least context ({self.context}).")
        if self.thinking > self.context // 2:
            raise ValueError(f"thinking can be at most half of context ({self.context}).")
        if "enable_thinking" in self.template_args:
            raise ValueError("set thinking=TOKENS (0 is off), not template_args.enable_thinking.")
        if self.vllm.url and self.engine not in ("auto", "vllm"):
            raise ValueError(f"vllm.url is set, but engine is {self.engine}. Set engine=vllm.")
        if self.adapter and self.engine == "random":
            raise ValueError("the random engine has no model to put an adapter on.")
        return self


class WandbSettings(Strict):
    mode: Literal["auto", "offline", "disabled"] = "auto"
    project: str | None = Field(None, pattern=r"^[^/\\#?%:]{1,128}$")
    entity: str | None = None
