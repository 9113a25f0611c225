"""Reads trajectory files: finds each record by its offset, and parses it on demand."""
