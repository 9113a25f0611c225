"""An edit as a value, and the ways to make one."""
