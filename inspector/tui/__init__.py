"""The Textual app. Widgets draw an Inspection and ask it to move; they neither score nor write."""
