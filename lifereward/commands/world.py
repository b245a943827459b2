"""`lifereward world`: making, converting and checking worlds."""

import asyncio
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from lifereward.commands.options import Json
from lifereward.commands.process import command
from lifereward.terminal.tables import print_report
from runtime.engines.pool import running
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.files import read_yaml
from sim.authoring import checks, drafts
from sim.authoring.agentopia import read_agentopia
from sim.authoring.drafts import Draft
from sim.authoring.generator import repopulated
from sim.authoring.roster import read_roster
from sim.authoring.writer import Writer
from sim.town.atlas import Atlas
from sim.worlds.casts import Cast
from sim.worlds.world import World, field_of, load_world, world_file
from training.limits import MOST_AGENTS
from training.settings import Settings, load_settings

app = typer.Typer(
    help="Make, convert and check worlds.", no_args_is_help=True, rich_markup_mode=None
)

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write world.yaml in.")]


@app.command()
def check(
    world: Annotated[
        str, typer.Argument(metavar="WORLD", help="A shipped name, a file or a folder.")
    ],
    as_json: Json = False,
) -> None:
    """Name every fault in a world, and what is legal but likely unmeant."""
    with command():
        path = world_file(world, "WORLD")
        data = read_yaml(path)
    faults = checks.every_fault(data)
    if faults:
        if as_json:
            listed = [{"field": fault.key, "problem": fault.problem} for fault in faults]
            print(json.dumps({"file": str(path.resolve()), "faults": listed}))
        lines = [f"{path}: {field_of(data, fault)}: {fault.problem}" for fault in faults]
        with command():
            raise BadInput("\n".join(lines))
    checked = World.model_validate(data)
    if checked.town:
        with command():
            _check_town(path, checked)
    _report(path, checked, checks.ambiguous_amounts(data), as_json)


def _check_town(path: Path, world: World) -> None:
    """Lays the town out with all its personas in it, which shows the faults of its map."""
    personas = {persona.name: persona for persona in world.personas}
    try:
        Atlas(Cast(name="", seed=0, world=world, personas=personas))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error


@app.command()
def new(
    out: Out,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DESCRIPTION] [KEY=VALUE]...",
            help="The world in your words, in quotes; then policy.* and seed.",
        ),
    ] = None,
    like: Annotated[
        str | None,
        typer.Option(metavar="WORLD", help="With no model: this world, with generated residents."),
    ] = None,
    residents: Annotated[int, typer.Option(min=2, max=MOST_AGENTS, metavar="N")] = 20,
    config: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="Take policy and seed from here.")
    ] = "quickstart",
    as_json: Json = False,
) -> None:
    """Have a model write a world from a description, or generate new residents for one."""
    with command():
        overrides = [text for text in arguments or [] if re.match(r"[\w.]+=", text)]
        descriptions = [text for text in arguments or [] if text not in overrides]
        expected = 1 if like is None else 0
        if len(descriptions) != expected or not all(map(drafts.one_line, descriptions)):
            raise BadInput('Give either one "DESCRIPTION", in quotes, or --like WORLD.')
        settings = load_settings(config, overrides)
        _refuse_unused(overrides, uses_model=like is None)
        drafts.unused_file(out)
        if like is None:
            draft = asyncio.run(_written(descriptions[0], residents, settings))
        else:
            draft = _generated(like, residents, settings.seed)
        path = drafts.save(draft, out)
    _report(path, draft.world, draft.notices, as_json)


def _refuse_unused(overrides: Sequence[str], uses_model: bool) -> None:
    """Refuses an override that would have no effect on `world new`."""
    for override in overrides:
        key = override.partition("=")[0]
        section = key.partition(".")[0]
        has_effect = key == "seed" or (uses_model and section == "policy")
        if not has_effect:
            raise BadInput(
                f"command line: {key}: has no effect here. `world new` takes seed, "
                "--residents and, with a description, policy.*."
            )


def _generated(like: str, residents: int, seed: int) -> Draft:
    """Returns the world that `like` names, with new residents. It needs no model."""
    world = repopulated(load_world(like, "--like"), residents, seed)
    origin = (
        f"Like {Path(like).name}, with fictional personas generated from model-written phrases "
        f"(seed {seed})."
    )
    return Draft(world, origin)


async def _written(description: str, residents: int, settings: Settings) -> Draft:
    """Has the policy write a world from a description."""
    policy = settings.policy
    async with running(policy) as (role, _):
        writer = Writer(role, description, settings.seed)
        world = await writer.world(residents)
    author = "the random engine" if policy.engine == "random" else Path(policy.model).name
    origin = f"Fictional and model-written, by {author} (seed {settings.seed}), from: {description}"
    failed = ", ".join(f"{what} ({count})" for what, count in writer.failed.items() if count)
    notice = "The model gave nothing new and whole for these, so they are generated or left out: "
    return Draft(world, origin, (f"{notice}{failed}.",) if failed else ())


@app.command("import")
def import_(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE",
            help="Personas in CSV, TSV, XLSX, Markdown, JSON or JSON Lines; a character card; a "
            "folder of cards; or an Agentopia world.",
        ),
    ],
    out: Out,
    as_json: Json = False,
) -> None:
    """Make a world of your own personas, or convert one of Agentopia."""
    with command():
        drafts.unused_file(out)
        source = source.expanduser()
        is_agentopia = (source / "worldview.json").exists() or (source / "persona").is_dir()
        draft = read_agentopia(source) if is_agentopia else read_roster(source)
        path = drafts.save(draft, out)
    _report(path, draft.world, draft.notices, as_json)


def _report(path: Path, world: World, notices: Sequence[str], as_json: bool) -> None:
    """Prints a world's summary, with these notices and any about what is odd in it."""
    notices = (*notices, *checks.oddities(world))
    report: dict[str, Any] = {"file": str(path.resolve())} | checks.summary(world)
    if as_json:
        print(json.dumps(report | {"faults": [], "notices": notices}))
        return
    for notice in notices:
        say(f"Notice: {notice}")
    print_report(report)
