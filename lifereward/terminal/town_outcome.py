"""A town's outcome, as a person reads it in a terminal."""

from collections.abc import Iterator
from typing import Any


def outcome_lines(outcome: dict[str, Any]) -> Iterator[str]:
    density = outcome["density"]
    yield (
        f"{outcome['conversations']} conversations, with {outcome['utterances']} utterances. "
        f"{outcome['reflections']} reflections, and at least {outcome['fewest_reflections']} for "
        "each resident and day."
    )
    yield f"Density of acquaintance: {density['before']:.2f} before, {density['after']:.2f} after."
    for name, fact in outcome["facts"].items():
        first = ", ".join(fact["holders"]) or "nobody"
        yield f"\n{fact['known_by']} of {outcome['residents']} know of {name} (at first: {first})."
        for heard in fact["heard"]:
            when = f"day {heard['day']}, {heard['time']}"
            silent = "" if heard["in_words"] else " (the words don't mention it)"
            yield f"  {when}  {heard['resident']} from {heard['from']}{silent}"
        yield (
            f"  It was told {fact['tellings']} times, and {fact['tellings_in_words']} of those "
            "times the words mention it."
        )
        if fact["heard_mentioned"]:
            yield f"  Not told, but heard it mentioned: {', '.join(fact['heard_mentioned'])}."
        if fact["untraced"]:
            yield f"  No telling accounts for the memories of: {', '.join(fact['untraced'])}."
        if gathering := fact["gathering"]:
            came, knowing = gathering["came"], gathering["came_knowing"]
            yield (
                f"  At {gathering['place']} on day {gathering['day']}, {gathering['start']} to "
                f"{gathering['end']}: {len(knowing)} of the {gathering['knew']} who had been told, "
                f"and {len(came) - len(knowing)} who hadn't."
            )
            for label, names in (
                ("Knew from the start", gathering["holders_came"]),
                ("Told", knowing),
                ("Not told", [n for n in came if n not in knowing]),
            ):
                if names:
                    yield f"    {label}: {', '.join(names)}"
