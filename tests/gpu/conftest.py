"""Gathers what each GPU test found into one file, which LIFEREWARD_CHECK_FILE names."""

import json
import os
from importlib.metadata import version
from pathlib import Path

import pytest
from filelock import FileLock

from runtime.models.cards import installed_cards
from tests.commands import rows


def figures(run):
    """Of the last iteration that was trained."""
    logged = rows(run / "metrics.jsonl") if (run / "metrics.jsonl").exists() else []
    by_stage = {}
    for row in sorted(logged, key=lambda row: row["iteration"]):
        by_stage.setdefault(row["stage"], {})[row["metric"]] = row["value"]
    rollout, train = by_stage.get("rollout"), by_stage.get("train")
    if not (rollout and train) or "overlap" in by_stage:  # then the stage only read its weeks
        return {}
    return {
        "rollout_tokens_per_second": round(rollout["tokens_computed"] / rollout["seconds"]),
        "train_tokens_per_second": round(train["tokens"] / train["seconds"]),
        "train_peak_memory_gib": train.get("peak_memory_gib"),
        "requests_in_flight": by_stage.get("load/rollout", {}).get("in_flight"),
    }


def machine():
    return {
        "check": os.environ["LIFEREWARD_CHECK"],
        "gpus": [f"{card.name}, driver {card.driver}" for card in installed_cards()],
        **{package: version(package) for package in ("torch", "transformers", "peft")},
    }


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    name = os.environ.get("LIFEREWARD_CHECK_FILE")
    if name and (report.when == "call" or not report.passed):
        result = {"outcome": report.outcome, "seconds": round(report.duration)}
        if report.passed:
            result |= figures(item.funcargs["tmp_path"] / "run")
        else:
            result["cause"] = report.longreprtext[-2000:]
        file = Path(name)
        with FileLock(item.config.cache.mkdir("check-gpu") / "lock"):
            found = json.loads(file.read_text()) if file.exists() else {"version": 1, **machine()}
            found.setdefault("tests", {})[item.name] = result
            file.write_text(json.dumps(found, indent=2) + "\n")
    return report
