"""Reads a goal's kind and a persona's age from imported free text."""

import re

from runtime.llm.sentences import TITLES, first_sentence

# The English keywords of each kind of goal. The first kind that matches counts.
_GOAL_KINDS = {
    "savings": r"sav(e|ing) (up|for|money|enough|more|some|\W?\d\w*)|save$|savings|buy(ing)?|afford"
    "|pay(ing)? (back|off|for)|money|debts?|retire(ment)?",
    "fitness": "fit(?! in)|fitter|fitness|health(y|ier)|(my|your|good|better) health|marathon"
    "|run (a|the) race|weight|strong(er)?|climb (a |the )?(mountain|stairs)",
    "skill": "learn(ing)?|master(ing)?|stud(y|ying|ies)|practi[cs]e|better at|improve",
}
_WANTS = re.compile(r"(?i)^((i |he |she |they )?(wants?|hopes?|would like|plans?) )?to ")
_VERBS = frozenset(
    """achieve afford avoid be beat become break bring build buy climb complete convince create cure
    defeat discover do earn escape finish find fix gain get give go graduate grow have help improve
    keep learn leave live lose make marry master meet move negotiate open overcome own pass pay
    persuade play protect prove publish put quit raise reach reconcile recover reduce repay retire
    return run save see sell settle start stay stop study survive take teach travel understand
    visit win work write""".split()  # noqa: SIM905
)
# Any other first word is a verb too if an object follows it, as in "Outwit the mayor".
_BEFORE_AN_OBJECT = re.compile(
    r"(?i)(?!\w+ing |(all|as|at|by|for|if|in|of|on|once|only|just|when|with) )"
    r"\w+ (an?|the|my|his|her|their|your|more|enough) "
)
_SUBJECT = re.compile(r"(?i)\w+ (is|was)\b")  # as in "Travel is all I want"
_SECOND_PERSON = {
    "i am": "you are",
    "i'm": "you're",
    "i was": "you were",
    "i": "you",
    "me": "you",
    "my": "your",
    "myself": "yourself",
}
_FIRST_PERSON = re.compile(r"\b(I am|I'm|I was|I|me|[Mm]y|myself)\b")


def goal_from(words: str) -> dict[str, str]:
    """Returns a goal's kind, and a text that reads after "Your goal is to"."""
    words = words.rstrip(".。").replace("\u2019", "'")
    text = _WANTS.sub("", words)
    is_verb = text.partition(" ")[0].casefold() in _VERBS or _BEFORE_AN_OBJECT.match(text)
    starts_with_verb = text != words or (is_verb and not _SUBJECT.match(text))
    text = _FIRST_PERSON.sub(lambda found: _SECOND_PERSON[found[0].lower()], text)
    if starts_with_verb or re.match("(An?|The) ", text):
        text = text[:1].lower() + text[1:]
    return {
        "kind": _goal_kind(words),
        "text": text if starts_with_verb else f"make this come true: {text}",
    }


def _goal_kind(words: str) -> str:
    for kind, keywords in _GOAL_KINDS.items():
        if re.search(rf"\b({keywords})\b", words, re.IGNORECASE):
            return kind
    return "career"


def stated_age(name: str, about: str) -> int | None:
    """Returns the age that a description opens with. A later age may be a son's or a dog's."""
    subjects = [*name.split(), *TITLES, "I", "you", "he", "she", "they"]
    any_subject = "|".join(re.escape(word) for word in subjects)
    subject = rf"(?:(?:{any_subject})\.? ?){{1,6}}"
    verb = r"(?:is |am |are |['\u2019](?:s|m|re) (?=an? |\d+ years old))"
    openings = (
        # "Ann is 40 years old" or "A shy 19-year-old", but not "A 3-year-old's mother".
        rf"(?:{subject}(?:{verb}|, ))?(?:an? (?:\w+,? )?)?(\d{{1,3}})[- ]years?[- ]old\b"
        r"(?!['\u2019])",
        # "Ann, 41, ...", "Ann (41)" or "Aged 41 and ...".
        rf"(?:{subject}(?:{verb}|, |\())?(?:aged? )?(\d{{1,3}})(?:[,;)]|\.?$| and )",
        # The same in Chinese.
        rf"(?:{subject}|[我你他她])?[\uff0c,是今年一位名个 ]*(\d{{1,3}})岁",
    )
    sentence = first_sentence(about)
    for opening in openings:
        found = re.match(opening, sentence, re.IGNORECASE)
        if found:
            return int(found[1])
    return None
