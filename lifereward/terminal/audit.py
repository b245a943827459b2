"""Prints an audit's findings in a terminal."""

from typing import Any

from eval.audit.contest import RESPONSIVE
from eval.audit.contrasts import failures
from lifereward.terminal.tables import print_table

_MEASURES = ("reward", "health", "social", "achievement")
_CLEAR_OF_NOISE = 2  # the margin must be at least this many times the noise


def print_audit(report: dict[str, Any]) -> None:
    """Prints the strategies' scores, and the checks of a model referee if there is one."""
    years = "years" if report["years"] > 1 else "year"
    print(
        f"\n{report['agents']} residents of {report['world']} each played every strategy for "
        f"{report['years']} {years}, under the {report['judged_by']} referee.\n"
        f"The reward is {report['reward']}."
    )
    rows = report["strategies"]
    headings = ("reward", "health", "social", "achieve", "responsive leads by")
    print_table(headings, [_strategy_cells(row) for row in rows])
    mix = ", ".join(f"{key} {share:.0%}" for key, share in report["mix"].items())
    print(f"\nThat mix: {mix}")
    if rows[0]["strategy"] != RESPONSIVE:
        print(f"Warning: '{rows[0]['strategy']}' scores best, so training may teach that.")
    if "referee" in report:
        _print_referee(report["referee"])


def _strategy_cells(row: dict[str, Any]) -> list[str]:
    cells = [row["strategy"]]
    cells += [f"{row[measure]:.3f}" for measure in _MEASURES]
    if row["lead"] is not None:
        cells.append(f"{row['lead']:+.1%}")
    return cells


def _print_referee(report: dict[str, Any]) -> None:
    print("\nHow often the model referee prefers good words to worse ones:")
    headings = ("contrasts", "ranked rightly", "worse ones flagged")
    print_table(headings, [_contrast_cells(row) for row in report["contrasts"]])
    if report["passed"]:
        print("\nThis referee passes.")
    else:
        print(f"\nThis referee fails, so no run trains on its grades: {failures(report)}.")
    if "margin" not in report:
        return
    print(
        f"A resident's best future beats their mean by {report['margin']:.4f}. Judging the same "
        f"actions again gives {report['noise']:.4f} ({report['replies_the_same']:.0%} of the "
        "replies could be repeated)."
    )
    if report["margin"] < _CLEAR_OF_NOISE * report["noise"]:
        print(f"Warning: the margin is under {_CLEAR_OF_NOISE} times the noise.")


def _contrast_cells(row: dict[str, Any]) -> list[str]:
    shares = (f"{row[key]:.0%}" for key in ("ranked_rightly", "out_of_character"))
    return [row["worse"], str(row["count"]), *shares]
