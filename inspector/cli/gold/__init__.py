"""The commands that check, fix and review the gold."""
