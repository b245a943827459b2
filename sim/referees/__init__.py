"""Referees, which judge what residents do and say."""
