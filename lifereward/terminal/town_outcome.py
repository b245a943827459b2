"""A town's outcome, as a person reads it in a terminal."""

from collections.abc import Iterator
from typing import Any


def outcome_lines(outcome: dict[str, Any]) -> Iterator[str]:
    """Yields the lines that describe what `eval.outcome.outcome` returned."""
    density = outcome["density"]
    yield (
        f"{outcome['conversations']} conversations, with {outcome['utterances']} utterances. "
        f"{outcome['reflections']} reflections, and at least {outcome['fewest_reflections']} for "
        "each resident and day."
    )
    yield f"Density of acquaintance: {density['before']:.2f} before, {density['after']:.2f} after."
    for name, fact in outcome["facts"].items():
        yield from _fact_lines(name, fact, outcome["residents"])
        if fact["gathering"]:
            yield from _gathering_lines(fact["gathering"])


def _fact_lines(name: str, fact: dict[str, Any], residents: int) -> Iterator[str]:
    holders = ", ".join(fact["holders"]) or "nobody"
    yield f"\n{fact['known_by']} of {residents} know of {name} (at first: {holders})."
    for heard in fact["heard"]:
        when = f"day {heard['day']}, {heard['time']}"
        note = "" if heard["in_words"] else " (the words don't mention it)"
        yield f"  {when}  {heard['resident']} from {heard['from']}{note}"
    yield (
        f"  It was told {fact['tellings']} times, and {fact['tellings_in_words']} of those "
        "times the words mention it."
    )
    if fact["heard_mentioned"]:
        yield f"  Not told, but heard it mentioned: {', '.join(fact['heard_mentioned'])}."
    if fact["untraced"]:
        yield f"  No telling accounts for the memories of: {', '.join(fact['untraced'])}."


def _gathering_lines(gathering: dict[str, Any]) -> Iterator[str]:
    came, told = gathering["came"], gathering["came_knowing"]
    yield (
        f"  At {gathering['place']} on day {gathering['day']}, {gathering['start']} to "
        f"{gathering['end']}: {len(told)} of the {gathering['knew']} who had been told, "
        f"and {len(came) - len(told)} who hadn't."
    )
    groups = {
        "Knew from the start": gathering["holders_came"],
        "Told": told,
        "Not told": [name for name in came if name not in told],
    }
    for label, names in groups.items():
        if names:
            yield f"    {label}: {', '.join(names)}"
