"""Compares a reply with the gold's, by the facts that each states."""
