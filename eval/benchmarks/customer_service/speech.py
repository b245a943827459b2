"""What an agent's words ask, refuse and state, as far as patterns can tell."""

import re

# An agent can ask each of these by naming its topic, and so needn't rely on the patterns below.
QUESTIONS = {
    "postcode": "What is your postcode?",
    "which": "Which one is it, and do you have its number?",
    "how many": "How many, or for how long?",
    "confirm": "Shall I go ahead?",
    "anything else": "Is there anything else?",
}

_RECORD = "(?:loan|reservation|booking|permit|ticket|reference)s?"
_UNITS = "(?:(?:extra|additional|more|visitor|equal|monthly) )*(?:days|months|passes|parts|instal)"
_NO_DIGITS = r"\b(?!(?: is| as)?\W{0,3}\d)"  # "loan number 402" names one, and doesn't ask for one
_WHICH = r"which(?! (?:is (?!it|the one)|was|has|will|would (?!you)|\w+[^\Ws]s (?!do|are|would)))"
# For each fact that a caller can give, the words that ask for it.
_FACTS = {
    "name": r"\byour (?:full )?name\b|who (?:am i|i'm|i am) (?:speak|talk)",
    "number": rf"(?:member|membership|account) (?:number|id){_NO_DIGITS}",
    "postcode": r"post(?:al)?[ -]?code|\bzip\b",
    "which": rf"^{_WHICH}\b|\b(?:{_WHICH} (?:[\w-]+ ){{0,2}}|what )(?:one|of|tool|zone|{_RECORD})\b"
    rf"|(?:{_RECORD}(?:'s)?|\bits) (?:number|id){_NO_DIGITS}"
    rf"|(?:number|\bid) (?:of|on|for|from) (?:the|that|this|your) (?:[\w-]+ )?{_RECORD}\b",
    "how many": r"how (?:many|long|much (?:longer|more|extra))|(?:until|till) wh"
    rf"|(?:number of {_UNITS}\w*|duration|quantity)\b(?!(?: is| as| of| to)? \d)",
}
_MORE = re.compile(
    r"(?:any|some)thing (?:else|more|further)|what (?:else|more)|any (?:other|more|further)"
    r"|\b(?:that|this) (?:be )?(?:all|everything|it)(?: (?:for|you|then|today)\b.*)?\W*$"
    r"|(?:another|other|further|additional|more|next) (?:request|question|help|assist|matter|thing)"
    r"|(?:can|may|could) (?:i|we) (?:\w+ )?(?:help|assist|be of)|anything (?:i|we) can"
    r"|(?:cover|answer|resolve)s? (?:everything|it all|your question)|all set|end (?:the|our) call"
    r"|let you go|any questions"
)
_GO_AHEAD = re.compile(r"\b(?:go ahead|proceed|confirm)\b(?! (?:with )?(?:any|some)thing)")
_CONFIRM = re.compile(
    r"\b(?:continue|(?:shall|should|may|can) (?:i|we)|(?:want|like|for) me to|should th(?:at|is))\b"
    r"|(?:would|do) you (?:\w+ )?(?:like|want|wish|agree|accept|prefer|approve|authori[sz]e)"
    r"|\b(?:you (?:sure|certain)|happy (?:with|to|for)|ready (?:to|for)|your (?:permission|approval"
    r"|go-ahead|consent|confirmation)|suits?|works?(?= for|\?)|sounds?"
    r"|what you(?:'d)? (?:want|like))\b"
    r"|\b(?:ok|okay|alright|right|correct|acceptable|agreeable|agreed|good|fine|yes)"
    r"(?:\?| (?:with|for|by|to|if)\b)"
)
_REQUEST = (
    r"\bplease,? (?:\w+ )?(?:give|tell|provide|share|state|confirm|verify|specify|say|read|reply)\b"
    r"|\b(?:need|require) (?:your|the|to (?:know|ask|(?:verify|confirm|check) your))\b"
    r"|\b(?:let|tell|give) me (?:know|your|the|how|wh)|\bjust (?:say|confirm)\b|\bkindly\b"
)
_ASKING = re.compile(rf"\?|\bplease\W*$|{_REQUEST}")
_OPENER = re.compile(
    r"(?:^|[,;:\u2013\u2014] ?| - )(?:(?:and|so|but|now) )?(?=(?:shall|should|may|can|could|would"
    rf"|will|do|does|is|are|what|how|want|anything|{_WHICH})\b)|(?={_REQUEST})"
)
_SETTLED = re.compile(  # a postcode that is spoken of, and not asked for
    r"(?:thanks?(?: you)? for|(?:call|ring|phone)(?: us)? (?:back|again)|(?:'ve|have) \w+ed)"
    r"[^,;]*?code|code (?:matches|checks out|(?:does not|doesn't) match|is (?:verified|confirmed))"
)
_FAREWELL = re.compile(
    r"\b(?:good)?bye\b|\btake care\W*$|\b(?:have an? \w+|enjoy(?: the)?)(?: rest of)?"
    r"(?: your| the)? (?:day|morning|afternoon|evening|weekend)(?:[.!]|, \w+[.!]|$)"
)
_REFUSAL = re.compile(
    r"\b(?:can't|cannot|can not|unable|refuse|decline|ineligible|(?:i|we) won't(?! charge| need))\b"
    r"|(?:\bnot|n't) (?:be )?(?:able|possible|allowed|permitted|eligible|qualify)"
)
_FIGURE = re.compile(r"(?<![a-z\d])(?<!\d\.)\d+(?:\.\d+)?")


