"""The commands that check and tidy an installation."""
