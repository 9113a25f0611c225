"""Aligns a model's calls with the gold's, scores the alignment and explains it."""
