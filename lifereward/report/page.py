"""Gathers a run's data, and writes it into one file with the page that draws it."""

import base64
import hashlib
import html
from pathlib import Path
from string import Template
from typing import Any

from eval.outcome import OUTCOME_VERSION
from lifereward.report import scores, stories, verdict, weeks
from lifereward.report.candidates import pack_futures
from lifereward.report.packs import Packs, packed
from lifereward.report.society import pack_societies
from runtime.config.schema import flatten
from runtime.store.files import atomic, read_json
from runtime.store.folder import RunFolder
from training.result import RESULT_VERSION
from training.run.manifest import Manifest

ROOM = 23_500_000  # bytes for futures, societies and stories, which leaves the file under 25 MB

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("dom", "charts", "findings", "network", "society", "weeks", "lives", "main")
# Where a server is and how it is started: a URL's path or an argument can be a key.
_PRIVATE = {"vllm", "openai", "wandb"}


def write_report(folder: RunFolder, path: Path) -> None:
    """The same run gives the same bytes. It takes no lease, so a job may be at work meanwhile."""
    packs = Packs(ROOM)
    findings = _findings(folder, packs)
    script = "\n".join((_STATIC / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    style = (_STATIC / "page.css").read_text("utf-8")
    elements = (
        f'<script type="text/plain" id="pack-{name}">{pack}</script>'
        for name, pack in [("findings", packed(findings)), *enumerate(packs.kept)]
    )
    page = Template((_STATIC / "page.html").read_text("utf-8")).substitute(
        name=html.escape(findings["name"]),
        verdict=html.escape(findings["verdict"]["headline"]),
        policy=f"default-src 'none'; script-src {_hashed(script)}; style-src {_hashed(style)}",
        style=style,
        script=script,
        packs="\n".join(elements),
    )
    with atomic(path) as scratch:
        try:
            scratch.write_bytes(page.encode())
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise


def _findings(folder: RunFolder, packs: Packs) -> dict[str, Any]:
    """What the page shows at once, and the numbers of the packs that hold the rest."""
    manifest = Manifest.read(folder)
    settings = manifest.settings
    metrics, blocks = scores.metrics(folder, packs), scores.blocks(folder, manifest, packs)
    said, floor, outcome = verdict.untested(folder, manifest, metrics, blocks), None, None
    with packs.if_readable(folder.result):
        if folder.result.exists():
            result = read_json(folder.result, RESULT_VERSION)
            said, floor = verdict.tested(result, manifest, blocks), result["validation"][0]
    with packs.if_readable(folder.outcome(1)):
        if folder.outcome(1).exists():
            outcome = read_json(folder.outcome(1), OUTCOME_VERSION)
    candidates, societies = (
        pack_futures(folder, settings.reward, packs),
        pack_societies(folder, packs),
    )
    worlds = stories.pack_stories(folder, settings.reward, packs)
    shown = flatten(settings.model_dump(mode="json"))
    return {
        "name": folder.root.resolve().name.encode(errors="replace").decode(),
        "kind": manifest.kind,
        "model": scores.model_name(manifest),
        "engine": manifest.engine,
        "settings": {
            key: value
            for key, value in shown.items()
            if value is not None and _PRIVATE.isdisjoint(key.split("."))
        },
        "verdict": said,
        "floor": floor,
        "metrics": metrics,
        "blocks": blocks,
        "outcome": outcome,
        "futures": candidates,
        "societies": societies,
        "worlds": worlds,
        "event_fields": weeks.FIELDS,
        "unread": list(dict.fromkeys(packs.unread)),
    }


def _hashed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
