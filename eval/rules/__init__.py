"""Which rules the simulator and life reward follow, told by what they do."""
