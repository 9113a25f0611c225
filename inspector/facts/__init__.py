"""What one trajectory shows: which calls failed, which read or change, and where values came from."""
