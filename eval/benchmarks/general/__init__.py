"""The `general` benchmark."""
