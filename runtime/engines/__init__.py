"""Engines: what turns a conversation and a request into a reply."""
