"""Loading models, tokenizers and adapters, and choosing the hardware for them."""
