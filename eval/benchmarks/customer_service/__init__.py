"""The `customer-service` benchmark."""
