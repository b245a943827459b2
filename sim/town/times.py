"""Times of day. Inside they are minutes since midnight."""

import re
from typing import Annotated

from pydantic import AfterValidator

HOUR, DAY = 60, 24 * 60


def minutes(time: str) -> int:
    match = re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])", time)
    if not match or (total := int(match[1]) * HOUR + int(match[2])) > DAY:
        raise ValueError(f"{time!r} isn't a time. Write one from 00:00 to 24:00, as in 07:30.")
    return total


def digits(minute: int) -> str:
    return f"{minute // HOUR:02}:{minute % HOUR:02}"


def spoken(minute: int) -> str:
    """As in "5 pm" and "7:30 am", which cost a model fewer tokens than digits do."""
    hour, past = divmod(minute % DAY, HOUR)
    return f"{hour % 12 or 12}{f':{past:02}' if past else ''} {'am' if hour < 12 else 'pm'}"


Time = Annotated[str, AfterValidator(lambda time: digits(minutes(time)))]
