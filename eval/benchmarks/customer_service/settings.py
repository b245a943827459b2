"""Settings of the `customer-service` benchmark."""

from runtime.schema import Strict


class CustomerServiceSettings(Strict):
    pass
