"""What the readers of other tools' logs share: messages, calls and the record builder."""
