"""Reads a chat endpoint's answer, and tells what the model wrote from what its server broke."""

from typing import Any

from runtime.llm import replies

Answer = dict[str, Any]

# What stands for a reply whose tokens all went on reasoning, where a server answers with an error.
OUT_OF_TOKENS: Answer = {"choices": [{"message": {}, "finish_reason": "length"}]}
# The finish reasons of vLLM, SGLang, OpenRouter and DeepSeek when the server ended a reply.
_BROKEN_OFF = ("abort", "aborted", "cancelled", "error", "insufficient_system_resource")
_REASONING_PARTS = ("reasoning", "thinking")
_END_TOKENS = 3  # the most that a model takes to end its turn at once


def reported_error(answer: object) -> Any:
    """Returns the error in an answer, if any. A gateway reports one with status 200."""
    match answer:
        case {"error": error} if error:
            return error
        case {"choices": [{"error": error}, *_]} if error:
            return error
    return None


def is_whole(answer: object, has_schema: bool) -> bool:
    """Returns whether the answer holds all that the model wrote, be that a valid reply or not."""
    match answer:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            finish_reason = choice.get("finish_reason")
        case _:
            return False
    if reported_error(answer) or finish_reason in _BROKEN_OFF:
        return False
    if any(_texts(message)) or message.get("refusal") or message.get("tool_calls"):
        return True
    if finish_reason in ("length", "content_filter"):
        return True
    # There is no text and no reason for that. It was lost, unless the model wrote only its end.
    generated = token_count(answer, "completion_tokens")
    return finish_reason == "stop" and not has_schema and 0 < generated <= _END_TOKENS


def spoken(answer: Answer) -> tuple[str, str, bool]:
    """Returns an answer's reasoning, its words, and whether the model ended them itself."""
    choice = answer["choices"][0]
    message, finish_reason = choice["message"], choice.get("finish_reason")
    separate_reasoning, content = _texts(message)
    if message.get("refusal") or finish_reason == "content_filter":
        content = ""
    inline_reasoning, words = replies.without_reasoning(content)
    return separate_reasoning.strip() or inline_reasoning, words, finish_reason != "length"


def first_tokens(answer: Answer) -> list[tuple[str, float]]:
    """Returns the likeliest first tokens with their log-probabilities, if the answer has them."""
    match answer["choices"][0]:
        case {"logprobs": {"content": [{"top_logprobs": list(top)}, *_]}}:
            return [pair for each in top for pair in _token_and_logprob(each)]
    return []


def _token_and_logprob(entry: object) -> list[tuple[str, float]]:
    match entry:
        case {"token": str(token), "logprob": int(logprob) | float(logprob)}:
            return [(token, logprob)]
    return []


def token_count(answer: Any, *path: str) -> int:
    """Returns one of the counts under the answer's `usage`, or 0 if the server gives none."""
    for key in ("usage", *path):
        answer = answer.get(key) if isinstance(answer, dict) else None
    return int(answer) if isinstance(answer, int | float) else 0


def _texts(message: dict[str, Any]) -> tuple[str, str]:
    """Returns a message's separate reasoning and its content."""
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    content = message.get("content")
    words = ""
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict) and part.get("type") in _REASONING_PARTS:
            reasoning += _text(part.get("thinking") or part)
        else:
            words += _text(part)
    return reasoning, words


def _text(content: object) -> str:
    """Returns the text of a string, of a content part, or of a list of those."""
    match content:
        case str():  # lone surrogates are valid in JSON, but can't be written to a file
            return content.encode(errors="ignore").decode()
        case {"text": text}:
            return _text(text)
        case list():
            return "".join(map(_text, content))
    return ""
