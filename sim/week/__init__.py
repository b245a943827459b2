"""The weekly clock: planning, making contact, the days, and the review."""
