"""Finds which option a reply in free words has chosen.

A reply can name an option without choosing it, and no list holds all the ways to refuse. So an
option counts only if all the words around it are known to be harmless.
"""

import itertools
import re
from collections.abc import Iterable

from runtime.llm.sentences import first_sentence, has_ended, sentence_ends

# The spaces, quotation marks, Markdown and stops that a model puts around an answer.
DECORATION = " \t\r\n\"'`*_.!()[]\u201c\u201d\u2018\u2019\u3002"

_PICK = "(?:choose|pick|select|go with|opt for)"
# Words that announce a choice, as in "I'll go with" or "my final answer is".
_LEAD_IN = (
    rf"i(?:'ll| will)? {_PICK}|i(?:'ve| have)? (?:chosen?|decided?)"
    r"|(?:(?:my|the) )?(?:final )?(?:answer|choice|decision|verdict|grade|mark)(?: is|(?=[*_]*:))"
)
_ANNOUNCED = re.compile(rf"(?:{_LEAD_IN})\b")
# The harmless words, which may stand around an option without changing what it means.
_FILLER = re.compile(
    rf"\b(?:{_LEAD_IN}|i(?:'d| would) (?:say|{_PICK})|i (?:think|guess)|(?:i'm|i am) going"
    r"|(?:it|that|this|he|she|here)(?:'s| is| was)|(?:is )?(?:my|the) (?:best )?(?:answer|choice)"
    r"|i'll|let's|thank you|i|will|shall|go|take|to|for|with|on|at|and|an?|the|sure|ok|okay|well"
    r"|so|then|now|today|tonight|please|thanks|gladly|happily|clearly|definitely)\b"
)
_PUNCTUATION = DECORATION + ",;:+#-\u2013\u2014"
_REASON = re.compile(r"\b(?:because|since)\b.*")
_OPENING_MARK = re.compile(r"[\"'`*\u201c\u2018]\Z")  # of a quotation, or of bold text
# A line break, unless the line before it ends in a colon and so leads into the next.
_LINE_BREAK = re.compile(r"(?<![:\s])(?<!:\*\*)[ \t]*\n")
_TOOL_CALL = re.compile(r"`*(\w+_\w+)\([^()]*\)`*")  # as in `find_loan(402)`
# A currency sign before a number, or zero cents after it.
_MONEY = re.compile(r"[$\u20ac\u00a3] ?(?=\d)|(?<=\d)\.00?(?![\d.]?\d)")
_AROUND_AN_AMOUNT = re.compile(
    # A unit after the number: a word, or a currency code that isn't an English word in capitals.
    r"(?<=\d) (?:(?i:dollars?|euros?|pounds?|coins?|points?)|(?!OFF|NOT|MAX|MIN|PCT)[A-Z]{3})\b"
    # An opening such as "I'll offer" or "my price is".
    r"|(?i:\A(?:i(?:['\u2019](?:ll|d)| will)? (?:offer|ask(?: for)?|propose|bid)"
    r"|my (?:offer|price|bid)(?: is|:)) )"
)


def without_currency(said: str) -> str:
    """Returns the text without currency signs and zero cents, so that $55.00 becomes 55."""
    return _MONEY.sub("", said)


def chosen_number(options: tuple[str, ...], said: str, finished: bool) -> str:
    """Returns the number that a reply chooses, as `chosen_option` does, but allows for a unit.

    A word that could scale the number, such as "cents", isn't harmless.
    """
    bare = _AROUND_AN_AMOUNT.sub("", without_currency(said).lstrip())
    return chosen_option(options, bare, finished)


def mentions(options: Iterable[str], said: str) -> list[re.Match[str]]:
    """Returns each place where the text names an option as whole words.

    Where options overlap, the longest wins. There is no 2 in -2 or in 2.5.
    """
    longest_first = sorted(options, key=len, reverse=True)
    any_option = "|".join(re.escape(option) for option in longest_first)
    word_start = r"(?<![\w\u2212\u2013-])(?<!\d\.)"  # not after a minus or a decimal point
    word_end = r"(?!\w|[.'\u2019-]\w)"  # not before a decimal point, an apostrophe or a hyphen
    return list(re.finditer(f"{word_start}(?:{any_option}){word_end}", said, re.IGNORECASE))


def matching_options(options: Iterable[str], said: str) -> list[str]:
    """Returns the options that equal the text but for case and decoration. An exact one wins."""
    bare = said.strip(DECORATION).casefold()
    alike = [option for option in options if option.strip(DECORATION).casefold() == bare]
    return [said] if said in alike else alike


def chosen_option(options: tuple[str, ...], said: str, finished: bool) -> str:
    """Returns the option that a reply chooses, or "" unless it names just one and chooses that.

    `finished` is whether the model ended the reply itself, rather than being cut off.
    """
    if finished:
        matching = matching_options(options, said)
        if len(matching) == 1:
            return matching[0]
    call = _TOOL_CALL.fullmatch(said)
    if call and call[1] in options:
        return call[1]  # a tool, with arguments that weren't yet asked for
    named = mentions(options, said)
    meant = set()
    for mention in named:
        meant.update(matching_options(options, mention[0]))
    if len(meant) == 1 and any(only_chooses(said, [mention], finished) for mention in named):
        return meant.pop()
    return ""


def only_chooses(said: str, named: list[re.Match[str]], finished: bool) -> bool:
    """Returns whether the sentence that names these options does no more than choose them."""
    rest_of_line, line_break, _ = said[named[-1].end() :].partition("\n")
    after = first_sentence(rest_of_line)
    if not (finished or line_break or has_ended(after)):
        return False  # cut off in mid-sentence, so a refusal might have followed
    if named[0][0].casefold() in ("yes", "no") and after.startswith(","):
        after = ""  # a whole answer, whatever follows it

    surroundings = [_lead_up(said[: named[0].start()]), _REASON.sub("", after)]
    for one, following in itertools.pairwise(named):
        surroundings.append(said[one.end() : following.start()])
    return all(_is_harmless(words) for words in surroundings)


def _lead_up(before: str) -> str:
    """Returns the part of the text before an option that has to be harmless.

    That is its sentence so far. If the choice is announced, quoted or bold, it is only its clause.
    """
    sentence_start = max(sentence_ends(before), default=0)
    sentence = _LINE_BREAK.split(before[sentence_start:])[-1]
    clause = _normalised(sentence).split(",")[-1]
    if _OPENING_MARK.search(sentence) or _ANNOUNCED.match(clause.lstrip(DECORATION)):
        return clause
    return sentence


def _is_harmless(words: str) -> bool:
    """Returns whether the words hold nothing but filler and punctuation."""
    return not _FILLER.sub("", _normalised(words)).strip(_PUNCTUATION)


def _normalised(words: str) -> str:
    return words.casefold().replace("\u2019", "'")
