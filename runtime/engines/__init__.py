"""Engines: what turns a thread and an ask into a reply."""
