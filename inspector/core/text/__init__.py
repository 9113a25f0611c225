"""Makes text fit to show: safe characters, masked secrets, signs, colours and wrapping."""
