"""The `scenes` benchmark."""
