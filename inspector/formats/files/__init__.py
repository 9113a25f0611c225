"""Gets JSON values out of a file of any size, encoding or compression."""
