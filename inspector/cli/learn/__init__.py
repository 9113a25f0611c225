"""The commands that attribute failures and learn lessons from them."""
