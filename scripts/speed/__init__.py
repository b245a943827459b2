"""The lines of `scripts/bench`: what the product costs, beside its baselines."""
