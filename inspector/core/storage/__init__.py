"""Reads and writes files safely: atomic saves, append-only logs, guarded outputs and the cache."""
