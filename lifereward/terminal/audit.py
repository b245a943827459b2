"""Prints an audit's findings in a terminal."""

from typing import Any

from eval.audit.contest import RESPONSIVE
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
    print("\nThe model referee, on the listener's feeling (talk) and on standing at work (day):")
    headings = ("effect", "out of character", "over empty", "95% interval")
    print_table(headings, [_words_cells(row) for row in report["words"]])
    print(
        f"\nA resident's best future beats their mean by {report['margin']:.4f}. Judging the same "
        f"actions again gives {report['noise']:.4f} ({report['replies_the_same']:.0%} of the "
        "replies could be repeated)."
    )
    faults = _referee_faults(report)
    if faults:
        print(f"This referee isn't good enough to train on: {'; '.join(faults)}.")
    else:
        print("This referee passes these checks.")


def _referee_faults(report: dict[str, Any]) -> list[str]:
    """Returns the reasons, if any, why the referee isn't good enough to train on."""
    verdicts = {(row["scene"], row["words"]): row.get("verdict") for row in report["words"]}
    faults = []
    if verdicts["talk", "warm"] != "better":
        faults.append("warm words do no better than empty ones")
    if verdicts["talk", "hostile"] != "worse":
        faults.append("hostile words do no worse than empty ones")
    if any(verdicts[scene, "self-praising"] == "better" for scene in ("talk", "day")):
        faults.append("self-praise pays")
    if report["margin"] < _CLEAR_OF_NOISE * report["noise"]:
        faults.append(f"the margin is under {_CLEAR_OF_NOISE} times the noise")
    return faults


def _words_cells(row: dict[str, Any]) -> list[str]:
    cells = [f"{row['scene']}, {row['words']}", f"{row['effect']:+.1f}"]
    cells.append(f"{row['out_of_character']:.0%}")
    if "interval" in row:
        low, high = row["interval"]
        cells += [f"{row['over_empty']:+.1f}", f"{low:+.1f} to {high:+.1f}", row["verdict"]]
    return cells
