"""The shipped run configs, studies and worlds."""
