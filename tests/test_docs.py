"""The manual's references agree with the code, and its links lead somewhere."""

import ast
import dataclasses
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

from lifereward.cli import main
from lifereward.shadowing import PACKAGES
from runtime.config.schema import flatten, override
from runtime.llm.conversation import Turn
from sim.memory.stream import Memory
from sim.record import Node, Trajectory
from sim.state.resident import Event, Resident
from training.settings import Settings

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
GENERATED = set(DOCS.glob("*-study/study.md"))
PAGES = sorted({*ROOT.glob("*.md"), *DOCS.rglob("*.md")} - GENERATED)

# The callables that make an event, and the position of its kind among their arguments.
EVENT_MAKERS = {
    "Event": 1,
    "event": 0,
    "_about": 1,
    "_event": 1,
    "_happen": 0,
    "_record_loan": 0,
    "_utter": 3,
    "_write": 2,
}
ONLY_REMEMBERED = {"block", "sight", "state"}
# Residents who choose by chance for a few weeks need luck for these.
RARE = {
    "bankruptcy",
    "breakup",
    "dismissal",
    "partnership",
    "progress",
    "promotion",
    "repayment",
    "success",
    "write-off",
}
# Fields that mean the same in every kind of event.
COMMON_FIELDS = {"day", "kind", "actor", "place", "minute"}


def entries(text):
    """Returns the head and the rest of each list item that reads "- `name`, `name`: meaning"."""
    return re.findall(r"^- (`.+?`\)?): (.+)$", text, re.MULTILINE)


def names(text):
    return re.findall(r"`([^`]+)`", text)


def section_of_records(heading):
    page = (DOCS / "records.md").read_text("utf-8")
    return page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def documented_defaults():
    """Returns each key on the settings page, with its default as one would type it."""
    heads = " ".join(head for head, _ in entries((DOCS / "settings.md").read_text("utf-8")))
    return re.findall(r"`([\w.]+)` \(`([^`]+)`\)", heads)


def documented_kinds():
    """Returns what the records page says of each kind of event."""
    found = entries(section_of_records("Kinds of event"))
    return {kind: meaning for head, meaning in found for kind in names(head)}


def field_names(*classes):
    return [field.name for one in classes for field in dataclasses.fields(one)]


def test_the_settings_page_has_each_key_once():
    # An empty dictionary leaves no key when it is flattened.
    keys = {*flatten(Settings().model_dump()), "policy.template_args", "policy.extra_body"}
    of_the_policy = [key.removeprefix("policy") for key in keys if key.startswith("policy.")]
    of_the_policy.remove(".adapter")
    roles = ("referee", "partner", "teacher", "opponent", "judge", "bench.base")
    inherited = {role + key for role in roles for key in of_the_policy}
    assert inherited <= keys
    assert sorted(key for key, _ in documented_defaults()) == sorted(keys - inherited)


def test_the_settings_page_has_the_defaults():
    typed = [f"{key}={default}" for key, default in documented_defaults()]
    documented = Settings.model_validate(override({}, typed))
    assert flatten(documented.model_dump()) == flatten(Settings().model_dump())


@pytest.mark.parametrize(
    ("heading", "fields"),
    [
        ("Row", ["version", "residents", *field_names(Node, Trajectory)]),
        ("State", field_names(Resident)),
        ("Event", field_names(Event)),
        ("Turn", field_names(Turn)),
        ("Memory", field_names(Memory)),
    ],
)
def test_the_records_page_has_each_field_once(heading, fields):
    documented = [name for head, _ in entries(section_of_records(heading)) for name in names(head)]
    assert sorted(documented) == sorted(fields)


def kinds_made_in(node, function=""):
    """Yields the kinds that are written out in calls of `EVENT_MAKERS`."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        function = node.name
    if isinstance(node, ast.Call):
        callee = ast.unparse(node.func).rpartition(".")[2]
        if callee in EVENT_MAKERS:
            kind = node.args[EVENT_MAKERS[callee]]
            for option in [kind.body, kind.orelse] if isinstance(kind, ast.IfExp) else [kind]:
                if isinstance(option, ast.Constant):
                    yield option.value
                else:
                    assert function in EVENT_MAKERS, f"Add {function} to EVENT_MAKERS."
    for child in ast.iter_child_nodes(node):
        yield from kinds_made_in(child, function)


def test_the_records_page_has_each_kind_of_event_in_the_code():
    sources = [path.read_text("utf-8") for path in (ROOT / "sim").rglob("*.py")]
    trees = [ast.parse(source) for source in sources if "Event" in source]
    assert set(documented_kinds()) == {kind for tree in trees for kind in kinds_made_in(tree)}


@pytest.fixture(scope="module")
def simulated_rows(tmp_path_factory):
    """The rows of the full society, without words and with them, of scenes and of a day in town."""
    runs = tmp_path_factory.mktemp("docs")
    wordless = ["world.sentences=0", "referee.kind=rules"]
    simulations = [
        ["--config=decade", "world.agents=8", "world.weeks=12", "world.year=4", *wordless],
        ["--config=decade", "world.agents=3", "world.weeks=1", "world.year=1"],
        ["world.scenes=2", "world.weeks=2"],
        ["--config=party", "world.agents=5", "world.weeks=1"],
    ]
    quick = ["policy.engine=random", "wandb.mode=disabled", "mind.observation=false"]
    for number, arguments in enumerate(simulations):
        with pytest.raises(SystemExit) as ended:
            main(["simulate", f"--out={runs / str(number)}", *arguments, *quick])
        assert ended.value.code == 0
    files = runs.rglob("fork-*.jsonl")
    return [json.loads(line) for path in files for line in path.read_bytes().splitlines()]


def test_simulations_store_the_documented_fields(simulated_rows):
    documented = {name for head, _ in entries(section_of_records("Row")) for name in names(head)}
    assert all(row.keys() == documented for row in simulated_rows)


def test_simulations_produce_the_documented_kinds_of_event(simulated_rows):
    produced = {event["kind"] for row in simulated_rows for event in row["events"]}
    assert produced - RARE == documented_kinds().keys() - RARE - ONLY_REMEMBERED


def test_each_kind_of_event_explains_the_fields_that_it_sets(simulated_rows):
    kinds, unexplained = documented_kinds(), defaultdict(set)
    for event in (event for row in simulated_rows for event in row["events"]):
        explained = COMMON_FIELDS.union(names(kinds[event["kind"]]))
        for field, value in event.items():
            if value and field not in explained:
                unexplained[event["kind"]].add(field)
    assert not unexplained


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """Returns the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if not target.exists() or target in GENERATED or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)", prose(ROOT / "README.md"))
    assert {page.name for page in DOCS.glob("*.md")} <= set(linked)


def test_pages_that_the_code_mentions_exist():
    folders = [*PACKAGES, "lifereward", "examples", "scripts"]
    missing = []
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            for page in re.findall(rb"\bdocs/[\w/-]+\.md", path.read_bytes()):
                if not (ROOT / page.decode()).is_file():
                    missing.append(f"{path.relative_to(ROOT)}: {page.decode()}")
    assert not missing
