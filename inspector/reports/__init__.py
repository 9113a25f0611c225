"""Scores and explanations as the JSON values and files that programs read."""
