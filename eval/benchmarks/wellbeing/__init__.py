"""The `wellbeing` benchmark."""
