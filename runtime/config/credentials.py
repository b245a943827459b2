"""Finding API keys and passwords in text, so that none is stored or shown."""

import os
import re

HIDDEN = "[key]"
# A shorter one is a stand-in such as "EMPTY" or "anything", which other text may hold as well.
SHORTEST_KEY = 16

_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)\Z", re.IGNORECASE)
# vLLM also takes a flag with underscores, or cut short.
_FLAG = r"--(?:api[-_]k(?:ey?)?|hf[-_]t(?:o(?:k(?:en?)?)?)?)(?![\w-])"
_KEYS = re.compile(
    rf"({_FLAG}[=,'\" ]+)[^\s,'\"\]]+"
    r"|(://)(?:[^\s/:\[]{0,500}:(?!\d+/)\S{0,500}|[^\s/]{1,500})(?=@)"  # a password may hold a /
    r"|([?&][\w-]{0,20}(?i:key|token|secret|password|sig|signature)=)[^\s&'\"]+"
    r"|(?<![\w-])(?:sk-|hf_)[\w-]{0,200}?[A-Za-z0-9]{20}[\w-]*"
)


def without_keys(text: str) -> str:
    """Hides those of the environment, and whatever has a key's shape or stands in a key's place."""
    for name, value in os.environ.items():
        key = value.strip()
        if len(key) >= SHORTEST_KEY and _VARIABLE.search(name) and not key.startswith(("/", "~")):
            text = text.replace(key, HIDDEN)
    return _KEYS.sub(lambda found: "".join(found.groups("")) + HIDDEN, text)


def gives_a_key(setting: str) -> bool:
    return bool(re.match(_FLAG, setting)) or without_keys(setting) != setting
