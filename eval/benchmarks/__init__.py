"""Benchmarks: one interface, the shipped ones, and running and storing them."""
