"""Finds, loads and draws on the images that a task and its calls refer to."""
