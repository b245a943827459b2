"""Mirrors a run folder in Weights & Biases. Start reading at `mirror.py`."""
