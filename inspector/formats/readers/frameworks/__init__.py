"""The messages of agent frameworks and training sets."""
