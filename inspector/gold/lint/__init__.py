"""Finds the defects of a gold set. A rule describes a defect, never a task or a tool."""
