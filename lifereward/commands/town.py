"""`lifereward town`. The page and its server are in `lifereward.town`."""

from pathlib import Path
from typing import Annotated

import typer

from lifereward.commands.options import Iteration
from lifereward.commands.process import command
from lifereward.town.origin import Origin


def town(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RUN] [KEY=VALUE]...", help="A finished run to open, and settings."
        ),
    ] = None,
    config: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="[default: party, or RUN's own settings]"),
    ] = None,
    checkpoint: Annotated[
        str | None,
        typer.Option(metavar="RUN[:N|base|best]", help="The model that plays the residents."),
    ] = None,
    iteration: Iteration = None,
    live: Annotated[
        bool, typer.Option("--live", help="Load the model at once, to go on from RUN's end.")
    ] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, the page wants a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8642,
) -> None:
    """Watch a town and talk to its residents in a browser, or replay RUN with no model."""
    overrides, run = list(arguments or []), None
    if overrides and ("=" not in overrides[0] or Path(overrides[0]).is_dir()):
        run = overrides.pop(0)
    with command():
        from lifereward.town.server import serve  # FastAPI is slow to import
        from lifereward.town.showing import Showing

        origin = Origin.find(config, overrides, run, iteration, checkpoint)
        serve(Showing(origin, live), host, port)
