"""The `vllm` engine: its client, and the servers that we start."""
