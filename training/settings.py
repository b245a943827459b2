"""All of a run's settings, and how they are put together from a config and overrides."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from configs.paths import CONFIGS
from eval.benchmarks.settings import BenchSettings, JudgeSettings, OpponentSettings
from eval.settings import EvalSettings
from reward.settings import AcceptSettings, RewardSettings
from runtime.config.credentials import gives_a_key
from runtime.config.schema import Strict, flatten, known_version, override, validate
from runtime.config.settings import RoleSettings, WandbSettings
from runtime.store.files import locate, read_yaml
from sim.memory.settings import MindSettings
from sim.settings import RefereeSettings, WorldSettings
from sim.town.settings import TownSettings

SETTINGS_VERSION = 1
SPEED_ONLY = {"batch_tokens", "gradient_checkpointing", "trial", "save_steps"}  # of train.*


class ForkSettings(Strict):
    worlds: int = Field(1, ge=1)
    branches: int = Field(4, ge=2)
    window: int = Field(2, ge=1)
    lookahead: int = Field(0, ge=0)
    focal: int | None = Field(None, ge=1)


def _full_path_if_there(name: str) -> str:
    path = Path(name).expanduser()
    return str(path.resolve()) if name and path.exists() else name


class ReplaySettings(Strict):
    share: float = Field(0, ge=0, le=0.9)
    source: Annotated[str, Field(min_length=1), AfterValidator(_full_path_if_there)] | None = None
    subset: str | None = None
    split: str = "train"
    column: str | None = None
    tokens: int = Field(256, ge=1)


class TrainSettings(Strict):
    init: Literal["continue", "base"] = "continue"
    rank: int = Field(16, ge=1)
    layers: int | None = Field(None, ge=1)
    loss: Literal["vocabulary", "options"] = "vocabulary"
    whiten: bool = False
    learning_rate: float = Field(5e-4, gt=0)
    epochs: int = Field(1, ge=1)
    batch_size: int = Field(2, ge=1)
    batch_tokens: int | None = Field(None, ge=1)  # policy.context, if unset
    gradient_checkpointing: bool = False
    qlora: bool = False
    trial: bool = False
    save_steps: int = Field(50, ge=1)
    replay: ReplaySettings = ReplaySettings()


Guard = Literal["entropy", "diversity", "length", "balance", "drift"]


class GuardSettings(Strict):
    stop: tuple[Guard, ...] = ()  # the others only warn
    entropy: float = Field(0.2, ge=0, le=1)
    diversity: float = Field(0.5, ge=0, le=1)
    length: float = Field(0.3, ge=0, le=1)
    balance: float = Field(0.02, ge=0, le=1)
    drift: float = Field(0.25, ge=0)


class BudgetSettings(Strict):
    tokens: int | None = Field(None, ge=1)


class Settings(Strict):
    version: Annotated[int, known_version(SETTINGS_VERSION, "configs")] = SETTINGS_VERSION
    seed: int = 0
    iterations: int = Field(2, ge=1)
    policy: RoleSettings = RoleSettings()
    world: WorldSettings = WorldSettings()
    town: TownSettings = TownSettings()
    mind: MindSettings = MindSettings()
    referee: RefereeSettings = RefereeSettings()
    fork: ForkSettings = ForkSettings()
    reward: RewardSettings = RewardSettings()
    accept: AcceptSettings = AcceptSettings()
    train: TrainSettings = TrainSettings()
    guard: GuardSettings = GuardSettings()
    eval: EvalSettings = EvalSettings()
    bench: BenchSettings = BenchSettings()
    opponent: OpponentSettings = OpponentSettings()
    judge: JudgeSettings = JudgeSettings()
    budget: BudgetSettings = BudgetSettings()
    wandb: WandbSettings = WandbSettings()

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if (self.fork.focal or 0) > self.world.agents:
            raise ValueError(f"fork.focal: can be at most world.agents ({self.world.agents}).")
        for split in ("validation", "test"):
            listed = len(getattr(self.world, split))
            if 0 < getattr(self.eval, f"{split}_worlds") < listed:
                raise ValueError(f"eval.{split}_worlds: must be at least the {listed} listed.")
        if not self.world.sentences and (
            self.referee.kind == "model" or self.world.clock == "town"
        ):
            raise ValueError(
                "world.sentences: a model referee and a town need words, so set at least 1."
            )
        if self.train.replay.share and self.train.replay.tokens > self.policy.context // 2:
            raise ValueError("train.replay.tokens: can be at most half of policy.context.")
        return self

    @model_validator(mode="after")
    def _no_keys(self) -> Self:
        """Settings go to run.json and to W&B, and vLLM prints its arguments in its log."""
        for key, value in flatten(self.model_dump(mode="json")).items():
            if any(gives_a_key(str(v)) for v in (value if isinstance(value, list) else [value])):
                raise ValueError(
                    f"{key}: holds an API key or a password, and settings are stored. Export it "
                    "instead: as HF_TOKEN, as VLLM_API_KEY for vllm.url, or in the variable that "
                    "openai.key_env names."
                )
        return self


def load_settings(config: str, overrides: Sequence[str] = ()) -> Settings:
    """`config` is a shipped name or a file. A key that it leaves out has its default."""
    path = locate(config, CONFIGS, "--config")
    return overridden(read_yaml(path), str(path), overrides)


def with_sections(
    stored: Settings,
    source: str,
    sections: Sequence[str],
    config: str | None,
    overrides: Sequence[str],
) -> Settings:
    """A run's own settings, with those of these sections that `config` has, and `overrides`."""
    data = stored.model_dump(mode="json")
    if config:
        given = read_yaml(locate(config, CONFIGS, "--config")).keys() & sections
        data |= load_settings(config).model_dump(mode="json", include=given)
    return overridden(data, source, overrides)


def overridden(data: dict[str, Any], source: str, overrides: Sequence[str]) -> Settings:
    typed = [argument.partition("=")[0] for argument in overrides]

    def origin(key: str) -> str:
        # A fault in a whole section, or between sections, is laid to an override in it.
        related = (f"{a}.".startswith(f"{b}.") for t in typed for a, b in ((t, key), (key, t)))
        return "command line" if any(related) or (typed and not key) else source

    return validate(Settings, override(data, overrides), origin)
