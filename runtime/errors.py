"""The failures that a user is told about in one message, without a traceback."""

from pathlib import Path

from runtime.config.credentials import without_keys


class Stop(Exception):
    """The run can't go on. Finished work is kept."""

    exit_code = 1

    def __str__(self) -> str:
        """Returns the message without API keys. It may quote a user, a library or a server."""
        return without_keys(super().__str__())


class BadInput(Stop):
    """A setting, file or model that the user has to fix."""

    exit_code = 2


def first_line(error: BaseException) -> str:
    """Returns the first line of a library's error, without API keys, to quote in one of ours."""
    message = str(error).strip() or type(error).__name__
    return without_keys(message.splitlines()[0])


def refuse_unfetched(key: str, model: str, error: Exception) -> None:
    """Raises BadInput if a model may have failed to load because offline mode bars its download."""
    from huggingface_hub import is_offline_mode

    if is_offline_mode() and not Path(model).is_dir():
        raise BadInput(
            f"{key}: can't load '{model}' with HF_HUB_OFFLINE set, or the Hub out of reach. Where "
            "there is a network, run `lifereward fetch` with the same settings and HF_HOME. "
            f"Cause: {first_line(error)}"
        ) from error
