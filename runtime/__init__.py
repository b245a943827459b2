"""What every stage stands on: engines, threads, settings, the run folder and tracking."""
