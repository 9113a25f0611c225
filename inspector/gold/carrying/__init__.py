"""Finds what an edit leaves out of date, and carries the edit through the later calls."""
