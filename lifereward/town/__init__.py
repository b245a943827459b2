"""A town to live a step at a time, look into and meddle with. See docs/town.md.

What this module exports is public. The modules inside it are not.
"""

from lifereward.town.api import Town, open_town, replay
from runtime.errors import BadInput, Stop

__all__ = ["BadInput", "Stop", "Town", "open_town", "replay"]
