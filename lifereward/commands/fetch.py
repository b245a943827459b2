"""`lifereward fetch`: downloads the models that the settings name, so a run needs no network."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import huggingface_hub as hub
import typer

from lifereward.commands.options import Json, Overrides
from lifereward.commands.process import command
from lifereward.terminal.tables import print_fetched, show
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput, Stop, first_line
from runtime.models.encoders import SentenceEncoder
from runtime.progress import say
from sim.memory.recollection import Faculties
from training.settings import Settings, load_settings
from training.trainer.replay.prompts import SOURCE, read_prompts

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_BESIDE_WEIGHTS = (
    *("config.json", "generation_config.json", "*processor_config.json", "*quant*config.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "vocab.txt", "merges.txt", "*.model", "tekken.json", "chat_template.*"),
    *("modules.json", "config_sentence_transformers.json", "sentence_*_config.json"),
)
_ABSENT = (401, 403, 404)
Row = dict[str, Any]


def fetch(
    overrides: Overrides = None,
    config: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="[default: quickstart]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Download every model that the settings need, so that they run with HF_HUB_OFFLINE=1."""
    given = overrides or []
    names_a_model = config or any(override.startswith("policy.model=") for override in given)
    with command():
        settings = load_settings(config or "quickstart", given)
        fetched = fetch_models(settings, adapters_base=not names_a_model)
    show(fetched, as_json, print_fetched)


def fetch_models(settings: Settings, adapters_base: bool = False) -> dict[str, Any]:
    """`adapters_base` adds the model that `policy.adapter` names, which `eval` falls back on."""
    policy = settings.policy
    rows = [_role(policy, trained=True)]
    if adapters_base and policy.adapter:
        from runtime.models.loading import adapter_base

        if (base := adapter_base(policy.adapter)) not in (None, policy.model):
            rows.append(_model("policy.adapter", str(base)))
    frozen = {"referee": settings.referee.role(policy)}
    benchmarks = []
    if settings.bench.names:
        suite = settings.suite()
        frozen |= {seat: suite.roles.get(seat) for seat in ("opponent", "judge")}
        benchmarks = [entry.benchmark.name for entry in suite.entries]
    rows += [_role(role) for role in frozen.values() if role]
    if _needs_encoder(settings, benchmarks):
        rows.append(_model("mind.encoder", settings.mind.encoder))
    if (replay := settings.train.replay).share and replay.source:
        rows.append(_row(SOURCE, replay.source, f"{len(read_prompts(replay)):,} instructions"))
    sizes = {(row["model"], name): size for row in rows for name, size in row["files"].items()}
    return {"models": rows, "bytes": sum(sizes.values()), "cache": hub.constants.HF_HUB_CACHE}


def _needs_encoder(settings: Settings, benchmarks: Sequence[str]) -> bool:
    """Benchmarks use it whatever the engine, and so does a visitor who talks to a town."""
    mind = settings.mind
    retrieves = bool(mind.recall or mind.reflection)
    if isinstance(Faculties.of(mind, settings.policy).encoder, SentenceEncoder) and (
        retrieves or settings.world.clock == "town"
    ):
        return True
    benched = "interview" in benchmarks or (retrieves and "wellbeing" in benchmarks)
    return benched and mind.relevance != "lexical"


def _role(role: RoleSettings, trained: bool = False) -> Row:
    key = f"{role.section}.model"
    if not role.has_tokenizer:
        return _row(key, role.model, f"nothing: the {role.engine} engine reads no files")
    return _model(key, role.model, weights=trained or not role.vllm.url)


def _row(key: str, model: str, got: str, files: dict[str, int] | None = None) -> Row:
    return {"key": key, "model": model, "got": got, "files": files or {}}


def _model(key: str, model: str, weights: bool = True) -> Row:
    if Path(model).is_dir():
        return _row(key, model, "nothing: it is a local folder")
    say(f"Fetching {model}, for {key}")
    api = hub.HfApi()

    def download(name: str) -> Path:
        # File by file: after `snapshot_download`, offline readers may refuse a partial snapshot.
        return Path(api.hf_hub_download(model, name))

    with _explained(key, model):
        listed = [file.rfilename for file in api.model_info(model).siblings or ()]
        names = needed(listed, weights, lambda name: json.loads(download(name).read_bytes()))
        if "config.json" not in names and "modules.json" not in names:
            raise BadInput(f"{key}: '{model}' has no config.json, so transformers can't load it.")
        if weights and not any(name.endswith(".safetensors") for name in names):
            raise BadInput(f"{key}: '{model}' has no weights in safetensors files. Name another.")
        files = {name: download(name).stat().st_size for name in names}
    return _row(key, model, "weights and tokenizer" if weights else "tokenizer", files)


def needed(listed: Sequence[str], weights: bool, read: Callable[[str], Any]) -> list[str]:
    """Of a repository's files, with the weights last. `read` gives a JSON file's content."""
    folders = [PurePosixPath()]
    if "modules.json" in listed:  # a sentence encoder's parts
        folders += [PurePosixPath(module["path"]) for module in read("modules.json")]
    paths = [path for path in map(PurePosixPath, listed) if path.parent in folders]
    names = [str(path) for path in paths if _any_match(path.name, _BESIDE_WEIGHTS)]
    names += [name for name in listed if name.startswith("additional_chat_templates/")]
    for folder in dict.fromkeys(folders) if weights else ():
        if (whole := str(folder / _WHOLE)) in listed:
            names.append(whole)
        elif (index := str(folder / _INDEX)) in listed:
            shards = sorted(set(read(index)["weight_map"].values()))
            names += [index, *(str(folder / shard) for shard in shards)]
    return names


def _any_match(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


@contextmanager
def _explained(key: str, model: str) -> Iterator[None]:
    from huggingface_hub import errors  # slow to import

    try:
        yield
    except errors.OfflineModeIsEnabled as error:
        raise BadInput("HF_HUB_OFFLINE: is set, so nothing can be fetched. Unset it.") from error
    except errors.GatedRepoError as error:
        raise BadInput(
            f"{key}: '{model}' is gated. Ask for access on its page on the Hugging Face Hub, and "
            "log in with `hf auth login` or HF_TOKEN."
        ) from error
    except Stop:
        raise
    except Exception as error:  # the Hub's client raises its transport's errors too
        refused = isinstance(error, errors.HfHubHTTPError) and error.response.status_code in _ABSENT
        if refused or isinstance(error, errors.HFValidationError):
            raise BadInput(
                f"{key}: '{model}' is neither a folder nor a model that the Hugging Face Hub gives "
                "out. Check the name, or if it is private, log in with `hf auth login` or HF_TOKEN."
            ) from error
        raise Stop(
            f"{key}: can't fetch '{model}'. Finished files are kept, and the same command goes on. "
            f"Cause: {first_line(error)}"
        ) from error
