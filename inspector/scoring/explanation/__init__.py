"""Explains one alignment: how paired calls differ, why others are unmatched, and which steps moved."""
