"""Interviewing the residents of a town, with kinds of their memory hidden."""
