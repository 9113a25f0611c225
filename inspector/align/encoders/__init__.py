"""Turns the text of a call's arguments into a vector."""
