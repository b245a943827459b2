"""Runs a study's runs in turn, and rewrites the comparison as each one ends."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from eval.benchmarks.results import short_digest
from eval.comparison import writing
from lifereward.commands.study.design import Design, Run
from lifereward.commands.study.findings import Finding, read_finding
from lifereward.commands.study.plot import curves_svg, gains_svg
from lifereward.commands.study.sharing import share_finished_work
from lifereward.commands.study.summary import Summary
from lifereward.report.leaving import leave_reports
from runtime.errors import BadInput, Stop
from runtime.progress import say
from runtime.store.files import atomic, json_text
from runtime.store.folder import RunFolder
from runtime.store.outputs import ComparisonFiles, check_replaceable
from runtime.store.tracking import Tracker
from training.loop import iterate
from training.publishing import publish_comparison
from training.run.identity import read_verdict
from training.run.manifest import Manifest
from training.run.plan import Plan, make_plan
from training.stages.train import NothingAccepted

_PLOT_MARK = ">Gain over the base on the "  # how its title begins


@dataclass(frozen=True)
class _Folder:
    """The paths within a study's folder."""

    root: Path

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def tables(self) -> ComparisonFiles:
        return ComparisonFiles(self.root, "study")

    @property
    def plot(self) -> Path:
        return self.root / "study.svg"

    @property
    def curves(self) -> Path:
        return self.root / "curves.svg"

    def finding(self, run: Run) -> Path:
        return self.root / "results" / f"{run.name}.json"

    def keeps_optimizer(self) -> bool:
        """Returns whether Adam's state carries over here. A study's runs must agree, to be pooled.

        It does, unless version 0.1.0 began the study.
        """
        return all(run.keeps_optimizer for run in self._begun())

    def has_first_defaults(self) -> bool:
        """Returns whether the study began with the first release's defaults, which it keeps."""
        return any(run.first_defaults for run in self._begun())

    def _begun(self) -> list[Finding | Manifest]:
        findings = map(read_finding, self.root.glob("results/*-seed-*.json"))
        folders = map(RunFolder, self.runs.glob("*-seed-*"))
        manifests = (Manifest.read(folder) for folder in folders if folder.manifest.exists())
        return [*findings, *manifests]

    def check_usable(self, design: Design) -> None:
        """Refuses a folder in which the study would overwrite the user's files, or join them."""
        if not (self.holds_a_study() or self._holds_only_runs_of(design)):
            raise BadInput(
                f"--out: {self.root} exists and isn't a study's folder. Name a new folder."
            )
        self.tables.check_replaceable()
        check_replaceable(self.curves, _PLOT_MARK)
        check_replaceable(self.plot, _PLOT_MARK)

    def holds_a_study(self) -> bool:
        if self.tables.record.exists():
            return True
        for path in self.root.glob("results/*-seed-*.json"):
            with suppress(BadInput):  # it may be the user's own
                read_finding(path)
                return True
        return False

    def _holds_only_runs_of(self, design: Design) -> bool:
        ours = {self.runs, *(self.runs / run.name for run in design.runs)}
        found = {*self.root.glob("[!.]*"), *self.runs.glob("[!.]*")}
        return found <= ours and not any(map(Path.is_file, (self.root, self.runs)))


