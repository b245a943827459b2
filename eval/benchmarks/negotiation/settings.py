"""Settings of the `negotiation` benchmark."""

from runtime.schema import Strict


class NegotiationSettings(Strict):
    pass
