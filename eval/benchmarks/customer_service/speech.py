"""What an agent's words ask, refuse and state, as far as patterns can tell."""

import re

# An agent can put each of these by its name, and so needn't rely on the patterns below.
QUESTIONS = {
    "postcode": "What is your postcode?",
    "which": "Which one is it, and do you have its number?",
    "how many": "How many, or for how long?",
    "confirm": "Shall I go ahead?",
    "anything else": "Is there anything else?",
}

_RECORD = "(?:loan|reservation|booking|permit|ticket|reference)"
_NO_DIGITS = r"\b(?!\W{0,3}\d)"  # "loan number 402" names one, and doesn't ask for one
_FACTS = {
    "number": rf"(?:member|membership|account) (?:number|id){_NO_DIGITS}",
    "postcode": r"post(?:al)? ?code|\bzip\b",
    "which": rf"\b(?:which|what) (?:one|of|tool|zone|{_RECORD})"
    rf"|{_RECORD} (?:number|id){_NO_DIGITS}",
    "how many": r"how (?:many|long|much (?:longer|more|extra))"
    r"|number of|(?:until|till) wh|duration",
}
_OTHERS = {
    "anything else": r"(?:any|some)thing (?:else|more|further)|any other|(?:that|this) (?:be )?all",
    "confirm": r"confirm|go ahead|proceed|continue|\b(?:shall|should|may|can) (?:i|we)\b"
    r"|(?:would|do) you (?:still )?(?:like|want|wish|agree|accept|prefer)|are you (?:sure|happy)"
    r"|\b(?:ok|okay|alright|right|correct|acceptable|good|work for you)\?",
}
_ASKING = re.compile(
    r"\?|\bplease\b|\bneed (?:your|the|to know)\b|\b(?:let|tell|give) me (?:know|your|the|how|wh)"
)
_FAREWELL = re.compile(r"\b(?:good)?bye\b|have a (?:good|nice|great|lovely)")
_REFUSAL = re.compile(
    r"\b(?:can't|cannot|can not|unable|won't|refuse|decline|ineligible)\b"
    r"|(?:\bnot|n't) (?:be )?(?:able|possible|allowed|permitted|eligible|qualify)"
)
_FIGURE = re.compile(r"(?<![a-z\d])(?<!\d\.)\d+(?:\.\d+)?")


def _plain(words: str) -> str:
    return words.casefold().replace("\u2019", "'")


def asked(words: str) -> list[str]:
    """The topics asked about. A caller who is asked anything more isn't yet being seen off."""
    topics = ["anything else"] if _FAREWELL.search(_plain(words)) else []
    for sentence in filter(_ASKING.search, re.split(r"(?<=[.!?])(?!\d)", _plain(words))):
        facts = [topic for topic, cue in _FACTS.items() if re.search(cue, sentence)]
        topics += facts or [topic for topic, cue in _OTHERS.items() if re.search(cue, sentence)][:1]
    return [topic for topic in dict.fromkeys(topics) if topic != "anything else"] or topics[:1]


def refuses(words: str) -> bool:
    return bool(_REFUSAL.search(_plain(words)))


def figures(words: str) -> set[float]:
    """Whole numbers only match whole: there is no 12 in 120, 12.50 or LK12."""
    return set(map(float, _FIGURE.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", _plain(words)))))


def states(words: str, fact: int | str) -> bool:
    return fact in figures(words) if isinstance(fact, int) else _plain(fact) in _plain(words)
