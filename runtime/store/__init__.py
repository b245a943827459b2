"""The run folder: its layout, its lock, its metrics and its token budget."""
