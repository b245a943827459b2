"""A run: its manifest, the checks before it starts, and the job that works on it."""
