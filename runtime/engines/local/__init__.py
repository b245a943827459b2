"""The `transformers` engine, which runs the model in this process."""
