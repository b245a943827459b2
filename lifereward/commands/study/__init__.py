"""Arms and seeds, run one after another and compared."""
