"""World files, and the casts that are drawn from them."""
