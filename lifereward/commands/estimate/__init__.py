"""`--dry-run`: what a run will cost, found with mock models."""
