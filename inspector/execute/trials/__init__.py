"""Verifiable tasks: a fresh state for each trial, a script's verdict on it, and nothing left behind."""
