"""The trainer, its objectives, its data and its saved state."""
