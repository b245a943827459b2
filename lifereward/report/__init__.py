"""A run as one HTML file. It is made from the run folder alone, which it only reads."""
