"""A quick `dataclasses.replace`, for the records that are copied at every turn of a simulation."""

from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace  # whose arguments mypy checks against the fields
else:

    def replace(record, /, **changes):
        """Returns a copy of a dataclass with some fields changed.

        It skips `__init__`, which in a frozen class takes a slow call for each field. So it is only
        for plain data: no slots, `__post_init__` or cached properties.
        """
        fields = record.__dict__ | changes
        if len(fields) != len(record.__dict__):
            raise TypeError(f"{type(record).__name__} lacks one of the fields {list(changes)}")
        copy = object.__new__(type(record))
        object.__setattr__(copy, "__dict__", fields)
        return copy
