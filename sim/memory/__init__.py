"""What residents remember, on either clock. Start reading at `recollection.py`."""
