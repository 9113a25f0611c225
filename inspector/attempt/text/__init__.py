"""Draws one attempt as Rich text, for the commands and the app alike."""
