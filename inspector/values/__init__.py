"""Compares two values: whether they are the same, and how they differ. Also geometry in arguments."""
