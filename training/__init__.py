"""The training loop and its stages. Start at `training.loop`."""
