"""The command line of `scripts/bench`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from runtime.config.settings import RoleSettings
from runtime.progress import say
from scripts.speed import table
from scripts.speed.running import LINES, run


def bench(
    lines: Annotated[
        list[str] | None,
        typer.Argument(metavar="[LINE]...", help=f"{', '.join(LINES)}. [default: all]"),
    ] = None,
    model: Annotated[str, typer.Option(metavar="NAME_OR_FOLDER")] = RoleSettings().model,
    quick: Annotated[
        bool, typer.Option("--quick", help="Tiny sizes, which only show that the lines run.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure what the product costs, beside its baselines. Use a machine that is otherwise idle.

    Exits with 1 if a line failed. A missed target is a result, and not a failure.
    """
    for line in lines or []:
        if line not in LINES:
            say(f"Error: there is no line '{line}'. The lines are: {', '.join(LINES)}.")
            raise typer.Exit(2)

    def show(text: str) -> None:
        if as_json:
            say(text)  # standard output is for the JSON
        else:
            print(text, flush=True)

    machine = table.machine() | {"model": model, "sizes": "quick" if quick else "full"}
    show(table.head(machine))
    rows, failures = [], {}
    for line in lines or LINES:
        for row in run(line, model, quick):
            if isinstance(row, str):
                failures[line] = row
                show(table.failure(line, row))
            else:
                rows.append({"line": line, **asdict(row), "ratio": row.ratio, "met": row.met})
                show(table.line(row))
    if as_json:
        print(json.dumps({"machine": machine, "rows": rows, "failures": failures}))
    raise typer.Exit(1 if failures else 0)


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(bench)
    app(prog_name="scripts/bench")
