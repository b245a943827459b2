"""A chat template, taken apart into the delimiters that go between turns.

A template may rewrite earlier turns each time it is rendered. So we render it once around
markers, keep what stands between them, and from then on only append.
"""

import itertools
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from jinja2 import TemplateError

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput, first_line
from runtime.store.files import read_text

THINK, END_THINK = "<think>", "</think>"
_SYSTEM, _ASK, _REPLY, _NEXT = (f"@@{name}@@" for name in ("system", "ask", "reply", "next"))

_REMEMBERED = 2048  # texts; residents and branches are often asked in the same words
_TEMPLATE_FAULTS = (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError)


class ChatFormat:
    def __init__(self, tokenizer: Any, role: RoleSettings) -> None:
        self._tokenizer = tokenizer
        self._role = role
        self._template = read_text(role.chat_template) if role.chat_template else None
        if not (self._template or tokenizer.chat_template):
            raise BadInput(
                f"{role.section}.model: '{role.model}' has no chat template. Use an instruction-"
                f"tuned model, or give a Jinja file as {role.section}.chat_template."
            )
        controls: dict[str, int] = {
            text: token
            for text, token in tokenizer.get_added_vocab().items()
            if len(text.strip()) > 1
        }
        self._control = re.compile(
            "|".join(map(re.escape, sorted(controls, key=len, reverse=True))) or "(?!)"
        )
        self._tokens = lru_cache(_REMEMBERED)(self._tokenize)
        self._take_apart()
        self.end = controls[self._end_text]
        self.end_think = controls.get(END_THINK)
        self._set_thinking()

    def _render(self, *messages: tuple[str, str]) -> str:
        text: str = self._tokenizer.apply_chat_template(
            [{"role": role, "content": content} for role, content in messages],
            chat_template=self._template,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=self._role.thinking > 0,
            **self._role.template_args,
        )
        return text

    def _take_apart(self) -> None:
        try:
            first = self._render(("system", _SYSTEM), ("user", _ASK))
        except _TEMPLATE_FAULTS:
            first = ""
        self.has_system_role = _SYSTEM in first
        try:
            if not self.has_system_role:  # refused or dropped: the opening joins the first ask
                first = self._render(("user", f"{_SYSTEM}\n\n{_ASK}"))
            later = self._render(("user", _ASK), ("assistant", _REPLY), ("user", _NEXT))
        except _TEMPLATE_FAULTS as error:
            raise self._unusable(first_line(error)) from error
        opening = re.fullmatch(f"(.*){_SYSTEM}(.*){_ASK}(.*)", first, re.DOTALL)
        between = re.search(f"{_REPLY}(.*){_NEXT}(.*)", later, re.DOTALL)
        if not opening or not between:
            raise self._unusable("it leaves out messages")
        self._head, self._after_opening, self._first_cue = opening.groups()
        end = self._control.search(between[1])
        if not end:
            raise self._unusable("no special token ends the assistant's turn")
        self._end_text = end[0]
        self._before_ask, self._cue = between[1][end.end() :], between[2]

    def _set_thinking(self) -> None:
        """Makes the cue open a reasoning block if thinking is on, and not if it is off."""
        if self._role.thinking and self.end_think is None:
            key = f"{self._role.section}.thinking"
            raise BadInput(
                f"{key}: '{self._role.model}' has no {END_THINK} token, so it can't "
                f"think before it answers. Set {key}=0."
            )
        opened = self._cue.rstrip().endswith(THINK)
        mend = ""
        if self._role.thinking and not opened:
            mend = f"{THINK}\n"
        elif opened and not self._role.thinking:
            mend = f"\n{END_THINK}\n\n"
        self._first_cue += mend
        self._cue += mend

    def _unusable(self, cause: str) -> BadInput:
        source, section = self._role.chat_template or self._role.model, self._role.section
        return BadInput(
            f"{section}.chat_template: the template of '{source}' can't be used: {cause}. "
            f"Give a Jinja file that works there, or mend {section}.template_args."
        )

    def start(self, opening: str, message: str) -> list[int]:
        """The first prompt of a segment."""
        parts = [self._head, opening, self._after_opening, message, self._first_cue]
        return self._encode(parts, at_start=True)

    def follow(self, message: str) -> list[int]:
        """What goes after a reply's end token to ask again."""
        return self._encode([self._before_ask, message, self._cue])

    def dictated(self, reply: str) -> list[int]:
        return self._encode(["", reply]) + [self.end]  # noqa: RUF005

    def plain(self, text: str) -> list[int]:
        """Text outside any chat, behind one token that marks its start."""
        start = self._tokenizer.bos_token_id
        return [self.end if start is None else start, *self._encode(["", text], at_start=True)]

    def inert(self, text: str) -> str:
        """For others to tokenize: an invisible word joiner breaks each control token's spelling."""
        while found := self._control.search(text):
            cut = found.end() - len(found[0].lstrip()) + 1
            text = f"{text[:cut]}\u2060{text[cut:]}"
        return text

    def after_thought(self, closed: bool) -> list[int]:
        return self._encode(["\n\n" if closed else f"\n{END_THINK}\n\n"])

    def decode(self, ids: Sequence[int]) -> str:
        # Behind the end token, since SentencePiece drops a space at the very start.
        text: str = self._tokenizer.decode([self.end, *ids], clean_up_tokenization_spaces=False)
        return text.removeprefix(self._end_text)

    def _tokenize(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False))

    def _encode(self, parts: list[str], at_start: bool = False) -> list[int]:
        """`parts` alternates delimiters with content. Only delimiters can yield control tokens."""
        text, cuts = "", [0]
        for position, part in enumerate(parts):
            found = self._control.search(part) if position % 2 else None
            while found:  # encoded in two pieces, the token's spelling stays text
                cuts.append(len(text) + found.start() + 1)
                found = self._control.search(part, found.start() + 1)
            text += part
        ids: list[int] = []
        for start, stop in itertools.pairwise([*cuts, len(text)]):
            # SentencePiece adds a space at the very start, so a later piece mustn't stand there.
            lead = "" if at_start and start == 0 else self._end_text
            piece = self._tokens(lead + text[start:stop])
            ids += piece[1:] if lead else piece
        return ids
