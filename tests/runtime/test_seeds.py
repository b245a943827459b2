from hypothesis import given
from hypothesis import strategies as st

from runtime.seeds import derive, shuffled

keys = st.text(max_size=4) | st.integers()


@given(st.lists(keys, max_size=6), st.lists(keys, max_size=3))
def test_a_shuffle_is_in_the_order_of_the_derived_seeds(items, given_keys):
    expected = sorted(items, key=lambda item: derive(*given_keys, str(item)))
    assert shuffled(items, *given_keys) == expected
