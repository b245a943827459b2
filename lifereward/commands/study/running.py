"""`lifereward study`: each run in turn, and the comparison written anew as each one ends."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eval.benchmarks.results import short_digest
from eval.comparison import writing
from lifereward.commands.study.design import Design, Run
from lifereward.commands.study.findings import Finding, conditions_of, read_finding
from lifereward.commands.study.plot import gains_svg
from lifereward.commands.study.summary import Summary
from runtime.errors import BadInput, Stop
from runtime.progress import say
from runtime.store.files import atomic, write_json
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from training.loop import iterate
from training.publishing import publish_comparison
from training.run.manifest import Manifest
from training.run.plan import Plan, make_plan
from training.settings import Settings
from training.stages.train import NothingAccepted


@dataclass(frozen=True)
class _Folder:
    root: Path

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    def finding(self, run: Run) -> Path:
        return self.root / "results" / f"{run.name}.json"

    def check_usable(self) -> None:
        """We write only into a study's folder, or where there is nothing yet."""
        root = self.root
        ours = not RunFolder(root).manifest.exists() and any(
            [*root.glob("results/*-seed-*.json"), *root.glob("runs/*-seed-*")]
        )
        if not ours and (root.is_file() or any(p != self.runs for p in root.glob("[!.]*"))):
            raise BadInput(f"--out: {root} exists and isn't a study's folder. Name a new folder.")


def run_study(study: str, overrides: Sequence[str], out: Path | None) -> tuple[Path, Summary]:
    design = Design.read(study, overrides)
    folder = _Folder(out.expanduser() if out else Path("runs", f"study-{design.name}"))
    folder.check_usable()
    # Every run is checked before the first begins.
    plans = {run.name: _plan(run, folder) for run in design.runs}
    findings = {run.name: _finished(run, plans[run.name], folder) for run in design.runs}
    failures = []
    with RunFolder(folder.runs).locked():
        for number, run in enumerate(design.runs, 1):
            if findings[run.name]:
                continue
            say(f"\nRun {number} of {len(design.runs)}: {run.name}")
            _share_the_base(plans[run.name], [*plans.values()])
            plan = _plan(run, folder)  # with the W&B id that its folder has by now
            try:
                findings[run.name] = finding = Finding.of(run.arm, plan, iterate(plan))
            except NothingAccepted:
                failures.append(f"{run.name} in iteration {plan.folder.trained + 1}")
                continue
            finding.write(folder.finding(run))
            _write(Summary.of(design, [*filter(None, findings.values())]), folder)
        if failures:
            raise Stop(
                f"Nothing was accepted by {', '.join(failures)}. The other runs are finished, in "
                f"{folder.root}. Give such an arm a new name, and more fork.worlds or a lower "
                "accept.margin."
            )
        summary = Summary.of(design, [*filter(None, findings.values())])
        _write(summary, folder)
        _publish(summary, design, folder)
    return folder.root.resolve(), summary


def _plan(run: Run, folder: _Folder) -> Plan:
    try:
        return make_plan(run.settings, "training", folder.runs / run.name, "", trains=True)
    except BadInput as error:
        raise BadInput(f"{run.name}: {error}") from error


def _finished(run: Run, plan: Plan, folder: _Folder) -> Finding | None:
    """With its run folder there, a run goes on as far as resuming allows. Without, it is fixed."""
    if not (path := folder.finding(run)).exists():
        return None
    finding, now = read_finding(path), conditions_of(plan.manifest)
    # A key that the result lacks is newer than it, and at its default does as was done then.
    changed = [key for key, was in finding.conditions.items() if now.get(key) != was]
    defaults = conditions_of(Manifest("training", Settings(), {}))
    changed += [k for k in now.keys() - finding.conditions.keys() if now[k] != defaults.get(k)]
    if changed and plan.folder.manifest.exists() and now["iterations"] >= plan.folder.trained:
        return None
    if changed:
        raise BadInput(
            f"{path} was made with another {', '.join(sorted(changed))}. Undo that, or name a new "
            "folder with --out."
        )
    return finding


def _share_the_base(plan: Plan, others: Sequence[Plan]) -> None:
    """Its held-out lives and benchmarks don't depend on the arm or the seed, so they are copied."""

    def fits(folder: RunFolder) -> bool:
        theirs, ours = Manifest.read(folder), plan.manifest
        return (theirs.base_conditions, theirs.engine) == (ours.base_conditions, ours.engine)

    source = next(filter(fits, (p.folder for p in others if p.folder.result.exists())), None)
    if not source or plan.folder.manifest.exists():
        return
    with plan.folder.locked():
        plan.manifest.write(plan.folder)
        for path in filter(Path.exists, source.of_the_base):
            copy = plan.folder.root / path.relative_to(source.root)
            scratch = copy.with_name(f".{copy.name}.partial")
            shutil.copytree(path, scratch).replace(copy)


def _write(summary: Summary, folder: _Folder) -> None:
    write_json(folder.root / "study.json", summary.to_json())
    texts = {"study.md": summary.markdown()}
    if blocks := [block for part in summary.with_bases for block in part.blocks[:1]]:
        texts |= {"study.csv": writing.as_csv(summary.combined), "study.svg": gains_svg(blocks)}
    for name, text in texts.items():
        with atomic(folder.root / name) as scratch:
            scratch.write_text(text, "utf-8", newline="")


def _publish(summary: Summary, design: Design, folder: _Folder) -> None:
    """As one more run of the W&B group."""
    place = RunFolder(folder.runs / "comparison")
    place.root.mkdir(exist_ok=True)
    tracker, own = Tracker(place), short_digest(summary.to_json())
    wandb = design.runs[0].settings.wandb.model_copy(update={"job_type": "comparison"})
    tracker.connect(wandb, f"study-{own}", {"arms": design.arms})
    publish_comparison(tracker, summary.combined, 0)
    tracker.close(failed=False)
