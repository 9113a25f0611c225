"""Finds the lessons that fit a task, and draws its attention map."""
