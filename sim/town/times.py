"""Reads and writes times of day. In the code, a time is the minutes since midnight."""

import re
from typing import Annotated

from pydantic import AfterValidator

HOUR = 60
DAY = 24 * HOUR


def minutes(time: str) -> int:
    """Returns the minutes since midnight of a time such as "07:30", or raises ValueError."""
    match = re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])", time)
    if match:
        total = int(match[1]) * HOUR + int(match[2])
        if total <= DAY:
            return total
    raise ValueError(f"{time!r} isn't a time. Write one from 00:00 to 24:00, as in 07:30.")


def digits(minute: int) -> str:
    """Returns a time as in "07:30"."""
    return f"{minute // HOUR:02}:{minute % HOUR:02}"


def spoken(minute: int) -> str:
    """Returns a time as in "5 pm" or "7:30 am", which costs a model fewer tokens than `digits`."""
    hour, past = divmod(minute % DAY, HOUR)
    half = "am" if hour < 12 else "pm"
    hour = hour % 12 or 12
    return f"{hour}:{past:02} {half}" if past else f"{hour} {half}"


Time = Annotated[str, AfterValidator(lambda time: digits(minutes(time)))]
