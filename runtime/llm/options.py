"""Which option a reply in free words has chosen.

To name an option isn't to choose it, and no list holds all the ways to refuse. So the words around
an option must be known to be harmless.
"""

import itertools
import re
from collections.abc import Iterable

from runtime.llm.sentences import first_sentence, has_ended, sentence_ends

DECORATION = " \t\r\n\"'`*_.!()[]\u201c\u201d\u2018\u2019\u3002"

_PICK = "(?:choose|pick|select|go with|opt for)"
_LEAD_IN = (
    rf"i(?:'ll| will)? {_PICK}|i(?:'ve| have)? (?:chosen?|decided?)"
    r"|(?:(?:my|the) )?(?:final )?(?:answer|choice|decision|verdict|grade|mark)(?: is|(?=[*_]*:))"
)
_ANNOUNCED = re.compile(rf"(?:{_LEAD_IN})\b")
_FILLER = re.compile(
    rf"\b(?:{_LEAD_IN}|i(?:'d| would) (?:say|{_PICK})|i (?:think|guess)|(?:i'm|i am) going"
    r"|(?:it|that|this|he|she|here)(?:'s| is| was)|(?:is )?(?:my|the) (?:best )?(?:answer|choice)"
    r"|i'll|let's|thank you|i|will|shall|go|take|to|for|with|on|at|and|an?|the|sure|ok|okay|well"
    r"|so|then|now|today|tonight|please|thanks|gladly|happily|clearly|definitely)\b"
)
_PUNCTUATION = DECORATION + ",;:+#-\u2013\u2014"
_REASON = re.compile(r"\b(?:because|since)\b.*")
_SET_OFF = re.compile(r"[\"'`*\u201c\u2018]\Z")
_MONEY = re.compile(r"[$\u20ac\u00a3] ?(?=\d)|(?<=\d)\.00?(?![\d.]?\d)")
_AROUND_AN_AMOUNT = re.compile(
    r"(?<=\d) (?:(?i:dollars?|euros?|pounds?|coins?|points?)|(?!OFF|NOT|MAX|MIN|PCT)[A-Z]{3})\b"
    r"|(?i:\A(?:i(?:['\u2019](?:ll|d)| will)? (?:offer|ask(?: for)?|propose|bid)"
    r"|my (?:offer|price|bid)(?: is|:)) )"
)


def unpriced(said: str) -> str:
    """$55.00 is 55."""
    return _MONEY.sub("", said)


def amount(options: tuple[str, ...], said: str, finished: bool) -> str:
    """As `option`, for a number. A word that could scale it, such as "cents", isn't harmless."""
    return option(options, _AROUND_AN_AMOUNT.sub("", unpriced(said).lstrip()), finished)


def mentions(options: Iterable[str], said: str) -> list[re.Match[str]]:
    """As whole words, the longest first. There is no 2 in -2 or in 2.5."""
    spellings = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
    pattern = rf"(?<![\w\u2212\u2013-])(?<!\d\.)(?:{spellings})(?!\w|[.'\u2019-]\w)"
    return list(re.finditer(pattern, said, re.IGNORECASE))


def spelt(options: Iterable[str], said: str) -> list[str]:
    bare = said.strip(DECORATION).casefold()
    alike = [option for option in options if option.strip(DECORATION).casefold() == bare]
    return [said] if said in alike else alike


def option(options: tuple[str, ...], said: str, finished: bool) -> str:
    """Empty unless just one is named, and chosen."""
    if finished and len(whole := spelt(options, said)) == 1:
        return whole[0]
    if (call := re.fullmatch(r"`*(\w+_\w+)\([^()]*\)`*", said)) and call[1] in options:
        return call[1]  # a tool, with arguments that weren't yet asked for
    named = mentions(options, said)
    meant = {option for mention in named for option in spelt(options, mention[0])}
    if len(meant) == 1 and any(chosen(said, [mention], finished) for mention in named):
        return meant.pop()
    return ""


def chosen(said: str, named: list[re.Match[str]], finished: bool) -> bool:
    """Whether the sentence that names these options does no more than choose them."""
    before, after = said[: named[0].start()], said[named[-1].end() :]
    before = before[max(sentence_ends(before), default=0) :]
    before = re.split(r"(?<![:\s])(?<!:\*\*)[ \t]*\n", before)[-1]
    line, more, _ = after.partition("\n")
    after = first_sentence(line)
    if not (finished or more or has_ended(after)):
        return False
    if named[0][0].casefold() in ("yes", "no") and after.startswith(","):
        after = ""  # a whole answer, whatever follows it
    # What leads up to a choice is free if that is announced, quoted or bold in a clause of its own.
    clauses = _plain(before).split(",")
    if _SET_OFF.search(before) or _ANNOUNCED.match(clauses[-1].lstrip(DECORATION)):
        before = clauses[-1]
    between = (said[one.end() : other.start()] for one, other in itertools.pairwise(named))
    around = (before, *between, _REASON.sub("", after))
    return not any(_FILLER.sub("", _plain(words)).strip(_PUNCTUATION) for words in around)


def _plain(words: str) -> str:
    return words.casefold().replace("\u2019", "'")
