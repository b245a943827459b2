"""The `negotiation` benchmark."""
