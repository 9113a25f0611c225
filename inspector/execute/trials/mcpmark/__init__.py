"""Trials whose state is made and removed by MCPMark's own state managers, from the user's clone."""
