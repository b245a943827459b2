"""The types of text in a world file: free words, and names that a resident can answer with."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

LONGEST_NAME = 60
NOBODY = "nobody"  # the answer of a resident who invites no one

# An accent is the same whether it is stored with its letter or apart.
_NFC = AfterValidator(lambda text: unicodedata.normalize("NFC", text))
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _NFC]
WordsOrNone = Annotated[str, StringConstraints(strip_whitespace=True), _NFC]


def spelling(name: str) -> str:
    """Returns a key to compare names by, as people and file systems vary accents and capitals."""
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".")


def _can_be_an_answer(name: str) -> str:
    """Returns the name, unless it has angle brackets or control characters, or is `NOBODY`."""
    if name.lower() == NOBODY or re.search(r"[<>\x00-\x1f\x7f-\x9f\u2028\u2029]", name):
        raise ValueError(f"{name!r} can't be a name. Use one line, without < and >.")
    return name


Name = Annotated[
    Words, StringConstraints(max_length=LONGEST_NAME), AfterValidator(_can_be_an_answer)
]
NameOrNone = Annotated[
    WordsOrNone, StringConstraints(max_length=LONGEST_NAME), AfterValidator(_can_be_an_answer)
]
