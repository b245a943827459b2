"""Checkpoints side by side: pairing their results, and writing that out."""
