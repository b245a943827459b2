"""Whether a world, a reward and a referee are fit to train on."""
