"""Reshapes the free text of an unconstrained reply into what a grammar would have allowed."""

import re

from runtime.llm.requests import Text
from runtime.llm.sentences import STOPS, TITLES, sentence_ends

_CURLY_QUOTES = re.compile("[\u201c\u201d]")
# An opening such as "Here is my reply:", before a line break or a quotation mark.
_LEAD_IN = re.compile(r'\A[^\n"]*:[*_]*(\s*\n\s*|\s*(?="))')
_MARKUP = re.compile(r"<[^<>]*>|[<>*]")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_TITLE_WITH_STOP = re.compile(rf"\b({'|'.join(TITLES)})\.(?= )")  # as in "Dr. Lee"
_INNER_ELLIPSIS = re.compile(r"\.{2,}(?= ?\w)")
_INNER_POINT = re.compile(r"\.(?!\Z)")  # of a sentence, as in "2.50", "J. Lee" or "example.com"
# The points of abbreviations, which end no sentence.
_BEFORE_A_NAME = re.compile(r"\b(Mt|Capt|Sgt|Lt|Gen|Rev|vs|cf|e\.g|i\.e|z(?=\. B\.))\.(?= )")
_SHORT_MONTHS = "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|O[ck]t|Nov|De[cz]"
_BEFORE_A_NUMBER = re.compile(rf"\b({_SHORT_MONTHS}|No|Nr|ca|approx)\.(?= \d)")
_BEFORE_LOWER_CASE = re.compile(r"(\w)\.(?=,? [a-z])")
_MONTHS = "Januar|Februar|M\u00e4rz|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember"
_ORDINAL_POINT = re.compile(rf"(?<=\d)\.(?= (?:[a-z]|(?:{_MONTHS}|{_SHORT_MONTHS})\b))")  # "3. Mai"
_DOT_LEADER = "\u2024"  # looks like a point, and is no stop to a grammar
_HAS_STOP = re.compile(f"[{STOPS}][')\u2019]*$")
# The stops at the end of a text, and the closing marks after them.
_ENDING = re.compile(f"([{STOPS}])[{STOPS}]*([')\u2019]*)$")


def spoken_words(said: str, finished: bool) -> tuple[str, bool]:
    """Returns a reply's words on one line, and whether they came to their end.

    A lead-in, markup, and whatever follows the closing quotation mark are left out.
    """
    said = _CURLY_QUOTES.sub('"', said).strip()
    said = _LEAD_IN.sub("", said)
    if said.lstrip("*_").startswith('"'):
        said, closed = _quoted_speech(said)
        finished = finished or closed
    said = _MARKUP.sub("", said).replace('"', "'")
    said = _CONTROL_CHARACTER.sub(" ", said)
    return " ".join(said.split()), finished


def _quoted_speech(said: str) -> tuple[str, bool]:
    """Returns the first quotation in a text, and whether it is closed.

    One that breaks off at a comma goes on in the next, as in `"Yes," I say, "go."`.
    """
    pieces = said.split('"')[1:]  # speech and narration in turn
    last = 0
    while pieces[last].endswith(",") and last + 2 < len(pieces):
        last += 2
    speech = pieces[: last + 1 : 2]
    closed = last + 1 < len(pieces)
    return " ".join(speech), closed


def whole_sentences(output_format: Text, words: str, finished: bool) -> str:
    """Returns, in quotation marks, as many whole sentences as the format has room for."""
    # The grammar allows a sentence one stop, at its very end.
    words = _TITLE_WITH_STOP.sub(r"\1", words)
    words = _INNER_ELLIPSIS.sub("\u2026", words)
    words = _ORDINAL_POINT.sub(_DOT_LEADER, words)
    abbreviations = [_BEFORE_A_NAME, _BEFORE_A_NUMBER]
    if words[:1].isupper():  # some write their sentences with no capital
        abbreviations.append(_BEFORE_LOWER_CASE)
    for abbreviation in abbreviations:
        words = abbreviation.sub(rf"\1{_DOT_LEADER}", words)
    if finished and not _HAS_STOP.search(words):
        words = words.rstrip(",;:") + "."

    kept = ""
    start = 0
    for end in sentence_ends(words):
        sentence = _ENDING.sub(r"\2\1", words[start:end])  # closing marks first, then one stop
        if sentence[-1] not in STOPS:  # a stop that the grammar takes for a letter
            continue
        if not kept and len(sentence) > output_format.length + 1:
            # Cut where a grammar would have cut it, so that it is flagged as cut off.
            return f'"{sentence[: output_format.length]}."'
        if not re.fullmatch(output_format.regex, f'"{kept}{sentence}"'):
            sentence = _INNER_POINT.sub(_DOT_LEADER, sentence)
        if not re.fullmatch(output_format.regex, f'"{kept}{sentence}"'):
            break
        kept += sentence
        start = end
    return f'"{kept}"'
