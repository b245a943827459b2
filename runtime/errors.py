"""The failures that a user is told about in one message, without a traceback."""


class Stop(Exception):
    """The run can't go on. Finished work is kept."""

    exit_code = 1


class BadInput(Stop):
    """A setting, file or model that the user has to mend."""

    exit_code = 2


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0]
