"""The `coser` benchmark."""
