"""The simulated society. Start at `sim.environment`."""
