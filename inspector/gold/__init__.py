"""Lints, edits and safely stores the gold."""
