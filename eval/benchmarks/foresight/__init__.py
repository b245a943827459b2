"""The `foresight` benchmark."""
