"""Test cases as people write them, in a spreadsheet or in YAML."""
