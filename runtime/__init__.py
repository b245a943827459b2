"""What every stage stands on: engines, conversations, settings, the run folder and tracking."""
