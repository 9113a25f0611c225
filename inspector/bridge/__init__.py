"""Matches a run to gold from another source, where tool names or ids differ."""
