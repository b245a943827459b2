"""Held-out well-being, and paired statistics."""
