"""Talking to a model: conversations, typed requests, chat formats and reading replies."""
