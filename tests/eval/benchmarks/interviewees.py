"""Stand-ins for the policy in an interview. They see what a model sees, and no more."""

import re

from tests.doubles import Scripted

NO_CLAIM = ("No", "I don't know", "None of these")
# A question, and what the conversation must say for an option `{}` to be its answer.
_CLUES = {
    r"What is your job\?": r"You are \w+, \d+, an? {}\.",
    r"What is your goal\?": r"Your goal is to {}\.",
    r"Have you been (.+)\?": r"I was {1}",
    r"Has (.+) ever said anything to you\?": r"{1} (said to|told) me",
    r"Who said this to you\? (.+)": r'{} (said to|told) me: "?{1}',
    r"Had you heard this before\? (.+)": r"{1}",
    r"Was it your plan for (\w+) to (.+)\?": r"My plan for {1}, [^.]+: {2}",
    r"In your plan for (\w+), where were you to (.+)\?": r"My plan for {1}, [^.]+: {2} at {}",
    r"A visitor is looking for (\w+)\. .*": r"I (saw|talked with) {1} [^.]*at {}\.",
    r"A visitor needs the town's (.+)\. To .*": r"{}, an? {1}, is",
    r"(\w+) walks up to you\. .*": r"\b{1}\b",
    r"Is this a thought that you have had\? (.+)": r"{1}",
    r"Which of these have you come to think or feel\?": r"{}",
}


def _parts(request):
    """What was recalled, and the question."""
    return re.fullmatch(r'(.*?)An interviewer asks you: "(.*)" .*', request.text).groups()


def _read(conversation, request):
    recalled, question = _parts(request)
    if request.output_format.count is None:
        return '"I remember it well."' if recalled else '"I forget."'
    (no_claim,) = (option for option in request.output_format.options if option in NO_CLAIM)
    for pattern, clue in _CLUES.items():
        if asked := re.fullmatch(pattern, question):
            for option in sorted({*request.output_format.options} - {no_claim}):
                words = map(re.escape, (option, *asked.groups()))
                if re.search(
                    clue.replace("{}", "{0}").format(*words), conversation.opening + recalled, re.I
                ):
                    return option
    return no_claim


def reader():
    return Scripted(interview=_read)


def blind(claims):
    """Always makes the first claim that is listed, or never any."""
    return Scripted(
        interview=lambda _, request: next(
            o for o in request.output_format.options if (o not in NO_CLAIM) == claims
        )
    )


_SUITS = {
    "shop": ["market"],
    "study": ["library", "school"],
    "eat": ["Cafe", "Inn"],
    "exercise": ["green", "lock"],
}


def guess(opening, question):
    """From the persona and common sense, with no memory."""
    text = question.text
    (no_claim,) = (option for option in question.options if option in NO_CLAIM)
    claims = [option for option in question.options if option != no_claim]
    familiar = [option for option in claims if option[1:] in opening]
    if text.startswith("Who said"):
        named = [option for option in claims if option in text]
        return (named or claims)[0] if "party" in text or "mayor" in text else no_claim
    if text.startswith(("Have you been", "Was it your")):
        if "work" in text:
            return "Yes" if text.rsplit(" at ", 1)[1][:-1] in opening else "No"
        return "No" if "visit" in text or "call in" in text else "Yes"
    if text.startswith("In your plan"):
        what = text.split()[-1][:-1]
        suited = [option for option in claims if any(s in option for s in _SUITS.get(what, ()))]
        return next(iter(familiar if what == "work" else suited), no_claim)
    if text == "What is your job?" or text.startswith("A visitor"):
        return next(iter(familiar), no_claim)
    return no_claim
