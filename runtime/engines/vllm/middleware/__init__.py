"""This folder goes on a managed server's PYTHONPATH, so it holds nothing else."""
