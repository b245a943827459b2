import dataclasses

import pytest

from runtime.frozen import replace
from runtime.llm.conversation import Usage


def test_a_copy_is_as_the_standard_librarys():
    usage = Usage(1, 2, 3)
    copy = replace(usage, cached=0)
    assert {copy} == {dataclasses.replace(usage, cached=0)} and usage == Usage(1, 2, 3)
    with pytest.raises(dataclasses.FrozenInstanceError):
        copy.cached = 1


def test_an_unknown_field_is_refused():
    with pytest.raises(TypeError, match="cashed"):
        replace(Usage(), cashed=0)
