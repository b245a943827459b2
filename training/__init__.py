"""Forked rollouts, the data set, LoRA, and the loop."""
