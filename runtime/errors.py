"""The failures that a user is told about in one message, without a traceback."""

from pathlib import Path

from runtime.config.credentials import without_keys


class Stop(Exception):
    """The run can't go on. Finished work is kept."""

    exit_code = 1

    def __str__(self) -> str:
        """A message may quote what a user typed, or what a library or a server said."""
        return without_keys(super().__str__())


class BadInput(Stop):
    """A setting, file or model that the user has to mend."""

    exit_code = 2


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    return without_keys((str(error).strip() or type(error).__name__).splitlines()[0])


def refuse_unfetched(key: str, model: str, error: Exception) -> None:
    """For a model that failed to load. It raises if that may be for want of a download."""
    from huggingface_hub import is_offline_mode

    if is_offline_mode() and not Path(model).is_dir():
        raise BadInput(
            f"{key}: can't load '{model}' with HF_HUB_OFFLINE set. Where there is a network, run "
            f"`lifereward fetch` with the same settings and HF_HOME. Cause: {first_line(error)}"
        ) from error
