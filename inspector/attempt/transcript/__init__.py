"""The whole attempt in order, as values, Rich text and JSON."""
