"""Running as several ranks under `accelerate launch`."""
