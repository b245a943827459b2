"""The stages of an iteration: rollout, credit, train and evaluate."""
