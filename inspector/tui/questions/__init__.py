"""The diagnosis's questions in the app: their list, and the keys that answer them."""
