"""General instructions, answered by the base, and trained on so that less is forgotten."""
