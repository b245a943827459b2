"""Pure functions from recorded lives to scores, and from scores to credit."""
