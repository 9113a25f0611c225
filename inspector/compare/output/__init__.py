"""A comparison as text, JSON, CSV, Markdown, JUnit XML and HTML."""
