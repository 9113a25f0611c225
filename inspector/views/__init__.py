"""Draws values as Rich text, for the commands and the app alike. Outside text passes through `visible`."""
