"""Turns failures into a memory of visual and logical lessons, which later runs are given."""