def run_study(study: str, overrides: Sequence[str], out: Path | None) -> tuple[Path, Summary]:
    """Does each run that isn't finished. Returns the study's folder and its summary."""
    design = Design.read(study, overrides)
    folder = _Folder(out.expanduser() if out else Path("runs", f"study-{design.name}"))
    folder.check_usable(design)
    keeps_optimizer = folder.keeps_optimizer()
    if folder.has_first_defaults():
        design = Design.read(study, overrides, first_defaults=True)
    # Every run is checked before the first begins.
    plans = {run.name: _plan(run, folder, keeps_optimizer) for run in design.runs}
    findings = {run.name: _finished(run, plans[run.name], folder) for run in design.runs}
    failures = []

    def summary_so_far() -> Summary:
        return Summary.of(design, [finding for finding in findings.values() if finding])

    with RunFolder(folder.runs).locked():
        if not folder.holds_a_study():
            folder.tables.write({})  # marks the folder as a study's
        for number, run in enumerate(design.runs, 1):
            if findings[run.name]:
                continue
            say(f"\nRun {number} of {len(design.runs)}: {run.name}")
            share_finished_work(plans[run.name], list(plans.values()))
            plan = _plan(run, folder, keeps_optimizer)  # with its folder's W&B id, by now
            try:
                result = iterate(plan)
            except NothingAccepted:
                failures.append(f"{run.name} in iteration {plan.folder.trained + 1}")
                continue
            finally:
                leave_reports()
            finding = Finding.of(run.arm, plan, result)
            finding.write(folder.finding(run))
            findings[run.name] = finding
            with suppress(BadInput):  # a table that the user has edited stops only the last write
                _write(summary_so_far(), folder)
        if failures:
            raise Stop(
                f"Nothing was accepted by {', '.join(failures)}. The other runs are finished, in "
                f"{folder.root}. Give such an arm a new name, and more fork.worlds or, under the "
                "rule fork, a lower accept.margin."
            )
        summary = summary_so_far()
        _write(summary, folder)
        _publish(summary, design, folder)
    return folder.root.resolve(), summary


def _plan(run: Run, folder: _Folder, keeps_optimizer: bool) -> Plan:
    try:
        plan = make_plan(run.settings, "training", folder.runs / run.name, "", trains=True)
    except BadInput as error:
        raise BadInput(f"{run.name}: {error}") from error
    if keeps_optimizer or plan.folder.manifest.exists():
        return plan
    remixed = run.settings.eval.worlds  # a run joins a study of 0.1.0 as that version made them
    manifest = replace(plan.manifest, keeps_optimizer=False, remixed_worlds=remixed)
    return replace(plan, manifest=manifest, worlds=replace(plan.worlds, remixed=remixed))


def _finished(run: Run, plan: Plan, folder: _Folder) -> Finding | None:
    """Returns a run's stored finding, or None if the run has work left.

    If its conditions have changed, a run whose folder is still there goes on as far as resuming
    allows. Without that folder it can't, and the change is refused.
    """
    path = folder.finding(run)
    if not path.exists():
        return None
    finding, folder_is_there = read_finding(path), plan.folder.manifest.exists()
    changed = finding.changed_keys(plan)
    if not changed:
        is_stale = folder_is_there and not read_verdict(plan.manifest, plan.folder)
        return None if is_stale else finding.on_worlds_of(plan)
    if folder_is_there and run.settings.iterations >= plan.folder.trained:
        return None
    raise BadInput(
        f"{path} was made with another {', '.join(sorted(changed))}. Undo that, or name a new "
        "folder with --out."
    )


def _write(summary: Summary, folder: _Folder) -> None:
    """Writes the summary as JSON and Markdown and, if anything was compared, as CSV and SVG."""
    texts = {".json": json_text(summary.to_json()), ".md": summary.markdown()}
    held_out = [comparison.blocks[0] for comparison in summary.with_bases if comparison.blocks]
    if held_out:
        texts[".csv"] = writing.as_csv(summary.combined)
    folder.tables.write(texts)
    if held_out:
        _write_plot(folder.plot, gains_svg(held_out))
    if any(finding.curve for finding in summary.findings):
        arms = list(dict.fromkeys(finding.arm for finding in summary.findings))
        _write_plot(folder.curves, curves_svg(arms, summary.findings))


def _write_plot(path: Path, svg: str) -> None:
    check_replaceable(path, _PLOT_MARK)
    with atomic(path) as scratch:
        scratch.write_text(svg, "utf-8", newline="")


def _publish(summary: Summary, design: Design, folder: _Folder) -> None:
    """Logs the comparison to W&B, as one more run of the study's group."""
    place = RunFolder(folder.runs / "comparison")
    place.root.mkdir(exist_ok=True)
    tracker = Tracker(place)
    digest = short_digest(summary.to_json())
    wandb = design.runs[0].settings.wandb.model_copy(update={"job_type": "comparison"})
    tracker.connect(wandb, f"study-{digest}", {"arms": design.arms})
    publish_comparison(tracker, summary.combined, 0)
    tracker.close(failed=False)
