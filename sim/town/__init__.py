"""The town clock: hours and minutes, on a map."""