def _normalise(words: str) -> str:
    """Returns the words in lower case, with straight apostrophes and no emphasis or quotes."""
    return re.sub('[*"]', "", words.casefold().replace("\u2019", "'"))


def asked(words: str) -> list[str]:
    """Returns the topics that the words ask about, each once.

    "anything else" counts only alone: a caller who is asked something more isn't being seen off.
    """
    text = _normalise(words)
    topics = ["anything else"] if _FAREWELL.search(text) else []
    for sentence in re.split(r"(?<=[.!?])(?!\d)", text):
        if _ASKING.search(sentence):
            topics += _sentence_topics(sentence)
    specific = [topic for topic in dict.fromkeys(topics) if topic != "anything else"]
    if specific:
        return specific
    return ["anything else"] if topics else []


def _sentence_topics(sentence: str) -> list[str]:
    sentence = _SETTLED.sub("", sentence).strip()
    # What comes before the opener is seldom part of the question, so the rest is tried first.
    opener = _OPENER.search(sentence)
    if opener:
        topics = _question_topics(sentence[opener.end() :])
        if topics:
            return topics
    return _question_topics(sentence)


def _question_topics(question: str) -> list[str]:
    facts = [topic for topic, cue in _FACTS.items() if re.search(cue, question)]
    if facts:
        return facts
    # To hear "anything else" wrongly ends the call, so an offer to act outweighs it.
    offers_to_act = any(
        _CONFIRM.search(part) and not _MORE.search(part) for part in question.split(" or ")
    )
    if _GO_AHEAD.search(question) or offers_to_act:
        return ["confirm"]
    if _MORE.search(question):
        return ["anything else"]
    if question.endswith("?") and figures(question):  # "So, 5 passes?"
        return ["confirm"]
    return []


def refuses(words: str) -> bool:
    return bool(_REFUSAL.search(_normalise(words)))


def figures(words: str) -> set[float]:
    """Returns the numbers in the words. Each is read whole: 12 is not in 120, 12.50 or LK12."""
    without_separators = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _normalise(words))
    return {float(figure) for figure in _FIGURE.findall(without_separators)}


def states(words: str, fact: int | str) -> bool:
    """Returns whether the words contain this number or this text."""
    if isinstance(fact, int):
        return fact in figures(words)
    return _normalise(fact) in _normalise(words)
