"""The kinds of text in a world file."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

LONGEST_NAME = 60
NOBODY = "nobody"  # the answer of a resident who invites no one

_ONE_SPELLING = AfterValidator(lambda text: unicodedata.normalize("NFC", text))  # of each accent
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _ONE_SPELLING]
WordsOrNone = Annotated[str, StringConstraints(strip_whitespace=True), _ONE_SPELLING]


def spelling(name: str) -> str:
    """People and file systems differ in how they write accents and capitals."""
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".")


def _can_be_an_answer(name: str) -> str:
    if name.lower() == NOBODY or re.search(r"[<>\x00-\x1f\x7f-\x9f\u2028\u2029]", name):
        raise ValueError(f"{name!r} can't be a name. Use one line, without < and >.")
    return name


Name = Annotated[
    Words, StringConstraints(max_length=LONGEST_NAME), AfterValidator(_can_be_an_answer)
]
NameOrNone = Annotated[
    WordsOrNone, StringConstraints(max_length=LONGEST_NAME), AfterValidator(_can_be_an_answer)
]
