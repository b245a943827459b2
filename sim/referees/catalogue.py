"""From `referee.kind` to a referee's class: a shipped one, or a user's own."""

from runtime.config.plugins import UserClass, is_plugin
from sim.referees.model import ModelReferee
from sim.referees.rules import Referee
from sim.settings import RefereeSettings

_SHIPPED = {"rules": Referee, "model": ModelReferee}


def load_referee(settings: RefereeSettings) -> tuple[type[Referee], UserClass | None]:
    """Returns the class, and for a plug-in the code that it came from."""
    if not is_plugin(settings.kind):
        return _SHIPPED[settings.kind], None
    code = load_referee_plugin(settings.kind)
    if issubclass(code.found, ModelReferee) and not settings.has_model:
        raise code.fault("is a ModelReferee, so it needs a model. Set referee.model.")
    return code.found, code


def load_referee_plugin(name: str) -> UserClass:
    return UserClass(name, "referee.kind", Referee)
