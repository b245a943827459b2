"""Finds API keys and passwords in text, so that none is stored or shown."""

import os
import re

HIDDEN = "[key]"
# A shorter key is a placeholder such as "EMPTY" or "anything", which other text may hold as well.
SHORTEST_KEY = 16

_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)\Z", re.IGNORECASE)
# --api-key and --hf-token. vLLM also takes a flag with underscores, or cut short.
_FLAG = r"--(?:api[-_]k(?:ey?)?|hf[-_]t(?:o(?:k(?:en?)?)?)?)(?![\w-])"
# A group captures the text before a key, which is kept.
_KEYS = re.compile(
    # The value of such a flag.
    rf"({_FLAG}[=,'\" ]+)[^\s,'\"\]]+"
    # A URL's user and password. A password may hold a slash.
    r"|(://)(?:[^\s/:\[]{0,500}:(?!\d+/)\S{0,500}|[^\s/]{1,500})(?=@)"
    # A parameter in a URL's query, as in ?api_key=...
    r"|([?&][\w-]{0,20}(?i:key|token|secret|password|sig|signature)=)[^\s&'\"]+"
    # A key of OpenAI's or Hugging Face's shape.
    r"|(?<![\w-])(?:sk-|hf_)[\w-]{0,200}?[A-Za-z0-9]{20}[\w-]*"
)


def without_keys(text: str) -> str:
    """Returns the text with `HIDDEN` in place of each key.

    That covers the environment's keys, and whatever has a key's shape or stands in a key's place.
    """
    if len(text) >= SHORTEST_KEY:  # most settings are shorter, and `environ` is slow to go through
        for name, value in os.environ.items():
            key = value.strip()
            is_path = key.startswith(("/", "~"))
            if len(key) >= SHORTEST_KEY and _SECRET_VARIABLE.search(name) and not is_path:
                text = text.replace(key, HIDDEN)
    return _KEYS.sub(_hide_key, text)


def _hide_key(match: re.Match[str]) -> str:
    before_key = "".join(match.groups(default=""))
    return before_key + HIDDEN


def gives_a_key(setting: str) -> bool:
    """Returns whether a setting's value holds a key, or is a flag that a key follows."""
    return bool(re.match(_FLAG, setting)) or without_keys(setting) != setting
