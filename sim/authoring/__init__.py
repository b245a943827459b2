"""Making worlds: generated, written by a model or imported; and checking them."""
